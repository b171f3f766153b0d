"""From a picture to dense descriptors: patches of a feature map, on the collection's main axes."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from .. import _native, backbones
from .._native import DIMENSIONS, LENGTH, ORIENTATIONS_CELL, ImageError
from ..images import SIDE, Array, LoadOptions, Picture, Source, map_images, resized
from ..images.options import Size

# The square root of the number of cells, at each scale. The first is matched against all.
_SCALES = 18, 14.5, 22.5
_PATCH = 5
# Longer pictures are squeezed, so that each has about the same number of descriptors.
_MAX_ASPECT = 5
# Late layers tell objects apart.
_DEEP = "dinov2-small:12"
# Images to find the main axes from.
_SAMPLE = 96
# An image whose values span no more than this has no parts.
_BLANK = 2

Described = tuple[bytes, list[Array]]
"""A digest of an image's pixels, and a layer for each scale. A blank image has no layers."""


class Features(NamedTuple):
    maps: Callable[[Picture], list[Array]]
    """Of shape (rows, columns, channels), one for each scale."""
    patch: int
    """The side of a descriptor, in a map's places."""
    size: Size
    """How pictures are loaded."""

    @staticmethod
    def of(backbone: backbones.Choice | None) -> Features:
        if backbone is None:
            return Features(_orientations, _PATCH, "area")
        extract = backbones.get(_DEEP if backbone == "deep" else backbone).extract
        return Features(lambda picture: [extract(picture.pixels)], 1, SIDE)

    def patches(self, features: Array) -> Array:
        windows = sliding_window_view(features, (self.patch, self.patch), (0, 1))
        return np.moveaxis(windows, 2, -1).reshape(*windows.shape[:2], -1)


def describe(
    sources: Sequence[Source], features: Features, options: LoadOptions, threads: int
) -> Iterator[Described | ImageError]:
    """Reads a sample of the images to fit a projection, and then all of them, in order."""
    sample: dict[bytes, list[Array]] = {}

    def mapped(picture: Picture) -> Described:
        pixels = picture.pixels
        digest = hashlib.sha256(repr(pixels.shape).encode() + pixels.tobytes()).digest()
        blank = all(np.ptp(pixels[..., channel]) <= _BLANK for channel in range(3))
        return digest, [] if blank else sample.get(digest) or features.maps(picture)

    # In an order whose every start is spread over the collection.
    order = np.argsort(np.arange(len(sources)) * 0.618034 % 1, kind="stable")
    for outcome in map_images(mapped, (sources[index] for index in order), options, threads):
        if not isinstance(outcome, ImageError) and outcome[1]:
            sample.setdefault(*outcome)
        if len(sample) == _SAMPLE:
            break
    if sample:
        projection = Projection(features.patches(layers[0]) for layers in sample.values())

    def projected(picture: Picture) -> Described:
        digest, layers = mapped(picture)
        return digest, [projection(features.patches(layer)) for layer in layers]

    return map_images(projected, sources, options, threads)


def _orientations(picture: Picture) -> list[Array]:
    scene, maps = picture.shrunk_from or Image.fromarray(picture.pixels), {}
    stretch = math.sqrt(min(max(scene.width / scene.height, 1 / _MAX_ASPECT), _MAX_ASPECT))
    for scale in sorted(_SCALES, reverse=True):
        columns, rows = round(scale * stretch), round(scale / stretch)
        size = columns * ORIENTATIONS_CELL, rows * ORIENTATIONS_CELL
        pixels = resized(scene, size)
        maps[scale] = _native.orientations(pixels).reshape(rows, columns, -1)
        scene = Image.fromarray(pixels)
    return [maps[scale] for scale in _SCALES]


class Projection:
    """Onto the principal components of some patches, half whitened, so that no one trait decides a match."""

    def __init__(self, samples: Iterable[Array]) -> None:
        patches = np.concatenate([sample.reshape(-1, sample.shape[-1]) for sample in samples])
        self._mean = patches.mean(axis=0)
        patches -= self._mean
        variances, axes = np.linalg.eigh((patches.T @ patches).astype(np.float64))
        variances, axes = variances[::-1][:DIMENSIONS], axes[:, ::-1][:, :DIMENSIONS]
        self._axes = np.zeros((len(axes), DIMENSIONS), np.float32)
        self._axes[:, : len(variances)] = axes * (abs(variances) / (variances[0] or 1) + 1e-4) ** -0.25

    def __call__(self, patches: Array) -> Array:
        """As the core takes them: int8, of one length."""
        values = (patches.reshape(-1, len(self._mean)) - self._mean) @ self._axes
        values *= LENGTH / (np.linalg.norm(values, axis=1, keepdims=True) + 1e-20)
        return np.asarray(values.round().clip(-127, 127).astype(np.int8).reshape(*patches.shape[:2], -1))
