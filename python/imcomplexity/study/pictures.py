"""The pictures that a study shows: its images, and drawings for the tutorial and the attention checks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from PIL import Image

from .. import datasets
from .._native import ImageError
from ..images import LoadOptions, jpeg, map_images, naming, read_scene

_LONGEST_SIDE = 1024
DRAWN_PAIRS = 24
DRAWINGS = range(-2 * DRAWN_PAIRS, 0)
"""Their ids. The odd ones are simple and the even ones are complex."""


def drawn_pair(number: int) -> tuple[int, int]:
    """The ids of a simple and of a complex drawing."""
    simple = -1 - 2 * (number % DRAWN_PAIRS)
    return simple, simple - 1


def drawn_name(image: int) -> str:
    return f"({'simple' if image % 2 else 'complex'} drawing {(1 - image) // 2})"


def drawing(image: int) -> bytes:
    return _encoded(Image.fromarray(datasets.shapes(2 if image % 2 else 150, seed=-image, size=640)))


def photo(path: str) -> bytes:
    """Any browser can show it, and no metadata of the file, such as where it was taken, goes along."""
    with naming(path):
        return _encoded(read_scene(path, LoadOptions(_LONGEST_SIDE, draft=True)))


def checked(paths: Iterable[str], threads: int) -> Iterator[bool | ImageError]:
    """For each file, True or why it cannot be shown."""
    return map_images(lambda _: True, paths, LoadOptions(8, draft=True), threads)


def _encoded(scene: Image.Image) -> bytes:
    scene.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    scene.info.clear()
    return jpeg.encoded(scene, quality=92, subsampling=0)
