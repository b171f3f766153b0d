"""Choosing the next pairs to ask about."""

import itertools
from collections.abc import Iterable
from typing import Literal

import numpy as np

from ..checks import one_of, whole
from .fitting import FORMS
from .model import margin
from .reading import from_arrays
from .scale import Scale
from .votes import Array, Name, Pairs, Votes, VotesError

Rule = Literal["ambiguity", "random"]
RULES = "ambiguity", "random"
MAX_PAIRS = 100_000
_PARTNERS = 8


def next_pairs(
    known: Votes | Scale | None = None,
    count: int = 100,
    *,
    items: Iterable[Name] = (),
    rule: Rule = "ambiguity",
    seed: int | None = None,
) -> list[tuple[Name, Name]]:
    """Pairs to ask about, with their sides in random order. Those that connect the graph come first.

    Args:
        known: The votes so far, if any, or their scale, which saves a fit.
        count: 1 to 100,000. Pairs may repeat, as several votes on one pair can be worth the most.
        items: Items to include that have no votes yet.
        rule: "ambiguity" is the paper's equation 12: the pairs closest to a coin toss. Or "random".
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
    if missing := count - len(chosen):
        if rule == "random":
            chosen += _random(len(names), missing, random)
        else:
            chosen += _ambiguous(*_estimates(known, pairs), missing, random)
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


def _estimates(known: Votes | Scale | None, pairs: Pairs) -> tuple[Array, Array]:
    """μ and σ from a scale, with new items in its middle, or else from a quick fit with equal σ."""
    if isinstance(known, Scale):
        model, parameters = (
            known.model,
            np.pad(known.parameters, [(0, 0), (0, pairs.items - len(known.items))]),
        )
    else:
        model = FORMS["thurstone"]
        parameters = model.fit(pairs)
    return parameters[0], model.sigma(parameters[1])


def _random(items: int, count: int, random: np.random.Generator) -> Chosen:
    first = random.integers(0, items, count)
    return list(zip(first, (first + random.integers(1, items, count)) % items, strict=True))


def _ambiguous(mu: Array, sigma: Array, count: int, random: np.random.Generator) -> Chosen:
    """The smallest margins, which lie between items that are near in rank."""
    items = len(mu)
    order = np.lexsort((random.random(items), mu))
    steps = range(1, min(_PARTNERS + 2 * count // items + 1, items))
    a = np.concatenate([order[:-step] for step in steps])
    b = np.concatenate([order[step:] for step in steps])
    margins = abs(margin(mu[a], mu[b], sigma[a], sigma[b])[0])
    # Only those that can be among the best are sorted.
    last = min(count, len(a)) - 1
    close = np.flatnonzero(margins <= np.partition(margins, last)[last])
    best = np.resize(close[np.lexsort((random.random(len(a))[close], margins[close]))], count)
    return list(zip(a[best], b[best], strict=True))
