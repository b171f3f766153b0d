"""Which column of a table plays which role."""

import itertools
import re
from collections.abc import Mapping, Sequence

from .votes import VotesError

_THINGS = "", "image", "img", "item", "condition", "stimulus", "option", "file", "model", "id"
_WINS = "wins", "votes", "count"
_CHOSEN = "{}won", "{}chosen", "{}selected", "is{}selected", "{}preferred", "chose{}"


def _on_side(nouns: Sequence[str], sides: Sequence[str]) -> list[str]:
    pairs = itertools.product(nouns, sides)
    return [name for noun, side in pairs if noun or not side.isdigit() for name in (noun + side, side + noun)]


_A, _B = ("a", "left", "first", "1"), ("b", "right", "second", "2")
USUAL_NAMES = {
    "winner": ["winner", "winnerid", "better", "morecomplex"],
    "loser": ["loser", "loserid", "worse", "lesscomplex", "rejected"],
    "a": _on_side(_THINGS, _A),
    "b": _on_side(_THINGS, _B),
    "choice": ["choice", "chosen", "selected", "selection", "preferred", "response", "answer", "vote"],
    "a_won": [form.format(side) for form in _CHOSEN for side in _A],
    "b_won": [form.format(side) for form in _CHOSEN for side in _B],
    "wins_a": _on_side(_WINS, _A),
    "wins_b": _on_side(_WINS, _B),
    "count": ["count", "counts", "votes", "wins", "total", "frequency"],
    "ties": ["tie", "ties", "istie", "draw", "draws"],
    "rater": [
        who + end
        for who in ("rater", "observer", "participant", "annotator", "worker", "user", "judge", "subject")
        for end in ("", "id")
    ],
    "group": ["group", "scene", "category"],
    "time": [
        what + unit
        for what in ("responsetime", "reactiontime", "viewtime", "rt", "duration", "time")
        for unit in ("", "ms", "s")
    ]
    + ["seconds"],
    "weight": ["weight"],
    "expected": ["expected", "gold", "correctanswer"],
}
# The first whose roles are all there is the table's layout.
LAYOUTS = (
    ("winner", "loser"),
    ("a", "b", "wins_a", "wins_b"),
    ("a", "b", "choice"),
    ("a", "b", "winner"),
    ("a", "b", "a_won"),
    ("a", "b", "b_won"),
    ("a", "b", "wins_a", "count"),
    ("a", "b", "wins_a"),
    ("choice", "loser"),
)
_OPTIONAL = "count", "ties", "rater", "group", "time", "weight", "expected"
NEEDED = "winner and loser; a, b and choice; or a, b, wins_a and wins_b"


def plain(name: object) -> str:
    """Without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", str(name).casefold())


def find_roles(header: Sequence[object], named: Mapping[str, str | None]) -> dict[str, int] | None:
    """The column of each role, or None if this is no header. `named` overrides the usual names."""
    cells = [plain(cell) for cell in header]
    taken = {plain(name) for name in named.values() if name}
    if not taken <= set(cells):
        return None
    matches = {}
    for role, usual in USUAL_NAMES.items():
        names = {plain(named[role] or "")} - {""} if role in named else set(usual) - taken
        if found := [column for column, cell in enumerate(cells) if cell in names]:
            matches[role] = found
    wanted = {role for role, name in named.items() if name and role not in _OPTIONAL}
    layout = next((roles for roles in LAYOUTS if wanted <= set(roles) <= set(matches)), None)
    if layout is None:
        return None
    roles = {role: columns for role, columns in matches.items() if role in (*layout, *_OPTIONAL)}
    for role, columns in roles.items():
        if len(columns) > 1:
            both = " and ".join(repr(header[column]) for column in columns)
            raise VotesError(
                f"{both} could each be the {role} column: name it with {role}= or --column {role}="
            )
    return {role: columns[0] for role, columns in roles.items()}
