"""From each level's surprisal to each pixel's share of the score."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from .images import Array

if TYPE_CHECKING:
    from .scoring import Level


def heatmap(levels: Sequence[Level]) -> Array:
    total = np.zeros(levels[0].labels.shape)
    for depth, level in enumerate(levels):
        bits = level.surprisal.astype(np.float64)
        if not (level.weight and bits.any()):
            continue
        # Down through the levels, each point takes the mean of the windows that it lies in.
        for below in levels[depth::-1]:
            height, width = below.labels.shape
            bits = _spread_down(_spread_down(bits, height).T, width).T
        total += bits * (level.weight * level.entropy / bits.sum())
    return total


def _spread_down(windows: Array, height: int) -> Array:
    """For each of `height` rows, the mean of the rows of windows that cover it."""
    rows = np.arange(height)
    first, end = np.maximum(rows - (height - len(windows)), 0), np.minimum(rows + 1, len(windows))
    sums = np.pad(windows.cumsum(axis=0), [(1, 0), (0, 0)])
    return np.asarray((sums[end] - sums[first]) / (end - first)[:, None])
