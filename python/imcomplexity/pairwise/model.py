"""The likelihood of votes (equations 1 to 3), its maximum, and its curvature."""

from __future__ import annotations

import functools
import math
from typing import Literal, NamedTuple

import numpy as np
from scipy import linalg, optimize, sparse, special

from .._native import loss_of_votes
from .votes import Array, Pairs

Link = Literal["probit", "logit"]
SIGMA_MIN = 0.05
EPSILON = 1e-6
# With this the logistic curve is within 0.01 of the normal one, so that both links give like scales.
LOGIT_SLOPE = 1.702
# Beyond this many standard deviations, probabilities would underflow.
_FARTHEST = 30
_DENSE_ITEMS = 1500


def margin(mu_a: Array, mu_b: Array, sigma_a: Array, sigma_b: Array) -> tuple[Array, Array]:
    """The link's argument in equation 1, and its denominator."""
    spread = np.sqrt(sigma_a * sigma_a + sigma_b * sigma_b + EPSILON)
    return (mu_a - mu_b) / spread, spread


def chances(z: Array, link: Link) -> tuple[Array, Array, Array]:
    """The probabilities of a win and of a loss, each precise in its tail, and the slope of the first."""
    distance = np.minimum(abs(z), _FARTHEST)
    if link == "probit":
        tail, slope = special.ndtr(-distance), np.exp(-0.5 * distance * distance) / math.sqrt(2 * math.pi)
    else:
        tail = special.expit(-LOGIT_SLOPE * distance)
        slope = LOGIT_SLOPE * tail * (1 - tail)
    # Arithmetic, as choosing by an unpredictable sign is slower.
    gap = 1 - 2 * tail
    return tail + gap * (z > 0), tail + gap * (z <= 0), slope


def information(z: Array, link: Link) -> Array:
    """The Fisher information of one vote about `z`."""
    win, loss, slope = chances(z, link)
    return np.asarray(slope / win * slope / loss)


def vote_loss(z: Array, wins: Array, losses: Array, link: Link) -> tuple[float, Array]:
    """The negative log-likelihood of equation 2, and its derivative by each `z`."""
    win, loss, slope = chances(z, link)
    return -float((wins * np.log(win) + losses * np.log(loss)).sum()), slope * (losses / loss - wins / win)


@functools.cache
def _knots(link: Link) -> Array:
    """The cost of a win and its slope, at values of z so close that cubics between them will do."""
    win, _, slope = chances(np.linspace(-_FARTHEST, _FARTHEST, 128 * _FARTHEST + 1), link)
    return np.column_stack([-np.log(win), -slope / win])


