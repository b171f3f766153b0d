"""From images to spatial feature maps, for `perceived` and `composition`."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .. import _native
from ..checks import one_of
from ..images import Array, Pixels, Source, load
from .deep import NETWORKS, Network

__all__ = ["CELL", "NAMES", "Backbone", "feature_map", "get"]

NAMES = ("builtin", *NETWORKS)
CUSTOM = "custom:"
CELL = _native.STATISTICS_CELL
"""The side in pixels of a place in the maps of `builtin`."""


class Backbone(NamedTuple):
    name: str
    """What `get` makes it from again, or "custom:" and a function's name."""
    extract: Callable[[Pixels], Array]
    """From uint8 pixels to a float32 map of shape (rows, columns, channels). Any thread may call it."""


Choice: TypeAlias = str | Backbone | Callable[[Pixels], Any]


def get(choice: Choice) -> Backbone:
    """A backbone by name, or from any function of pixels that gives a (rows, columns, channels) array.

    The names are "builtin", "resnet-50", "vit-b16", "dinov2-small", and "deep" for the last. A
    network's layers may follow, as in "resnet-50:2,3". Networks are loaded on first use.
    """
    if isinstance(choice, Backbone):
        return choice
    if callable(choice):
        return Backbone(CUSTOM + getattr(choice, "__name__", type(choice).__name__), _guarded(choice))
    if choice == "builtin":
        return Backbone(choice, _statistics)
    name, _, layers = str(choice).partition(":")
    one_of("backbone", name if name != "builtin" else choice, (*NAMES, "deep"))
    name = "dinov2-small" if name == "deep" else name
    network = Network.named(name, layers)
    return Backbone(f"{name}:{','.join(map(str, network.layers))}", _guarded(network.extract))


def feature_map(image: Source, backbone: Choice = "builtin") -> Array:
    """The features of `imcomplexity.load(image)`: float32, of shape (rows, columns, channels)."""
    return get(backbone).extract(load(image))


def _statistics(pixels: Pixels) -> Array:
    return _native.statistics(pixels).reshape(pixels.shape[0] // CELL, pixels.shape[1] // CELL, -1)


def _guarded(function: Callable[[Pixels], Any]) -> Callable[[Pixels], Array]:
    """Others' code need not be safe for threads, and may use every core itself."""
    lock = threading.Lock()

    def extract(pixels: Pixels) -> Array:
        with lock:
            features = np.asarray(function(pixels.copy())).astype(np.float32)
        if features.ndim != 3 or not features.size or not np.isfinite(features).all():
            raise ValueError(
                "a backbone must give finite values of shape (rows, columns, channels), "
                f"and this one gave the shape {features.shape}"
            )
        return features

    return extract
