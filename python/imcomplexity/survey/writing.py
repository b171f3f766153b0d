"""Rows as text."""

import os
from collections.abc import Callable, Sequence

from ..text import csv_line, printable
from .measuring import Row

FORMATS = ("table", "csv", "jsonl", "paths", "paths0")
_BY_EXTENSION = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_OTHER_FORMATS = (".json", ".tsv", ".parquet", ".xlsx", ".xls", ".html")


def format_of(output: str) -> str:
    """The format that a file's name asks for."""
    extension = os.path.splitext(output)[1].lower()
    if extension in _OTHER_FORMATS:
        raise ValueError(f"cannot write {extension}: name the output .csv or .jsonl, or give --format")
    return _BY_EXTENSION.get(extension, "csv")


def formatter(name: str, columns: Sequence[str]) -> tuple[str, Callable[[Row], str]]:
    """The text that comes first, and a function that gives the text of a row."""
    if name == "csv":
        return csv_line(columns), lambda row: csv_line([row.get(column, "") for column in columns])
    if name == "jsonl":
        import json

        return "", lambda row: json.dumps({column: row.get(column) for column in columns}) + "\n"
    if name == "table":
        # The path comes last, so that rows line up without waiting for the longest.
        widths = {column: max(len(column), 7) for column in columns if column not in ("path", "error")}

        def line(row: Row) -> str:
            cells = [_rounded(row.get(column, "-")).rjust(width) for column, width in widths.items()]
            return "  ".join([*cells, printable(row["path"])]) + "\n"

        return line({column: column for column in columns}), line
    end = "\0" if name == "paths0" else "\n"
    return "", lambda row: "" if "error" in row else row["path"] + end


def _rounded(value: object) -> str:
    return (
        f"{value:.{2 if abs(value) >= 1 or value == 0 else 3}f}" if isinstance(value, float) else str(value)
    )
