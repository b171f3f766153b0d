"""Each step of the core against the oracle. The oracle sees repeated rows where the core sees weights."""

import numpy as np
import oracle
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import imcomplexity as imc
from imcomplexity import _native

seeds = st.integers(0, 2**32)
# Across the edges of a block of 16 points, and of a sum of 4,096.
counts = st.integers(8, 70) | st.integers(4090, 4200)


def blobs(seed, count, clusters, dimensions=3):
    """Distinct points in overlapping blobs, their weights, and the same as repeated rows."""
    random = np.random.default_rng(seed)
    centres = random.uniform(0, 1, (clusters, dimensions))
    points = centres[np.arange(count) % clusters] + random.normal(0, 0.1, (count, dimensions))
    points = points.astype(np.float32).astype(float)
    weights = random.integers(1, 5, count)
    return points.tolist(), weights.tolist(), np.repeat(points, weights, axis=0)


def start_of(points, clusters):
    return oracle.Mixture(
        np.full(clusters, 1 / clusters), np.array(points[:clusters]), np.full((clusters, 3), 0.02)
    )


def components(mixture):
    return list(zip(*(part.tolist() for part in mixture), strict=True))


def in_order(rows):
    return np.array(sorted(np.asarray(rows).tolist()))


@given(seeds, st.integers(1, 8), st.integers(1, 34), st.integers(0, 20), st.integers(0, 20), st.booleans())
@example(0, 8, 22, 3, 3, True).via("the largest window that packs into 64 bits")
@example(0, 8, 23, 3, 3, True).via("the smallest that does not")
@example(0, 8, 255, 2, 2, True).via("the largest window")
@example(0, 8, 6, 400, 400, False).via("more signatures than 16 bits can number")
def test_signatures_and_entropy_are_exact(seed, clusters, size, more_rows, more_columns, mostly_flat):
    random = np.random.default_rng(seed)
    labels = random.integers(0, clusters, (size + more_rows, size + more_columns), dtype=np.uint8)
    if mostly_flat:
        labels[:size, :size] = random.integers(clusters)
    expected = oracle.signatures(labels, size, 8)

    numbers, distinct, entropy = _native.signatures(labels, size)

    assert_array_equal(np.array(distinct)[numbers], expected)
    assert len(np.unique(distinct, axis=0)) == len(distinct)
    assert entropy == pytest.approx(oracle.entropy(expected.reshape(-1, 8)), abs=1e-11)


@given(seeds, counts, st.integers(1, 8))
def test_projection_is_within_a_thousandth_up_to_sign(seed, count, clusters):
    points, weights, rows = blobs(seed, count, clusters, dimensions=8)
    variances = oracle.principal_axes(rows)[0]
    assume((variances[1:3] < 0.99 * variances[:2]).all())
    expected = oracle.project(rows)

    found = np.repeat(_native.project(points, weights), weights, axis=0)

    assert_allclose(found * np.sign((found * expected).sum(0)), expected, atol=1e-3)


@given(seeds, counts, st.integers(1, 8), st.sampled_from([2, 5, 32]))
def test_cells_keep_weight_mean_and_variance(seed, count, clusters, side):
    points, weights, rows = blobs(seed, count, clusters)
    expected = np.hstack(oracle.cells(rows, side))
    first, members = np.unique(expected, axis=0, return_index=True, return_counts=True)[1:]
    order = np.argsort(first)

    found = [[*mean, *variance, weight] for mean, variance, weight in _native.cells(points, weights, side)]

    assert_allclose(found, np.c_[expected[first[order]], members[order]], atol=1e-5)


@given(seeds, st.integers(30, 300), st.integers(1, 7))
def test_lloyd_and_the_split_agree_from_the_same_start(seed, count, clusters):
    points, weights, rows = blobs(seed, count, clusters)
    expected = oracle.lloyd(rows, np.array(points[:clusters]))

    centres, split = _native.kmeans(points, weights, points[:clusters])

    assert_allclose(centres, expected, atol=1e-5)
    assert_allclose(in_order(split), in_order(oracle.split_widest(rows, expected)), atol=1e-4)


@given(seeds, counts, st.integers(1, 8), st.integers(1, 5))
def test_em_agrees_from_the_same_start(seed, count, clusters, steps):
    points, weights, rows = blobs(seed, count, clusters)
    start = start_of(points, clusters)
    expected, expected_likelihood = oracle.em(rows, start, 1e-4, steps)

    fitted, likelihood = _native.em(points, weights, components(start), 1e-4, steps)

    for part, expected_part in zip(zip(*fitted, strict=True), expected, strict=True):
        assert_allclose(part, expected_part, rtol=1e-3, atol=1e-5)
    assert likelihood == pytest.approx(expected_likelihood, abs=1e-4)


