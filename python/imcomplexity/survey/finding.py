"""From what a user names to a list of files."""

import os
import unicodedata
from collections.abc import Iterable, Iterator

from ..images import EXTENSIONS
from ..text import looks_like_formula


def find(names: Iterable[str]) -> list[str]:
    """The named files, and the images below the named folders, each once and safely spelled."""
    found: dict[str, str] = {}
    for name in names:
        for path in _walk(name, ()) if os.path.isdir(name) else [name]:
            found.setdefault(os.path.abspath(path), _safe(path))
    return list(found.values())


class Folder:
    """The images below a folder, which tables name by their paths within it."""

    def __init__(self, path: str) -> None:
        if not os.path.isdir(path):
            raise ValueError(f"{path} is no folder")
        self._path = path
        self.paths = {os.path.relpath(file, path).replace(os.sep, "/"): file for file in _walk(path, ())}
        """By name."""
        self._loosely: dict[str, list[str]] = {}
        for name in self.paths:
            base = name.rpartition("/")[2]
            for spelling in {name, base, os.path.splitext(name)[0], os.path.splitext(base)[0]}:
                self._loosely.setdefault(_loose(spelling), []).append(name)

    def path_of(self, name: str) -> str:
        """A name may be in another letter case or lack its folders or extension, if one image fits."""
        fits = [name] if name in self.paths else self._loosely.get(_loose(name), [])
        if len(fits) > 1 and not os.path.isfile(os.path.join(self._path, name)):
            raise ValueError(
                f"{name!r} could be {fits[0]} or {fits[1]}: give its whole path within {self._path}"
            )
        return self.paths[fits[0]] if len(fits) == 1 else os.path.join(self._path, name)


def _loose(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/").removeprefix("./")


def parse_list(text: bytes) -> list[str]:
    """Names parted by NUL characters or, if there are none, by line breaks."""
    names = text.split(b"\0") if b"\0" in text else text.removeprefix(b"\xef\xbb\xbf").splitlines()
    return [os.fsdecode(name) for name in names if name.strip()]


def _walk(folder: str, above: tuple[str, ...]) -> Iterator[str]:
    real = os.path.realpath(folder)
    # A link may lead back up.
    if real in above:
        return
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        # Opening it then fails in the same way, so that it gets a row with the cause.
        yield folder
        return
    for name in names:
        path = os.path.join(folder, name)
        if os.path.isdir(path):
            yield from _walk(path, (*above, real))
        # macOS leaves "._photo.jpg" beside photos. A broken link is worth a row; a pipe would block.
        elif _is_image_name(name) and (os.path.isfile(path) or not os.path.exists(path)):
            yield path


def _is_image_name(name: str) -> bool:
    return os.path.splitext(name)[1].lower() in EXTENSIONS and not name.startswith("._")


def _safe(path: str) -> str:
    """The same path, spelled so that no spreadsheet takes it for a formula, nor a command for an option."""
    return os.path.join(os.curdir, path) if looks_like_formula(path) else path
