"""Fitting the two heads (equations 6 to 9), with penalties chosen by cross-validation."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from ..images import Array
from ..pairwise.model import margin, vote_loss
from ..pairwise.votes import Pairs, places
from .examples import Examples
from .heads import Heads, standardised, variance_of

# Scores are standardised. This is about the variance that features leave unexplained.
_NOISE = 0.3
_SHARPNESS = 0.01
# For each feature, from a head that is all but constant to one that is all but free.
_PENALTIES = 10.0 ** np.arange(3, -4.1, -0.5)


class Evidence(NamedTuple):
    """What people said of some of the rows. The others have NaN and no votes."""

    scores: Array
    pairs: Pairs

    def of(self, rows: Array) -> Evidence:
        among = rows[self.pairs.first] & rows[self.pairs.second]
        return Evidence(np.where(rows, self.scores, np.nan), self.pairs.where(among))

    def loss(self, mean: Array, variance: Array, log_acuity: float) -> tuple[float, Array, Array, float]:
        """Equations 8 and 9, and their derivatives by each argument.

        One person's vote varies more than a crowd's score, so votes have a factor of their own, the acuity.
        """
        pairs, scored, sigma = self.pairs, ~np.isnan(self.scores), np.sqrt(variance)
        error = np.where(scored, mean - self.scores, 0)
        value = 0.5 * (error * error / variance + np.log(variance)) + _SHARPNESS * variance
        by_variance = 0.5 * (1 - error * error / variance) / variance + _SHARPNESS
        acuity = math.exp(min(log_acuity, 10))
        z, spread = margin(mean[pairs.first], mean[pairs.second], sigma[pairs.first], sigma[pairs.second])
        of_votes, by_z = vote_loss(acuity * z, pairs.wins, pairs.losses, "probit")
        by_gap = acuity * by_z / spread
        by_sum = -0.5 * by_gap * z / spread
        return (
            float(value @ scored) + of_votes,
            error / variance + pairs.by_item(by_gap, -by_gap),
            by_variance * scored + pairs.by_item(by_sum, by_sum),
            acuity * float(by_z @ z),
        )


Loss = Callable[[Evidence, Array, float], tuple[float, Array, float]]
"""Of a head's outputs and the log acuity, with its derivatives by both."""


def _mean_loss(evidence: Evidence, mean: Array, log_acuity: float) -> tuple[float, Array, float]:
    value, by_mean, _, by_acuity = evidence.loss(mean, np.full(len(mean), _NOISE), log_acuity)
    return value, by_mean, by_acuity


