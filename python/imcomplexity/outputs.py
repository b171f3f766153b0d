"""Writing a whole file without losing what was there."""

import os
from collections.abc import Iterable


def check_output(path: str, overwrite: bool, *inputs: str) -> None:
    """Refuses, before any work is done, a file that should not or cannot be written."""
    if os.path.abspath(path) in map(os.path.abspath, inputs) or any(_same(path, other) for other in inputs):
        raise ValueError(f"{path} is already in use by this command: name another file")
    if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or os.curdir):
        raise ValueError(f"cannot write {path}: it is a folder, or its folder does not exist")
    if os.path.isfile(path) and not overwrite:
        raise ValueError(f"{path} exists: add --overwrite to replace it")


def check_outputs(paths: Iterable[str | None], overwrite: bool, inputs: Iterable[str | None]) -> None:
    """`check_output` for each path that is given. No two may be the same."""
    taken = [path for path in inputs if path]
    for path in filter(None, paths):
        check_output(path, overwrite, *taken)
        taken.append(path)


def _same(path: str, other: str) -> bool:
    return os.path.exists(path) and os.path.exists(other) and os.path.samefile(path, other)


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """If writing fails, as on a full disk, an older file stays as it was."""
    special = os.path.exists(path) and not os.path.isfile(path)
    target = os.path.realpath(path)
    partial = path if special else f"{target}.{os.getpid()}.partial"
    try:
        with open(partial, "wb") as file:
            file.write(content)
        if not special:
            os.replace(partial, target)
    finally:
        if not special and os.path.exists(partial):
            os.remove(partial)
