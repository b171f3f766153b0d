"""Linear filters on the last two axes of an array, in NumPy."""

from typing import Literal

import numpy as np

from .images import Array

Edge = Literal["reflect", "constant"]
_STRIP = 32


def gaussian(sigma: float, radius: int, centre: float = 0.0) -> Array:
    """A kernel that sums to 1."""
    kernel = np.exp(-0.5 * ((np.arange(-radius, radius + 1) - centre) / sigma) ** 2)
    return np.asarray(kernel / kernel.sum())


def correlate(planes: Array, down: Array, across: Array, edge: Edge = "reflect") -> Array:
    """Filters with one kernel of odd length down the columns and another across the rows."""
    return _down_columns(_down_columns(planes, down, edge).swapaxes(-1, -2), across, edge).swapaxes(-1, -2)


def local_mean(planes: Array, kernel: Array) -> Array:
    """The mean around each place, weighted by `kernel` in both directions, of what lies in the image."""
    inside = correlate(np.ones(planes.shape[-2:]), kernel, kernel, "constant")
    return np.asarray(correlate(planes, kernel, kernel, "constant") / inside)


def _down_columns(planes: Array, kernel: Array, edge: Edge) -> Array:
    """As products of strips with a banded matrix, which beats shifting and adding."""
    radius, height = len(kernel) // 2, planes.shape[-2]
    padded = np.pad(planes, [(0, 0)] * (planes.ndim - 2) + [(radius, radius), (0, 0)], edge)
    band = np.zeros((_STRIP, _STRIP + 2 * radius))
    band[np.arange(_STRIP)[:, None], np.arange(_STRIP)[:, None] + np.arange(len(kernel))] = kernel
    result = np.empty(planes.shape)
    for top in range(0, height, _STRIP):
        rows = min(_STRIP, height - top)
        strip = padded[..., top : top + rows + 2 * radius, :]
        np.matmul(band[:rows, : rows + 2 * radius], strip, out=result[..., top : top + rows, :])
    return result
