"""From a data set to a calibrated model (Algorithm 1)."""

from __future__ import annotations

import math
from collections import Counter

import numpy as np

from .. import backbones
from ..checks import one_of, whole
from ..images import Array, Watch
from . import conformal, splits
from .data import Dataset, Path, read_dataset
from .examples import Examples, extract
from .fitting import Fitter
from .heads import Heads
from .model import Category, Model

MIN_TRAINING = 10
_MIN_TO_MAP = 5
Scales = dict[str, tuple[float, float]]


def train(
    data: Path | Dataset,
    backbone: backbones.Choice = "builtin",
    *,
    calibration: float = 0.2,
    coverage: float = 0.9,
    reference: str | None = None,
    one_scale: bool = False,
    seed: int = 0,
    threads: int | None = None,
    watch: Watch | None = None,
) -> Model:
    """Fits the heads on some of the images, and calibrates the intervals on the rest.

    Args:
        data: A `Dataset`, or a folder with scores.csv, votes.csv or both.
        backbone: As for `imcomplexity.backbones.get`.
        calibration: The share of the images to calibrate on, or more if `coverage` needs them.
        coverage: The highest that the model must be able to give.
        reference: The category whose scale the model gets. By default the largest.
        one_scale: Whether scores compare across categories as they are.
        seed: Of the split.
        watch: Passes on each image's outcome, as a progress bar does. With it, bad images are left out.
    """
    if not 0 < calibration < 1:
        raise ValueError(f"calibration must be a share between 0 and 1, not {calibration!r}")
    needed, seed = conformal.images_needed(coverage), whole("seed", seed, 0, 2**64 - 1)
    dataset = data if isinstance(data, Dataset) else read_dataset(data)
    if len(dataset.images) < needed + MIN_TRAINING:
        raise ValueError(
            f"training needs {MIN_TRAINING} images, and a coverage of {coverage} needs {needed} more "
            f"for calibration; there are {len(dataset.images)}"
        )
    if dataset.categories is not None:
        _check_categories(Counter(map(str, dataset.categories)), reference, one_scale)
    chosen = backbones.get(backbone)
    examples = extract(dataset, chosen, threads, watch)
    return fit(examples, chosen, calibration, needed, reference, one_scale, seed)


def _check_categories(sizes: Counter[str], reference: str | None, one_scale: bool) -> None:
    """Before the slow part, as a mistyped name makes a category of its own."""
    if reference is not None:
        one_of("reference", reference, sizes)
    name, size = sizes.most_common()[-1]
    if size < _MIN_TO_MAP and not one_scale:
        raise ValueError(
            f"a category needs {_MIN_TO_MAP} images for a scale of its own, and {name!r} has {size}; "
            "if scores compare across categories, say so with one_scale= or --one-scale"
        )


def fit(
    examples: Examples,
    backbone: backbones.Backbone,
    calibration: float = 0.2,
    needed: int = 9,
    reference: str | None = None,
    one_scale: bool = False,
    seed: int = 0,
) -> Model:
    """`train`, once the features are extracted."""
    calibrates = calibration_part(examples, calibration, needed, seed)
    heads, scales = fit_heads(examples.where(~calibrates), reference, one_scale, seed)
    held_out = examples.where(calibrates & ~np.isnan(examples.scores))
    mean, sigma = heads(held_out.features)
    residuals = abs(mean - on_scale(held_out, scales)) / sigma
    categories = {
        name: Category(offset, slope, np.sort(residuals[held_out.categories == name]))
        for name, (offset, slope) in scales.items()
    }
    return Model(backbone, heads, categories, np.sort(examples.fingerprints))


def calibration_part(examples: Examples, share: float, needed: int, seed: int) -> Array:
    """A mask of `share` of the images with scores, or of `needed` if that is more, and of their copies."""
    positions = splits.positions(examples.fingerprints, examples.categories, seed)
    ranked = np.sort(positions[~np.isnan(examples.scores)])
    return np.asarray(positions <= ranked[: max(needed, math.ceil(share * len(ranked)))].max(initial=0))


def fit_heads(
    examples: Examples, reference: str | None = None, one_scale: bool = False, seed: int = 0
) -> tuple[Heads, Scales]:
    """The heads, and each category's offset and slope, with the reference first."""
    scored = examples.where(~np.isnan(examples.scores))
    pictures = len(np.unique(splits.first_copy(scored.fingerprints, scored.fingerprints)))
    if pictures < MIN_TRAINING:
        raise ValueError(
            f"training needs {MIN_TRAINING} different pictures with scores besides those for calibration, "
            f"and has {pictures}; copies of a picture count once"
        )
    names = [name for name, _ in Counter(scored.categories.tolist()).most_common()]
    reference = names[0] if reference is None else reference
    one_of("reference", reference, names)
    scales = dict.fromkeys([reference, *names], (0.0, 1.0))
    mapped = len(names) > 1 and not one_scale
    for name in names if mapped else [None]:
        members = scored.where(scored.categories == name) if mapped else scored
        if not np.ptp(members.scores) or not np.ptp(members.features, axis=0).any():
            where = f" of the category {name!r}" * mapped
            raise ValueError(
                f"the {len(members.scores)} training images{where} do not differ in score or in features"
            )
    fitter = Fitter(examples, splits.folds(examples.fingerprints, examples.categories, seed))
    if mapped:
        scales |= fitter.scales(reference)
    return fitter.heads(on_scale(examples, scales)), scales


def on_scale(examples: Examples, scales: Scales) -> Array:
    """The scores on the reference category's scale. NaN in a category that has no offset and slope."""
    maps = np.array([scales.get(name, (np.nan, np.nan)) for name in examples.categories.tolist()])
    return np.asarray(maps[:, 0] + maps[:, 1] * examples.scores)
