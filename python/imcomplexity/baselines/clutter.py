"""The two measures of visual clutter of Rosenholtz, Li and Nakano (2007).

The constants, and the scale of the colour space, are those of the authors' program as the
`visual-clutter` package has it, so that values compare with published ones.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ..filters import correlate, gaussian, local_mean
from ..images import Array, LoadKeywords, Pixels, Source, load
from .entropies import bits_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

_SCALES = 3
_RGB_TO_XYZ = np.array(
    [[0.412453, 0.35758, 0.180423], [0.212671, 0.71516, 0.072169], [0.019334, 0.119193, 0.950227]]
)
_WHITE = np.array([95.047, 100, 108.833])
_BINOMIAL = np.array([1, 4, 6, 4, 1]) / 16
_BURT_ADELSON = np.array([1, 5, 8, 5, 1]) / 20
_CHROMA_WEIGHT = 0.0625


def feature_congestion(image: Source, **options: Unpack[LoadKeywords]) -> float:
    """How much colour, contrast and orientation vary locally, at three scales: 1.25 or more."""
    pyramid = [_lab(load(image, **options))]
    for _ in range(_SCALES - 1):
        pyramid.append(2 * correlate(pyramid[-1], _BINOMIAL, _BINOMIAL)[:, ::2, ::2])
    colour = _strongest([_spread(lab, gaussian(3, 6), (0.0007**2, 0.1**2, 0.05**2)) for lab in pyramid])
    contrast = _strongest([_spread(_contrast(lab[:1]), gaussian(3, 6), (0,)) for lab in pyramid])
    orientation = _strongest(
        [_spread(_orientation(lab[0]), gaussian(14, 28), (0.001, 0.001)) for lab in pyramid]
    )
    return float((colour / 0.2088 + contrast / 0.066 + orientation / 0.0269).mean())


def subband_entropy(image: Source, **options: Unpack[LoadKeywords]) -> float:
    """The mean entropy of the bands of a steerable pyramid, mostly of lightness: 0 to about 5 nats."""
    total = 0.0
    # A plane that varies less holds only rounding error, which has entropy too.
    planes = zip(
        _lab(load(image, **options)), (1, _CHROMA_WEIGHT, _CHROMA_WEIGHT), (0, 0.008, 0.008), strict=True
    )
    for plane, weight, least_range in planes:
        if np.ptp(plane) > least_range:
            total += weight * float(np.mean([_binned_nats(band) for band in _subbands(plane)]))
    return total / (1 + 2 * _CHROMA_WEIGHT)


def _lab(pixels: Pixels) -> Array:
    """(3, H, W). Their CIELab takes white as 100 while the pixels reach 1, and so is nearly linear."""
    levels = np.arange(256) / 255
    linear = np.where(levels < 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    xyz = np.tensordot(_RGB_TO_XYZ / _WHITE[:, None], linear[pixels], (1, 2))
    x, y, z = np.cbrt(xyz, out=7.787 * xyz + 16 / 116, where=xyz >= 0.008856)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def _spread(features: Array, pool: Array, floors: tuple[float, ...]) -> Array:
    """The mean radius of the local covariance ellipsoid of (count, H, W) features."""
    count = len(features)
    means = local_mean(features, pool)
    covariance = {
        (i, j): local_mean(features[i] * features[j], pool) - means[i] * means[j] + floors[i] * (i == j)
        for i in range(count)
        for j in range(i, count)
    }
    # The determinant is the product of the pivots of Gaussian elimination.
    determinant = covariance[0, 0]
    for pivot in range(count - 1):
        for i, j in covariance:
            if i > pivot:
                covariance[i, j] -= covariance[pivot, i] * covariance[pivot, j] / covariance[pivot, pivot]
        determinant = determinant * covariance[pivot + 1, pivot + 1]
    return np.asarray(abs(determinant) ** (0.5 / count))


def _contrast(lightness: Array) -> Array:
    centre, surround = gaussian(0.71, 3), gaussian(1.14, 3)
    return abs(correlate(lightness, centre, centre) - correlate(lightness, surround, surround))


def _orientation(lightness: Array) -> Array:
    """(2, H, W): horizontal against vertical energy, and one diagonal against the other."""

    def blurred(down: float, across: float) -> Array:
        return correlate(lightness, gaussian(2, 6, down), gaussian(2, 6, across))

    middle, slant = 2 * blurred(0, 0), math.sqrt(2)
    offsets = (2, 0), (0, 2), (slant, slant), (slant, -slant)
    energies = np.stack([(middle - blurred(y, x) - blurred(-y, -x)) ** 2 for y, x in offsets])
    # They pool at twice the resolution, once on the way up and once on the way down.
    energies = local_mean(energies, np.convolve(gaussian(1.75, 4), gaussian(1.75, 4))[::2])
    return np.asarray((energies[::2] - energies[1::2]) / (energies.sum(axis=0) + 1))


def _strongest(maps: list[Array]) -> Array:
    """The greatest of all scales at each place. Each doubling, without gain, quarters a map."""
    result = maps[0]
    for scale, coarse in enumerate(maps[1:], 1):
        for _ in range(scale):
            coarse = correlate(np.kron(coarse, [[1, 0], [0, 0]]), _BURT_ADELSON, _BURT_ADELSON)
        result = np.maximum(result, coarse[: result.shape[0], : result.shape[1]])
    return result


def _subbands(plane: Array) -> Iterator[Array]:
    """The high-pass rest, four orientations at each scale, and the low-pass rest (Simoncelli and Freeman)."""
    shape = plane.shape
    spectrum = np.fft.rfft2(plane)
    down, across = 2 * np.fft.fftfreq(shape[0])[:, None], 2 * np.fft.rfftfreq(shape[1])
    for scale in range(_SCALES + 1):
        radius = np.maximum(np.hypot(down, across), 1e-9)
        # A quarter turn across the octave below this scale's highest frequency.
        turn = np.pi / 2 * np.clip(np.log2(radius) + scale + 1, 0, 1)
        high, spectrum = spectrum * np.sin(turn), spectrum * np.cos(turn)
        if scale == 0:
            yield np.fft.irfft2(high, shape)
            continue
        for angle in np.arange(4) * np.pi / 4:
            cosine = (across * np.cos(angle) + down * np.sin(angle)) / radius
            yield np.fft.irfft2(1j * high * (cosine * cosine * cosine), shape)
        shape = (shape[0] + 1) // 2, (shape[1] + 1) // 2
        rows, columns = np.r_[: (shape[0] + 1) // 2, -(shape[0] // 2) : 0], shape[1] // 2 + 1
        spectrum, down, across = spectrum[rows, :columns], down[rows], across[:columns]
    yield np.fft.irfft2(spectrum, shape)


def _binned_nats(band: Array) -> float:
    """With about √n bins across the band's range."""
    low, span = band.min(), np.ptp(band)
    if span < 1e-9:
        return 0.0
    return math.log(2) * bits_of(
        ((band - low) * ((math.ceil(math.sqrt(band.size)) - 1) / span)).astype(np.intp)
    )
