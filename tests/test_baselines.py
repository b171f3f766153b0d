import csv
import io

import numpy as np
import peers
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

import imcomplexity as imc
from imcomplexity import filters
from imcomplexity.images import files


@pytest.mark.parametrize("name", peers.SCIENTIFIC)
def test_against_scipy_and_scikit_image(scene, name):
    odd = [] if name == "fractal_dimension" else [scene[:75, :131]]
    for image in scene, imc.datasets.noise(), imc.datasets.stripes(), *odd:
        expected = pytest.approx(peers.SCIENTIFIC[name](image), rel=1e-5, abs=1e-9)
        assert getattr(imc.baselines, name)(image, size=None) == expected


@pytest.mark.heavy
@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize("name", peers.CLUTTER)
def test_against_visual_clutter(scene, name):
    for image in scene, scene[:150, :101], imc.datasets.noise(), imc.datasets.fractal(1.3):
        assert getattr(imc.baselines, name)(image, size=None) == pytest.approx(
            peers.CLUTTER[name](image), rel=0.02
        )


def test_known_dimensions():
    carpet = np.ones((1, 1), bool)
    for _ in range(6):
        carpet = np.kron(carpet, np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], bool))
    assert imc.baselines.fractal_dimension(carpet, size=None) == pytest.approx(
        np.log(8) / np.log(3), abs=0.06
    )
    assert imc.baselines.fractal_dimension(np.arange(224)[None] < 112) == pytest.approx(1)
    assert imc.baselines.fractal_dimension(imc.datasets.noise()) == pytest.approx(2, abs=0.01)


def test_the_clutter_of_a_blank_is_its_floors():
    values = imc.baselines.measure(np.full((9, 9, 3), (200, 30, 90), np.uint8))
    assert values["feature_congestion"] == pytest.approx(
        (0.0007 * 0.1 * 0.05) ** (1 / 3) / 0.2088 + 0.001**0.5 / 0.0269
    )
    assert values["subband_entropy"] == 0


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (2, 2), (9, 1), (5, 7), (17, 33)])
@pytest.mark.parametrize("size", [224, None])
def test_blank_and_tiny_images_give_finite_values(shape, size):
    for image in np.zeros((*shape, 3), np.uint8), imc.datasets.noise()[: shape[0], : shape[1]]:
        values = imc.baselines.measure(image, size=size)
        assert len(values) == 12
        assert all(type(value) is float and 0 <= value < np.inf for value in values.values())


def test_every_baseline_puts_noise_above_a_scene(scene):
    noise, structure = imc.baselines.measure(imc.datasets.noise()), imc.baselines.measure(scene)
    assert [name for name in noise if noise[name] <= structure[name]] == []


@given(st.integers(1, 80), st.integers(1, 80), st.integers(0, 9), st.integers(0, 9), st.booleans())
def test_correlation_agrees_with_scipy(height, width, down, across, reflect):
    random = np.random.default_rng(0)
    plane, down, across = (
        random.random((height, width)),
        random.random(2 * down + 1),
        random.random(2 * across + 1),
    )
    mode = "mirror" if reflect else "constant"
    expected = ndimage.correlate1d(ndimage.correlate1d(plane, down, 0, mode=mode), across, 1, mode=mode)
    np.testing.assert_allclose(
        filters.correlate(plane, down, across, "reflect" if reflect else "constant"), expected
    )


def test_metric_columns_come_from_one_decoding(cli, workspace, scene, monkeypatch):
    Image.fromarray(scene[:99]).save("a.png")
    expected = {"score": imc.score("a.png"), **imc.baselines.measure("a.png")}
    decoded, decode = [], files.decode
    monkeypatch.setattr(files, "decode", lambda *arguments: decoded.append(1) or decode(*arguments))

    (row,) = csv.DictReader(io.StringIO(cli("score", "a.png", "--metric", "all")[1]))

    assert {name: float(row[name]) for name in expected} == expected
    assert len(decoded) == 1
    assert cli("score", "a.png", "--metric", "Khan2021, entropy")[1].startswith(
        "path,score,khan2021,entropy,error\n"
    )
    assert "edge_density" in cli("score", "a.png", "--metric", "edges")[2]
