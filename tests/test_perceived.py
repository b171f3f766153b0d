"""Predicting with the shipped models, and the measures that judge them."""

import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import integrate, stats

import imcomplexity as imc
from imcomplexity import perceived
from imcomplexity.datasets import shapes
from imcomplexity.perceived import Model, conformal, evaluation, metrics

MODELS = ["builtin", pytest.param("deep", marks=pytest.mark.heavy)]


@pytest.mark.parametrize("model", MODELS)
def test_more_shapes_look_more_complex_and_blanks_least(model):
    blanks = [np.full((50, 50, 3), colour, np.uint8) for colour in (0, 128, 255, (255, 0, 0), (0, 0, 255))]
    mean = perceived.predict([*blanks, *(shapes(count, 0, 224) for count in (20, 60, 200))], model).mean
    assert mean[:5].max() < mean[6]
    assert (np.diff(mean[5:]) > 0).all()


@pytest.mark.parametrize(
    ("model", "least"), [("builtin", 0.75), pytest.param("deep", 0.9, marks=pytest.mark.heavy)]
)
def test_a_shipped_model_orders_a_category_that_it_never_saw(model, least, data):
    dataset = perceived.read_dataset(data / "savoias")
    unseen = np.array(dataset.categories) == "suprematism"
    mean = perceived.predict(np.array(dataset.images)[unseen].tolist(), model).mean
    assert metrics.spearman(mean, np.array(dataset.scores)[unseen]) > least


def test_an_image_unlike_any_in_training_stays_near_the_scale():
    mean = perceived.predict([imc.datasets.stripes(seed) for seed in range(10)]).mean
    assert -40 < mean.min() < mean.max() < 100


def test_intervals_are_symmetric_and_nested(scene):
    narrow, wide = (perceived.predict([scene], coverage=coverage) for coverage in (0.5, 0.95))
    assert wide.lower < narrow.lower < narrow.mean == wide.mean < narrow.upper < wide.upper
    assert wide.upper - wide.mean == pytest.approx(wide.mean - wide.lower)
    assert perceived.predict(scene, category="interior").upper != perceived.predict(scene).upper


def test_one_image_many_and_none(scene):
    many = perceived.predict([scene, b"junk", scene.transpose(2, 0, 1)], errors="nan", threads=2)
    assert many.mean[0] == many.mean[2] == perceived.predict(scene.transpose(2, 0, 1)).mean.item()
    assert np.isnan(many.upper[1])
    assert perceived.predict([]).lower.shape == (0,)
    with pytest.raises(imc.ImageError, match="image 1"):
        perceived.predict([scene, b"junk"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"coverage": 90}, "between 0 and 1"),
        ({"coverage": 0.999}, r"needs 999 calibration images, and there are 18\d"),
        ({"coverage": 0.99, "category": "interior"}, "needs 99 calibration images"),
        ({"category": "art"}, "category must be one of 'svg'"),
        ({"model": "Deep"}, "builtin, deep or a file"),
        ({"model": __file__}, "is no model"),
    ],
)
def test_wrong_options_are_named(scene, options, message):
    with pytest.raises(ValueError, match=message):
        perceived.predict([scene], **options)


def test_a_damaged_or_newer_model_is_refused(tmp_path):
    path, content = tmp_path / "model.json", json.loads(perceived.load_model().to_bytes())
    damages = [{key: value} for key in content for value in (None, [[]], "x")] + [
        {"heads": content["heads"] | {"unit": None}}
    ]
    for damage, message in [
        *((damage, "damaged") for damage in damages),
        ({"imcomplexity_model": 2}, "newer"),
    ]:
        path.write_text(json.dumps(content | damage))
        with pytest.raises(ValueError, match=message):
            perceived.load_model(path)


def test_a_model_of_format_1_opens(tmp_path):
    heads = {"mean": [0] * 14 + [10] + [0] * 415 + [1], "variance": [0] * 431, "unit": 2}
    heads |= {"centre": [0] * 430, "spread": [1] * 430}
    content = {
        "imcomplexity_model": 1,
        "backbone": "builtin",
        "preprocessing": {"size": [224, 224], "resample": "bicubic", "pooling": ["mean", "deviation"]},
        "heads": heads,
        "categories": {"": {"offset": 0, "slope": 1, "residuals": [1, 2, 3]}},
        "seen": ["00000000000000ff"],
    }
    (tmp_path / "m").write_text(json.dumps(content))
    found = perceived.predict(np.full((9, 9), 255, np.uint8), tmp_path / "m", 0.5)
    sigma = 2 * np.sqrt(np.log(2) + 0.05**2)
    np.testing.assert_allclose(np.ravel(found), [11, sigma, 11 - 2 * sigma, 11 + 2 * sigma], rtol=1e-5)


