"""Standard output for results, and standard error for progress and messages."""

import contextlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from .. import writing
from .._native import ImageError
from ..outputs import write_whole
from ..text import printable

Item = TypeVar("Item")


def say(message: str) -> None:
    with above_progress():
        print(f"imcomplexity: {printable(message)}", file=sys.stderr)


def write_table(rows: Sequence[writing.Row], columns: Sequence[str], output: str | None) -> None:
    """To a file, or else to standard output."""
    labels = [
        column
        for column in columns
        if column != "error" and any(isinstance(row.get(column), str) for row in rows)
    ]
    header, line = writing.formatter(writing.format_of(output), columns, labels)
    content = (header + "".join(map(line, rows))).encode("utf-8", "surrogateescape")
    if output:
        write_whole(output, content)
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()


def progress(items: Iterable[Item], total: int, unit: str, quiet: bool = False) -> Iterator[Item]:
    """Shows a bar on a terminal."""
    if quiet or total < 2 or not sys.stderr.isatty():
        return iter(items)
    from tqdm import tqdm

    return iter(tqdm(items, total=total, unit=unit, leave=False))


class Watcher:
    """Shows the progress through images' outcomes, and reports those that are errors."""

    def __init__(self) -> None:
        self.errors: dict[int, str] = {}
        """By the image's index."""

    @property
    def status(self) -> int:
        """For the command to return."""
        return 1 if self.errors else 0

    def rows(self, paths: Sequence[str]) -> dict[int, writing.Row]:
        """For each image that failed."""
        return {
            image: {"path": paths[image], "error": error.removeprefix(f"{paths[image]}: ")}
            for image, error in self.errors.items()
        }

    def __call__(self, outcomes: Iterable[Item], total: int) -> Iterator[Item]:
        for index, outcome in enumerate(progress(outcomes, total, "it")):
            if isinstance(outcome, ImageError):
                say(str(outcome))
                self.errors[index] = str(outcome)
            yield outcome


def above_progress() -> contextlib.AbstractContextManager[object]:
    """Clears any bar while a line is written to the terminal."""
    tqdm = sys.modules.get("tqdm")
    return tqdm.tqdm.external_write_mode() if tqdm else contextlib.nullcontext()
