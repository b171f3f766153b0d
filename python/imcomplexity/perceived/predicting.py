"""Predictions for images."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from .._native import ImageError
from ..checks import one_of
from ..images import LoadOptions, Source, Watch, as_collection, map_images
from ..threads import thread_count
from .model import Choice, Prediction, load_model


def predict(
    images: Source | Iterable[Source],
    model: Choice = "builtin",
    coverage: float = 0.9,
    *,
    category: str | None = None,
    threads: int | None = None,
    errors: Literal["raise", "nan"] = "raise",
    watch: Watch | None = None,
    **options: Any,
) -> Prediction:
    """How complex people would find each image: arrays `mean`, `sigma`, `lower` and `upper`, in order.

    Args:
        images: Any iterable of images. One image alone gives arrays of length 1.
        model: "builtin", "deep", a model's file or a `Model`. The first two have a scale of about 0 to 100.
        coverage: The share of images, like those that calibrated the model, whose crowd score lies
            from `lower` to `upper`.
        category: Calibrates on this one of the model's categories alone.
        errors: For a bad image, "raise" raises `ImageError` and "nan" gives NaN.
        watch: Passes on each image's outcome, as a progress bar does.
        **options: Those of `imcomplexity.load`, but for `size`, which the model sets.
    """
    one_of("errors", errors, ("raise", "nan"))
    if "size" in options:
        raise TypeError("predict takes no size: the model sets it")
    chosen = load_model(model)
    quantile, sources = chosen.quantile(coverage, category), as_collection(images)
    outcomes = map_images(
        lambda picture: chosen.estimate(picture.pixels),
        sources,
        LoadOptions(**options),
        thread_count(threads),
    )
    rows = []
    for outcome in watch(outcomes, operator.length_hint(sources)) if watch else outcomes:
        if isinstance(outcome, ImageError) and errors == "raise":
            raise outcome
        rows.append((math.nan, math.nan) if isinstance(outcome, ImageError) else outcome)
    mean, sigma = np.array(rows).reshape(-1, 2).T.copy()
    return chosen.interval(mean, sigma, quantile)
