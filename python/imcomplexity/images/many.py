"""Many pictures: those of an iterable, and the tiles of a scene."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, cast

import numpy as np
from PIL import Image

from .._native import ImageError
from ..checks import whole
from ..parallel import ordered_map
from .door import Picture, name_of, naming, read, read_scene, snapshot
from .options import MAX_SIDE, LoadOptions
from .types import Source

Result = TypeVar("Result")
Box = tuple[int, int, int, int]
"""Left, top, width and height."""
Watch = Callable[[Iterable[Any], int], Iterable[Any]]
"""Is given the steps of a job and their number, and passes them on, as a progress bar does."""


def map_images(
    function: Callable[[Picture], Result],
    sources: Iterable[Source],
    options: LoadOptions,
    threads: int,
    numbered: bool = True,
) -> Iterator[Result | ImageError]:
    """`function` of each image, or its error, which names it by its file or, if `numbered`, its index."""
    _check_many(sources)

    def take(index: int, source: Source) -> tuple[str | None, Source | ImageError]:
        name = name_of(source) or (f"image {index}" if numbered else None)
        try:
            return name, source if threads == 1 else snapshot(source, options)
        except ImageError as error:
            return name, error

    def work(taken: tuple[str | None, Source | ImageError]) -> Result | ImageError:
        name, source = taken
        try:
            with naming(name):
                if isinstance(source, ImageError):
                    raise source
                return function(read(source, options))
        except ImageError as error:
            return error

    return ordered_map(work, (take(*pair) for pair in enumerate(sources)), threads)


def rereadable(sources: Iterable[Source], options: LoadOptions) -> list[Source]:
    """For a job with two passes. What an iterator yields is copied, as it may be closed or refilled."""
    _check_many(sources)
    if isinstance(sources, Iterator):
        return [snapshot(source, options) for source in sources]
    return list(sources)


def as_collection(sources: Source | Iterable[Source]) -> Iterable[Source]:
    """One image alone becomes a list. So does any array of three axes, as the door reads it as one."""
    alone = _is_one_image(sources) or len(getattr(sources, "shape", ())) == 3
    return cast(Iterable[Source], [sources] if alone else sources)


def _check_many(sources: object) -> None:
    if _is_one_image(sources):
        raise TypeError("expected an iterable of images, not one image or one path")


def _is_one_image(sources: object) -> bool:
    single = isinstance(sources, str | os.PathLike | bytes | bytearray | Image.Image) or hasattr(
        sources, "read"
    )
    shape = getattr(sources, "shape", ())
    return single or len(shape) == 2 or tuple(shape[2:]) == (3,)


def watched(
    outcomes: Iterator[Result | ImageError], total: int, watch: Watch | None
) -> Iterator[Result | None]:
    """Without a `watch`, a bad image raises its error. With one, which has seen the error, it gives None."""
    for outcome in watch(outcomes, total) if watch else outcomes:
        if isinstance(outcome, ImageError) and not watch:
            raise outcome
        yield None if isinstance(outcome, ImageError) else outcome


class Tiles:
    """A scene, cut into whole tiles."""

    def __init__(self, source: Source, side: int, options: LoadOptions) -> None:
        side = whole("tile", side, 1, MAX_SIDE)
        # Tiles are measured in the scene's own pixels, which a draft would shrink.
        self._scene = np.asarray(read_scene(source, dataclasses.replace(options, draft=False)))
        self._options = dataclasses.replace(options, bands=None, value_range=None)
        height, width = (min(side, length) for length in self._scene.shape[:2])
        tops, lefts = (
            [*range(0, length - side, side), max(length - side, 0)] for length in self._scene.shape[:2]
        )
        self.shape = len(tops), len(lefts)
        self.boxes: Iterator[Box] = ((left, top, width, height) for top in tops for left in lefts)

    def read(self, box: Box) -> Picture:
        left, top, width, height = box
        return read(self._scene[top : top + height, left : left + width], self._options)
