"""Quality control. Nothing here alters the votes that it is given."""

import dataclasses
import math
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..checks import whole
from .fitting import FORMS
from .votes import Array, Name, Pairs, Votes, VotesError, places

_PLAIN = FORMS["thurstone"]
_RATER_FOLDS = 10
# With fewer votes to judge by, no rater is dropped or given less weight.
_FEW_VOTES = 10


class Rater(NamedTuple):
    name: Name
    votes: float
    checks: float
    failed_checks: float
    agreement: float
    """The share of their votes that other raters' scale predicts: 0.5 by chance, NaN with too few."""
    weight: float
    """0 if they were dropped."""


class Dropped(NamedTuple):
    reason: str
    rater: Name | None
    votes: float
    lines: Array


class Screening(NamedTuple):
    votes: Votes
    """Those that remain."""
    dropped: list[Dropped]
    raters: list[Rater]


def screen(
    votes: Votes,
    *,
    min_time: float | None = None,
    max_failed_checks: float = 1 / 3,
    min_agreement: float | None = None,
    weight_raters: bool = False,
) -> Screening:
    """Drops attention checks, hasty votes and careless raters, and says what it dropped and why.

    Args:
        min_time: Drops quicker votes. It is in the unit of the time column; the paper uses 700 ms.
        max_failed_checks: Drops raters who fail a greater share of their attention checks.
        min_agreement: Drops raters whose `Rater.agreement` is lower.
        weight_raters: Weights each rater by their agreement above chance, as a share of the median's,
            from 0.05 up to 1.
    """
    if min_time is not None and (votes.time is None or not min_time >= 0):
        raise VotesError("min_time must be from 0 up, and needs a time column")
    if (min_agreement is not None or weight_raters) and votes.rater is None:
        raise VotesError("min_agreement and weight_raters need a rater column")
    if not (0 <= max_failed_checks <= 1 and 0 <= (min_agreement or 0) <= 1):
        raise ValueError("max_failed_checks and min_agreement must be from 0 to 1")
    kept, dropped = np.ones(len(votes.count), bool), []

    def drop(at: Array, reason: str, rater: Name | None = None) -> None:
        if len(at := at[kept[at]]):
            dropped.append(Dropped(reason, rater, float(votes.count[at].sum()), np.unique(votes.line[at])))
            kept[at] = False

    check = np.zeros(len(kept)) if votes.check is None else votes.check
    drop(np.flatnonzero(check), "attention checks")
    if min_time is not None and votes.time is not None:
        drop(np.flatnonzero(votes.time < min_time), f"quicker than {min_time:g}")

    by_rater = {} if votes.rater is None else places(votes.rater)
    tests: dict[Name, tuple[float, float]] = {
        name: (float(votes.count[at] @ abs(check[at])), float(votes.count[at] @ (check[at] < 0)))
        for name, at in by_rater.items()
    }
    for name, (checks, failed) in tests.items():
        if failed > max_failed_checks * checks + 1e-9:
            drop(by_rater[name], f"failed {failed:g} of {checks:g} attention checks", name)

    agreements = _agreements(votes, kept, list(by_rater.values()))
    known = agreements[~np.isnan(agreements)]
    typical = max(float(np.median(known)) - 0.5, 0.01) if len(known) else 1.0
    weight, raters = votes.weight.copy(), []
    for (name, at), agreement in zip(by_rater.items(), agreements.tolist(), strict=True):
        if agreement < (min_agreement or 0):
            drop(at, f"agrees with the others on only {agreement:.0%}", name)
        share = (
            min(max((agreement - 0.5) / typical, 0.05), 1)
            if weight_raters and not math.isnan(agreement)
            else 1
        )
        weight[at] *= share
        raters.append(
            Rater(
                name,
                float(votes.count[at].sum()),
                *tests[name],
                agreement,
                float(share * kept[at].any()),
            )
        )
    return Screening(dataclasses.replace(votes, weight=weight).where(kept), dropped, raters)


def _agreements(votes: Votes, kept: Array, by_rater: list[Array]) -> Array:
    if not by_rater:
        return np.empty(0)
    votes, rater = _groups_apart(votes), np.zeros(len(kept), np.intp)
    for number, at in enumerate(by_rater):
        rater[at] = number
    gaps = np.zeros(len(kept))
    for fold in range(min(_RATER_FOLDS, len(by_rater))):
        own = rater % _RATER_FOLDS == fold
        others = votes.summed(votes.count * votes.weight * (kept & ~own))
        mu = np.where(others.votes_by_item() > 0, _PLAIN.fit(others)[0], np.nan)
        gaps[own] = (mu[votes.winner] - mu[votes.loser])[own]
    judged = votes.count * (kept & (abs(gaps) > 1e-9))
    agreed, total = np.bincount(rater, judged * (gaps > 0)), np.bincount(rater, judged)
    return np.where(total >= _FEW_VOTES, agreed / np.maximum(total, 1), np.nan)


