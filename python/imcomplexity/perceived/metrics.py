"""The paper's measures of order, calibration and sharpness (its section 5)."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from scipy import special, stats

from ..images import Array
from .model import Prediction

_MAX_PAIRS = 50_000


def spearman(predicted: Array, scores: Array) -> float:
    """NaN if either does not vary."""
    if not (np.ptp(predicted) and np.ptp(scores)):
        return math.nan
    return float(np.corrcoef(stats.rankdata(predicted), stats.rankdata(scores))[0, 1])


def kendall(predicted: Array, scores: Array) -> float:
    """Kendall's τ-b. NaN if either does not vary."""
    return float(stats.kendalltau(predicted, scores)[0]) if np.ptp(predicted) and np.ptp(scores) else math.nan


def bootstrap(measure: Callable[..., float], *columns: Array, resamples: int = 1000) -> tuple[float, float]:
    """The 95% percentile interval of `measure(*columns)`, over resampled images."""
    random, count = np.random.default_rng(0), len(columns[0])
    draws = (random.integers(0, count, count) for _ in range(resamples))
    values = np.array([measure(*(column[rows] for column in columns)) for rows in draws])
    low, high = np.nanquantile(values, [0.025, 0.975]) if np.isfinite(values).any() else (math.nan, math.nan)
    return float(low), float(high)


def fisher_z_test(first: Array, second: Array, scores: Array) -> float:
    """The two-sided p-value that two predictors have the same Spearman correlation with `scores`.

    Both see the same images, so this is the form of Meng, Rosenthal and Rubin (1992).
    """
    a, b, between = (
        min(spearman(x, y), 1 - 1e-12) for x, y in [(first, scores), (second, scores), (first, second)]
    )
    square = (a * a + b * b) / 2
    f = min((1 - between) / (2 * (1 - square)), 1)
    variance = 2 * (1 - between) * (1 - f * square) / (1 - square) / (len(scores) - 3)
    return float(2 * special.ndtr(-abs(np.arctanh(a) - np.arctanh(b)) / math.sqrt(variance)))


def covered(prediction: Prediction, scores: Array) -> Array:
    return np.asarray((prediction.lower <= scores) & (scores <= prediction.upper))


def picp(prediction: Prediction, scores: Array) -> float:
    """The share of scores within their intervals."""
    return float(covered(prediction, scores).mean())


def mpiw(prediction: Prediction) -> float:
    """The mean width of the intervals."""
    return float((prediction.upper - prediction.lower).mean())


def by_sigma(prediction: Prediction, scores: Array, bins: int) -> list[Array]:
    """`covered`, in bins of equally many images from the lowest sigma up."""
    return np.array_split(covered(prediction, scores)[np.argsort(prediction.sigma, kind="stable")], bins)


def ece(prediction: Prediction, scores: Array, coverage: float, bins: int = 10) -> float:
    """The mean gap between real and nominal coverage, over the bins of `by_sigma`."""
    parts = by_sigma(prediction, scores, bins)
    return float(sum(abs(part.sum() - coverage * len(part)) for part in parts) / len(scores))


def nll(prediction: Prediction, scores: Array) -> float:
    """The mean negative log density of a normal law, in nats."""
    return -float(stats.norm.logpdf(scores, prediction.mean, prediction.sigma).mean())


def crps(prediction: Prediction, scores: Array) -> float:
    """The mean continuous ranked probability score of a normal law, in the scores' unit."""
    z = (scores - prediction.mean) / prediction.sigma
    in_sigmas = z * (2 * special.ndtr(z) - 1) + 2 * stats.norm.pdf(z) - 1 / math.sqrt(math.pi)
    return float((prediction.sigma * in_sigmas).mean())


def violations(predicted: Array, scores: Array, ambiguity: Array) -> float:
    """The share of pairs in the wrong order, each weighted by 1 / (σi² + σj²); tied scores aside.

    Without every image's `ambiguity`, weights are equal. Past 50,000 pairs, it takes a sample.
    """
    count = len(scores)
    if count * (count - 1) // 2 <= _MAX_PAIRS:
        i, j = np.triu_indices(count, 1)
    else:
        i, j = np.random.default_rng(0).integers(0, count, (2, _MAX_PAIRS))
    variance = np.ones(count) if np.isnan(ambiguity).any() else ambiguity**2
    weights = (scores[i] != scores[j]) / (variance[i] + variance[j])
    wrong = np.sign(predicted[i] - predicted[j]) != np.sign(scores[i] - scores[j])
    return float(weights @ wrong / weights.sum()) if weights.any() else math.nan


def risk_coverage(prediction: Prediction, scores: Array) -> tuple[Array, Array]:
    """Keeping images from the lowest sigma up: the share kept, and their mean absolute error."""
    errors = abs(prediction.mean - scores)[np.argsort(prediction.sigma, kind="stable")]
    kept = np.arange(1, len(errors) + 1)
    return kept / len(errors), errors.cumsum() / kept
