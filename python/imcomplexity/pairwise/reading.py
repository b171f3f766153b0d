"""From a file or from arrays to `Votes`."""

import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..checks import one_of
from ..study import store
from ..tables import Column, TableError, folded, read_table
from .columns import NEEDED, USUAL_NAMES, find_roles, plain
from .votes import Array, Name, Votes, VotesError, in_order

# The share of a vote that goes to a. A half is a tie.
_TIES = dict.fromkeys(["tie", "tied", "draw", "equal", "same", "both", "neither", "=", "0.5"], 0.5)
_SIDES = dict.fromkeys(["a", "left", "l", "first", "1"], 1.0) | dict.fromkeys(
    ["b", "right", "r", "second", "2"], 0.0
)
_TRUTHS = dict.fromkeys(["1", "true", "yes", "y", "t"], 1.0) | dict.fromkeys(
    ["0", "false", "no", "n", "f"], 0.0
)
_NO_NAMES = "", "#N/A", "#REF!", "#VALUE!", "#NAME?", "NULL", "N/A"


def read_votes(
    path: str | os.PathLike[str],
    *,
    encoding: str = "utf-8-sig",
    ignore_case: bool | None = None,
    **columns: str | None,
) -> Votes:
    """Reads a CSV file with a row for each vote, or for each pair with counts. Ties are dropped and counted.

    It also reads a study that `imcomplexity votes collect` wrote.

    Args:
        ignore_case: Whether names that differ only in letter case are one. By default they are an error.
        **columns: The title of a role's column where it is not a usual one, as in `rater="who"`, or None
            to ignore a usual one. The roles are winner, loser, a, b, choice, a_won, b_won, wins_a,
            wins_b, count, ties, rater, group, time, weight and expected.

    Raises:
        VotesError: With the line of the first bad row.
    """
    for role in columns:
        one_of("a column's role", role, USUAL_NAMES)
    named = "".join(f", and {title!r}" for title in columns.values() if title)
    try:
        if store.is_database(path):
            # Its names are those of files, which no one has typed.
            return _to_votes(_study_table(path, columns), bool(ignore_case))
        table = read_table(path, lambda header: find_roles(header, columns), NEEDED + named, encoding)
        # A column called just "time" more often says when than how long.
        if "time" in table and "time" not in columns and plain(table["time"].title) == "time":
            try:
                table["time"].numbers(np.nan)
            except TableError:
                del table["time"]
        return _to_votes(table, ignore_case)
    except (TableError, VotesError) as error:
        raise VotesError(f"{os.fspath(path)}: {error}") from None


def _study_table(path: str | os.PathLike[str], named: Mapping[str, str | None]) -> dict[str, Column]:
    header, rows = store.votes(path)
    if (roles := find_roles(header, named)) is None:
        raise VotesError(f"a study has the columns {', '.join(header)}")
    trials = [row["trial"] for row in rows]
    return {
        role: Column(header[at], [row[at] for row in rows], trials, "trial") for role, at in roles.items()
    }


def from_arrays(winner: Any = None, loser: Any = None, **roles: Any) -> Votes:
    """Votes from sequences of equal length, with the roles of `read_votes`. Items are text or whole numbers.

    For example `from_arrays(winners, losers, rater=raters)` or `from_arrays(a=a, b=b, wins_a=x, wins_b=y)`.
    """
    roles = {
        role: cells
        for role, cells in ({"winner": winner, "loser": loser} | roles).items()
        if cells is not None
    }
    found = (
        find_roles(list(roles), {role: role for role in roles}) if set(roles) <= set(USUAL_NAMES) else None
    )
    if found is None:
        raise VotesError(f"expected {NEEDED}, not {', '.join(roles) or 'nothing'}")
    cells = {
        role: roles[role].tolist() if hasattr(roles[role], "tolist") else list(roles[role]) for role in found
    }
    if len(lengths := set(map(len, cells.values()))) > 1:
        raise VotesError(f"the arrays differ in length: {sorted(lengths)}")
    lines = range(lengths.pop())
    try:
        return _to_votes(
            {role: Column(role, cells[role], lines, "index") for role in cells}, ignore_case=False
        )
    except (TableError, TypeError) as error:
        raise VotesError(str(error)) from None


def _to_votes(table: Mapping[str, Column], ignore_case: bool | None) -> Votes:
    sides = (
        [table["a"], table["b"]] if "a" in table else [table.get("winner") or table["choice"], table["loser"]]
    )
    items, (a, b) = _numbered(sides, ignore_case)
    if (a == b).any():
        sides[1].fail(int((a == b).argmax()), "which is compared with itself")
    wins_a, wins_b, ties = _outcomes(table, sides)
    weight = table["weight"].numbers() if "weight" in table else np.ones(len(a))
    rows = np.concatenate([np.flatnonzero(wins_a * weight), np.flatnonzero(wins_b * weight)])
    a_won = np.arange(len(rows)) < np.count_nonzero(wins_a * weight)
    order = np.argsort(rows, kind="stable")
    rows, a_won = rows[order], a_won[order]

    more: dict[str, Any] = {}
    for role in {"rater", "group"} & set(table):
        names, (indices,) = _numbered([table[role]], ignore_case)
        more[role] = np.array(names, object)[indices[rows]]
    if "time" in table:
        more["time"] = table["time"].numbers(np.nan)[rows]
    if "expected" in table:
        expected = _shares_of_a(table["expected"], sides, {"": 0.5})[rows]
        more["check"] = np.where(expected == 0.5, 0, np.where(expected == a_won, 1, -1))
    return Votes(
        tuple(items),
        winner=np.where(a_won, a[rows], b[rows]),
        loser=np.where(a_won, b[rows], a[rows]),
        count=np.where(a_won, wins_a[rows], wins_b[rows]),
        weight=weight[rows],
        line=np.asarray(sides[0].lines, np.int64)[rows],
        ties=ties,
        **more,
    )


