"""The settings of a score."""

import numbers
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from . import _native
from .checks import one_of, whole
from .images import LoadKeywords, LoadOptions

Method = Literal["fast", "paper"]
EntropyOf = Literal["signatures", "labels"]


class Keywords(LoadKeywords, total=False):
    """The keyword arguments that make `Options`."""

    method: Method
    patch_sizes: Sequence[int]
    max_clusters: int
    fixed_clusters: int | None
    entropy_of: EntropyOf
    seed: int
    n_init: int
    subsample: float


@dataclass(frozen=True)
class Options(LoadOptions):
    """Checked settings. `imcomplexity.score` documents each."""

    method: Method = "fast"
    patch_sizes: Sequence[int] = (4, 8, 16, 32)
    max_clusters: int = 8
    fixed_clusters: int | None = None
    entropy_of: EntropyOf = "signatures"
    seed: int = 0
    n_init: int = 1
    subsample: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("method", self.method, ("fast", "paper"))
        one_of("entropy_of", self.entropy_of, ("signatures", "labels"))
        if not isinstance(self.patch_sizes, Iterable):
            raise ValueError(f"patch_sizes must be a sequence of whole numbers, not {self.patch_sizes!r}")
        self._set(
            "patch_sizes", tuple(whole("each of patch_sizes", size, 1, 255) for size in self.patch_sizes)
        )
        self._set("max_clusters", whole("max_clusters", self.max_clusters, 2, 8))
        if self.fixed_clusters is not None:
            self._set("fixed_clusters", whole("fixed_clusters", self.fixed_clusters, 2, 8))
        self._set("n_init", whole("n_init", self.n_init, 1, 100))
        self._set("seed", whole("seed", self.seed, 0, 2**64 - 1))
        if not isinstance(self.subsample, numbers.Real):
            raise ValueError(f"subsample must be a number, not {self.subsample!r}")
        if self.method != "paper" and (self.seed, self.n_init, self.subsample) != (0, 1, 1):
            raise ValueError('seed, n_init and subsample need method="paper": the default is not random')
        side = self.min_side
        if isinstance(self.size, tuple) and min(self.size) < side:
            raise ValueError(
                f"size {self.size} is too small: patch sizes {self.patch_sizes} need sides of {side}"
            )

    @property
    def min_side(self) -> int:
        return _native.min_side(self)
