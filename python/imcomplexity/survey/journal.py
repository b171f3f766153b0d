"""The record of finished files that lets a run resume. docs/collections.md gives the format."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from ..writing import Row

FORMAT_VERSION = 1


class Entry(NamedTuple):
    file: str
    """The absolute path, which tells that two spellings are one file."""
    path: str
    """As it stands in the results."""
    stamp: list[int] | None
    """The file's size and time of change before it was read."""
    rows: list[Row]


def path_beside(output: str) -> str:
    return output + ".journal"


def stamp_of(path: str) -> list[int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return [status.st_size, status.st_mtime_ns]


class Journal:
    """One line of settings, then one line for each finished file. Only whole lines count."""

    def __init__(self, file: IO[bytes], settings: dict[str, Any], resume: bool) -> None:
        self._file = file
        # Entries stay on disk, so that a long run resumes in little memory.
        self._offsets: dict[str, int] = {}
        _lock(file)
        file.seek(0)
        header = {"imcomplexity_journal": FORMAT_VERSION, "settings": json.loads(json.dumps(settings))}
        first = file.readline() if resume else b""
        end = len(first) if first.endswith(b"\n") else 0
        if end:
            self._check(first, header["settings"])
            for line in file:
                try:
                    entry = Entry(*json.loads(line[: line.index(b"\n")]))
                except (ValueError, TypeError):
                    break
                self._offsets[entry.file] = end
                end += len(line)
        file.truncate(end)
        if not end:
            self._write(header)

    def __iter__(self) -> Iterator[Entry]:
        """The latest entry that an earlier run made for each file."""
        return filter(None, map(self.get, self._offsets))

    def get(self, file: str) -> Entry | None:
        if file not in self._offsets:
            return None
        self._file.seek(self._offsets[file])
        return Entry(*json.loads(self._file.readline()))

    def add(self, entry: Entry) -> None:
        self._write(entry)

    def _write(self, value: object) -> None:
        self._file.seek(0, os.SEEK_END)
        self._file.write(json.dumps(value).encode() + b"\n")
        self._file.flush()

    def _check(self, line: bytes, settings: Any) -> None:
        try:
            header = json.loads(line)
            version, before = header["imcomplexity_journal"], dict(header["settings"])
        except (ValueError, TypeError, KeyError):
            raise ValueError(f"cannot resume: {self._file.name} is no journal of imcomplexity") from None
        if version != FORMAT_VERSION:
            raise ValueError(f"cannot resume: {self._file.name} needs a newer imcomplexity")
        changes = [
            f"{name} was {before.get(name)}, not {now}"
            for name, now in settings.items()
            if before.get(name) != now
        ]
        if changes:
            raise ValueError(f"cannot resume results made with other settings: {'; '.join(changes)}")


@contextlib.contextmanager
def opened(output: str, settings: dict[str, Any], resume: bool, overwrite: bool) -> Iterator[Journal]:
    """The journal beside `output`, once it is clear that writing `output` loses nothing unasked."""
    path = path_beside(output)
    if os.path.lexists(output) and not overwrite:
        if not resume:
            raise ValueError(f"{output} exists: add --resume to go on with it, or --overwrite to replace it")
        if not os.path.exists(path) or not os.path.getsize(path):
            raise ValueError(f"cannot resume {output} without {path}: add --overwrite to start again")
    with open(path, "a+b") as file:
        yield Journal(file, settings, resume)


def _lock(file: IO[bytes]) -> None:
    """The system releases the lock however the process ends."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ValueError(f"another run is writing {file.name}") from None
        except OSError:
            # Some network file systems have no locks.
            pass
