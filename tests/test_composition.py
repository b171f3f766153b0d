import csv
import io
import math
from pathlib import Path

import numpy as np
import oracle
import planting
import pytest
from drawings import with_emblem
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import sparse

import imcomplexity as imc
from imcomplexity import _native, composition
from imcomplexity.composition import cut
from imcomplexity.datasets import shapes

KINDS = np.arange(24) % 3
IMAGES, MASKS = zip(*(with_emblem(kind, seed) for seed, kind in enumerate(KINDS)), strict=True)
BLANK = np.full((50, 80, 3), 200, np.uint8)


def same_groups(labels, kinds):
    return len(set(zip(labels, kinds, strict=True))) == len(set(kinds)) == len(set(labels))


@pytest.fixture(scope="module")
def found():
    return composition.cluster(IMAGES, 3)


@given(st.integers(0, 999), st.integers(4, 7), st.integers(4, 7))
def test_savings_equal_brute_force(seed, rows, columns):
    random = np.random.default_rng(seed)
    source, targets = (
        planting.descriptors(random, rows, columns),
        [planting.descriptors(random, 8, 8), planting.descriptors(random, 4, 7)],
    )
    targets[0][1:3, 2 : 2 + columns - 1] = source[:2, 1:]
    targets[1][: min(rows - 2, 4), :columns] = source[2:6] // 4 * 3
    composer = _native.Composer([[source], targets, [planting.descriptors(random, 20, 20)]], seed, 1)
    expected = oracle.shared_regions(source, targets, np.array(composer.words()), 200, 4)
    assert expected
    assert [saving for saving, _ in composer.regions(0, 1, 2000, 0)] == pytest.approx(expected)


@pytest.mark.parametrize("regions", [[(5, 8)], [(4, 5), (4, 5)]])
@pytest.mark.parametrize("delta", [0.5, 0.1, 0.02])
def test_claims_1_and_2(regions, delta):
    samples = math.ceil(planting.PLACES / 40 * math.log(1 / delta))
    assert planting.found_between_two(regions, samples, 600) >= 1 - delta


@pytest.mark.parametrize("delta", [0.5, 0.1, 0.02])
def test_claim_3(delta):
    assert planting.found_among_many(math.ceil(10 * math.log(1 / delta)), 300) >= 1 - delta


def test_claim_4():
    assert planting.connected_in_one_round(500, 4) >= 0.95


def test_nothing_strong_is_found_where_nothing_is_planted():
    assert planting.found_between_two([], 40, 100) == 0


def test_steering_finds_more_than_uniform_sampling_at_equal_work():
    random = np.random.default_rng(0)
    parts = [planting.descriptors(random, 10, 12) for _ in range(15)]
    images, results = [planting.holding(random, [parts[image % 15]]) for image in range(300)], []
    for steered in 0, 4:
        composer = _native.Composer(images, 0, 2)
        work = sum(composer.round(5, steered, 4, 2) for _ in range(5))
        results.append((work, planting.links_within_class(composer, 10, 15)))
    assert results[0][0] == results[1][0]
    assert results[1][1] > 1.5 * results[0][1]


def test_an_edge_fills_the_bins_of_its_direction():
    pixels = np.zeros((36, 36, 3), np.uint8)
    pixels[18:] = 255
    middle = _native.orientations(pixels)[4]
    assert np.flatnonzero(middle > 0.01).tolist() == [4, 20]


def test_images_are_grouped_by_their_emblems(found):
    assert same_groups(found.labels, KINDS)
    assert (found.margins > 0.5).all()
    assert (KINDS[found.nearest] == KINDS).all()
    assert (found.affinity != found.affinity.T).nnz == found.affinity.diagonal().sum() == 0


def test_the_number_of_groups_is_suggested():
    assert same_groups(composition.cluster(IMAGES).labels, KINDS)


def test_the_best_shared_region_is_the_emblem(found):
    best = found.shared(0, 3)[0]
    for mask, emblem in (best.first, MASKS[0]), (best.second, MASKS[3]):
        emblem = imc.load(emblem)[..., 0] > 127
        assert (mask & emblem).sum() / (mask | emblem).sum() > 0.45
    assert best.saving > 2 * max(region.saving for region in found.shared(0, 1))


def test_one_seed_gives_one_result_on_any_threads(found):
    for threads in 1, 3:
        again = composition.cluster(iter(IMAGES), 3, threads=threads)
        assert (again.affinity != found.affinity).nnz == 0
        assert (again.labels == found.labels).all()
    assert (composition.cluster(IMAGES, 3, seed=1).affinity != found.affinity).nnz


