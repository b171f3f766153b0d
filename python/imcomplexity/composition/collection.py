"""Images that have been described, and what any two of them share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy import ndimage, sparse
from threadpoolctl import threadpool_limits

from .. import _native, backbones, images
from ..checks import whole
from ..images import Array, LoadOptions, Pixels, Source, Watch
from ..plots import new_figure
from ..threads import thread_count
from .descriptors import Features, describe

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_IMAGES = 100_000
# By Claim 1, these samples miss a region of 20 descriptors among 700 less than once in 300 tries.
_THOROUGH = 200


class Region(NamedTuple):
    saving: float
    first: Array
    """A mask of the first image's `Collection.pixels`."""
    second: Array


class Collection:
    """Describes images, and learns from all of them what is rare. `cluster` documents the arguments."""

    def __init__(
        self,
        sources: Iterable[Source],
        backbone: backbones.Choice | None = None,
        *,
        seed: int = 0,
        threads: int | None = None,
        watch: Watch | None = None,
        **options: Any,
    ) -> None:
        seed, self._threads = whole("seed", seed, 0, 2**32 - 1), thread_count(threads)
        self._features = Features.of(backbone)
        if "size" in options:
            raise TypeError("composition takes no size: it chooses its own scales")
        self._options = LoadOptions(self._features.size, **options)
        self._sources = images.rereadable(sources, self._options)
        if len(self._sources) > MAX_IMAGES:
            raise ValueError(f"{len(self._sources):,} images are past the limit of {MAX_IMAGES:,}")
        # Our threads each multiply matrices, and the result must not depend on how many BLAS has.
        with threadpool_limits(1, "blas"):
            outcomes = describe(self._sources, self._features, self._options, self._threads)
            described = list(images.watched(outcomes, len(self._sources), watch))
        distinct = {one[0]: one[1] for one in described if one and one[1]}
        if len(distinct) < 2:
            raise ValueError(f"this needs two different images that are not blank, and has {len(distinct)}")
        numbers = {digest: number for number, digest in enumerate(distinct)}
        self.distinct = np.array([numbers.get(one[0], -1) if one else -1 for one in described])
        """Each image's number among the distinct ones, which copies share; -1 if blank or unreadable."""
        self.unreadable = np.array([one is None for one in described])
        self._shapes = [[layer.shape[:2] for layer in layers] for layers in distinct.values()]
        self._composer = _native.Composer(list(distinct.values()), seed, self._threads)

    def __len__(self) -> int:
        """The number of distinct images."""
        return len(self._shapes)

    def search(self, partners: int, steered: int, samples: int) -> int:
        """One round, in which each image tries new `partners`, up to `steered` of them by recommendation.

        Each descriptor takes `samples` in each partner. Returns the number of pairs tried.
        """
        return self._composer.round(partners, steered, samples, self._threads)

    def neighbours(self, count: int) -> sparse.csr_matrix:
        """A row for each distinct image, which stores its `count` highest affinities in falling order."""
        affinities, others, lengths = self._composer.neighbours(count)
        rows = affinities.astype(np.float64), others, np.cumsum([0, *lengths])
        return sparse.csr_matrix(rows, (len(self), len(self)))

    def pixels(self, image: int) -> Pixels:
        """The image with this index, at about 224×224."""
        return images.read(self._sources[image], self._options).pixels

    def shared(self, first: int, second: int) -> list[Region]:
        """The regions that the images with these indices share, from the highest saving down."""
        a, b = self.distinct[first], self.distinct[second]
        if min(a, b) < 0:
            return []
        sizes, regions = [self.pixels(image).shape[:2] for image in (first, second)], []
        for saving, matches in self._composer.regions(a, b, _THOROUGH, 0):
            masks = map(self._mask, (a, b), np.array(matches).T, sizes)
            regions.append(Region(saving, *masks))
        return sorted(regions, key=lambda region: -region.saving)

    def _mask(self, number: int, descriptors: Array, size: tuple[int, ...]) -> Array:
        """The middle of each descriptor's patch. A region's descriptors all lie in one layer."""
        for rows, columns in self._shapes[number]:
            if descriptors[0] < rows * columns:
                break
            descriptors = descriptors - rows * columns
        chosen = np.isin(np.arange(rows * columns), descriptors).reshape(rows, columns)
        reach = self._features.patch // 2
        cells = ndimage.maximum_filter(np.pad(chosen, reach), max(2 * reach - 1, 1))
        down, across = (
            np.arange(side) * count // side for side, count in zip(size, cells.shape, strict=True)
        )
        return np.asarray(cells[np.ix_(down, across)])

    def figure(self, first: int, second: int) -> Figure:
        """The two images, with the outlines of the best three regions that they share and the rest dimmed."""
        figure, regions = new_figure(9, 4.8), self.shared(first, second)[:3]
        sides = [[region.first for region in regions], [region.second for region in regions]]
        for axes, image, masks in zip(figure.subplots(1, 2), (first, second), sides, strict=True):
            pixels = self.pixels(image)
            axes.imshow(np.where(np.any(masks, axis=0)[..., None], pixels, pixels // 3))
            for number, mask in enumerate(masks):
                extent = -1, mask.shape[1], -1, mask.shape[0]
                axes.contour(np.pad(mask, 1), [0.5], colors=f"C{number + 1}", extent=extent)
            axes.set_axis_off()
        savings = ", ".join(f"{region.saving:.0f}" for region in regions)
        figure.suptitle(f"Shared regions save {savings}" if regions else "No shared region")
        return figure
