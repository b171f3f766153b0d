"""Choosing the next pairs to ask about."""

import itertools
from collections.abc import Iterable
from typing import Literal

import numpy as np

from ..checks import one_of, whole
from .fitting import FORMS
from .model import Model, information, margin
from .reading import from_arrays
from .scale import Scale
from .votes import Array, Name, Pairs, Votes, VotesError

Rule = Literal["information", "ambiguity", "random"]
RULES = "information", "ambiguity", "random"
MAX_PAIRS = 100_000
_PARTNERS = 8


def next_pairs(
    known: Votes | Scale | None = None,
    count: int = 100,
    *,
    items: Iterable[Name] = (),
    rule: Rule = "information",
    seed: int | None = None,
) -> list[tuple[Name, Name]]:
    """Pairs to ask about, with their sides in random order. Those that connect the graph come first.

    Args:
        known: The votes so far, if any, or their scale, which saves a fit.
        count: 1 to 100,000. Pairs may repeat, as several votes on one pair can be worth the most.
        items: Items to include that have no votes yet.
        rule: "information" takes the pairs that should sharpen the ranking most. "ambiguity" is the
            paper's equation 12: the pairs closest to a coin toss.
        seed: By default the number of votes, so that each round differs and can be repeated.
    """
    one_of("rule", rule, RULES)
    count = whole("count", count, 1, MAX_PAIRS)
    votes = (
        known.votes
        if isinstance(known, Scale)
        else from_arrays([], [])
        if known is None
        else known.one_group()
    )
    names = tuple(dict.fromkeys([*votes.items, *items]))
    if len(names) < 2:
        raise VotesError("pairs need at least two items")
    random = np.random.default_rng(len(votes) if seed is None else whole("seed", seed, 0, 2**64 - 1))
    pairs = votes.pairs._replace(items=len(names))
    chosen = _links(pairs, random)[:count]
    if len(chosen) < count:
        if isinstance(known, Scale):
            model, parameters = (
                known.model,
                np.pad(known.parameters, [(0, 0), (0, len(names) - len(votes.items))]),
            )
        else:
            model = FORMS["thurstone"]
            parameters = model.fit(pairs)
        choose = {"information": _informative, "ambiguity": _ambiguous, "random": _random}[rule]
        chosen += choose(model, parameters, pairs, count - len(chosen), random)
    flips = random.integers(0, 2, count)
    return [(names[pair[flip]], names[pair[1 - flip]]) for pair, flip in zip(chosen, flips, strict=True)]


Chosen = list[tuple[int, int]]


def _links(pairs: Pairs, random: np.random.Generator) -> Chosen:
    """A chain through the graph's parts. Every other link comes first, so that few reach the most parts."""
    parts = pairs.parts()
    shuffled = sorted((parts[index] for index in random.permutation(len(parts))), key=len)
    chain = [
        (a[random.integers(len(a))], b[random.integers(len(b))]) for a, b in itertools.pairwise(shuffled)
    ]
    return chain[::2] + chain[1::2]


def _random(model: Model, parameters: Array, pairs: Pairs, count: int, random: np.random.Generator) -> Chosen:
    first = random.integers(0, pairs.items, count)
    return list(zip(first, (first + random.integers(1, pairs.items, count)) % pairs.items, strict=True))


def _ambiguous(
    model: Model, parameters: Array, pairs: Pairs, count: int, random: np.random.Generator
) -> Chosen:
    """The smallest margins, which lie between items that are near in rank."""
    mu, sigma = parameters[0], model.sigma(parameters[1])
    order = np.lexsort((random.random(pairs.items), mu))
    steps = range(1, min(_PARTNERS + 2 * count // pairs.items + 1, pairs.items))
    a, b = np.concatenate([order[:-step] for step in steps]), np.concatenate([order[step:] for step in steps])
    margins = abs(margin(mu[a], mu[b], sigma[a], sigma[b])[0])
    best = np.resize(np.lexsort((random.random(len(a)), margins)), count)
    return list(zip(a[best], b[best], strict=True))


def _informative(
    model: Model, parameters: Array, pairs: Pairs, count: int, random: np.random.Generator
) -> Chosen:
    """Greedily, the items whose rank is least sure, each with the partner that sharpens both ranks most."""
    mu, sigma = parameters[0], model.sigma(parameters[1])
    variance = model.variances(parameters, pairs, exact=False)[0]
    order = np.lexsort((random.random(pairs.items), mu))
    rank = np.argsort(order)
    reach = max(pairs.items // 5, min(pairs.items - 1, 3))
    chosen: Chosen = []
    while len(chosen) < count:
        # A few at a time, between which the variances are brought up to date.
        batch = min(count - len(chosen), max(pairs.items // 20, 1))
        # A vote shrinks a standard error, and with it the errors of rank, in proportion to this.
        worth = variance**1.5
        a = np.argpartition(-worth * random.uniform(1, 1.05, pairs.items), batch - 1)[:batch, None]
        # Partners from a wide band of ranks tie the whole scale together; the nearest alone would not.
        low, high = np.maximum(rank[a] - reach, 0), np.minimum(rank[a] + reach, pairs.items - 1)
        others = random.integers(low, high, (batch, _PARTNERS))
        b = order[others + (others >= rank[a])]
        z, spread = margin(mu[a], mu[b], sigma[a], sigma[b])
        precision = information(z, model.link) / spread**2
        gains = precision * (worth[a] + worth[b]) / (1 + precision * (variance[a] + variance[b]))
        best = np.arange(batch), gains.argmax(axis=1)
        for ends in a[:, 0], b[best]:
            variance = 1 / (1 / variance + np.bincount(ends, precision[best], pairs.items))
        chosen += zip(a[:, 0], b[best], strict=True)
    return chosen