def test_copies_share_a_group_and_blanks_have_none():
    result = composition.cluster([BLANK, *IMAGES[:12], *[IMAGES[4]] * 30], 3)
    assert (result.labels[0], result.nearest[0], result.shared(0, 1)) == (-1, -1, [])
    assert same_groups(result.labels[1:13], KINDS[:12])
    assert set(result.labels[13:]) == {result.labels[5]}
    assert set(result.nearest[13:]) == {5}


def test_near_copies_do_not_become_groups_of_their_own():
    near = [image[shift:, shift:] for image in IMAGES[:4] for shift in (1, 2)]
    assert same_groups(composition.cluster([*IMAGES, *near], 3).labels, [*KINDS, *KINDS[:4].repeat(2)])


@pytest.mark.parametrize(("count", "groups"), [(2, 1), (2, 2), (2, None), (3, 2), (5, 5), (7, 6)])
def test_very_few_images_get_as_many_groups_as_asked(count, groups):
    assert composition.cluster(IMAGES[:count], groups).n_clusters == (groups or 2)


def test_odd_shapes_are_described():
    odd = [shapes(30, 0, 600)[300:303], shapes(30, 1, 600)[:, 300:302], np.eye(2), imc.datasets.noise()]
    assert (composition.cluster([*odd, *IMAGES[:4]], 2).labels >= 0).all()


@pytest.mark.parametrize(
    ("images", "groups", "message"),
    [
        ([], 2, "needs two different images"),
        ([BLANK, BLANK // 2, IMAGES[0], IMAGES[0]], 2, "not blank, and has 1"),
        (IMAGES[:3], 4, "4 groups need as many"),
        (IMAGES[:3], 0, "from 1 to 200"),
        ([*IMAGES[:3], b"junk"], 2, "image 3"),
    ],
)
def test_what_cannot_be_grouped_is_named(images, groups, message):
    with pytest.raises(ValueError, match=message):
        composition.cluster(images, groups)


def test_a_graph_in_pieces_or_without_links_is_cut():
    pieces = sparse.csr_matrix(sparse.block_diag([1 - np.eye(size) for size in range(10, 22)]))
    pieces.eliminate_zeros()
    assert same_groups(cut.split(pieces, 12, 0)[0], np.repeat(range(12), range(10, 22)))
    assert not cut.split(sparse.csr_matrix((9, 9)), 2, 0)[1].any()


@pytest.mark.parametrize("backbone", [None, pytest.param("deep", marks=pytest.mark.heavy)])
def test_four_classes_of_photos_are_found(data, backbone):
    rows = list(csv.DictReader((data / "caltech" / "subset4.csv").read_text().splitlines()))
    labels = composition.cluster(
        [data / "caltech" / row["image"] for row in rows], 4, backbone=backbone
    ).labels
    classes = np.unique([row["label"] for row in rows], return_inverse=True)[1]
    assert sum(np.bincount(classes[labels == label]).max() for label in range(4)) / len(rows) > 0.9


def test_any_backbone_can_be_searched():
    assert same_groups(composition.cluster(IMAGES, 3, backbone="builtin").labels, KINDS)


def test_the_command_goes_on_past_bad_files_and_changes_none(cli, workspace):
    Path("in").mkdir()
    for number, image in enumerate([*IMAGES[:12], BLANK]):
        Image.fromarray(image).save(f"in/{number:02}<b>.png")
    Path("in/bad.jpg").write_text("junk")
    before = {path: path.read_bytes() for path in Path("in").iterdir()}
    why = "--why", "in/00<b>.png", "./in/03<b>.png", "why.png"
    status, output, messages = cli("cluster", "in", "-k", 3, "--report", "page.html", *why)
    *good, blank, bad = csv.DictReader(io.StringIO(output))
    assert (status, blank["cluster"], bad["cluster"], bad["error"] in messages) == (1, "-1", "", True)
    assert same_groups([row["cluster"] for row in good], KINDS[:12])
    page = Path("page.html").read_text()
    assert (page.count("<figure"), "00<b>" in page, imc.load("why.png", size=None).shape[1]) == (
        13,
        False,
        900,
    )
    assert cli("cluster", "in", "-o", "in/bad.jpg", "--overwrite")[0] == 2
    assert before == {path: path.read_bytes() for path in Path("in").iterdir()}
