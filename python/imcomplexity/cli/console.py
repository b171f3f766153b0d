"""Standard output for results, and standard error for progress and messages."""

import contextlib
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from ..text import printable

Item = TypeVar("Item")


def say(message: str) -> None:
    with above_progress():
        print(f"imcomplexity: {printable(message)}", file=sys.stderr)


def progress(items: Iterable[Item], total: int, unit: str, quiet: bool = False) -> Iterator[Item]:
    """Shows a bar on a terminal."""
    if quiet or total < 2 or not sys.stderr.isatty():
        return iter(items)
    from tqdm import tqdm

    return iter(tqdm(items, total=total, unit=unit, leave=False))


def above_progress() -> contextlib.AbstractContextManager[object]:
    """Clears any bar while a line is written to the terminal."""
    tqdm = sys.modules.get("tqdm")
    return tqdm.tqdm.external_write_mode() if tqdm else contextlib.nullcontext()
