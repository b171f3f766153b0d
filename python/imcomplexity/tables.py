"""Reading a table as people save it: any usual separator, a title above the header, empty rows."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from .text import unguarded

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 50


class TableError(ValueError):
    """The message names the line, the value and the fix."""


class Column(NamedTuple):
    title: str
    cells: Sequence[Any]
    lines: Sequence[int]
    unit: str = "line"
    """What `lines` count."""
    separator: str = ","

    def fail(self, row: int, problem: str) -> NoReturn:
        raise TableError(f"{self.unit} {self.lines[row]}: {self.title} is {self.cells[row]!r}, {problem}")

    def convert(self, meaning: Callable[[Any], Any], problem: str) -> list[Any]:
        """The meaning of each cell, worked out once for each distinct one. None means a bad cell."""
        meanings = {cell: meaning("" if _is_missing(cell) else cell) for cell in set(self.cells)}
        converted = [meanings[cell] for cell in self.cells]
        if None in meanings.values():
            self.fail(converted.index(None), problem)
        return converted

    def numbers(
        self, blank: float | None = None, counts: bool = False, signed: bool = False
    ) -> np.ndarray[Any, np.dtype[np.float64]]:
        """Finite numbers, from 0 up unless `signed`, with a decimal point or comma, or perhaps `blank`."""
        texts = {cell for cell in self.cells if isinstance(cell, str)}
        for mark in ".,":
            marked = {text for text in texts if mark in text}
            thousands = all(re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", text) for text in marked)
            if marked and thousands and (counts or mark == "," or self.separator == ";"):
                row = next(row for row, cell in enumerate(self.cells) if cell in marked)
                self.fail(
                    row, f"where {mark!r} could mark decimals or thousands: write it without, or add a 0"
                )

        def number(cell: Any) -> float | None:
            if cell == "" or (
                blank is not None and np.isnan(blank) and str(cell).lower() in ("na", "n/a", "nan", "null")
            ):
                return blank
            try:
                value = float(cell.replace(",", ".") if isinstance(cell, str) else cell)
            except (TypeError, ValueError):
                return None
            return value if abs(value) < 1e15 and (signed or value >= 0) else None

        return np.array(self.convert(number, "not a number" + " from 0 up" * (not signed)), np.float64)


def _is_missing(cell: Any) -> bool:
    """None, or the NaN of an array or a DataFrame."""
    return cell is None or str(cell) == "<NA>" or cell != cell


def read_text(path: str | os.PathLike[str], encoding: str) -> str:
    try:
        with open(path, encoding=encoding, newline="") as file:
            return file.read()
    except LookupError as error:
        raise TableError(str(error)) from None
    except UnicodeError as error:
        raise TableError(f"{error}: save it as CSV in UTF-8, or name its encoding") from None


def read_table(
    path: str | os.PathLike[str],
    find_roles: Callable[[Sequence[str]], dict[str, int] | None],
    needed: str,
    encoding: str = "utf-8-sig",
) -> dict[str, Column]:
    """The column of each role. The header is the first row for which `find_roles` gives their places."""
    text = read_text(path, encoding)
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        rows = ((reader.line_num, [unguarded(cell.strip()) for cell in row]) for row in reader)
        try:
            for _, (_, header) in zip(range(_TITLE_ROWS), rows, strict=False):
                if roles := find_roles(header):
                    return _columns(header, roles, rows, separator)
        except csv.Error as error:
            raise TableError(f"line {reader.line_num}: {error}; is a quotation mark left open?") from None
    raise TableError(f"found no header with the columns {needed}; the file starts {text.strip()[:80]!r}")


def _columns(
    header: list[str], roles: dict[str, int], rows: Iterable[tuple[int, list[str]]], separator: str
) -> dict[str, Column]:
    cells: dict[str, list[str]] = {role: [] for role in roles}
    lines, shared = [], {"": ""}
    for line, row in rows:
        comment = row and row[0].startswith("#") and not any(row[1:])
        if comment or not any(row) or row == header:
            continue
        if any(row[len(header) :]):
            raise TableError(
                f"line {line}: {len(row)} cells under {len(header)} titles; quote any that hold {separator!r}"
            )
        lines.append(line)
        for role, column in roles.items():
            cell = row[column] if column < len(row) else ""
            if "\n" in cell or "\r" in cell:
                raise TableError(f"line {line}: {header[column]} spans lines; is a quotation mark left open?")
            cells[role].append(shared.setdefault(cell, cell))
    return {role: Column(header[roles[role]], cells[role], lines, "line", separator) for role in roles}


def folded(name: Any) -> Any:
    """Without letter case, or any difference in how accents and spaces are encoded."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split()) if isinstance(name, str) else name
