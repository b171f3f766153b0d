"""From affinities to groups: the normalised cut, and its refinement."""

from __future__ import annotations

import warnings

import numpy as np
from scipy import sparse
from scipy.sparse import linalg
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from ..images import Array

MAX_SUGGESTED = 40
REACH = 140
"""No image is tied to more neighbours than this."""
# A tight subgroup, such as photos of one person, can take an eigenvector that a whole group needs.
_SPARE_VECTORS = 3
_REFINEMENTS = 10
_NEAREST = 4


def split(neighbours: sparse.csr_matrix, count: int | None, seed: int) -> tuple[Array, Array]:
    """Each image's label and margin. Without a `count`, the one with the highest modularity is used."""
    images = neighbours.shape[0]
    counts = [count] if count else range(2, max(min(MAX_SUGGESTED, images // 3), 2) + 1)
    # Ties fade out at twice the size of a group.
    graph = _graph(neighbours, min(2 * images // count if count else round(4 * images**0.5), REACH))
    with threadpool_limits(1), warnings.catch_warnings():
        # Rough eigenvectors will do, and so will fewer groups than asked for among equal points.
        warnings.simplefilter("ignore")
        vectors = _embedding(graph, min(counts[-1] + _SPARE_VECTORS, images), seed)
        candidates = (
            _refined(graph, _rounded(vectors[:, : k + spare], k, seed, 10 if count else 3))
            for k in counts
            for spare in (range(_SPARE_VECTORS + 1) if count else [1])
        )
        labels = max(candidates, key=lambda labels: modularity(graph, labels))
    # The largest group comes first.
    labels = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]
    pulls = _pulls(graph, labels)
    own = pulls[np.arange(images), labels]
    pulls[np.arange(images), labels] = 0
    return labels, (own - pulls.max(axis=1)) / (own + pulls.max(axis=1) + 1e-30)


def _graph(neighbours: sparse.csr_matrix, reach: int) -> sparse.csr_matrix:
    """Each image's ties fall from 1, for its nearest few, to 0 for its neighbour at rank `reach`.

    The cap keeps near copies, whose affinities are huge, from becoming groups of their own.
    """
    starts, lengths, values = (
        neighbours.indptr[:-1],
        np.diff(neighbours.indptr),
        np.append(neighbours.data, 0),
    )
    floors = values[np.where(reach < lengths, starts + reach, -1)].repeat(lengths)
    caps = values[starts + np.minimum(min(_NEAREST, reach // 4), lengths - 1)].repeat(lengths)
    weights = np.clip((neighbours.data - floors + 1e-9) / (caps - floors + 1e-9), 0, 1) ** 2
    directed = sparse.csr_matrix((weights, neighbours.indices.copy(), neighbours.indptr), neighbours.shape)
    return directed + directed.T


def _embedding(graph: sparse.csr_matrix, dimensions: int, seed: int) -> Array:
    """The leading eigenvectors of the normalised affinities. Those that cut many ties count less."""
    scale = sparse.diags((np.asarray(graph.sum(axis=1)).ravel() + 1e-9) ** -0.5)
    start = np.random.default_rng(seed).normal(size=(graph.shape[0], dimensions))
    # Unlike Lanczos, a block method finds every part of a graph that falls apart.
    values, vectors = linalg.lobpcg(scale @ graph @ scale, start, tol=1e-4, maxiter=200)
    order = np.argsort(-values)
    return np.asarray((vectors * np.maximum(values, 1e-3) ** 2)[:, order])


def _rounded(vectors: Array, count: int, seed: int, starts: int) -> Array:
    directions = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-30)
    return np.asarray(KMeans(count, n_init=starts, random_state=seed).fit_predict(directions))


def _refined(graph: sparse.csr_matrix, labels: Array) -> Array:
    """Moves images to the group that pulls them most, as long as no group empties."""
    for _ in range(_REFINEMENTS):
        pulls = _pulls(graph, labels)
        # A small pull of its own keeps two images from trading places for ever.
        pulls[np.arange(len(labels)), labels] *= 1.05
        moved = pulls.argmax(axis=1)
        if (moved == labels).all() or len(np.unique(moved)) < len(np.unique(labels)):
            break
        labels = moved
    return labels


def _ties(graph: sparse.csr_matrix, labels: Array) -> Array:
    """Of each image to each group."""
    return np.asarray(graph @ np.eye(labels.max() + 1)[labels])


def _pulls(graph: sparse.csr_matrix, labels: Array) -> Array:
    """Ties as a share of all that the group has, so that large groups do not swallow small ones."""
    ties = _ties(graph, labels)
    return np.asarray(ties / (ties.sum(axis=0) + 1e-30))


def modularity(graph: sparse.csr_matrix, labels: Array) -> float:
    """The share of ties that lie within groups, less what chance would give."""
    shares = _ties(graph, labels) / (graph.sum() or 1)
    return float(shares[np.arange(len(labels)), labels].sum() - (shares.sum(axis=0) ** 2).sum())
