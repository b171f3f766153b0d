"""Entropies of grey levels."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .. import _native
from ..images import Array, LoadKeywords, Source, load_grey

if TYPE_CHECKING:
    from typing_extensions import Unpack


def entropy(image: Source, **options: Unpack[LoadKeywords]) -> float:
    """The Shannon entropy of the 256 grey levels: 0 to 8 bits."""
    return bits_of(load_grey(image, **options))


def glcm_entropy(image: Source, **options: Unpack[LoadKeywords]) -> float:
    """The entropy of the grey-level co-occurrence matrix: 0 to 16 bits.

    It is the mean over the offsets 1, 4, 8, 16 and 32, to the right and downwards, that fit the image.
    """
    greys = load_grey(image, **options).astype(np.uint16)
    pairs = [
        rows[:-d] << 8 | rows[d:] for rows in (greys, greys.T) for d in (1, 4, 8, 16, 32) if d < len(rows)
    ]
    return sum(map(bits_of, pairs)) / max(len(pairs), 1)


def local_entropy(image: Source, **options: Unpack[LoadKeywords]) -> float:
    """The mean entropy of the grey levels in the 7×7 window around each pixel: 0 to 5.61 bits."""
    return float(_native.local_entropy(load_grey(image, **options), 3).mean(dtype=np.float64))


def bits_of(symbols: Array) -> float:
    """The entropy of an array of small whole numbers."""
    counts = np.bincount(symbols.ravel("K"))
    counts = counts[counts > 0]
    return float((counts * np.log2(symbols.size / counts)).sum() / symbols.size)
