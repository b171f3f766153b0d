"""A fitted scale."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from .model import Model, chances, margin
from .votes import Array, Name, Votes, VotesError


class Scale:
    """Where each item lies, and how much people disagree about it. Arrays follow the order of `items`."""

    def __init__(self, votes: Votes, model: Model, parameters: Array) -> None:
        self.votes = votes
        """Those that were fitted."""
        self.model = model
        """Its `link`, `mu_penalty` and `gamma_penalty` are those used."""
        self.items = votes.items
        self.mu: Array = parameters[0]
        """Higher for the items that win. The mean is 0."""
        self.sigma = model.sigma(parameters[1])
        """Higher for the items that people disagree about."""
        self.parameters = parameters

    def __repr__(self) -> str:
        return f"<Scale of {len(self.items):,} items, from {len(self.votes):,} votes>"

    @cached_property
    def _errors(self) -> Array:
        return np.sqrt(self.model.variances(self.parameters, self.votes.pairs))

    @property
    def mu_se(self) -> Array:
        """The standard error of `mu`, by Laplace's approximation."""
        return np.asarray(self._errors[0])

    @property
    def sigma_se(self) -> Array:
        """The same for `sigma`; 0 where it was not fitted."""
        return np.asarray(self._errors[1] * np.exp(self.parameters[1]) * (self.model.equal_sigma is None))

    def interval(self, coverage: float = 0.95) -> tuple[Array, Array]:
        """The lower and upper ends for each `mu`."""
        if not 0 < coverage < 1:
            raise ValueError(f"coverage must lie between 0 and 1, not {coverage!r}")
        reach = special.ndtri(0.5 + coverage / 2) * self.mu_se
        return self.mu - reach, self.mu + reach

    def probability(self, a: Any, b: Any) -> Any:
        """That `a` wins a vote against `b`: a number for two items, an array for sequences of them."""
        i, j = self._indices(a), self._indices(b)
        return chances(margin(self.mu[i], self.mu[j], self.sigma[i], self.sigma[j])[0], self.model.link)[0][
            ()
        ]

    def ambiguity_ranking(self) -> list[Name]:
        """The items by falling `sigma`."""
        return [self.items[index] for index in np.argsort(-self.sigma, kind="stable")]

    @cached_property
    def _index(self) -> dict[Name, int]:
        return {item: index for index, item in enumerate(self.items)}

    def _indices(self, names: Any) -> Any:
        if isinstance(names, Iterable) and not isinstance(names, str):
            return np.array([self._indices(name) for name in names], np.intp)
        if names not in self._index:
            raise VotesError(f"{names!r} is not on this scale, whose items are like {self.items[0]!r}")
        return self._index[names]
