"""From bands of any number type to 8 bits."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from .._native import ImageError
from .options import LoadOptions
from .transparency import flatten
from .types import Array

# Floats this large, and -9999, are the usual marks for no data even where a file declares none.
_HUGE = 1e30
_USUAL_NO_DATA = -9999
# Fractional values that would all map below this are faint data, not a dark 8-bit picture.
_DARKEST_PEAK = 16
_ROWS = 256


class Raster(NamedTuple):
    values: Array
    """(height, width, bands)."""
    opacity: Array | None
    """(height, width), from 0 to 1."""
    missing: Array | None
    """Which of `values` hold no data."""

    @classmethod
    def of(
        cls,
        values: Array,
        has_alpha: bool = False,
        key: Any = None,
        no_data: str | None = None,
        masked: Array | None = None,
    ) -> Raster:
        """Parts the bands from the alpha band, a transparent `key` colour, and what is no data."""
        marks = [] if masked is None else [np.broadcast_to(masked, values.shape)]
        if values.dtype.kind == "f":
            marks += [
                ~(abs(values) < min(_HUGE, float(np.finfo(values.dtype).max))),
                values == _USUAL_NO_DATA,
            ]
        # In 8-bit files it is just a colour, most often black, as any viewer shows it.
        if no_data and values.dtype.itemsize > 1 and abs(float(no_data)) < _HUGE:
            marks.append(values == float(no_data))
        missing = np.logical_or.reduce(marks) if any(mark.any() for mark in marks) else None
        if not has_alpha:
            return cls(
                values, None if key is None else (values != key).any(axis=2).astype(np.float32), missing
            )
        alpha = np.nan_to_num(values[..., -1].astype(np.float32))
        opaque = (
            255 if values.dtype == np.uint8 else next((top for top in (1, 255) if alpha.max() <= top), 65535)
        )
        return cls(
            values[..., :-1], (alpha / opaque).clip(0, 1), None if missing is None else missing[..., :-1]
        )

    def unpremultiplied(self) -> Raster:
        assert self.opacity is not None
        values = self.values / np.where(self.opacity > 0, self.opacity, 1)[..., None]
        if self.values.dtype.kind == "u":
            values = np.rint(values).clip(0, np.iinfo(self.values.dtype).max)
        return self._replace(values=values.astype(self.values.dtype))

    def to_scene(self, options: LoadOptions) -> Image.Image:
        bands = _pick_bands(self.values.shape[2], options.bands)
        values, opacity = self.values[..., bands], self.opacity
        hidden = None if self.missing is None else self.missing[..., bands]
        if hidden is not None:
            opacity = np.where(hidden.all(axis=2), 0, np.float32(1) if opacity is None else opacity)
        if opacity is not None:
            unseen = np.broadcast_to(opacity[..., None] == 0, values.shape)
            hidden = unseen if hidden is None else hidden | unseen
        if values.dtype != np.uint8 or options.value_range:
            low, high = options.value_range or _value_range(values if hidden is None else values[~hidden])
            values = _to_bytes(values if hidden is None else np.where(hidden, low, values), low, high)
        scene = Image.fromarray(values[..., 0] if values.shape[2] == 1 else values)
        return scene if opacity is None else flatten(scene, Image.fromarray(_to_bytes(opacity, 0, 1)))


def _pick_bands(count: int, bands: Any) -> slice | list[int]:
    if bands is None and count not in (1, 3):
        raise ImageError(f"it has {count} bands; pick one or three with bands= or --bands, counting from 0")
    if bands is not None and max(bands) >= count:
        raise ImageError(f"there is no band {max(bands)}: it has {count}, counted from 0")
    return slice(None) if bands is None else list(bands)


def _value_range(valid: Array) -> tuple[float, float]:
    """The values that map to 0 and 255: those of an 8-bit scale if the data is on one, else its own."""
    if valid.size == 0 or valid.dtype.kind == "b":
        return 0, 1
    low, high = float(valid.min()), float(valid.max())
    if valid.dtype.kind == "f":
        for white in 1, 255:
            # Half a step of slack, for the rounding of whatever computed the floats.
            if low * 255 / white >= -0.5 and high * 255 / white <= 255.5:
                peak = high * 255 / white
                if peak >= _DARKEST_PEAK or (peak > 0.5 and _are_whole(valid * (255 / white))):
                    return 0, white
    elif low >= 0:
        # 32- and 64-bit integers are what NumPy makes of plain numbers; 16-bit ones come from sensors.
        if high <= 255 and valid.dtype.itemsize != 2:
            return 0, 255
        if high <= 65535 and high % 257 == 0 and not (valid % 257).any():
            return 0, 65535
    return low, high if high > low else low + max(1, abs(low))


def _are_whole(values: Array) -> bool:
    return bool(abs(values - np.rint(values)).max() < 0.01)


def _to_bytes(values: Array, low: float, high: float) -> Array:
    result = np.empty(values.shape, np.uint8)
    # By strips, so that a large scene is never held in 64 bits.
    for top in range(0, len(values), _ROWS):
        strip = (values[top : top + _ROWS].astype(np.float64) - low) * (255 / (high - low))
        result[top : top + _ROWS] = np.rint(strip.clip(0, 255, out=strip), out=strip)
    return result