def test_predicting_needs_no_extra():
    program = """
import sys
sys.modules.update(dict.fromkeys(["scipy", "torch"]))
import imcomplexity as imc
from imcomplexity.datasets import shapes
print(len(imc.perceived.predict(imc.datasets.noise()).mean))
for job in lambda: imc.perceived.train, lambda: imc.perceived.predict(imc.datasets.noise(), "deep"):
    try:
        job()
    except ImportError as error:
        print(str(error).split()[-1])
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["1", '"imcomplexity[votes]"', '"imcomplexity[deep]"']


@pytest.mark.parametrize("size", ["224", "100"])
def test_the_score_command_adds_the_prediction(cli, workspace, size):
    Image.fromarray(shapes(30, 0, 300)).save("a.png")
    status, output, _ = cli(
        "score", "a.png", "--metric", "entropy,perceived", "--coverage", 0.8, "--size", size
    )
    (row,) = csv.DictReader(io.StringIO(output))
    mean, _, lower, upper = perceived.predict("a.png", coverage=0.8)
    assert (status, float(row["entropy"]) > 0) == (0, True)
    assert [float(row["perceived" + end]) for end in ("", "_lower", "_upper")] == [mean, lower, upper]


def test_results_do_not_resume_with_another_coverage(cli, workspace):
    Image.fromarray(shapes(30, 0)).save("a.png")
    command = "score", "a.png", "--metric", "perceived", "-o", "out.csv", "--resume"
    assert [cli(*command, "--coverage", coverage)[0] for coverage in (0.9, 0.9, 0.8)] == [0, 0, 2]


@given(st.integers(20, 200), st.sampled_from([0.5, 0.8, 0.9, 0.95]), st.integers(0, 99))
def test_intervals_equal_those_of_crepes(count, coverage, seed):
    import crepes

    errors, sigma, mean = np.random.default_rng(seed).lognormal(size=(3, count))
    # Where the rank is whole, crepes rounds 1 - 0.9 down and takes the next residual.
    peer = crepes.ConformalRegressor().fit(errors, sigmas=sigma)
    theirs = peer.predict_int(mean, sigmas=sigma, confidence=coverage - 1e-9)
    ours = Model.interval(mean, sigma, conformal.quantile(errors / sigma, coverage))
    np.testing.assert_allclose(np.c_[ours.lower, ours.upper], theirs)


@pytest.mark.parametrize(("coverage", "needed"), [(0.5, 1), (0.8, 4), (0.9, 9), (0.95, 19), (0.99, 99)])
def test_the_fewest_calibration_images_give_their_largest_residual(coverage, needed):
    assert conformal.quantile(np.arange(needed) + 1.0, coverage) == needed
    with pytest.raises(ValueError, match=f"needs {needed} calibration"):
        conformal.quantile(np.ones(needed - 1), coverage)


def test_measures_on_a_case_worked_by_hand():
    scores, prediction = np.array([0.0, 3, 2, 9]), Model.interval(np.arange(4.0), np.array([1, 1, 2, 2]), 1.5)
    assert metrics.spearman(prediction.mean, scores) == pytest.approx(0.8)
    assert metrics.kendall(prediction.mean, scores) == pytest.approx(4 / 6)
    assert (metrics.picp(prediction, scores), metrics.mpiw(prediction)) == (0.5, 4.5)
    assert metrics.ece(prediction, scores, 0.9, bins=4) == pytest.approx(0.5)
    assert metrics.nll(prediction, scores) == pytest.approx(
        (2 + 4.5) / 4 + np.log(2 * np.pi) / 2 + np.log(2) / 2
    )
    assert metrics.violations(prediction.mean, scores, np.array([1, 3, 3, 1])) == pytest.approx(
        1 / 18 / (0.9 + 1 / 18)
    )
    assert metrics.risk_coverage(prediction, scores)[1].tolist() == [0, 1, 2 / 3, 2]


def test_crps_is_its_integral():
    law = stats.norm(1, 2)
    parts = integrate.quad(lambda x: law.cdf(x) ** 2, -30, 4), integrate.quad(lambda x: law.sf(x) ** 2, 4, 30)
    found = metrics.crps(Model.interval(np.ones(1), np.full(1, 2), 1), np.array([4]))
    assert found == pytest.approx(parts[0][0] + parts[1][0])


def test_fishers_test_rejects_equal_predictors_as_often_as_it_should():
    random = np.random.default_rng(0)
    trials = [(scores + a, scores + b, scores) for scores, a, b in random.normal(size=(400, 3, 100))]
    assert 0.02 < np.mean([metrics.fisher_z_test(*trial) < 0.05 for trial in trials]) < 0.1
    first, second, scores = trials[0]
    assert metrics.fisher_z_test(first + 5 * scores, second, scores) < 1e-6


def test_the_bootstrap_interval_of_a_mean_is_the_usual_one():
    values = np.random.default_rng(0).normal(size=400)
    assert metrics.bootstrap(np.mean, values) == pytest.approx(
        values.mean() + np.array([-0.098, 0.098]), abs=0.015
    )


def test_a_score_is_mapped_by_the_line_through_the_others():
    predicted, noise = np.random.default_rng(0).normal(size=(2, 12))
    scores = 40 + 9 * predicted + noise
    slope, offset = np.polyfit(predicted[1:], scores[1:], 1)
    assert evaluation.cross_fitted(scores, predicted)[0] == pytest.approx((scores[0] - offset) / slope)
