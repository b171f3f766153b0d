"""The whole job: describe, search in rounds, and cut."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from .. import backbones
from ..checks import whole
from ..images import Array, Source, Watch
from . import cut
from .collection import Collection, Region

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ROUNDS = 8
MAX_CLUSTERS = 200
# Claim 4: with 40 samples a descriptor for each class, nearly every image finds a partner.
_SAMPLES_A_CLASS = 40
_LEAST_CLASSES = 12
_SAMPLES_A_PARTNER = 2, 32
_STEERED = 0.8
_AFFINITIES = 40


@dataclass(frozen=True, eq=False, repr=False)
class Clustering:
    """Arrays follow the order of the images."""

    labels: Array
    """From 0, for the largest group. -1 for an image that is blank or unreadable."""
    margins: Array
    """1 for an image that is tied to its own group alone, and 0 or less for one on a border."""
    affinity: sparse.csr_matrix
    """Symmetric, with each image's 40 strongest. An exact copy has one entry: its first copy."""
    collection: Collection

    @property
    def n_clusters(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def nearest(self) -> Array:
        """The index of the image that each has the highest affinity to, or -1."""
        return np.where(np.diff(self.affinity.indptr), np.asarray(self.affinity.argmax(axis=1)).ravel(), -1)

    def __repr__(self) -> str:
        return f"<Clustering of {len(self.labels):,} images in {self.n_clusters} groups>"

    def shared(self, first: int, second: int) -> list[Region]:
        """The regions that the images with these indices share, from the highest saving down."""
        return self.collection.shared(first, second)

    def figure(self, first: int, second: int) -> Figure:
        """A picture of `shared`."""
        return self.collection.figure(first, second)


def cluster(
    images: Iterable[Source],
    n_clusters: int | None = None,
    seed: int = 0,
    *,
    backbone: backbones.Choice | None = None,
    threads: int | None = None,
    watch: Watch | None = None,
    **options: Any,
) -> Clustering:
    """Groups images that share large and rare regions. One seed gives one result on any number of threads.

    Args:
        n_clusters: 1 to 200. By default a number from 2 to 40 is suggested.
        backbone: By default histograms of gradients are matched. "deep", or anything else that
            `imcomplexity.backbones.get` takes, matches its features.
        watch: Passes on each image's outcome and then each round, as a progress bar does. With it, a
            bad image gets the label -1. Without, it raises `ImageError`.
        **options: Those of `imcomplexity.load`, but for `size`.
    """
    if n_clusters is not None:
        whole("n_clusters", n_clusters, 1, MAX_CLUSTERS)
    collection = Collection(images, backbone, seed=seed, threads=threads, watch=watch, **options)
    if len(collection) < (n_clusters or 0):
        raise ValueError(
            f"{n_clusters} groups need as many different images, not blank, and have {len(collection)}"
        )
    partners, samples = budget(len(collection), n_clusters)
    for _ in watch(range(ROUNDS), ROUNDS) if watch else range(ROUNDS):
        collection.search(partners, round(_STEERED * partners), samples)
    return grouped(collection, n_clusters, seed)


def budget(images: int, n_clusters: int | None) -> tuple[int, int]:
    """How many partners an image chooses in a round, and how many samples a descriptor takes in each."""
    total = _SAMPLES_A_CLASS * max(n_clusters or 0, _LEAST_CLASSES)
    # A small collection runs out of partners, so it looks harder at each.
    samples = int(np.clip(total // (images - 1), *_SAMPLES_A_PARTNER))
    # An image is chosen about as often as it chooses.
    return math.ceil(total / samples / ROUNDS / 2), samples


def grouped(collection: Collection, n_clusters: int | None, seed: int) -> Clustering:
    """The groups, by what the collection's search has found."""
    numbers = collection.distinct
    labels, margins = cut.split(collection.neighbours(cut.REACH + 1), n_clusters, seed)
    # The last entry is for the images whose number is -1.
    labels, margins = np.append(labels, -1)[numbers], np.append(margins, 0)[numbers]
    usable = np.flatnonzero(numbers >= 0)
    firsts = usable[np.unique(numbers[usable], return_index=True)[1]]
    links, copies = collection.neighbours(_AFFINITIES).tocoo(), np.setdiff1d(usable, firsts)
    values = np.append(links.data, np.full(len(copies), links.data.max(initial=1)))
    places = np.append(firsts[links.row], copies), np.append(firsts[links.col], firsts[numbers[copies]])
    affinity = sparse.csr_matrix((values, places), (len(numbers), len(numbers)))
    return Clustering(labels, margins, affinity.maximum(affinity.T), collection)
