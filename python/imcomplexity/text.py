"""Users' text, made safe for where it is shown."""

import re
from collections.abc import Iterable


def printable(text: str) -> str:
    """With escapes for whatever could steer a terminal."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def looks_like_formula(text: str) -> bool:
    """Whether a spreadsheet might evaluate this cell."""
    return re.match(r"[=+\-@\s]", text) is not None


def guarded(text: str) -> str:
    """With an apostrophe before what a spreadsheet might evaluate."""
    return "'" + text if looks_like_formula(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text[:1] == "'" and looks_like_formula(text[1:]) else text


def csv_line(cells: Iterable[object]) -> str:
    """Unlike the csv module, this also quotes what spreadsheets in some locales split on."""
    texts = map(str, cells)
    return (
        ",".join('"' + t.replace('"', '""') + '"' if re.search('[,;"\t\r\n]', t) else t for t in texts) + "\n"
    )
