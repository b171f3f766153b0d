"""What users rely on in `score` and `analyze`."""

import csv
import io
import subprocess
import sys
from collections import defaultdict

import numpy as np
import oracle
import pytest
from PIL import Image

import imcomplexity as imc
from imcomplexity import _native

methods = pytest.mark.parametrize("method", ["fast", "paper"])


def flat(value=128):
    return np.full((224, 224, 3), value, np.uint8)


def white_noise(kind, channels, side=224, seed=0):
    random, shape = np.random.default_rng(seed), (side, side, channels)
    values = {
        "uniform": lambda: random.integers(0, 256, shape),
        "gaussian": lambda: random.normal(128, 40, shape),
        "two-valued": lambda: random.choice([0, 255], shape),
        "salt and pepper": lambda: random.choice([0, 128, 255], shape, p=[0.02, 0.96, 0.02]),
        "specks": lambda: random.choice([0, 255], shape, p=[0.9995, 0.0005]),
        "faint": lambda: random.normal(0, 1, shape) + [30, 90, 140][:channels],
    }[kind]()
    return np.broadcast_to(np.rint(values).clip(0, 255).astype(np.uint8), (side, side, 3))


@pytest.mark.parametrize("side", [224, 225, 300, 700])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("kind", ["uniform", "gaussian", "two-valued", "salt and pepper", "specks", "faint"])
def test_white_noise_scores_zero(kind, channels, side):
    assert [imc.score(white_noise(kind, channels, side, seed)) for seed in range(3)] == [0, 0, 0]


@pytest.mark.parametrize("quality", [75, 90, 100])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("side", [224, 500])
def test_uniform_noise_scores_zero_as_jpeg(side, channels, quality):
    file = io.BytesIO()
    Image.fromarray(white_noise("uniform", channels, side)).save(file, "JPEG", quality=quality)
    assert imc.score(file.getvalue()) == 0


@pytest.mark.parametrize("side", [2, 3, 10])
@pytest.mark.parametrize("value", [0, 130])
def test_a_small_square_counts(side, value):
    image = flat()
    image[100 : 100 + side, 60 : 60 + side] = value
    assert imc.score(image) > 0


@pytest.mark.parametrize("side", [224, 600])
def test_a_boat_on_a_noisy_sea_counts(side):
    image = white_noise("faint", 3, side).copy()
    image[100:108, 60:68] = 250
    assert imc.score(image) > 0


def test_added_noise_lowers_the_score_of_photos(data):
    photos = np.array([imc.load(path) for path in sorted((data / "imagenet").iterdir())[:40]])
    noise = np.random.default_rng(0).normal(0, 255, photos.shape)
    means = [
        imc.score_many((photos + sigma * noise).clip(0, 255)).mean()
        for sigma in (0, 0.05, 0.1, 0.2, 0.3, 0.5)
    ]
    assert means[1] == pytest.approx(means[0], rel=0.05)
    assert np.all(np.diff(means[2:]) < 0)


@methods
def test_degenerate_images(method):
    odd_pixel = flat()
    odd_pixel[100, 100] = 0
    assert imc.score(flat(), method=method) == 0
    assert imc.score(np.array([[[9, 200, 30]]], np.uint8), method=method) == 0
    assert imc.score(imc.datasets.noise(), method=method) == 0
    assert 0 <= imc.score(odd_pixel, method=method) < 5
    assert 10 < imc.score(imc.datasets.halves(), method=method) < 16


def test_mirror_images_transposes_and_bgr_score_the_same(scene):
    flag = flat(255)
    flag[:, :70], flag[:, -70:], flag[30:50, 90:100] = (0, 0, 255), (255, 0, 0), 0
    for image in scene, scene[:100], flag, imc.datasets.stripes():
        forms = [image, image[::-1], image[:, ::-1], image[::-1, ::-1]]
        forms += [form.transpose(1, 0, 2) for form in forms]
        forms += [form[..., ::-1] for form in forms]
        assert len({imc.score(form, size=None) for form in forms}) == 1


@methods
def test_memory_layout_does_not_matter(scene, method):
    strided = scene.repeat(2, axis=1)[:, ::2]
    forms = [scene.copy(), scene, np.asfortranarray(scene), strided, scene[::-1].copy()[::-1]]
    assert len({imc.score(form, method=method) for form in forms}) == 1


