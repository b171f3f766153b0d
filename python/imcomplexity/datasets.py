"""Generated images, mostly those of Mahon and Lukasiewicz, as uint8 arrays of shape (size, size, 3)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from .checks import whole
from .images import MAX_SIDE, SIDE

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .images import Pixels


def stripes(seed: int = 0, size: int = SIDE) -> Pixels:
    """Black and white stripes, 3 to 10 pixels thick along a row, with a slope of −0.5 to −1.5."""
    random = _generator(seed, size)
    return _black_and_white(_along_rows(random, size) // random.integers(3, 11) % 2 == 0)


def halves(seed: int = 0, size: int = SIDE) -> Pixels:
    """A black half and a white half, parted by a line with a slope of −0.5 to −1.5."""
    return _black_and_white(_along_rows(_generator(seed, size), size) > 0)


def noise(seed: int = 0, size: int = SIDE) -> Pixels:
    """White noise, uniform and independent in each channel."""
    return _generator(seed, size).integers(0, 256, (size, size, 3), dtype=np.uint8)


def shapes(count: int, seed: int = 0, size: int = SIDE) -> Pixels:
    """`count` boxes and discs, of random colours and at random places, on a plain ground."""
    # Imported here, as it loads the font library, which `demo` has no use for.
    from PIL import ImageDraw

    random = _generator(seed, size)
    image = Image.new("RGB", (size, size), tuple(random.integers(0, 256, 3)))
    draw = ImageDraw.Draw(image)
    for _ in range(whole("count", count, 0, 100_000)):
        corner = random.uniform(0, 0.85 * size, 2)
        box = [*corner, *(corner + random.uniform(size / 16, size / 4, 2))]
        (draw.ellipse if random.random() < 0.5 else draw.rectangle)(box, tuple(random.integers(0, 256, 3)))
    return np.array(image)


def fractal(dimension: float, seed: int = 0, size: int = SIDE) -> Pixels:
    """A surface by midpoint displacement in each channel, whose sections have a dimension of 1 to 2.

    The paper uses 1.1 to 1.9. With one seed, images differ only in their roughness.
    """
    if not 1 <= dimension <= 2:
        raise ValueError(f"dimension must be from 1 to 2, not {dimension!r}")
    random = _generator(seed, size)
    hurst = 2 - dimension
    surface = random.normal(size=(2, 2, 3))
    deviation = 1.0
    while len(surface) < max(size, 2):
        deviation *= 0.5**hurst
        side = 2 * len(surface) - 1
        finer = np.empty((side, side, 3))
        finer[::2, ::2] = surface
        finer[1::2, ::2] = (surface[:-1] + surface[1:]) / 2
        finer[:, 1::2] = (finer[:, :-1:2] + finer[:, 2::2]) / 2
        displacement = random.normal(scale=deviation, size=finer.shape)
        displacement[::2, ::2] = 0
        surface = finer + displacement
    surface -= surface.min(axis=(0, 1))
    surface *= 255 / surface.max(axis=(0, 1))
    return np.rint(surface[:size, :size]).astype(np.uint8)


def _generator(seed: int, size: int) -> np.random.Generator:
    whole("size", size, 1, MAX_SIDE)
    return np.random.default_rng(whole("seed", seed, 0, 2**64 - 1))


def _along_rows(random: np.random.Generator, size: int) -> NDArray[np.float64]:
    """Each pixel's distance, along its row, from a falling line through the centre."""
    offsets = np.arange(size, dtype=np.float64) - (size - 1) / 2
    return offsets - offsets[:, None] / random.uniform(0.5, 1.5)


def _black_and_white(white: NDArray[np.bool_]) -> Pixels:
    return np.repeat(white[..., None].astype(np.uint8) * np.uint8(255), 3, axis=2)
