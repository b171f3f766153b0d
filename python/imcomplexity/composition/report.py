"""A page of the groups."""

from __future__ import annotations

import os
from collections.abc import Sequence

import numpy as np

from .. import pages
from .._native import ImageError
from .clustering import Clustering

_CLEAREST, _DOUBTFUL = 12, 4


def page(clustering: Clustering, paths: Sequence[str]) -> bytes:
    """Each group's clearest and most doubtful members, so that the page stays small."""
    parts = ["<p>The figure under an image is its margin: 1 is clear, and 0 is on a border.</p>"]
    for label in [*range(clustering.n_clusters), -1]:
        members = np.flatnonzero((clustering.labels == label) & ~clustering.collection.unreadable)
        members = members[np.argsort(-clustering.margins[members], kind="stable")]
        shown, note = [*members[:_CLEAREST], *members[_CLEAREST:][-_DOUBTFUL:]], f"{len(members):,} images"
        if len(shown) < len(members):
            note += f": the {_CLEAREST} clearest, then the {_DOUBTFUL} most doubtful"
        if shown:
            figures = (_figure(clustering, image, paths[image]) for image in shown)
            parts.append(pages.gallery(f"Group {label}" if label >= 0 else "Blank", note, figures))
    return pages.page(f"{len(paths):,} images in {clustering.n_clusters} groups", parts)


def _figure(clustering: Clustering, image: int, path: str) -> str:
    try:
        pixels = clustering.collection.pixels(image)
    except ImageError:
        pixels = None
    return pages.figure(pixels, f"{clustering.margins[image]:.2f}", os.path.basename(path), path)
