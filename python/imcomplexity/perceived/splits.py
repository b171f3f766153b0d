"""Parting images so that copies of one picture stay on one side."""

import numpy as np
from PIL import Image
from scipy import fft, sparse
from scipy.sparse import csgraph

from ..images import Array, Pixels
from ..pairwise.votes import places

# Of 64 bits. Resizing and JPEG change up to about 4, and unrelated pictures differ in about 32.
_NEAR = 6
_BLOCK = 512


def fingerprint(pixels: Pixels) -> int:
    """A perceptual hash: which of the 8×8 lowest frequencies lie above their median."""
    small = Image.fromarray(pixels).convert("L").resize((32, 32), Image.Resampling.BOX)
    lowest = fft.dctn(np.asarray(small, np.float64))[:8, :8].round()
    return int.from_bytes(np.packbits(lowest > np.median(lowest)).tobytes(), "big")


def first_copy(fingerprints: Array, among: Array) -> Array:
    """For each fingerprint, the index of the first in `among` that shows the same picture, or -1."""
    ours, theirs = (
        np.unpackbits(np.ascontiguousarray(some).view(np.uint8)).reshape(-1, 64).astype(np.float32) * 2 - 1
        for some in (fingerprints, among)
    )
    found = np.full(len(ours), -1)
    for start in range(0, len(ours) * bool(len(theirs)), _BLOCK):
        near = ours[start : start + _BLOCK] @ theirs.T >= 64 - 2 * _NEAR
        found[start : start + _BLOCK] = np.where(near.any(axis=1), near.argmax(axis=1), -1)
    return found


def positions(fingerprints: Array, categories: Array, seed: int) -> Array:
    """A random position from 0 to 1 for each image: evenly spread in each category, and equal for copies.

    Cutting the positions anywhere gives a stratified split.
    """
    count, random = len(fingerprints), np.random.default_rng(seed)
    links = sparse.coo_matrix(
        (np.ones(count), (np.arange(count), first_copy(fingerprints, fingerprints))), (count, count)
    )
    pictures = csgraph.connected_components(links, directed=False)[1]
    firsts = np.unique(pictures, return_index=True)[1]
    spread = np.empty(len(firsts))
    for members in places(categories[firsts]).values():
        spread[members] = (random.permutation(len(members)) + random.random()) / len(members)
    return np.asarray(spread[pictures])


def folds(fingerprints: Array, categories: Array, seed: int, count: int = 5) -> Array:
    """The fold of each image, from 0."""
    return (positions(fingerprints, categories, seed) * count).astype(int)