def _groups_apart(votes: Votes) -> Votes:
    """With each group's items as items of their own, so that one fit serves all."""
    offsets = np.zeros(len(votes.count), np.int64)
    for number, at in enumerate(() if votes.group is None else places(votes.group).values()):
        offsets[at] = number * len(votes.items)
    used, indices = np.unique([votes.winner + offsets, votes.loser + offsets], return_inverse=True)
    winner, loser = indices.reshape(2, -1)
    return dataclasses.replace(votes, items=tuple(range(len(used))), winner=winner, loser=loser)


def disagreement(votes: Votes) -> dict[Name, float]:
    """The paper's measure for each item: the mean of 4p(1 − p)/m over its pairs, each with m votes."""
    votes = votes.one_group()
    pairs = votes.summed(votes.count)
    terms, ones = 4 * pairs.wins * pairs.losses / (pairs.wins + pairs.losses) ** 3, np.ones(len(pairs.wins))
    means = pairs.by_item(terms, terms) / np.maximum(pairs.by_item(ones, ones), 1)
    return dict(zip(votes.items, means.tolist(), strict=True))


class Cycles(NamedTuple):
    triangles: int
    """Triples of items in which each pair has a majority."""
    cyclic: int
    """Those in which a beats b, b beats c and c beats a. Random votes make a quarter so."""
    by_item: dict[Name, int]
    """How many cyclic triples each item is in."""


def cycles(votes: Votes) -> Cycles:
    """Counts the triples that contradict any order."""
    votes = votes.one_group()
    pairs = votes.pairs.where(votes.pairs.wins != votes.pairs.losses)
    ends = np.where(pairs.wins > pairs.losses, [pairs.first, pairs.second], [pairs.second, pairs.first])
    beats = sparse.csr_matrix((np.ones(len(pairs.wins), np.int64), tuple(ends)), (pairs.items, pairs.items))
    beaten_by, cyclic, ordered = beats.T.tocsr(), [], 0
    # In strips, since the paths of two steps can far outnumber the pairs.
    for top in range(0, pairs.items, 1000):
        rows = slice(top, top + 1000)
        paths = beats[rows] @ beats
        cyclic += np.ravel(paths.multiply(beaten_by[rows]).sum(axis=1)).tolist()
        ordered += int(paths.multiply(beats[rows]).sum())
    return Cycles(ordered + sum(cyclic) // 3, sum(cyclic) // 3, dict(zip(votes.items, cyclic, strict=True)))


def split_half(votes: Votes, repeats: int = 10, seed: int = 0) -> float:
    """The mean Spearman correlation of scales from random halves of the raters or, without any, of the votes.

    It is NaN if there are too few votes to tell. For the whole study's reliability, take 2r / (1 + r).
    """
    votes, random = votes.one_group(), np.random.default_rng(seed)
    by_rater = [] if votes.rater is None else list(places(votes.rater).values())
    correlations = []
    for _ in range(whole("repeats", repeats, 1, 10_000)):
        if len(by_rater) > 1:
            share = np.zeros(len(votes.count))
            share[np.concatenate([by_rater[index] for index in random.permutation(len(by_rater))[::2]])] = 1
        else:
            whole_votes = np.ceil(votes.count).astype(np.int64)
            share = random.binomial(whole_votes, 0.5) / whole_votes
        halves = [votes.summed(votes.count * votes.weight * part) for part in (share, 1 - share)]
        correlations += _rank_correlation(halves)
    return float(np.mean(correlations)) if correlations else math.nan


def _rank_correlation(halves: list[Pairs]) -> list[float]:
    """On the items that both halves have; none if that leaves nothing to rank."""
    shared = (halves[0].votes_by_item() > 0) & (halves[1].votes_by_item() > 0)
    ranks = []
    for half in halves:
        mu = _PLAIN.fit(half)[0][shared].round(6)
        ranks.append(np.searchsorted(np.sort(mu), mu) + np.searchsorted(np.sort(mu), mu, "right"))
    return [float(np.corrcoef(ranks)[0, 1])] if shared.sum() > 2 and np.ptp(ranks, axis=1).all() else []
