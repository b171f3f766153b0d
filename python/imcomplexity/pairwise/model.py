"""The likelihood of votes (equations 1 to 3), its maximum, and its curvature."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple

import numpy as np
from scipy import linalg, optimize, sparse, special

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

    def margins(self, parameters: Array, pairs: Pairs) -> tuple[Array, Array, Array]:
        """Each pair's z and spread, and half of each item's derivative of σ² by γ."""
        mu, sigma = parameters[0], self.sigma(parameters[1])
        z, spread = margin(mu[pairs.first], mu[pairs.second], sigma[pairs.first], sigma[pairs.second])
        return z, spread, sigma * (sigma - SIGMA_MIN) * (self.equal_sigma is None)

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
        z, spread, growth = self.margins(parameters, pairs)
        loss, by_z = vote_loss(z, pairs.wins, pairs.losses, self.link)
        by_gap = by_z / spread
        by_variance = by_gap * z / spread
        gradient = np.array(
            [pairs.by_item(by_gap, -by_gap), -growth * pairs.by_item(by_variance, by_variance)]
        )
        pull = self._penalties * parameters
        return loss + float((pull * parameters).sum()), _centred(gradient + 2 * pull)

    def fit(self, pairs: Pairs, start: Array | None = None) -> Array:
        """The parameters at the maximum. The penalties keep them finite, connected or not."""
        start = self._first_guess(pairs) if start is None else start
        # With each parameter in units of its rough standard error, L-BFGS needs few steps.
        units = np.sqrt(self.variances(start, pairs, exact=False))

        def scaled(x: Array) -> tuple[float, Array]:
            value, gradient = self.objective(x.reshape(2, -1) * units, pairs)
            return value, (gradient * units).ravel()

        # It stops within about a hundredth of a standard error.
        settings = {"gtol": 3e-3, "ftol": 0, "maxiter": 2000}
        found = optimize.minimize(
            scaled, (start / units).ravel(), jac=True, method="L-BFGS-B", options=settings
        )
        return _centred(found.x.reshape(2, -1) * units)

    def variances(self, parameters: Array, pairs: Pairs, exact: bool = True) -> Array:
        """Of the parameters, by Laplace's approximation with the Fisher information.

        For many items, or if not `exact`, each item's are those with all other items held fixed.
        """
        z, spread, growth = self.margins(parameters, pairs)
        root = np.sqrt((pairs.wins + pairs.losses) * information(z, self.link)) / spread
        # The derivatives of z by (μ first, μ second, γ first, γ second), times that root.
        slopes = (
            root,
            -root,
            -root * z / spread * growth[pairs.first],
            -root * z / spread * growth[pairs.second],
        )
        count = pairs.items
        if count > _DENSE_ITEMS or not exact:
            mu, gamma = (
                pairs.by_item(slopes[i] ** 2, slopes[i + 1] ** 2) + 2 * self._penalties[i // 2]
                for i in (0, 2)
            )
            both = pairs.by_item(slopes[0] * slopes[2], slopes[1] * slopes[3])
            return np.asarray(np.array([gamma, mu]) / (mu * gamma - both * both))
        places = np.array([pairs.first, pairs.second, count + pairs.first, count + pairs.second])
        jacobian = sparse.coo_matrix(
            (np.ravel(slopes), (np.tile(np.arange(len(z)), 4), places.ravel())), (len(z), 2 * count)
        )
        fisher = (jacobian.T @ jacobian).toarray() + np.diag(2 * self._penalties.repeat(count))
        # A stiff spring on each mean stands for the two constraints.
        for half in slice(count), slice(count, None):
            fisher[half, half] += 1e3 * fisher.diagonal().max() / count
        return np.asarray(linalg.inv(fisher).diagonal().reshape(2, -1))

    def _first_guess(self, pairs: Pairs) -> Array:
        """From each item's share of wins."""
        prior = 1 + 4 * self.mu_penalty
        shares = (pairs.by_item(pairs.wins, pairs.losses) + prior) / (pairs.votes_by_item() + 2 * prior)
        return np.array([1.8 * special.ndtri(shares), np.zeros(pairs.items)])

    @property
    def _penalties(self) -> Array:
        return np.array([[self.mu_penalty], [self.gamma_penalty]])


def _centred(rows: Array) -> Array:
    return np.asarray(rows - rows.mean(axis=1, keepdims=True))
