"""A trained model, and its file. docs/perceived.md gives the format."""

from __future__ import annotations

import dataclasses
import functools
import json
import os
import zlib
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .. import backbones
from ..checks import one_of
from ..images import SIDE, Array, Pixels
from ..outputs import write_whole
from . import conformal
from .heads import Heads, pooled

FORMAT_VERSION = 1
SHIPPED = "builtin", "deep"
_PREPROCESSING = {"size": [SIDE, SIDE], "resample": "bicubic", "pooling": ["mean", "deviation"]}
_MAX_BYTES = 100_000_000


class Prediction(NamedTuple):
    """Arrays of one shape, on the model's scale."""

    mean: Array
    sigma: Array
    """The predicted standard deviation of the error, before calibration."""
    lower: Array
    upper: Array


class Category(NamedTuple):
    offset: float
    slope: float
    """A score in this category is `offset + slope * score` on the model's scale."""
    residuals: Array
    """Those of its calibration images, each over its sigma."""


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Get one from `load_model` or `train`."""

    backbone: backbones.Backbone
    heads: Heads
    categories: dict[str, Category]
    """The first is the one whose scale the model has."""
    seen: Array
    """The fingerprints of the images that trained or calibrated it."""

    def __repr__(self) -> str:
        return f"<Model on {self.backbone.name}, from {len(self.seen):,} images>"

    def quantile(self, coverage: float, category: str | None = None) -> float:
        """How many sigmas an interval reaches to each side."""
        if category is not None:
            one_of("category", category, self.categories)
        chosen = (part.residuals for name, part in self.categories.items() if category in (None, name))
        return conformal.quantile(np.concatenate(list(chosen)), coverage)

    @property
    def calibrated_on(self) -> int:
        """How many images."""
        return sum(len(part.residuals) for part in self.categories.values())

    @property
    def scales(self) -> dict[str, tuple[float, float]]:
        """Each category's offset and slope."""
        return {name: (part.offset, part.slope) for name, part in self.categories.items()}

    def estimate(self, pixels: Pixels) -> tuple[Array, Array]:
        """The mean and sigma of one loaded image."""
        return self.heads(pooled(self.backbone.extract(pixels)))

    @staticmethod
    def interval(mean: Array, sigma: Array, quantile: float) -> Prediction:
        return Prediction(mean, sigma, mean - quantile * sigma, mean + quantile * sigma)

    def to_bytes(self) -> bytes:
        content = {
            "imcomplexity_model": FORMAT_VERSION,
            "backbone": self.backbone.name,
            "preprocessing": _PREPROCESSING,
            "heads": self.heads._asdict(),
            "categories": {name: category._asdict() for name, category in self.categories.items()},
            "seen": [f"{fingerprint:016x}" for fingerprint in self.seen.tolist()],
        }
        return json.dumps(content, default=np.ndarray.tolist, separators=(",", ":")).encode() + b"\n"

    def checksum(self) -> str:
        return f"{zlib.crc32(self.to_bytes()):08x}"

    def save(self, path: str | os.PathLike[str]) -> None:
        write_whole(path, self.to_bytes())


Choice: TypeAlias = str | os.PathLike[str] | Model


def load_model(model: Choice = "builtin", backbone: backbones.Choice | None = None) -> Model:
    """The shipped model "builtin" or "deep", or the one in a file.

    Args:
        backbone: For a model that was trained on a function of your own, that function.
    """
    if not isinstance(model, Model):
        model = _shipped(str(model)) if model in SHIPPED else _read(os.fspath(model))
    return model if backbone is None else dataclasses.replace(model, backbone=backbones.get(backbone))


@functools.cache
def _shipped(name: str) -> Model:
    return _read(os.path.join(os.path.dirname(__file__), "models", f"{name}.json"))


def _read(path: str) -> Model:
    if not os.path.exists(path):
        raise ValueError(f"the model must be builtin, deep or a file, and there is no file {path}")
    with open(path, "rb") as file:
        text = file.read(_MAX_BYTES)
    try:
        content = json.loads(text)
        if content["imcomplexity_model"] <= FORMAT_VERSION:
            return _from_content(content)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        raise ValueError(f"{path} is no model of imcomplexity, or is damaged") from None
    raise ValueError(f"{path} needs a newer imcomplexity")


def _from_content(content: Any) -> Model:
    name, given = content["backbone"], content["heads"]
    centre, spread, mean, variance = (_numbers(given[key]) for key in Heads._fields[:-1])
    heads = Heads(centre, spread, mean, variance, float(given["unit"]))
    categories = {
        name: Category(float(part["offset"]), float(part["slope"]), _numbers(part["residuals"]))
        for name, part in content["categories"].items()
    }
    lengths = {len(centre), len(spread), len(mean) - 1, len(variance) - 1}
    if content["preprocessing"] != _PREPROCESSING or len(lengths) > 1 or not (categories and spread.all()):
        raise ValueError

    def missing(_: Pixels) -> Array:
        raise ValueError(f"this model needs its own backbone, {name}: use load_model(path, backbone=...)")

    backbone = backbones.Backbone(name, missing) if name.startswith(backbones.CUSTOM) else backbones.get(name)
    return Model(
        backbone, heads, categories, np.array([int(text, 16) for text in content["seen"]], np.uint64)
    )


def _numbers(values: Any) -> Array:
    return np.asarray_chkfinite(values, np.float64).reshape(len(values))