@methods
def test_same_bits_for_any_threads_and_instruction_set(scene, method, monkeypatch):
    def fingerprint(threads):
        analysis = imc.analyze(scene, size=96, method=method, threads=threads)
        return analysis.score, *(level.description_lengths.tobytes() for level in analysis.levels)

    results = {fingerprint(threads) for threads in (1, 2, 5)}
    for name in _native.instruction_sets():
        monkeypatch.setenv("IMCOMPLEXITY_SIMD", name)
        results.add(fingerprint(1))
    assert len(results) == 1
    monkeypatch.setenv("IMCOMPLEXITY_SIMD", "mmx")
    with pytest.raises(ValueError, match="portable"):
        fingerprint(1)


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
@pytest.mark.parametrize(("threads", "started"), [(1, 0), (3, 3)])
def test_threads_that_a_call_starts(threads, started):
    program = f"""
import os, imcomplexity as imc
image, before = imc.datasets.fractal(1.5), len(os.listdir("/proc/self/task"))
imc.score(image, method="paper", threads={threads})
print(len(os.listdir("/proc/self/task")) - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", program])) == started


@methods
@pytest.mark.parametrize("turns", range(4))
def test_analyze_explains_the_score(scene, method, turns):
    image = np.rot90(scene[:150], turns)
    analysis = imc.analyze(image, size=None, method=method)

    assert analysis.score == imc.score(image, size=None, method=method)
    assert analysis.score == pytest.approx(sum(level.weight * level.entropy for level in analysis.levels))
    points = image
    for level in analysis.levels:
        # Equal points have equal labels, which holds only if the maps are aligned with the image.
        rows = points.reshape(-1, points.shape[2])
        assert oracle.entropy(np.c_[rows, level.labels.ravel()]) == pytest.approx(oracle.entropy(rows))
        assert level.outliers.shape == level.labels.shape
        points = oracle.signatures(level.labels, level.patch_size, level.clusters)
        assert level.entropy == pytest.approx(oracle.entropy(points.reshape(-1, level.clusters)))
        assert level.surprisal.mean() == pytest.approx(level.entropy, rel=1e-5)


def test_levels_of_noise_have_stopped():
    levels = imc.analyze(imc.datasets.noise()).levels
    assert [(level.weight, level.clusters, len(level.labels)) for level in levels] == [
        (0, 1, side) for side in (224, 221, 214, 199)
    ]


def test_the_papers_options(scene):
    def paper(**options):
        return imc.score(scene, method="paper", size=100, **options)

    assert paper(seed=1) == paper(seed=1) != paper(seed=2)
    assert any(paper(seed=seed, n_init=5) != paper(seed=seed) for seed in range(3))
    assert 0.8 * paper() < paper(subsample=0.3) < paper()


@methods
def test_ablations_and_max_clusters(scene, method):
    def clusters(**options):
        return [level.clusters for level in imc.analyze(scene, method=method, **options).levels]

    assert clusters(fixed_clusters=5) == [5] * 4
    assert max(clusters(max_clusters=3)) == 3
    for level in imc.analyze(scene, method=method, entropy_of="labels").levels:
        assert level.entropy == pytest.approx(oracle.entropy(level.labels.ravel()))


def test_without_mdl_the_paper_takes_noise_for_structure():
    assert imc.score(imc.datasets.noise(), method="paper", fixed_clusters=5) > 45


def test_sizes(scene):
    wide = scene[:56]
    assert imc.load(wide).shape == (224, 224, 3)
    assert imc.load(wide, size="area").shape == (112, 448, 3)
    assert imc.load(wide, size=(80, 60)).shape == (60, 80, 3)
    assert imc.load(wide, size=None).shape == wide.shape
    assert imc.analyze(scene[:2], size="area").pixels.shape == (57, 880, 3)
    assert imc.score(scene[:57], size=None) > 0
    with pytest.raises(imc.ImageError, match="57"):
        imc.score(wide, size=None)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "best"},
        {"patch_sizes": ()},
        {"patch_sizes": 4},
        {"patch_sizes": (4, 0)},
        {"patch_sizes": (2.5,)},
        {"max_clusters": 9},
        {"max_clusters": -1},
        {"fixed_clusters": 1},
        {"entropy_of": "pixels"},
        {"size": 56},
        {"size": "big"},
        {"size": (100, 100, 3)},
        {"size": 10**6},
        {"threads": 0},
        {"seed": 1},
        {"seed": -1, "method": "paper"},
        {"n_init": 0, "method": "paper"},
        {"subsample": 0, "method": "paper"},
        {"subsample": float("nan"), "method": "paper"},
        {"subsample": "half", "method": "paper"},
    ],
    ids=str,
)
def test_a_senseless_option_is_named(scene, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        imc.score(scene, **options)


def test_generated_images_come_in_order():
    def mean(make, *arguments):
        return np.mean([imc.score(make(*arguments, seed=seed)) for seed in range(8)])

    fractals = [mean(imc.datasets.fractal, dimension) for dimension in (1.1, 1.5, 1.9)]
    assert np.all(np.diff([0, mean(imc.datasets.halves), mean(imc.datasets.stripes), *fractals]) > 0)


@methods
def test_agreement_with_the_published_program(data, method):
    totals = defaultdict(list)
    with (data / "reference_scores.csv").open() as file:
        for row in csv.DictReader(file):
            totals[row["image"]].append(sum(float(row[f"level{i}"] or 0) for i in range(1, 5)))

    gaps = [imc.score(data / name, method=method) - np.median(seeds) for name, seeds in totals.items()]

    assert abs(np.median(gaps)) <= 0.4
    assert np.median(np.abs(gaps)) <= 0.8
