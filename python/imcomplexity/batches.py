"""Many images: collections, the tiles of a scene, and batches of a table."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import images
from ._native import ImageError
from .checks import one_of
from .options import Keywords, Options
from .parallel import ordered_map
from .scoring import score_picture
from .threads import thread_count

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Unpack

    from .images import Source

Errors = Literal["raise", "nan"]


def score_many(
    images: Iterable[Source],
    *,
    threads: int | None = None,
    errors: Errors = "raise",
    **options: Unpack[Keywords],
) -> NDArray[np.float64]:
    """The scores of any iterable of images, in order, decoded and scored in parallel.

    Args:
        errors: For a bad image, "raise" raises `ImageError` with its name or index; "nan" gives NaN.
            The error's `scores` are those of the images before it.
        threads, **options: As for `score`.
    """
    scores = []
    try:
        for score in iter_scores(images, threads=threads, errors=errors, **options):
            scores.append(score)
    except ImageError as error:
        error.scores = np.array(scores, np.float64)
        raise
    return np.array(scores, np.float64)


def iter_scores(
    images: Iterable[Source],
    *,
    threads: int | None = None,
    errors: Errors = "raise",
    **options: Unpack[Keywords],
) -> Iterator[float]:
    """`score_many` as a stream. It reads at most eight images a thread ahead of what it has yielded."""
    one_of("errors", errors, ("raise", "nan"))

    def number(outcome: float | ImageError) -> float:
        if isinstance(outcome, ImageError) and errors == "raise":
            raise outcome
        return math.nan if isinstance(outcome, ImageError) else outcome

    return (number(outcome) for outcome in _outcomes(images, Options(**options), threads))


def score_batch(
    batch: Any, column: str = "bytes", *, threads: int | None = 1, **options: Unpack[Keywords]
) -> Any:
    """A batch of a table with the columns `score` and `error` added, for Ray Data, Dask or Spark.

    Args:
        batch: A dict of columns or a pandas DataFrame; the result is of the same kind.
        column: The column of images, as bytes, paths or arrays. A bad one gets NaN and an error.
        threads: One by default, as those systems run a task on each core.
    """
    outcomes = list(_outcomes(batch[column], Options(**options), threads, numbered=False))
    added = {
        "score": np.array([math.nan if isinstance(one, ImageError) else one for one in outcomes], np.float64),
        "error": np.array([str(one) if isinstance(one, ImageError) else "" for one in outcomes], object),
    }
    return batch.assign(**added) if hasattr(batch, "assign") else {**batch, **added}


def _outcomes(
    sources: Iterable[Source], options: Options, threads: int | None, numbered: bool = True
) -> Iterator[float | ImageError]:
    return images.map_images(
        lambda picture: score_picture(picture, options).score,
        sources,
        options,
        thread_count(threads),
        numbered,
    )


def score_tiles(
    image: Source, tile: int = images.SIDE, *, threads: int | None = None, **options: Unpack[Keywords]
) -> NDArray[np.float64]:
    """The scores of a scene's square tiles, as (rows, columns): each as `score` would score that crop.

    The last tiles of a row or column shift inward to stay whole. A scene narrower than a tile gives
    narrower tiles. Values are mapped to 8 bits once, for the whole scene.

    Args:
        tile: The side of a tile in the scene's pixels, 1 to 16384.
        threads, **options: As for `score`.
    """
    settings, count = Options(**options), thread_count(threads)
    with images.naming(images.name_of(image)):
        tiles = images.Tiles(image, tile, settings)
        scores = ordered_map(lambda box: score_picture(tiles.read(box), settings).score, tiles.boxes, count)
        return np.fromiter(scores, np.float64).reshape(tiles.shape)