class Model(NamedTuple):
    """Its parameters are an array of μ above γ, of shape (2, items). With equal σ, γ stays 0."""

    link: Link = "probit"
    equal_sigma: float | None = None
    mu_penalty: float = 0.3
    gamma_penalty: float = 10.0

    def sigma(self, gamma: Array) -> Array:
        return (
            SIGMA_MIN + np.exp(gamma) if self.equal_sigma is None else np.full(len(gamma), self.equal_sigma)
        )

    def held_out_loss(self, parameters: Array, fitted: Pairs, held_out: Pairs) -> float:
        """It allows for the uncertainty of μ. Otherwise a heavier penalty would be chosen to do that,
        and the intervals would be too short.
        """
        mu, (first, second) = parameters[0], (held_out.first, held_out.second)
        sigma = np.sqrt(self.sigma(parameters[1]) ** 2 + self.variances(parameters, fitted, exact=False)[0])
        z = margin(mu[first], mu[second], sigma[first], sigma[second])[0]
        return vote_loss(z, held_out.wins, held_out.losses, self.link)[0]

    def objective(self, parameters: Array, pairs: Pairs) -> tuple[float, Array]:
        """The negative of equation 3, and its gradient. It centres μ and γ, which meets both constraints."""
        parameters = _centred(parameters)
        sigma = self.sigma(parameters[1])
        loss, by_item = loss_of_votes(
            np.column_stack([parameters[0], sigma * sigma + EPSILON / 2]),
            (pairs.first, pairs.second),
            (pairs.wins, pairs.losses),
            _knots(self.link),
            _FARTHEST,
        )
        gradient = np.array([by_item[:, 0], 2 * self._growth(sigma) * by_item[:, 1]])
        pull = self._penalties * parameters
        return loss + float((pull * parameters).sum()), _centred(gradient + 2 * pull)

    def fit(self, pairs: Pairs, start: Array | None = None) -> Array:
        """The parameters at the maximum. The penalties keep them finite, connected or not."""
        start = self._first_guess(pairs) if start is None else start
        # In steps that are rough standard errors, and in which μ follows γ, L-BFGS needs few.
        mu, both, gamma = self._curvatures(start, pairs)
        units, follow = 1 / np.sqrt([mu, gamma - both * both / mu]), -both / mu

        def moved(steps: Array) -> Array:
            shift = steps.reshape(2, -1) * units
            shift[0] += follow * shift[1]
            return np.asarray(start + shift)

        def scaled(steps: Array) -> tuple[float, Array]:
            value, gradient = self.objective(moved(steps), pairs)
            gradient[1] += follow * gradient[0]
            return value, (gradient * units).ravel()

        # It stops within about a hundredth of a standard error.
        settings = {"gtol": 3e-3, "ftol": 0, "maxiter": 2000}
        found = optimize.minimize(scaled, np.zeros(start.size), jac=True, method="L-BFGS-B", options=settings)
        return _centred(moved(found.x))

    def variances(self, parameters: Array, pairs: Pairs, exact: bool = True) -> Array:
        """Of the parameters, by Laplace's approximation with the Fisher information.

        For many items, or if not `exact`, each item's are those with all other items held fixed.
        """
        count, compared = pairs.items, len(pairs.first)
        if count > _DENSE_ITEMS or not exact:
            mu, both, gamma = self._curvatures(parameters, pairs)
            return np.asarray(np.array([gamma, mu]) / (mu * gamma - both * both))
        slopes = self._slopes(parameters, pairs)
        places = np.array([pairs.first, pairs.second, count + pairs.first, count + pairs.second])
        jacobian = sparse.coo_matrix(
            (np.ravel(slopes), (np.tile(np.arange(compared), 4), places.ravel())), (compared, 2 * count)
        )
        fisher = (jacobian.T @ jacobian).toarray() + np.diag(2 * self._penalties.repeat(count))
        # A stiff spring on each mean stands for the two constraints.
        for half in slice(count), slice(count, None):
            fisher[half, half] += 1e3 * fisher.diagonal().max() / count
        return np.asarray(linalg.inv(fisher).diagonal().reshape(2, -1))

    def _slopes(self, parameters: Array, pairs: Pairs) -> tuple[Array, Array, Array, Array]:
        """The derivatives of z by μ first, μ second, γ first and γ second, times the information's root."""
        mu, sigma = parameters[0], self.sigma(parameters[1])
        z, spread = margin(mu[pairs.first], mu[pairs.second], sigma[pairs.first], sigma[pairs.second])
        by_mu = np.sqrt((pairs.wins + pairs.losses) * information(z, self.link)) / spread
        by_growth, growth = -by_mu * z / spread, self._growth(sigma)
        return by_mu, -by_mu, by_growth * growth[pairs.first], by_growth * growth[pairs.second]

    def _curvatures(self, parameters: Array, pairs: Pairs) -> tuple[Array, Array, Array]:
        """Each item's own block of the penalised Fisher information: for μ, for both, and for γ."""
        mu_a, mu_b, gamma_a, gamma_b = self._slopes(parameters, pairs)
        return (
            pairs.by_item(mu_a * mu_a, mu_b * mu_b) + 2 * self.mu_penalty,
            pairs.by_item(mu_a * gamma_a, mu_b * gamma_b),
            pairs.by_item(gamma_a * gamma_a, gamma_b * gamma_b) + 2 * self.gamma_penalty,
        )

    def _growth(self, sigma: Array) -> Array:
        """Half of the derivative of σ² by γ."""
        return sigma * (sigma - SIGMA_MIN) * (self.equal_sigma is None)

    def _first_guess(self, pairs: Pairs) -> Array:
        """From each item's share of wins."""
        prior = 1 + 4 * self.mu_penalty
        shares = (pairs.by_item(pairs.wins, pairs.losses) + prior) / (pairs.votes_by_item() + 2 * prior)
        return np.array([1.8 * special.ndtri(shares), np.zeros(pairs.items)])

    @property
    def _penalties(self) -> Array:
        return np.array([[self.mu_penalty], [self.gamma_penalty]])


def _centred(rows: Array) -> Array:
    # On a few hundred items, the overhead of `mean` would show in a fit.
    return np.asarray(rows - rows.sum(axis=1, keepdims=True) / rows.shape[1])
