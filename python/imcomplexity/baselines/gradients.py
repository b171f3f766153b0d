"""Measures of edges and fine detail."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .._native import sobel
from ..images import LoadKeywords, Source, load, load_grey

if TYPE_CHECKING:
    from typing_extensions import Unpack


def edge_density(image: Source, **options: Unpack[LoadKeywords]) -> float:
    """The mean Sobel magnitude, where a step from black to white has 1: from 0 to about 1."""
    return float(sobel(load_grey(image, **options)).mean(dtype=np.float64)) / (4 * 255)


def redies2012(image: Source, **options: Unpack[LoadKeywords]) -> float:
    """The mean of the largest channel's gradient, after Redies et al. (2012): 0 to about 180 levels."""
    channels = load(image, **options).transpose(2, 0, 1).astype(np.float32, order="C")
    squares = np.zeros_like(channels)
    for axis in 1, 2:
        if channels.shape[axis] > 1:
            squares += np.gradient(channels, axis=axis) ** 2
    return float(np.sqrt(squares.max(axis=0)).mean(dtype=np.float64))


def khan2021(image: Source, **options: Unpack[LoadKeywords]) -> float:
    """The median Fourier magnitude, after Khan et al. (2021): 0 to about 110 grey levels.

    The transform is orthonormal, so white noise gets 0.83 of its standard deviation at any size.
    """
    greys = load_grey(image, **options)
    half = abs(np.fft.rfft2(greys, norm="ortho"))
    # The other half of a real image's spectrum mirrors these columns.
    return float(np.median(np.hstack([half, half[:, 1 : (greys.shape[1] + 1) // 2]])))


def fractal_dimension(image: Source, **options: Unpack[LoadKeywords]) -> float:
    """The box-counting dimension of the outline between dark and light: 0 for none, 1 for a line, up to 2.

    The image is split at its mean grey. Boxes have sides of 2, 4, 8 and so on, up to a quarter of its own.
    """
    greys = load_grey(image, **options)
    light = greys > greys.mean()
    boxes = np.zeros_like(light)
    boxes[1:] = light[1:] != light[:-1]
    boxes[:, 1:] |= light[:, 1:] != light[:, :-1]
    shares = []
    while min(boxes.shape) >= 8:
        # Boxes may reach past the border, so take the share of them, rather than their number.
        boxes = np.pad(boxes, [(0, side % 2) for side in boxes.shape])
        boxes = boxes[::2, ::2] | boxes[1::2, ::2] | boxes[::2, 1::2] | boxes[1::2, 1::2]
        shares.append(np.count_nonzero(boxes) / boxes.size)
    if len(shares) < 2 or not shares[0]:
        return 0.0
    return float(np.clip(2 - np.polyfit(range(len(shares)), np.log2(shares), 1)[0], 0, 2))
