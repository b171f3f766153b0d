"""Where in an image its complexity lies."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from PIL import Image

from .. import backbones, images
from ..images import Array, LoadOptions, Source
from .model import Choice, Model, Prediction, load_model

# `builtin` takes any size, so its map can be finer than a network's: about this many places.
_PLACES = 40 * 40


def local_map(image: Source, model: Choice = "builtin", coverage: float = 0.9, **options: Any) -> Prediction:
    """The prediction for each place's surroundings, as 2-D arrays that stretch over the whole image.

    Only whole images were rated, so these intervals show relative doubt and promise no coverage.
    The arguments are those of `predict`.
    """
    chosen = load_model(model)
    quantile = chosen.quantile(coverage)
    with images.naming(images.name_of(image)):
        return of_scene(images.read_scene(image, LoadOptions(**options)), chosen, quantile)


def of_scene(scene: Image.Image, model: Model, quantile: float) -> Prediction:
    size = images.SIDE, images.SIDE
    if model.backbone.name == "builtin":
        side = max(math.sqrt(scene.width * scene.height / _PLACES), backbones.CELL)
        columns, rows = (min(max(round(length / side), 1), _PLACES) for length in scene.size)
        size = columns * backbones.CELL, rows * backbones.CELL
    features = model.backbone.extract(images.resized(scene, size)).astype(np.float64)
    mean = _around(features)
    deviation = np.sqrt(np.maximum(_around(features * features) - mean * mean, 0))
    return model.interval(*model.heads(np.dstack([mean, deviation])), quantile)


def _around(features: Array) -> Array:
    """The mean over each place and its eight neighbours."""
    padded = np.pad(features, [(1, 1), (1, 1), (0, 0)], "edge")
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    return np.asarray((rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]) / 9)
