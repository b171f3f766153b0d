"""A whole run: the rows of every file in order, taken from the journal where it has them."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator, Sequence
from typing import TYPE_CHECKING

from ..parallel import ordered_map
from ..writing import Row
from .measuring import Survey

if TYPE_CHECKING:
    from .journal import Entry, Journal


def rows_by_file(
    survey: Survey, paths: Sequence[str], threads: int, journal: Journal | None = None
) -> Generator[list[Row], None, None]:
    """The rows of each of `paths`. A file that failed or has changed since is measured again."""
    # With fewer files than threads, the rest work within a file.
    outer = max(min(threads, len(paths)), 1)
    if journal is None:
        measured = ordered_map(lambda path: survey.rows(path, threads // outer), paths, outer)
        yield from map(_with_path, paths, measured)
        return
    from .journal import Entry, stamp_of

    def finish(task: tuple[str, Entry | None]) -> tuple[Entry, bool]:
        path, known = task
        stamp = stamp_of(path)
        if known and known.stamp == stamp and not any("error" in row for row in known.rows):
            return known._replace(path=path), False
        return Entry(os.path.abspath(path), path, stamp, survey.rows(path, threads // outer)), True

    for entry, new in ordered_map(
        finish, ((path, journal.get(os.path.abspath(path))) for path in paths), outer
    ):
        if new:
            journal.add(entry)
        yield _with_path(entry.path, entry.rows)


def earlier_rows(paths: Sequence[str], journal: Journal) -> Iterator[Row]:
    """The rows of files that earlier runs finished and this one does not name."""
    named = {*paths, *map(os.path.abspath, paths)}
    for entry in journal:
        if entry.file not in named and entry.path not in named:
            yield from _with_path(entry.path, entry.rows)


def _with_path(path: str, rows: list[Row]) -> list[Row]:
    return [{"path": path} | row for row in rows]
