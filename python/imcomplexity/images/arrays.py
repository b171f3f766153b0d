"""From an array or tensor, in any layout, to a scene."""

import numpy as np
from PIL import Image

from .._native import ImageError
from .options import LoadOptions
from .types import Array
from .values import Raster

_USUAL_CHANNELS = (1, 3, 4)


def to_array(source: object) -> Array:
    # A tensor that records gradients refuses to become an array.
    array = np.asanyarray(source.detach() if hasattr(source, "detach") else source)
    if array.dtype.kind not in "buif":
        raise ImageError(
            "an image must be a path, bytes, a binary file, a PIL image or an array of real numbers, "
            f"not {type(source).__name__} of {array.dtype.name}"
        )
    return array


def to_scene(array: Array, options: LoadOptions) -> Image.Image:
    array = _channels_last(array, options)
    options.admit(array.shape[1], array.shape[0], array.shape[2])
    values, masked = np.asarray(array), np.ma.getmaskarray(array) if hasattr(array, "mask") else None
    if values.dtype.kind == "f" and not (np.isfinite(values) | (False if masked is None else masked)).all():
        raise ImageError("the array holds NaN or infinity; numpy.ma.masked_invalid marks them as no data")
    has_alpha = values.shape[2] == 4 and not options.bands and _looks_like_alpha(values[..., 3])
    return Raster.of(values, has_alpha=has_alpha, masked=masked).to_scene(options)


def _channels_last(array: Array, options: LoadOptions) -> Array:
    if array.ndim == 2:
        return array[..., None]
    if array.ndim != 3:
        hint = "; score_many takes a batch" if array.ndim == 4 else ""
        raise ImageError(f"an image has the shape (H, W), (H, W, C) or (C, H, W), not {array.shape}{hint}")
    first, last = array.shape[0], array.shape[2]
    if last == 3 or (last in _USUAL_CHANNELS and first not in _USUAL_CHANNELS):
        return array
    if first in _USUAL_CHANNELS and last not in _USUAL_CHANNELS:
        return array.transpose(1, 2, 0)
    if not options.bands and first not in _USUAL_CHANNELS:
        raise ImageError(f"the shape {array.shape} has no axis of 1, 3 or 4 channels; pick some with bands=")
    if first == last == 1 or (first == last == 4 == array.shape[1]):
        return array
    if first in _USUAL_CHANNELS or 2 * min(first, last) > max(first, last):
        raise ImageError(f"the shape {array.shape} leaves it open whether channels come first or last")
    return array if last < first else array.transpose(1, 2, 0)


def _looks_like_alpha(band: Array) -> bool:
    """A sensor's fourth band seldom peaks exactly at a value that means opaque."""
    return band.dtype.itemsize == 1 or band.max() in (0, 1, 255, 65535)