class Fitter:
    """Linear heads on some training examples. It works in their principal components."""

    def __init__(self, examples: Examples, folds: Array) -> None:
        self._examples, self._folds = examples, folds
        self._centre, spread = _rounded(examples.features.mean(axis=0)), examples.features.std(axis=0)
        # A feature that hardly varies here must not be magnified where it does.
        self._spread = _rounded(spread + 0.01 * np.median(spread) + 1e-6 * spread.max())
        inputs = standardised(examples.features, self._centre, self._spread)
        left, values, self._axes = np.linalg.svd(inputs, full_matrices=False)
        self._inputs = left * values

    def scales(self, reference: str) -> dict[str, tuple[float, float]]:
        """The offset and slope that put each category's scores on the scale of `reference`.

        A head learns the order within each category. Its predictions, for images that it was not
        fitted to, then say where each category lies and how far it spreads.
        """
        scores, inputs = np.full(len(self._inputs), np.nan), self._inputs.copy()
        given = self._examples.scores
        members = {
            str(name): rows[~np.isnan(given[rows])]
            for name, rows in places(self._examples.categories).items()
        }
        for rows in members.values():
            scores[rows] = (given[rows] - given[rows].mean()) / given[rows].std()
            inputs[rows] -= inputs[rows].mean(axis=0)
        no_votes = self._examples.pairs.where(np.arange(0))
        predicted = self._cross_validate(inputs, Evidence(scores, no_votes), _mean_loss)[1]
        anchor = members[reference]
        predicted = (predicted - predicted[anchor].mean()) / predicted[anchor].std()
        predicted = predicted * given[anchor].std() + given[anchor].mean()
        slopes = {name: predicted[rows].std() / given[rows].std() for name, rows in members.items()}
        return {
            name: (predicted[rows].mean() - slopes[name] * given[rows].mean(), slopes[name])
            for name, rows in members.items()
        } | {reference: (0.0, 1.0)}

    def heads(self, scores: Array) -> Heads:
        """`scores` are on one scale."""
        middle, unit, pairs = np.nanmean(scores), float(np.nanstd(scores)), self._examples.pairs
        # An image's votes share the head's error on it, so however many they are they weigh as one score.
        votes = pairs.votes_by_item()
        weights = 1 / (1 + _NOISE * (votes[pairs.first] + votes[pairs.second]) / 8)
        pairs = pairs._replace(wins=pairs.wins * weights, losses=pairs.losses * weights)
        evidence = Evidence((scores - middle) / unit, pairs)
        mean, held_out = self._cross_validate(self._inputs, evidence, _mean_loss)

        # On images that the mean was fitted to, its errors are far too small to learn from.
        def variance_loss(part: Evidence, output: Array, log_acuity: float) -> tuple[float, Array, float]:
            value, _, by_variance, by_acuity = part.loss(held_out, variance_of(output), log_acuity)
            return value, by_variance * special.expit(output), by_acuity

        variance = self._cross_validate(self._inputs, evidence, variance_loss)[0]
        mean = unit * self._on_features(mean)
        mean[-1] += middle
        return Heads(self._centre, self._spread, _rounded(mean), _rounded(self._on_features(variance)), unit)

    def _on_features(self, parameters: Array) -> Array:
        return np.append(parameters[:-2] @ self._axes, parameters[-2])

    def _cross_validate(self, inputs: Array, evidence: Evidence, loss: Loss) -> tuple[Array, Array]:
        """The weights, bias and log acuity at the best penalty, and each row's output when held out."""
        tests = [self._folds == fold for fold in np.unique(self._folds)]
        fits = [np.zeros(inputs.shape[1] + 2) for _ in tests]
        best, worse = (math.inf, 0.0, fits), 0
        for penalty in _PENALTIES * len(self._centre):
            fits = [
                _minimise(inputs, evidence.of(~test), loss, penalty, start)
                for test, start in zip(tests, fits, strict=True)
            ]
            error = sum(
                loss(evidence.of(test), inputs @ fit[:-2] + fit[-2], fit[-1])[0]
                for test, fit in zip(tests, fits, strict=True)
            )
            best, worse = ((error, penalty, fits), 0) if error < best[0] else (best, worse + 1)
            if worse == 2:
                break
        _, penalty, fits = best
        held_out = np.select(tests, [self._inputs @ fit[:-2] + fit[-2] for fit in fits])
        return _minimise(inputs, evidence, loss, penalty, np.mean(fits, axis=0)), held_out


def _rounded(values: Array) -> Array:
    """To seven digits, which halves a model's file."""
    return np.array([float(f"{value:.7g}") for value in values])


def _minimise(inputs: Array, evidence: Evidence, loss: Loss, penalty: float, start: Array) -> Array:
    # With each parameter in units of its rough standard error, L-BFGS needs few steps.
    units = np.append(np.einsum("ij,ij->j", inputs, inputs) + penalty, [len(inputs)] * 2) ** -0.5

    def objective(scaled: Array) -> tuple[float, Array]:
        parameters = scaled * units
        weights, (bias, log_acuity) = parameters[:-2], parameters[-2:]
        value, by_output, by_acuity = loss(evidence, inputs @ weights + bias, log_acuity)
        gradient = np.append(
            by_output @ inputs + penalty * weights, [by_output.sum(), by_acuity + log_acuity]
        )
        return value + 0.5 * (penalty * weights @ weights + log_acuity**2), gradient * units

    settings = {"gtol": 3e-3, "ftol": 0, "maxiter": 300}
    found = optimize.minimize(objective, start / units, jac=True, method="L-BFGS-B", options=settings)
    return np.asarray(found.x * units)
