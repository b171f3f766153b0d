"""Images with what people said of them, from a folder or from arrays."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import pairwise
from ..images import Array, Source
from ..pairwise.columns import plain
from ..pairwise.votes import Name
from ..survey.finding import Folder
from ..tables import TableError, folded, read_table

Path = str | os.PathLike[str]
_TITLES = {
    "image": ("image", "file", "filename", "path", "item", "imagename", "imagepath", "name", "imageid", "id"),
    "score": ("score", "complexity", "rating", "mos", "mu"),
    "category": ("category", "group", "scene"),
}


class Dataset(NamedTuple):
    """Give scores, votes or both."""

    images: Sequence[Source]
    scores: Sequence[float] | Array | None = None
    """NaN for an image that has only votes."""
    categories: Sequence[str] | Array | None = None
    """Scores compare only within a category."""
    votes: pairwise.Votes | None = None
    """Its items are indices into `images`."""
    files: Sequence[str] = ()
    """Those that it was read from, which a command must not overwrite."""


def read_dataset(
    folder: Path, scores: Path | None = None, votes: Path | None = None, encoding: str = "utf-8-sig"
) -> Dataset:
    """The images in `folder` that the tables name. With no table given, its scores.csv and votes.csv."""
    images = Folder(os.fspath(folder))
    if scores is None and votes is None:
        present = {name.lower(): os.path.join(folder, name) for name in os.listdir(folder)}
        scores, votes = present.get("scores.csv"), present.get("votes.csv")
        if not (scores or votes):
            raise ValueError(f"{os.fspath(folder)} holds no scores.csv or votes.csv: name a table")
    rated = _read_scores(scores, images, encoding) if scores else {}
    index = {path: number for number, path in enumerate(rated)}
    cast = None
    if votes:
        cast = pairwise.screen(pairwise.read_votes(votes, encoding=encoding)).votes.without_checks()
        items: list[Name] = [index.setdefault(images.path_of(str(item)), len(index)) for item in cast.items]
        cast = cast.renamed(items)
    files = [os.fspath(path) for path in (scores, votes, *index) if path]
    if not rated:
        return Dataset(list(index), votes=cast, files=files)
    unrated = np.nan, next(iter(rated.values()))[1]
    values, categories = zip(*(rated.get(path, unrated) for path in index), strict=True)
    return Dataset(list(index), values, categories, cast, files)


def _read_scores(path: Path, images: Folder, encoding: str) -> dict[str, tuple[float, str]]:
    """Each image's score and category."""
    try:
        table = read_table(path, _find_roles, "image and score", encoding)
        names = table["image"].convert(lambda name: name or None, "which names no image")
        categories, spellings = [""] * len(names), dict[str, str]()
        if "category" in table:
            given = table["category"].convert(lambda name: name or None, "which names no category")
            categories = [spellings.setdefault(folded(name), name) for name in given]
        rated: dict[str, Any] = {}
        for row, entry in enumerate(zip(table["score"].numbers(signed=True), categories, strict=True)):
            if rated.setdefault(images.path_of(names[row]), entry) != entry:
                table["image"].fail(row, "which has another score above: give each image one row")
        if not rated:
            raise TableError("there are no rows under the header")
    except TableError as error:
        raise TableError(f"{os.fspath(path)}: {error}") from None
    return rated


def _find_roles(header: Sequence[str]) -> dict[str, int] | None:
    """Of several titles that could play a role, the most usual one does."""
    cells = [plain(cell) for cell in header]
    titles = {
        role: next((title for title in usual if title in cells), None) for role, usual in _TITLES.items()
    }
    if not (titles["image"] and titles["score"]):
        return None
    for title in titles.values():
        if title and cells.count(title) > 1:
            raise TableError(f"two columns have the title {title!r}: rename one")
    return {role: cells.index(title) for role, title in titles.items() if title}
