"""A data set as numbers: pooled features, scores, and votes between rows."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .. import pairwise
from ..backbones import Backbone
from ..images import Array, LoadOptions, Watch, map_images, name_of, watched
from ..pairwise.votes import Pairs
from ..threads import thread_count
from .data import Dataset
from .heads import pooled
from .splits import fingerprint

Labels = tuple[Array, Array, Array, Array, Pairs]
"""Each row's image, score, category and ambiguity; and the votes."""


class Examples(NamedTuple):
    features: Array
    fingerprints: Array
    scores: Array
    """NaN where there is none. For a data set of votes alone, their fitted μ."""
    categories: Array
    ambiguity: Array
    """The σ fitted to an image's votes, or NaN."""
    pairs: Pairs

    def where(self, kept: Array) -> Examples:
        """The rows that a mask picks, and the votes among them."""
        pairs, index = self.pairs.where(kept[self.pairs.first] & kept[self.pairs.second]), kept.cumsum() - 1
        pairs = Pairs(int(kept.sum()), index[pairs.first], index[pairs.second], pairs.wins, pairs.losses)
        features, fingerprints, scores, categories, ambiguity = (column[kept] for column in self[:-1])
        return Examples(features, fingerprints, scores, categories, ambiguity, pairs)


def extract(
    dataset: Dataset, backbone: Backbone, threads: int | None = None, watch: Watch | None = None
) -> Examples:
    rows, scores, categories, ambiguity, pairs = _labels(dataset)
    outcomes = map_images(
        lambda picture: (pooled(backbone.extract(picture.pixels)), fingerprint(picture.pixels)),
        dataset.images,
        LoadOptions(),
        thread_count(threads),
    )
    found = {index: one for index, one in enumerate(watched(outcomes, len(dataset.images), watch)) if one}
    if not found:
        raise ValueError("none of the images could be read")
    filler = next(iter(found.values()))
    features, fingerprints = zip(*(found.get(row, filler) for row in rows.tolist()), strict=True)
    examples = Examples(
        np.array(features), np.array(fingerprints, np.uint64), scores, categories, ambiguity, pairs
    )
    return examples.where(np.isin(rows, list(found)))


def _labels(dataset: Dataset) -> Labels:
    count, votes = len(dataset.images), dataset.votes
    if votes is None and dataset.scores is None:
        raise ValueError("a data set needs scores, votes or both")
    votes = pairwise.from_arrays([], []) if votes is None else votes.without_checks()
    if not set(votes.items) <= set(range(count)):
        raise ValueError(f"the items of the votes must be indices of the images, from 0 to {count - 1}")
    if dataset.scores is None:
        try:
            return _fitted_labels(votes)
        except pairwise.DisconnectedError as error:
            a, b = (name_of(dataset.images[int(part[0])]) or f"image {part[0]}" for part in error.parts[:2])
            raise pairwise.VotesError(
                f"the images fall into {len(error.parts)} sets that no votes link, such as those with {a} "
                f"and with {b}: get linking pairs from next_pairs or 'votes next'"
            ) from None
    scores = np.array(dataset.scores, np.float64)
    categories = np.array([""] * count if dataset.categories is None else dataset.categories, str)
    if scores.shape != (count,) or categories.shape != (count,) or np.isinf(scores).any():
        raise ValueError(f"each of the {count} images needs one finite score, and one category if any has")
    ambiguity = np.full(count, np.nan)
    if len(votes):
        scale = pairwise.fit(votes.pooled(), largest=True)
        ambiguity[list(map(int, scale.items))] = scale.sigma
    pairs = Pairs(count, *_on_rows(votes.pairs, np.array(votes.items, np.intp)))
    return np.arange(count), scores, categories, ambiguity, pairs


def _fitted_labels(votes: pairwise.Votes) -> Labels:
    """Each group's scale gives the scores. An image has a row for each group that it is in."""
    parts, start = [], 0
    for group, scale in pairwise.fit_groups(votes).items():
        rows = start + np.arange(len(scale.items))
        labels = scale.items, scale.mu, [str(group)] * len(rows), scale.sigma
        parts.append((*labels, *_on_rows(scale.votes.pairs, rows)))
        start += len(rows)
    images, mu, groups, sigma, *pairs = map(np.concatenate, zip(*parts, strict=True))
    return images, mu, groups, sigma, Pairs(start, *pairs)


def _on_rows(pairs: Pairs, rows: Array) -> tuple[Array, Array, Array, Array]:
    return rows[pairs.first], rows[pairs.second], pairs.wins, pairs.losses
