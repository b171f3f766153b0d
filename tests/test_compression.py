import io
import re
from pathlib import Path

import charts
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms
from scipy import fft

import imcomplexity as imc
from imcomplexity import _native
from imcomplexity.compression import compress
from imcomplexity.datasets import shapes

TO_YCC = np.array([[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]])


def decoded(content):
    return imc.load(content, size=None)


def coefficients(pixels, subsampled):
    """Of each channel, as (block rows, block columns, 8, 8)."""
    for channel, plane in enumerate(np.moveaxis(pixels @ TO_YCC.T, 2, 0)):
        if channel and subsampled:
            plane = plane.reshape(len(plane) // 2, 2, -1, 2).mean(axis=(1, 3))
        yield fft.dctn(plane.reshape(len(plane) // 8, 8, -1, 8).swapaxes(1, 2), axes=(2, 3), norm="ortho")


@given(st.integers(0, 999), st.floats(1.5, 6), st.booleans())
def test_weak_coefficients_go_and_strong_ones_stay(seed, factor, subsampled):
    random = np.random.default_rng(seed)
    pixels, tables = random.integers(70, 186, (32, 32, 3), np.uint8), random.integers(8, 30, (2, 64))
    factors = np.float32([[factor, factor], [1, 1]])
    coarse = _native.coarsen(pixels, factors, tables.tolist(), subsampled, 1).reshape(32, 32, 4)[..., :3]
    assert (coarse[16:] == pixels[16:]).all()
    both = (coefficients(image[:16], subsampled) for image in (pixels, coarse))
    for before, after, steps in zip(*both, tables[[0, 1, 1]].reshape(3, 8, 8), strict=True):
        weak = (abs(before) > 0.4 * steps) & (abs(before) < factor * steps / 2)
        weak[..., 0, 0] = False
        clear = np.minimum(abs(abs(before) - 0.4 * steps), abs(abs(before) - factor * steps / 2)) > 0.01
        np.testing.assert_allclose(after[clear], np.where(weak, 0, before)[clear], atol=1.5)


def test_the_local_map_is_high_where_the_detail_is():
    image = np.full((300, 600, 3), 128, np.uint8)
    image[:, 300:] = shapes(200, 0, 300)
    found = imc.perceived.local_map(image)
    assert found.mean.shape == (19, 38)
    assert found.mean[:, 22:].mean() > found.mean[:, :15].max() + 15
    assert (found.upper > found.lower).all()


@given(st.integers(1, 70), st.integers(1, 70), st.booleans(), st.integers(700, 9000))
def test_any_size_gives_a_standard_jpeg_within_the_budget(height, width, grey, budget):
    pixels = imc.datasets.fractal(1.3, size=70)[:height, :width]
    pixels = np.repeat(pixels[..., :1], 3, axis=2) if grey else pixels
    content = compress(Image.fromarray(pixels).convert("L" if grey else "RGB"), budget)
    with Image.open(io.BytesIO(content)) as image:
        assert (image.format, image.size, image.mode) == ("JPEG", (width, height), "L" if grey else "RGB")
        assert "progressive" not in image.info
    assert len(content) <= budget
    assert abs(decoded(content) - pixels.astype(float)).mean() < 14


def test_the_budget_is_used_and_more_of_it_is_better(scene):
    budgets = [1200, 2000, 4000, 8000, 16_000, 30_000]
    files = [compress(scene, budget) for budget in budgets]
    assert all(0.95 * budget < len(content) <= budget for content, budget in zip(files, budgets, strict=True))
    assert (np.diff([charts.psnr(decoded(content), scene) for content in files]) > 0).all()
    assert charts.psnr(decoded(compress(scene, 10**9)), scene) > 48


def test_a_large_image_fits_though_its_strips_mislead():
    pixels = np.full((1600, 1600, 3), 200, np.uint8)
    pixels[np.arange(1600) // 16 % 2 == 0] = imc.datasets.fractal(1.8, size=1600)[:800]
    assert 190_000 < len(compress(pixels, 200_000)) <= 200_000


def test_a_budget_that_cannot_be_met_names_the_least_that_can(scene):
    with pytest.raises(ValueError, match="100 bytes are too few") as refusal:
        compress(scene, 100)
    least = int(re.search(r"needs ([\d,]+)", str(refusal.value))[1].replace(",", ""))
    assert len(compress(scene, least)) <= least


@pytest.mark.parametrize("seed", range(4))
def test_the_text_of_a_chart_is_sharper_than_in_plain_jpeg(seed):
    pixels, labels = charts.chart(seed)
    plain, text = charts.optimised(pixels, 20), charts.mask_of(labels)
    ours = compress(pixels, len(plain))
    assert charts.psnr(decoded(ours), pixels, text) > charts.psnr(decoded(plain), pixels, text) + 0.3


@pytest.mark.heavy
def test_tesseract_reads_more_than_in_plain_jpeg():
    ours = theirs = 0
    for pixels, labels in map(charts.chart, range(16)):
        plain = charts.optimised(pixels, 5)
        ours += sum(charts.read_rightly(decoded(compress(pixels, len(plain))), labels))
        theirs += sum(charts.read_rightly(decoded(plain), labels))
    assert ours > theirs


def test_the_command_keeps_colours_drops_other_metadata_and_spares_its_input(cli, workspace, scene):
    exif, profile = Image.Exif(), ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif.update({0x0112: 6, 0x013B: "a private note"})
    Image.fromarray(scene[:100]).save("in.jpg", exif=exif, icc_profile=profile, comment="a private note")
    before = Path("in.jpg").read_bytes()
    Path("link.jpg").symlink_to("in.jpg")
    for budget, output in ("4k", "in.jpg"), ("4k", "link.jpg"), ("4k", "out.png"), ("99", "out.jpg"):
        assert cli("compress", "in.jpg", "--bytes", budget, "-o", output, "--overwrite")[0] == 2
    assert (Path("in.jpg").read_bytes(), list(Path().glob("out*"))) == (before, [])
    assert cli("compress", "in.jpg", "--bytes", "3.5kB", "-o", "out.jpg")[0] == 0
    content = Path("out.jpg").read_bytes()
    assert (3300 < len(content) <= 3500, profile in content, b"private" in content) == (True, True, False)
    assert decoded(content).shape == (224, 100, 3)
