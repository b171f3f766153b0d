"""The heat map, `explain` and the report."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import imcomplexity as imc
from imcomplexity.options import Options
from imcomplexity.survey.measuring import Survey
from imcomplexity.survey.report import Report

HOSTILE = "a\"><img src=x onerror=document.title='hit'>$^$.png"


@pytest.mark.parametrize(
    "options", [{}, {"method": "paper", "subsample": 0.3}, {"entropy_of": "labels"}], ids=str
)
def test_the_heat_map_sums_to_the_score_and_peaks_on_the_detail(scene, options):
    image = np.full((200, 260, 3), 128, np.uint8)
    image[40:70, 170:200] = imc.load(scene, size=30)
    analysis = imc.analyze(image, size=None, **options)

    heat = analysis.heatmap()

    assert heat.shape == (200, 260)
    assert heat.min() >= 0
    assert heat.sum() == pytest.approx(analysis.score)
    row, column = np.unravel_index(heat.argmax(), heat.shape)
    assert (40 <= row < 70, 170 <= column < 200) == (True, True)


def test_noise_is_cold():
    assert not imc.analyze(imc.datasets.noise()).heatmap().any()


@pytest.mark.parametrize(
    "options", [{}, {"patch_sizes": [3]}, {"patch_sizes": [3] * 6, "fixed_clusters": 4}], ids=str
)
def test_an_analysis_shows_itself(scene, options):
    for image in scene, np.zeros((9, 9), np.uint8):
        assert imc.analyze(image, **options)._repr_png_().startswith(b"\x89PNG")


def test_explain(cli, workspace, scene, monkeypatch):
    name = "$^$ 写真.png"
    Image.fromarray(scene).save(name)
    status, out, _ = cli("explain", name, "-o", "why.png")
    assert (status, out.split()[-1]) == (0, f"{imc.score(scene):.2f}")
    with Image.open("why.png") as picture:
        assert picture.size == (1300, 700)
    assert "--overwrite" in cli("explain", name, "-o", "why.png")[2]
    assert "in use" in cli("explain", name, "-o", name, "--overwrite")[2]
    assert cli("explain", "gone.png")[0] == cli("explain", name, "-o", "why.doc")[0] == 2
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert 'pip install "imcomplexity[plot]"' in cli("explain", name, "-o", "new.png")[2]
    assert imc.analyze(scene)._repr_png_() is None


@pytest.fixture
def folder(workspace):
    Path("in").mkdir()
    makers = {"a.png": imc.datasets.noise, "b.png": imc.datasets.halves, HOSTILE: imc.datasets.stripes}
    for name, make in makers.items():
        Image.fromarray(make()).save(Path("in", name))
    Path("in/bad.png").touch()


@pytest.mark.skipif(sys.platform == "win32", reason="no such file name there")
@pytest.mark.parametrize(("flags", "count"), [(["--top", "1"], 3), (["--tile", "200"], 12)])
def test_the_report_shows_every_row_and_names_stay_text(cli, folder, flags, count):
    assert cli("score", "in", "--report", "page.html", *flags)[0] == 1
    page = Path("page.html").read_text()
    assert page.count("<img") == page.count('src="data:image/jpeg') == count
    assert "1 more could not be read" in page
    assert "--overwrite" in cli("score", "in", "--report", "page.html")[2]


@pytest.mark.parametrize("values", [np.linspace(0, 57, 100_000), [0.0] * 100_000, [0.3, 0.30001], []])
def test_the_report_stays_small_and_counts_right(workspace, scene, values):
    Image.fromarray(scene).save("a.png")
    report = Report(Survey(Options()), "score")
    assert sum(1 for _ in report.noting({"path": "a.png", "score": value} for value in values)) == len(values)

    page = report.page(threads=2).decode()

    assert len(page) < 1_000_000
    claims = re.findall(r"--min (\S+) keeps ([\d,]+)", page)
    assert bool(claims) == bool(len(values))
    for threshold, kept in claims:
        assert int(kept.replace(",", "")) == np.count_nonzero(np.array(values) >= float(threshold))


@pytest.mark.heavy
def test_the_report_in_chromium(cli, folder):
    cli("score", "in", "--report", "page.html")
    browser = [shutil.which("chromium"), "--headless", "--no-sandbox", "--user-data-dir=profile"]
    browser += [
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--disable-background-networking",
        "--window-size=1000,1000",
    ]
    address = Path("page.html").resolve().as_uri()
    dom = subprocess.check_output([*browser, "--dump-dom", address], text=True, timeout=120)
    subprocess.run([*browser, "--screenshot=shot.png", address], check=True, timeout=120)

    assert "<title>score of 3 images</title>" in dom
    assert dom.count("</figure>") == 3
    shot = imc.load("shot.png", size=None)
    assert (shot == (0x3B, 0x76, 0xAF)).all(axis=2).sum() > 1000, "the histogram's bars"
    assert (shot < 20).all(axis=2).sum() > 128 * 128 // 2, "the black of two thumbnails"
