from collections.abc import Callable, Sequence
from typing import TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from .options import Options

__all__ = [
    "COARSENING_BLOCK",
    "DIMENSIONS",
    "LENGTH",
    "ORIENTATIONS_CELL",
    "STATISTICS_CELL",
    "VERSION",
    "Composer",
    "ImageError",
    "analyze",
    "cells",
    "coarsen",
    "description_length",
    "em",
    "instruction_sets",
    "is_noise",
    "kmeans",
    "local_entropy",
    "loss_of_votes",
    "min_side",
    "orientations",
    "project",
    "resize",
    "signatures",
    "sobel",
    "statistics",
    "structure",
    "usable_cores",
]

_Maps: TypeAlias = tuple[NDArray[np.uint8], NDArray[np.bool_], NDArray[np.float32]]
_Level: TypeAlias = tuple[float, float, int, list[float], _Maps | None]
_Rows: TypeAlias = Sequence[Sequence[float]]
_Components: TypeAlias = Sequence[tuple[float, Sequence[float], Sequence[float]]]

VERSION: str
STATISTICS_CELL: int
ORIENTATIONS_CELL: int
COARSENING_BLOCK: int
DIMENSIONS: int
LENGTH: float

class ImageError(ValueError):
    scores: NDArray[np.float64]  # set by score_many

def instruction_sets() -> list[str]: ...
def usable_cores() -> int: ...
def min_side(options: Options) -> int: ...
def is_noise(pixels: NDArray[np.uint8], check: Callable[[], None] | None) -> bool: ...
def analyze(
    pixels: NDArray[np.uint8],
    options: Options,
    threads: int,
    with_maps: bool,
    check: Callable[[], None] | None,
) -> tuple[float, list[_Level], bool]: ...
def local_entropy(greys: NDArray[np.uint8], radius: int) -> NDArray[np.float32]: ...
def loss_of_votes(
    items: NDArray[np.float64],
    pairs: tuple[NDArray[np.intp], NDArray[np.intp]],
    votes: tuple[NDArray[np.float64], NDArray[np.float64]],
    knots: NDArray[np.float64],
    reach: float,
) -> tuple[float, NDArray[np.float64]]: ...
def resize(
    pixels: NDArray[np.uint8],
    extent: tuple[float, float],
    size: tuple[int, int],
    check: Callable[[], None] | None,
) -> NDArray[np.uint8]: ...
def sobel(greys: NDArray[np.uint8]) -> NDArray[np.float32]: ...
def statistics(pixels: NDArray[np.uint8]) -> NDArray[np.float32]: ...
def coarsen(
    pixels: NDArray[np.uint8],
    factors: NDArray[np.float32],
    tables: Sequence[Sequence[int]],
    subsampled: bool,
    contrast: float,
) -> NDArray[np.uint8]: ...
def orientations(pixels: NDArray[np.uint8]) -> NDArray[np.float32]: ...

@final
class Composer:
    def __new__(cls, images: Sequence[Sequence[NDArray[np.int8]]], seed: int, threads: int) -> Composer: ...
    def words(self) -> list[list[int]]: ...
    def regions(
        self, source: int, target: int, samples: int, attempt: int
    ) -> list[tuple[float, list[tuple[int, int]]]]: ...
    def round(self, partners: int, steered: int, samples: int, threads: int) -> int: ...
    def neighbours(self, count: int) -> tuple[NDArray[np.float32], NDArray[np.uint32], list[int]]: ...

# The steps of the score, for tests.
def signatures(labels: NDArray[np.uint8], size: int) -> tuple[NDArray[np.uint32], _Rows, float]: ...
def project(points: _Rows, weights: Sequence[int]) -> _Rows: ...
def cells(
    points: _Rows, weights: Sequence[int], side: int
) -> list[tuple[list[float], list[float], float]]: ...
def kmeans(points: _Rows, weights: Sequence[int], centres: _Rows) -> tuple[_Rows, _Rows]: ...
def em(
    points: _Rows, weights: Sequence[int], start: _Components, variance_floor: float, steps: int
) -> tuple[_Components, float]: ...
def description_length(
    points: _Rows, weights: Sequence[int], components: _Components
) -> tuple[float, bytes, list[bool]]: ...
def structure(labels: NDArray[np.uint8]) -> float: ...
