"""Scales as a table and as a picture."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ..text import printable
from .quality import Cycles, disagreement
from .scale import Scale
from .votes import Name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLUMNS = (
    "item",
    "mu",
    "mu_se",
    "lower",
    "upper",
    "sigma",
    "sigma_se",
    "votes",
    "disagreement",
    "ambiguity_rank",
    "cycles",
)
_LABELLED_ITEMS = 40
_MAX_PANELS = 36


def rows(scale: Scale, cycles: Cycles, coverage: float) -> Iterator[dict[str, Any]]:
    """A row for each item, highest first."""
    votes, disagreements = scale.votes, np.array(list(disagreement(scale.votes).values()))
    columns = [
        scale.items,
        *(
            values.round(6).tolist()
            for values in (scale.mu, scale.mu_se, *scale.interval(coverage), scale.sigma, scale.sigma_se)
        ),
        votes.summed(votes.count).votes_by_item().round().astype(int).tolist(),
        disagreements.round(6).tolist(),
        # With equal σ, the disagreement decides.
        (np.argsort(np.lexsort((-disagreements, -scale.sigma))) + 1).tolist(),
        list(cycles.by_item.values()),
    ]
    for index in np.argsort(-scale.mu.round(6), kind="stable"):
        yield {name: column[index] for name, column in zip(COLUMNS, columns, strict=True)}


def figure(scales: Mapping[Name, Scale], coverage: float) -> Figure:
    """A panel for each group, with each item's μ and its interval."""
    from ..plots import new_figure

    if len(scales) > _MAX_PANELS:
        raise ValueError(f"a plot holds at most {_MAX_PANELS} groups, not {len(scales)}")
    across = min(len(scales), 3)
    down = -(-len(scales) // across)
    most = min(max(len(scale.items) for scale in scales.values()), _LABELLED_ITEMS)
    result = new_figure(3 + 3.5 * across, down * (1.2 + 0.19 * most))
    for number, (group, scale) in enumerate(scales.items(), 1):
        axes, order = result.add_subplot(down, across, number), np.argsort(scale.mu)
        lower, upper = scale.interval(coverage)
        places, few = np.arange(len(order), 0, -1), len(order) <= _LABELLED_ITEMS
        axes.hlines(places, lower[order], upper[order], color="#9dbfdd", linewidth=3 if few else 1)
        axes.plot(scale.mu[order], places, "o", color="#1f4e79", markersize=5 if few else 1.5)
        axes.set_title(printable(str(group)), parse_math=False)
        axes.set(xlabel=f"μ, with its {100 * coverage:g}% interval", ylabel="" if few else "rank")
        axes.invert_yaxis()
        if few:
            axes.set_yticks(
                places, [printable(str(scale.items[index]))[-30:] for index in order], parse_math=False
            )
    return result
