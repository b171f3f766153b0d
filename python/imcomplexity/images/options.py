"""How images are read and resized."""

import math
import numbers
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from .._native import ImageError
from ..checks import whole

SIDE = 224
MAX_SIDE = 16384
Size = int | tuple[int, int] | Literal["area"] | None


class LoadKeywords(TypedDict, total=False):
    """The keyword arguments that make `LoadOptions`."""

    size: Size
    bands: int | Sequence[int] | None
    value_range: tuple[float, float] | None
    max_pixels: int
    draft: bool


@dataclass(frozen=True)
class LoadOptions:
    """Checked settings, as plain Python values. `imcomplexity.load` documents each."""

    size: Size = SIDE
    bands: int | Sequence[int] | None = None
    value_range: tuple[float, float] | None = None
    max_pixels: int = 150_000_000
    draft: bool = False

    def __post_init__(self) -> None:
        if self.size is not None and not (isinstance(self.size, str) and self.size == "area"):
            sides = _items(self.size)
            if len(sides) not in (1, 2) or isinstance(self.size, str):
                raise ValueError(f'size must be a side, (width, height), "area" or None, not {self.size!r}')
            self._set("size", tuple(whole("size", side, 1, MAX_SIDE) for side in (sides * 2)[:2]))
        if self.bands is not None:
            if len(_items(self.bands)) not in (1, 3):
                raise ValueError(f"bands must name one band or three, not {self.bands!r}")
            self._set("bands", tuple(whole("each of bands", band, 0, 65535) for band in _items(self.bands)))
        if self.value_range is not None:
            ends = _items(self.value_range)
            finite = all(isinstance(end, numbers.Real) and math.isfinite(end) for end in ends)
            if len(ends) != 2 or not finite or ends[0] >= ends[1]:
                raise ValueError(f"value_range must be (low, high) with low < high, not {self.value_range!r}")
            self._set("value_range", tuple(map(float, ends)))
        self._set("max_pixels", whole("max_pixels", self.max_pixels, 1, 2**62))

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)

    @property
    def min_side(self) -> int:
        return 1

    def target(self, width: int, height: int) -> tuple[int, int]:
        """The width and height that a scene is resized to."""
        if self.size != "area":
            return self.size if isinstance(self.size, tuple) else (width, height)
        short = max(round(SIDE * math.sqrt(min(width, height) / max(width, height))), self.min_side)
        long = max(round(SIDE * SIDE / short), short)
        return (long, short) if width >= height else (short, long)

    def admit(self, width: int, height: int, bands: int = 1) -> None:
        """Refuses an empty image, or one past the limit. Every four bands count as one image."""
        if width * height * bands == 0:
            raise ImageError(f"the image is empty: {width}×{height} pixels")
        if width * height * math.ceil(bands / 4) > self.max_pixels:
            depth = f" of {bands} bands" if bands > 4 else ""
            raise ImageError(
                f"{width}×{height} pixels{depth} are past the limit of {self.max_pixels:,}; "
                "raise it with max_pixels= or --max-pixels"
            )


def _items(value: object) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, Iterable) else (value,)
