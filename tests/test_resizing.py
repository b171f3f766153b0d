"""Bicubic resizing gives the pixels of Pillow 13, whichever Pillow is installed."""

import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image

import imcomplexity as imc

SIZES = st.tuples(st.integers(1, 150), st.integers(1, 150))


def one_pass_at_a_time(image, size):
    """Pillow's versions agree on each pass, and differ in which comes first."""
    across, down = (max(old // (3 * new), 1) for old, new in zip(image.size, size, strict=True))
    right, bottom = image.width / across, image.height / down
    image = image.reduce((across, down))
    if image.height - size[1] > 2 * max(image.width - size[0], 0):
        image = image.resize((image.width, size[1]), box=(0, 0, image.width, bottom))
        return image.resize(size, box=(0, 0, right, size[1]))
    image = image.resize((size[0], image.height), box=(0, 0, right, image.height))
    return image.resize(size, box=(0, 0, size[0], bottom))


@given(SIZES, SIZES, st.sampled_from(["L", "RGB"]), st.sampled_from([(0, 255), range(256)]))
def test_any_size_becomes_any_other_as_in_pillow(old, new, mode, values):
    pixels = np.random.default_rng(old).choice(np.uint8(values), (*old, 3))
    image = Image.fromarray(pixels).convert(mode)
    assert_array_equal(imc.load(image, size=new), one_pass_at_a_time(image, new).convert("RGB"))


@pytest.mark.parametrize(
    ("width", "height", "checksum"),
    [
        (500, 375, 0xFF1862F3),
        (375, 500, 0xDD0E1E36),
        (300, 375, 0x5F60C7D1),
        (1500, 3001, 0x12A807A6),
        (31, 17, 0x11CEBE46),
    ],
)
def test_pixels_are_those_recorded_from_pillow_13(width, height, checksum):
    pixels = (np.arange(height * width * 3, dtype=np.uint64) ** 2 % 251).astype(np.uint8)
    assert zlib.crc32(imc.load(pixels.reshape(height, width, 3)).tobytes()) == checksum
