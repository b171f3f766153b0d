"""Training and evaluating, on simulated scores and votes."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import optimize
from simulation import Crowd

import imcomplexity as imc
from imcomplexity import perceived
from imcomplexity.datasets import shapes
from imcomplexity.pairwise.votes import Pairs
from imcomplexity.perceived import Dataset, metrics, splits, training
from imcomplexity.perceived.examples import Examples
from imcomplexity.perceived.fitting import Evidence

COUNTS = np.tile(np.arange(5, 45), 2)
IMAGES = [shapes(count, seed, 96) for seed, count in enumerate(COUNTS)]
NEW = [shapes(count, 1000 + seed, 96) for seed, count in enumerate(COUNTS[:40])]


def votes_on(mu, count):
    crowd = Crowd(len(mu))
    crowd.mu = mu
    return crowd.votes(count)


def linear(count, seed):
    """The first feature is the truth, and the second sets the noise."""
    random = np.random.default_rng(seed)
    features = random.normal(size=(count, 6))
    scores = 50 + 10 * features[:, 0] + 3 * np.exp(features[:, 1] / 2) * random.normal(size=count)
    no_votes = Pairs(count, *np.empty((4, 0), int))
    fingerprints = random.integers(0, 2**64, count, np.uint64)
    return Examples(features, fingerprints, scores, np.full(count, "a"), np.full(count, np.nan), no_votes)


def test_the_gradient_is_that_of_the_loss():
    random = np.random.default_rng(0)
    evidence = Evidence(np.array([0.3, np.nan, -1, 2, 0]), votes_on(np.arange(5.0), 40).pairs)
    point = np.concatenate([random.normal(size=5), random.uniform(0.5, 2, 5), [-0.3]])

    def loss(x):
        return evidence.loss(x[:5], x[5:10], x[10])

    np.testing.assert_allclose(
        np.hstack(loss(point)[1:]), optimize.approx_fprime(point, lambda x: loss(x)[0]), atol=1e-4
    )


def test_intervals_cover_and_widen_where_the_noise_is():
    test, covered = linear(2000, 99), []
    for seed in range(20):
        model = training.fit(linear(500, seed), None)
        prediction = model.interval(*model.heads(test.features), model.quantile(0.9))
        covered.append(metrics.picp(prediction, test.scores))
        assert metrics.spearman(prediction.sigma, test.features[:, 1]) > 0.8
    assert np.mean(covered) == pytest.approx(0.9, abs=0.02)


def test_categories_are_mapped_onto_the_reference():
    examples = linear(600, 0)
    high = examples.features[:, 0] + examples.features[:, 2] > 0.5
    scores = np.where(high, (examples.scores - 40) / 4, examples.scores)
    examples = examples._replace(scores=scores, categories=np.where(high, "b", "a"))
    assert training.fit_heads(examples, "a")[1] == {"a": (0, 1), "b": pytest.approx((40, 4), rel=0.08)}
    assert training.fit_heads(examples, one_scale=True)[1]["b"] == (0, 1)


@pytest.mark.parametrize("given", ["scores", "votes", "both"])
def test_a_model_learns_to_count_shapes(given):
    scores = {"scores": COUNTS, "votes": None, "both": np.where(np.arange(80) % 2, COUNTS, np.nan)}[given]
    votes = None if given == "scores" else votes_on(COUNTS / 8, 2000)
    model = perceived.train(Dataset(IMAGES, scores, votes=votes))
    assert metrics.spearman(perceived.predict(NEW, model).mean, COUNTS[:40]) > 0.85


def test_votes_teach_what_the_scores_cannot():
    examples, test = linear(200, 0), linear(200, 1)
    # Among the images with scores, the last feature never varies.
    examples.features[:60, 5] = 0
    examples.scores[60:] = np.nan
    pairs = votes_on(examples.features[:, 0] + examples.features[:, 5], 4000).pairs
    mean = training.fit_heads(examples._replace(pairs=pairs))[0](test.features)[0]
    assert metrics.spearman(mean, test.features[:, 0] + test.features[:, 5]) > 0.95


def test_a_model_on_a_function_is_saved_and_asks_for_it(tmp_path):
    def slopes(pixels):
        return abs(np.diff(pixels.astype(float), axis=0))

    model = perceived.train(Dataset(IMAGES, COUNTS), slopes)
    model.save(tmp_path / "m.json")
    with pytest.raises(ValueError, match="needs its own backbone, custom:slopes"):
        perceived.predict(NEW, tmp_path / "m.json")
    again = perceived.load_model(tmp_path / "m.json", backbone=slopes)
    np.testing.assert_array_equal(perceived.predict(NEW[:3], again), perceived.predict(NEW[:3], model))


def test_copies_stay_on_one_side_and_categories_in_proportion():
    copies = [imc.load(Image.fromarray(image).resize((150, 120))) for image in IMAGES[:20]]
    fingerprints = np.array([splits.fingerprint(imc.load(image)) for image in IMAGES + copies], np.uint64)
    categories = np.repeat(["a", "b", "a"], [60, 20, 20])
    folds = splits.folds(fingerprints, categories, 0)
    assert (folds[:20] == folds[80:]).all()
    assert [np.bincount(folds[:60]).tolist(), np.bincount(folds[60:80]).tolist()] == [[12] * 5, [4] * 5]


@pytest.mark.parametrize(
    ("dataset", "options", "message"),
    [
        (Dataset(IMAGES[:15], COUNTS[:15]), {}, "needs 9 more for calibration; there are 15"),
        (Dataset(IMAGES, COUNTS), {"coverage": 0.99}, "needs 99 more"),
        (Dataset(IMAGES[:1] * 30, COUNTS[:30]), {}, "copies of a picture count once"),
        (Dataset(IMAGES, np.ones(80)), {}, "do not differ"),
        (Dataset(IMAGES, COUNTS[:5]), {}, "each of the 80 images needs one finite score"),
        (Dataset(IMAGES, COUNTS, ["art"] * 79 + ["art."]), {}, "'art.' has 1"),
        (Dataset(IMAGES, votes=imc.pairwise.from_arrays([0, 7], [1, 8])), {}, "image 0 and with image 7"),
        (Dataset(IMAGES), {}, "scores, votes or both"),
        (Dataset(IMAGES, votes=imc.pairwise.from_arrays(["a"], ["b"])), {}, "must be indices"),
        (Dataset(IMAGES, COUNTS, ["a"] * 80), {"reference": "b"}, "reference must be one of 'a'"),
    ],
)
def test_what_cannot_be_trained_on_is_named(dataset, options, message):
    with pytest.raises(ValueError, match=message):
        perceived.train(dataset, **options)


def write_folder(name, images, table):
    Path(name).mkdir()
    for number, image in enumerate(images):
        Image.fromarray(image).save(f"{name}/{number}.png")
    Path(name, "scores.csv").write_text(table)


def table_of(counts):
    return "image,score\n" + "".join(f"{number}.png,{count}\n" for number, count in enumerate(counts))


def test_train_then_evaluate_and_score(cli, workspace):
    write_folder("old", IMAGES, table_of(COUNTS) + "gone.png,3\n")
    write_folder("new", NEW + IMAGES[:7], table_of([*COUNTS[:40], *COUNTS[:7]]))
    status, _, messages = cli("train", "old", "-o", "m.json")
    assert (status, "gone.png" in messages, "trained on 64 images and calibrated on 16" in messages) == (
        1,
        True,
        True,
    )
    assert (
        cli("train", "old", "-o", "m.json")[0]
        == cli("train", "old", "-o", "old/scores.csv", "--overwrite")[0]
        == 2
    )
    status, output, messages = cli("evaluate", "new", "--model", "m.json", "--plot", "plot.png")
    (row,) = csv.DictReader(io.StringIO(output))
    assert (status, row["images"], "left out 7 images" in messages) == (0, "40", True)
    assert 0.7 < float(row["spearman_low"]) < float(row["spearman"]) < float(row["spearman_high"])
    assert float(row["picp"]) > 0.7
    assert imc.load("plot.png", size=None).shape[1] > 1000
    assert "80 others trained or calibrated it" in cli("evaluate", "old", "--model", "m.json")[2]
    assert "perceived_upper" in cli("score", "new/0.png", "--model", "m.json")[1]


def test_grouped_votes_train_and_evaluate(cli, workspace):
    write_folder("old", IMAGES, "")
    lines = ["winner,loser,group"]
    for start, group in (0, "a"), (40, "b"):
        votes = votes_on(COUNTS[:40] / 8, 800)
        lines += [
            f"{start + won},{start + lost},{group}"
            for won, lost in zip(votes.winner, votes.loser, strict=True)
        ]
    Path("votes.csv").write_text("\n".join(lines))
    assert cli("train", "old", "--votes", "votes.csv", "-o", "m.json")[0] == 0
    assert metrics.spearman(perceived.predict(NEW, "m.json").mean, COUNTS[:40]) > 0.85
    rows = list(csv.DictReader(io.StringIO(cli("evaluate", "old", "--votes", "votes.csv")[1])))
    assert [row["subset"] for row in rows] == ["all", "category a", "category b", "most ambiguous tenth"]
    assert float(rows[1]["spearman"]) > 0.7


@pytest.mark.parametrize(
    "table",
    [
        "image,score,category\n0.png,-1.5,Art\n1.png,2,Art\n",
        "Ratings\n\nFile Name;Category;Score\n0.PNG;Art;-1,5\n\n.\\1.png;art;2\n0.png;Art;-1,5\n",
        "item\tmu\tgroup\n0\t-1.5\tArt\n1\t2\tArt\n",
    ],
)
def test_scores_are_read_as_people_save_them(workspace, table):
    write_folder("f", IMAGES[:2], table)
    images, scores, categories, *_ = perceived.read_dataset("f")
    assert ([Path(image).name for image in images], scores, categories) == (
        ["0.png", "1.png"],
        (-1.5, 2),
        ("Art",) * 2,
    )


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("image,score\n0.png,1\n0.png,2\n", "line 3.*another score"),
        ("image,score\n0.png,high\n", "line 2.*not a number"),
        ("image,score\n0.png,\n", "line 2.*not a number"),
        ("image,score\n", "no rows"),
        ("a,b\n1,2\n", "image and score"),
    ],
)
def test_a_bad_table_names_its_line(workspace, table, message):
    write_folder("f", IMAGES[:1], table)
    with pytest.raises(ValueError, match=message):
        perceived.read_dataset("f")
