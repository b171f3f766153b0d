"""The one door: any path, bytes, PIL image or array becomes pixels here."""

from __future__ import annotations

import io
import math
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

import numpy as np
from PIL import Image, UnidentifiedImageError

from ._native import ImageError
from .checks import whole

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Unpack

    Pixels = NDArray[np.uint8]
    Source = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]

SIDE = 224
MAX_SIDE = 16384
Size = int | tuple[int, int] | Literal["area"] | None


class LoadKeywords(TypedDict, total=False):
    size: Size


@dataclass(frozen=True)
class LoadOptions:
    size: Size = SIDE

    def __post_init__(self) -> None:
        for side in self.shape or ():
            whole("each side of size", side, 1, MAX_SIDE)

    @property
    def shape(self) -> tuple[int, int] | None:
        """The width and height that every image gets, unless they depend on the image."""
        if self.size is None or self.size == "area":
            return None
        return self.size if isinstance(self.size, tuple) else (self.size, self.size)

    @property
    def min_side(self) -> int:
        return 1


class Picture(NamedTuple):
    pixels: Pixels
    shrunk_from: Image.Image | None


def load(image: Source, **options: Unpack[LoadKeywords]) -> Pixels:
    """The pixels that get scored: uint8 of shape (224, 224, 3) by default."""
    return read(image, LoadOptions(**options)).pixels


def read(image: Source, options: LoadOptions) -> Picture:
    if isinstance(image, np.ndarray):
        if image.size == 0 or image.dtype != np.uint8 or image.shape[2:] not in ((), (3,)) or image.ndim < 2:
            raise ImageError(f"expected uint8 of shape (H, W) or (H, W, 3), not {image.dtype} {image.shape}")
        if image.ndim == 3 and _target(image.shape[1], image.shape[0], options) == image.shape[1::-1]:
            return Picture(np.ascontiguousarray(image), None)
        picture = Image.fromarray(image)
    elif isinstance(image, Image.Image):
        picture = image
    else:
        try:
            with Image.open(io.BytesIO(image) if isinstance(image, bytes) else image) as picture:
                picture.load()
        except (OSError, UnidentifiedImageError) as error:
            raise ImageError(str(error)) from error
    picture = picture.convert("RGB")
    pixels = np.asarray(picture.resize(_target(*picture.size, options)))
    return Picture(pixels, picture if picture.width * picture.height > pixels.size // 3 else None)


def _target(width: int, height: int, options: LoadOptions) -> tuple[int, int]:
    if options.size != "area":
        return options.shape or (width, height)
    short = max(round(SIDE * math.sqrt(min(width, height) / max(width, height))), options.min_side)
    long = max(round(SIDE * SIDE / short), short)
    return (long, short) if width >= height else (short, long)