@given(seeds, st.integers(200, 400), st.integers(1, 8))
def test_em_likelihood_never_falls(seed, count, clusters):
    points, weights, _ = blobs(seed, count, clusters)
    mixture, likelihoods = components(start_of(points, clusters)), []
    for _ in range(20):
        mixture, likelihood = _native.em(points, weights, mixture, 1e-6, 1)
        likelihoods.append(likelihood)

    assert np.diff(likelihoods).min() > -1e-5
    assert likelihoods[-1] > likelihoods[0]


@given(seeds, st.integers(8, 70), st.integers(1, 8))
def test_weights_equal_repeated_points(seed, count, clusters):
    points, weights, rows = blobs(seed, count, clusters)
    start = components(start_of(points, clusters))
    weighted, repeated = (points, weights), (rows.tolist(), [1] * len(rows))

    assert _native.em(*weighted, start, 1e-4, 3)[1] == pytest.approx(
        _native.em(*repeated, start, 1e-4, 3)[1], abs=1e-4
    )
    assert _native.description_length(*weighted, start)[0] == pytest.approx(
        _native.description_length(*repeated, start)[0]
    )


@given(seeds, counts, st.integers(1, 8))
def test_description_length_labels_and_outliers_agree(seed, count, clusters):
    points, weights, rows = blobs(seed, count, clusters)
    mixture = oracle.em(rows, start_of(points, clusters), 1e-4, 2)[0]
    alone, expected_labels = oracle.outlier_cost(rows), oracle.label(rows, mixture)
    own = oracle.residuals(rows, mixture)[np.arange(len(rows)), expected_labels]

    length, labels, outliers = _native.description_length(points, weights, components(mixture))

    assert length == pytest.approx(oracle.description_length(rows, mixture, alone), abs=1e-4 * len(rows))
    assert_array_equal(np.repeat(list(labels), weights), expected_labels)
    assert_array_equal(np.repeat(outliers, weights), own > alone)


def test_a_fit_with_an_unused_label_is_no_candidate():
    points, weights, _ = blobs(0, 50, 1)
    far_away = [(0.5, points[0], [0.01] * 3), (0.5, [90.0] * 3, [0.01] * 3)]
    assert _native.description_length(points, weights, far_away)[0] == np.inf


@given(
    seeds,
    st.integers(2, 8),
    st.integers(1, 90),
    st.integers(1, 90),
    st.floats(0, 0.4),
    st.sampled_from([1, 4]),
)
@example(0, 4, 80, 80, 0.15, 1).via("inside the near band")
@example(0, 4, 80, 80, 0.12, 4).via("inside the far band")
def test_structure_agrees(seed, clusters, height, width, share, distance):
    random = np.random.default_rng(seed)
    labels = random.integers(0, clusters, (height, width), dtype=np.uint8)
    for row in range(distance, height):
        labels[row] = np.where(random.random(width) < share, labels[row - distance], labels[row])

    assert _native.structure(labels) == pytest.approx(oracle.structure(labels), abs=1e-9)


@given(seeds, st.integers(2, 5), st.sampled_from(["fast", "paper"]), st.integers(1, 6), st.booleans())
def test_whole_score_on_well_separated_colours(seed, colours, method, size, two_levels):
    random = np.random.default_rng(seed)
    palette = np.array([[0, 0, 0], [250, 30, 30], [30, 240, 60], [40, 50, 255], [255, 255, 250]], np.uint8)
    # With two colours, a 2×2 window has five signatures, and any start finds them all.
    tiles = random.integers(0, 2 if two_levels else colours, (10, 12))
    pixels = palette[tiles.repeat(3, axis=0).repeat(3, axis=1)]
    sizes = (2, size) if two_levels else (size,)

    found = imc.score(pixels, size=None, patch_sizes=sizes, method=method)

    assert found == pytest.approx(oracle.score(pixels, sizes, method), abs=1e-9)


def test_whole_default_score_on_smooth_colours():
    """Here rounding moves a few labels, and each level magnifies that: hence the median."""
    images = [imc.datasets.fractal(1.6, seed, size=64) for seed in range(5)]
    gaps = [
        imc.score(image, size=None, patch_sizes=(4, 8)) - oracle.score(image, (4, 8), "fast")
        for image in images
    ]
    assert np.median(np.abs(gaps)) < 0.01
