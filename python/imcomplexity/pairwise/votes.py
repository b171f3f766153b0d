"""Votes as they were cast, and summed by pair."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.sparse import coo_matrix, csgraph

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Name: TypeAlias = str | int


class VotesError(ValueError):
    """Votes cannot be read or fitted. The message names the cause and, for a file, the line."""


class Pairs(NamedTuple):
    """Each compared pair once, as indices with `first` < `second`."""

    items: int
    first: Array
    second: Array
    wins: Array
    """Of the first over the second."""
    losses: Array

    def where(self, kept: Array) -> Pairs:
        return Pairs(self.items, self.first[kept], self.second[kept], self.wins[kept], self.losses[kept])

    def by_item(self, to_first: Array, to_second: Array) -> Array:
        """For each item, the sum of its pairs' values."""
        return np.bincount(self.first, to_first, self.items) + np.bincount(self.second, to_second, self.items)

    def votes_by_item(self) -> Array:
        return self.by_item(self.wins + self.losses, self.wins + self.losses)

    def parts(self) -> list[Array]:
        """The items of each connected part of the comparison graph, largest first."""
        graph = coo_matrix((np.ones(len(self.first)), (self.first, self.second)), (self.items, self.items))
        labels = csgraph.connected_components(graph, directed=False)[1]
        parts = np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])
        return sorted(parts, key=len, reverse=True)


@dataclass(frozen=True, eq=False, repr=False)
class Votes:
    """Read-only arrays with an entry for each vote, or for each count of equal votes.

    Make one with `read_votes` or `from_arrays`.
    """

    items: tuple[Name, ...]
    winner: Array
    """Indices into `items`, like `loser`."""
    loser: Array
    count: Array
    weight: Array
    line: Array
    """In the file; for arrays, the index."""
    rater: Array | None = None
    group: Array | None = None
    time: Array | None = None
    check: Array | None = None
    """1 for a passed attention check and -1 for a failed one, neither of which is fitted; else 0."""
    ties: float = 0
    """How many ties were dropped while reading."""

    def __post_init__(self) -> None:
        for array in self._arrays().values():
            array.flags.writeable = False

    def _arrays(self) -> dict[str, Array]:
        values = {one.name: getattr(self, one.name) for one in dataclasses.fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    def __len__(self) -> int:
        return round(float(self.count.sum()))

    def __repr__(self) -> str:
        return f"<{len(self):,} votes on {len(self.items):,} items, {self.ties:g} ties dropped>"

    def where(self, kept: Array) -> Votes:
        """The entries that a mask or indices pick, on the items that they involve."""
        arrays: dict[str, Any] = {name: array[kept] for name, array in self._arrays().items()}
        used, indices = np.unique([arrays["winner"], arrays["loser"]], return_inverse=True)
        arrays["winner"], arrays["loser"] = indices.reshape(2, -1)
        return dataclasses.replace(self, items=tuple(self.items[index] for index in used), **arrays)

    def renamed(self, names: Sequence[Name]) -> Votes:
        """With a new name for each item. Items that get the same name become one."""
        numbers = {name: number for number, name in enumerate(in_order(set(names)))}
        indices = np.array([numbers[name] for name in names], np.intp)
        return dataclasses.replace(
            self, items=tuple(numbers), winner=indices[self.winner], loser=indices[self.loser]
        )

    def without_checks(self) -> Votes:
        return self if self.check is None or not self.check.any() else self.where(self.check == 0)

    def by_group(self) -> dict[Name, Votes]:
        """Without a group column, all votes are in the group ""."""
        return (
            {"": self}
            if self.group is None
            else {name: self.where(at) for name, at in places(self.group).items()}
        )

    def pooled(self) -> Votes:
        """The same votes as one group."""
        return dataclasses.replace(self, group=None)

    def one_group(self) -> Votes:
        """The votes to make one scale of."""
        if self.group is not None and (self.group != self.group[:1]).any():
            raise VotesError(
                "the votes are in several groups: use fit_groups, votes.by_group() or votes.pooled()"
            )
        return self.without_checks()

    @cached_property
    def pairs(self) -> Pairs:
        """With weights applied."""
        return self.summed(self.count * self.weight)

    def summed(self, amounts: Array) -> Pairs:
        """Sums an amount for each entry by pair."""
        first, second = np.minimum(self.winner, self.loser), np.maximum(self.winner, self.loser)
        codes, pair = np.unique(first * len(self.items) + second, return_inverse=True)
        won = self.winner < self.loser
        wins, losses = np.bincount(pair, amounts * won), np.bincount(pair, amounts * ~won)
        pairs = Pairs(len(self.items), *np.divmod(codes, len(self.items)), wins, losses)
        return pairs.where(wins + losses > 0)


def places(names: Array) -> dict[Name, Array]:
    """Where each name stands, in order of name."""
    found: dict[Name, list[int]] = {}
    for index, name in enumerate(names.tolist()):
        found.setdefault(name, []).append(index)
    return {name: np.array(found[name]) for name in in_order(found)}


def in_order(names: Any) -> list[Name]:
    """Numbers, then text."""
    return sorted(names, key=lambda name: (isinstance(name, str), name))
