"""Rows as text."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

from .text import csv_line, guarded, printable

Row = dict[str, Any]

FORMATS = ("table", "csv", "jsonl", "paths", "paths0")
_BY_EXTENSION = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_OTHER_FORMATS = (".json", ".tsv", ".parquet", ".xlsx", ".xls", ".html")


def format_of(output: str | None) -> str:
    """The format that a file's name asks for or, with none, that suits standard output."""
    if not output:
        return "table" if sys.stdout.isatty() else "csv"
    extension = os.path.splitext(output)[1].lower()
    if extension in _OTHER_FORMATS:
        raise ValueError(f"cannot write {extension}: name the output .csv or .jsonl")
    return _BY_EXTENSION.get(extension, "csv")


def formatter(
    name: str, columns: Sequence[str], labels: Sequence[str] = ("path",)
) -> tuple[str, Callable[[Row], str]]:
    """The text that comes first, and a function that gives the text of a row.

    `labels` are the columns that say what a row is about.
    """
    if name == "csv":
        return csv_line(columns), lambda row: csv_line(_cell(row.get(column, "")) for column in columns)
    if name == "jsonl":
        import json

        return "", lambda row: json.dumps({column: row.get(column) for column in columns}) + "\n"
    if name == "table":
        # Labels come last, so that rows line up without waiting for the longest.
        widths = {column: max(len(column), 7) for column in columns if column not in (*labels, "error")}

        def line(row: Row) -> str:
            cells = [_rounded(row.get(column, "-")).rjust(width) for column, width in widths.items()]
            return "  ".join([*cells, *(printable(str(row.get(label, "-"))) for label in labels)]) + "\n"

        return line({column: column for column in columns}), line
    end = "\0" if name == "paths0" else "\n"
    return "", lambda row: "" if "error" in row else row["path"] + end


def _cell(value: object) -> object:
    return guarded(value) if isinstance(value, str) else value


def _rounded(value: object) -> str:
    return (
        f"{value:.{2 if abs(value) >= 1 or value == 0 else 3}f}" if isinstance(value, float) else str(value)
    )
