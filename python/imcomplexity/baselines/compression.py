"""Sizes after JPEG compression, at quality 75 with Pillow's defaults and the file's header included."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from .._native import sobel
from ..images import Array, LoadKeywords, Source, jpeg, load, load_grey

if TYPE_CHECKING:
    from typing_extensions import Unpack


def jpeg_ratio(image: Source, **options: Unpack[LoadKeywords]) -> float:
    """The size as JPEG over the raw size: from about 0.01 for a blank to 0.2 for noise."""
    return _ratio(load(image, **options))


def jpeg_bit_rate(image: Source, **options: Unpack[LoadKeywords]) -> float:
    """The size as JPEG in bits a pixel, as Betke (2021) uses it: 24 times `jpeg_ratio`."""
    return 24 * jpeg_ratio(image, **options)


def machado2015(image: Source, **options: Unpack[LoadKeywords]) -> float:
    """The JPEG ratio of the grey Sobel image, after Machado et al. (2015): about 0.02 to 0.5."""
    # A step from black to white has a magnitude of 4 × 255.
    return _ratio(np.rint(sobel(load_grey(image, **options)) / 4).clip(0, 255).astype(np.uint8))


def _ratio(pixels: Array) -> float:
    return len(jpeg.encoded(Image.fromarray(pixels), quality=75)) / pixels.size
