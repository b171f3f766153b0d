"""How well a model does on images that it has not seen."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..images import Array, Watch
from ..pairwise.votes import places
from ..plots import new_figure
from ..writing import Row
from . import metrics, splits
from .data import Dataset, Path, read_dataset
from .examples import extract
from .model import Choice, Model, Prediction, load_model
from .training import on_scale

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MIN_TO_FIT = 10
Curve = tuple[Callable[[float], Prediction], Array]
"""A predictor's intervals at any coverage, and the scores that they should cover."""


class Evaluation(NamedTuple):
    rows: list[Row]
    """For all images, for each category, and for the most ambiguous tenth if there are votes."""
    seen: int
    """How many images were left out, as the model was trained or calibrated on them."""
    refitted: list[str]
    """The categories whose offset and slope came from the other test images."""
    curve: Curve
    highest_coverage: float

    def figure(self) -> Figure:
        return figure({"model": self.curve}, self.highest_coverage)


def evaluate(
    model: Choice,
    data: Path | Dataset,
    coverage: float = 0.9,
    *,
    refit_scale: bool = False,
    threads: int | None = None,
    watch: Watch | None = None,
) -> Evaluation:
    """The paper's measures, on those images of `data` that neither trained nor calibrated the model.

    Args:
        refit_scale: Whether to fit an offset and slope even to categories that the model knows.
            That is always done for other categories, and for votes without scores.
        data, watch: As for `train`.
    """
    model = load_model(model)
    quantile = model.quantile(coverage)
    dataset = data if isinstance(data, Dataset) else read_dataset(data)
    examples = extract(dataset, model.backbone, threads, watch)
    seen = splits.first_copy(examples.fingerprints, model.seen) >= 0
    examples = examples.where(~seen & ~np.isnan(examples.scores))
    if len(examples.scores) < 3:
        raise ValueError(
            f"evaluating needs 3 rated images that are new to the model, and has {len(examples.scores)}; "
            f"{seen.sum()} others trained or calibrated it"
        )
    mean, sigma = model.heads(examples.features)
    scales = {} if refit_scale or dataset.scores is None else model.scales
    scores = on_scale(examples, scales)
    refitted = sorted(set(examples.categories.tolist()) - set(scales))
    for name in refitted:
        members = examples.categories == name
        scores[members] = cross_fitted(examples.scores[members], mean[members])

    subsets = {"all": np.arange(len(scores))}
    if len(by_category := places(examples.categories)) > 1:
        subsets |= {f"category {name}": rows for name, rows in by_category.items()}
    if (voted := np.count_nonzero(~np.isnan(examples.ambiguity))) >= 30:
        subsets["most ambiguous tenth"] = np.argsort(-examples.ambiguity)[: voted // 10]
    table = []
    for name, rows in subsets.items():
        # The order within one category needs no scale.
        order = (examples.scores if len(set(examples.categories[rows])) == 1 else scores)[rows]
        row = {"subset": name, "images": len(rows)} | of_order(mean[rows], order, examples.ambiguity[rows])
        table.append(
            row | of_intervals(Model.interval(mean[rows], sigma[rows], quantile), scores[rows], coverage)
        )
    known = ~np.isnan(scores)
    curve = (lambda level: Model.interval(mean[known], sigma[known], model.quantile(level))), scores[known]
    return Evaluation(
        table, int(seen.sum()), refitted, curve, model.calibrated_on / (model.calibrated_on + 1)
    )


def cross_fitted(scores: Array, predicted: Array) -> Array:
    """Each score on the model's scale, by the line through the other images' scores and predictions.

    NaN if they are too few, or if their scores do not rise with the predictions.
    """
    count = len(scores)
    if count < _MIN_TO_FIT:
        return np.full(count, np.nan)
    x, y = predicted - predicted.mean(), scores - scores.mean()
    variance, covariance = ((x @ other - x * other * count / (count - 1)) for other in (x, y))
    slope = variance / np.where(covariance > 0, covariance, np.nan)
    return np.asarray(predicted.mean() + (slope * y * count - x) / (count - 1))


def of_order(predicted: Array, scores: Array, ambiguity: Array) -> Row:
    """Each measure of order, with its 95% bootstrap interval. Images with a NaN score are left out."""
    columns = tuple(column[~np.isnan(scores)] for column in (predicted, scores, ambiguity))
    measures: dict[str, tuple[Callable[..., float], tuple[Array, ...]]] = {
        "spearman": (metrics.spearman, columns[:2]),
        "kendall": (metrics.kendall, columns[:2]),
        "violations": (metrics.violations, columns),
    }
    row: Row = {}
    for name, (measure, given) in measures.items():
        values = (
            (measure(*given), *metrics.bootstrap(measure, *given)) if len(given[0]) > 2 else (np.nan,) * 3
        )
        row |= dict(zip([name, f"{name}_low", f"{name}_high"], values, strict=True))
    return row


def of_intervals(prediction: Prediction, scores: Array, coverage: float) -> Row:
    """Images with a NaN score are left out."""
    if not (known := ~np.isnan(scores)).any():
        return dict.fromkeys(["picp", "mpiw", "ece", "nll", "crps"], np.nan)
    prediction, scores = Prediction(*(column[known] for column in prediction)), scores[known]
    return {
        "picp": metrics.picp(prediction, scores),
        "mpiw": metrics.mpiw(prediction),
        "ece": metrics.ece(prediction, scores, coverage),
        "nll": metrics.nll(prediction, scores),
        "crps": metrics.crps(prediction, scores),
    }


def figure(curves: Mapping[str, Curve], highest_coverage: float) -> Figure:
    """Real against nominal coverage, the same by sigma, and the error of the surest images."""
    picture = new_figure(13, 4.2)
    overall, by_sigma, risk = picture.subplots(1, 3)
    levels, level = np.linspace(0.05, min(highest_coverage, 0.99), 20), min(highest_coverage, 0.9)
    overall.plot([0, 1], [0, 1], color="0.8")
    by_sigma.axhline(level, color="0.8")
    for name, (intervals, scores) in curves.items():
        if len(scores) >= 5:
            overall.plot(levels, [metrics.picp(intervals(one), scores) for one in levels], label=name)
            by_sigma.plot(
                range(1, 6), [part.mean() for part in metrics.by_sigma(intervals(level), scores, 5)], "o-"
            )
            risk.plot(*metrics.risk_coverage(intervals(level), scores))
            overall.legend(frameon=False)
    overall.set(title="Reliability", xlabel="nominal coverage", ylabel="real coverage")
    by_sigma.set(
        title=f"Coverage at {level:.0%}", xlabel="fifths by sigma", xticks=range(1, 6), ylim=(0, 1.02)
    )
    risk.set(
        title="Risk and coverage", xlabel="share kept, surest first", ylabel="mean absolute error", ylim=0
    )
    return picture
