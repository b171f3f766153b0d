"""The score of one image, and its explanation."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from . import _native, images
from .options import Keywords, Options
from .parallel import check_wanted
from .threads import thread_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from numpy.typing import NDArray
    from typing_extensions import Unpack

    from .images import Picture, Pixels, Source

SCORE_VERSION = 2
"""Rises whenever default scores change, so that caches of scores can tell."""


def score(image: Source, *, threads: int | None = None, **options: Unpack[Keywords]) -> float:
    """The meaningful complexity of an image, in bits.

    White noise and blank images score 0, and most photos 36 to 54. Scores compare when they were
    made with the same options and `SCORE_VERSION`. The measure is that of Mahon and Lukasiewicz.

    Args:
        image: Anything that `load` takes.
        threads: 1 to 1024. By default `IMCOMPLEXITY_THREADS`, else one in a forked child, else the
            usable cores. It never changes the score.
        method: "fast" (the default) or "paper", the published procedure.
        patch_sizes: The window side of each level: 1 to 16 sides, each 1 to 255. The image's sides
            must exceed the sum of (side − 1), so the default (4, 8, 16, 32) needs 57 pixels.
        max_clusters: The most clusters to try at a level, 2 to 8.
        fixed_clusters: 2 to 8 clusters in place of the MDL choice: the paper's first ablation.
        entropy_of: "signatures", or "labels" for the paper's second ablation.
        seed: For "paper": 0 to 2**64 − 1.
        n_init: For "paper": 1 to 100 starts for each fit, of which the likeliest is kept.
        subsample: For "paper": the share of windows that entropies are taken from, in (0, 1].
        **options: Also those of `load`, such as `size`.

    Raises:
        ImageError: The image cannot be read, or is too small for the patch sizes.
        ValueError: An option is out of bounds.
    """
    settings, count = Options(**options), thread_count(threads)
    with images.naming(images.name_of(image)):
        return score_picture(images.read(image, settings), settings, count).score


class Scored(NamedTuple):
    score: float
    levels: list[_native._Level]


def score_picture(picture: Picture, options: Options, threads: int = 1, with_maps: bool = False) -> Scored:
    total, levels, fine_grained = _native.analyze(picture.pixels, options, threads, with_maps, check_wanted)
    # Shrinking smears specks of noise into a fine texture. The original can tell the two apart.
    original = picture.shrunk_from
    if fine_grained and original and _native.is_noise(np.asarray(original.convert("RGB")), check_wanted):
        return Scored(0.0, [(0.0, 0.0, 1, [], None)] * len(levels))
    return Scored(total, levels)


@dataclass(frozen=True, eq=False)
class Level:
    """One level of the hierarchy. Once it has stopped, levels have one cluster and weight 0."""

    patch_size: int
    """The side of the windows in which labels are counted."""
    entropy: float
    """The entropy of those counts, in bits."""
    weight: float
    """How far the entropy counts towards the score, from 0 to 1."""
    clusters: int
    description_lengths: NDArray[np.float64] = field(repr=False)
    """In bits, indexed by the number of clusters. Infinite where there was no such candidate."""
    labels: NDArray[np.uint8] = field(repr=False)
    """The cluster of each point: of each pixel at first, then of each window of the level below."""
    outliers: NDArray[np.bool_] = field(repr=False)
    """Whether each point costs more bits in its cluster than on its own."""
    surprisal: NDArray[np.float32] = field(repr=False)
    """How rare each window's counts are, in bits."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """A score and how it came about."""

    score: float
    """The sum over `levels` of weight times entropy."""
    levels: tuple[Level, ...]
    pixels: Pixels = field(repr=False)
    """What was scored."""

    def heatmap(self) -> NDArray[np.float64]:
        """Each pixel's share of the score in bits, of shape (H, W) like `pixels`. The shares sum to it.

        At each level, a pixel's share follows the mean surprisal of the windows that it lies in.
        """
        from .heatmap import heatmap

        return heatmap(self.levels)

    def figure(self, title: str = "") -> Figure:
        """A matplotlib figure of the clusters, heat map, description lengths and score by scale."""
        from . import plots

        return plots.explain(self, title)

    def _repr_png_(self) -> bytes | None:
        """A notebook shows this or, without matplotlib, the text."""
        from . import plots

        try:
            return plots.to_bytes(self.figure())
        except ImportError:
            return None


def analyze(image: Source, *, threads: int | None = None, **options: Unpack[Keywords]) -> Analysis:
    """The score with its levels. The arguments are those of `score`."""
    return analyze_with(image, Options(**options), thread_count(threads))


def analyze_with(image: Source, options: Options, threads: int) -> Analysis:
    with images.naming(images.name_of(image)):
        picture = images.read(image, options)
        total, found = score_picture(picture, options, threads, with_maps=True)
    levels = []
    points = picture.pixels.shape[:2]
    for size, (entropy, weight, clusters, lengths, maps) in zip(options.patch_sizes, found, strict=True):
        windows = (points[0] - size + 1, points[1] - size + 1)
        maps = maps or (
            np.zeros(points, np.uint8),
            np.zeros(points, np.bool_),
            np.zeros(points if options.entropy_of == "labels" else windows, np.float32),
        )
        levels.append(Level(size, entropy, weight, clusters, np.array(lengths), *maps))
        points = windows
    return Analysis(total, tuple(levels), picture.pixels.copy())
