"""From a folder to a running study."""

from __future__ import annotations

import contextlib
import logging
import socket
import sqlite3
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..extras import require
from ..images import Watch, watched
from ..pairwise.reading import is_name
from ..survey.finding import Folder
from ..threads import thread_count
from . import pictures, store
from .running import Design, Study

Report = Callable[[str], None]
_CONNECTIONS = 500


class Server(NamedTuple):
    link: str
    run: Callable[[], Any]
    """Returns after Ctrl-C."""


@contextlib.contextmanager
def server(
    folder: str, path: str, design: Design, host: str, port: int, secret: bool, report: Report, watch: Watch
) -> Iterator[Server]:
    """The study of the images in `folder`, which is stored at `path` and goes on if that exists."""
    require("flask", "collect")
    waitress = require("waitress", "collect")
    from .web import MAX_BODY, application, is_loopback

    paths = Folder(folder).paths
    for name in [name for name in paths if not is_name(name)]:
        report(f"{paths.pop(name)}: a table of votes could not hold this name")
    _check_enough(paths, folder)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with (
        socket.create_server((host, port), family=family) as listener,
        store.opened(path, create=True) as database,
    ):
        study = Study(database, _readable(paths, folder, database, watch), design, report)
        address, port = listener.getsockname()[:2]
        secret = secret or not is_loopback(address)
        # It would warn whenever one request waits for another.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        running = waitress.create_server(
            application(study, secret, report),
            sockets=[listener],
            threads=8,
            connection_limit=_CONNECTIONS,
            max_request_body_size=32 * MAX_BODY,
            max_request_header_size=32 * MAX_BODY,
        )
        name = socket.gethostname() if address in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        yield Server(f"http://{name}:{port}/" + f"{study.secret}/" * secret, running.run)


def _readable(
    paths: dict[str, str], folder: str, database: sqlite3.Connection, watch: Watch
) -> dict[str, str]:
    """Only files that are new to the study are tried, so that it starts again quickly."""
    known = {name for (name,) in database.execute("SELECT name FROM images WHERE id >= 0")}
    if known and known.isdisjoint(paths):
        raise ValueError(
            f"the stored study is of other images than those in {folder}: name another file with -o"
        )
    new = [name for name in paths if name not in known]
    outcomes = watched(pictures.checked((paths[name] for name in new), thread_count(None)), len(new), watch)
    broken = {name for name, readable in zip(new, outcomes, strict=True) if not readable}
    paths = {name: path for name, path in paths.items() if name not in broken}
    _check_enough(paths, folder)
    return paths


def _check_enough(paths: dict[str, str], folder: str) -> None:
    if len(paths) < 2:
        raise ValueError(f"a study needs two images that can be read, and {folder} has {len(paths)}")