def _outcomes(table: Mapping[str, Column], sides: Sequence[Column]) -> tuple[Array, Array, float]:
    """Each row's wins for either side, and the number of ties."""
    ones = np.ones(len(sides[0].cells))
    count = table["count"].numbers(counts=True) if "count" in table else ones
    if "wins_a" in table:
        wins_a = table["wins_a"].numbers(counts=True)
        ties = table["ties"].numbers(0, counts=True) if "ties" in table else 0 * ones
        wins_b = table["wins_b"].numbers(counts=True) if "wins_b" in table else count - wins_a - ties
        if (wins_b < 0).any():
            table["wins_a"].fail(int(wins_b.argmin()), "more than the row's votes: name wins_b or count")
        return wins_a, wins_b, float(ties.sum())
    if "loser" in table:
        share = ones
    elif "a_won" in table or "b_won" in table:
        share = _words(table.get("a_won") or table["b_won"], _TRUTHS | _TIES, "not 1, 0, true, false or tie")
        share = share if "a_won" in table else 1 - share
    else:
        share = _shares_of_a(table.get("choice") or table["winner"], sides, _TIES)
    if "ties" in table:
        share = np.where(_words(table["ties"], _TRUTHS | {"": 0.0}, "not 1, 0, true or false"), 0.5, share)
    return count * (share == 1), count * (share == 0), float(count[share == 0.5].sum())


def _shares_of_a(column: Column, sides: Sequence[Column], others: Mapping[str, float]) -> Array:
    """For cells that name an item, or a side. A column does one or the other: items may be called A and B."""

    def named(cell: Any, a: Any, b: Any) -> float:
        if cell not in (a, b):
            cell, a, b = map(folded, (cell, a, b))
        return 1.0 if cell == a else 0.0 if cell == b else others.get(_word(cell), np.nan)

    by_name = np.array(list(map(named, column.cells, sides[0].cells, sides[1].cells)))
    unknown = np.isnan(by_name)
    if not unknown.any():
        return by_name
    words = _SIDES | dict(others)
    if sum(_word(cell) not in words for cell in column.cells) >= unknown.sum():
        column.fail(int(unknown.argmax()), "which is neither of the row's items, nor a tie")
    hint = "not a side or a tie; if 0 and 1 say whether a side won, name the column as a_won or b_won"
    return _words(column, words, hint)


def _word(cell: Any) -> str:
    """In lower case, and with one spelling for each number."""
    word = "" if cell is None or cell != cell else str(cell).casefold()
    return f"{float(word.replace(',', '.')):g}" if re.fullmatch(r"\d+([.,]\d+)?(e[+-]\d+)?", word) else word


def _words(column: Column, meanings: Mapping[str, float], problem: str) -> Array:
    return np.array(column.convert(lambda cell: meanings.get(_word(cell)), problem))


def is_name(text: str) -> bool:
    """Not a spreadsheet's mark for a missing value, and without control characters or broken Unicode."""
    return text not in _NO_NAMES and not re.search("[\0-\x1f\ud800-\udfff]", text)


def _numbered(columns: Sequence[Column], ignore_case: bool | None) -> tuple[list[Name], list[Array]]:
    """The names in the columns, in order, and the index of each cell's."""

    def name(cell: Any) -> Name | None:
        if isinstance(cell, str):
            return cell if is_name(cell) else None
        return int(cell) if float(cell).is_integer() else None

    cells = [column.convert(name, "not a name") for column in columns]
    spellings: dict[Name, Name] = {}
    chosen = {}
    for one in in_order(set().union(*cells)):
        chosen[one] = spellings.setdefault(one if ignore_case is False else folded(one), one)
        if (
            ignore_case is None
            and len({unicodedata.normalize("NFC", str(n)) for n in (one, chosen[one])}) > 1
        ):
            column, names = next(pair for pair in zip(columns, cells, strict=True) if one in pair[1])
            column.fail(
                names.index(one),
                f"and elsewhere {chosen[one]!r}: say with ignore_case= or --[no-]ignore-case if they are one",
            )
    index = {one: number for number, one in enumerate(spellings.values())}
    index = {one: index[first] for one, first in chosen.items()}
    return list(spellings.values()), [np.array([index[one] for one in names], np.int64) for names in cells]
