"""A study in progress: who takes part, which pair each sees, and what they chose."""

from __future__ import annotations

import contextlib
import itertools
import math
import random
import secrets
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..checks import whole
from ..tables import folded
from . import pictures
from .proposing import Supply

SIDES = "left", "right"
_NOW = "strftime('%Y-%m-%dT%H:%M:%fZ', 'now')"
_TRIES = 20
_FAILURES_TO_END = 3
INSTRUCTIONS = """You will see two images at a time. Choose the one that looks more complex: the one that \
holds more for the eye to take in.

More objects, finer texture, things that hide each other and crowding all add to that. Plain areas and a few \
large shapes do not. It does not matter which image you like. Go by your first impression."""


class RefusedError(Exception):
    """Its arguments are an HTTP status and the cause."""


@dataclass(frozen=True)
class Design:
    """What the researcher chooses."""

    pairs: int = 100
    """For each participant, attention checks aside."""
    check_every: int = 15
    """0 for no attention checks."""
    min_time_ms: int = 700
    question: str = "Which image looks more complex?"
    instructions: str = INSTRUCTIONS
    consent: str = ""
    completion_code: str = ""
    tutorial: bool = True

    def __post_init__(self) -> None:
        whole("--pairs", self.pairs, 1, 10_000)
        whole("--check-every", self.check_every, 0, 10_000)
        whole("--min-time", self.min_time_ms, 0, 60_000)


class Vote(NamedTuple):
    trial: int
    choice: str
    response_time_ms: int
    device: str
    viewport_width: int
    viewport_height: int


class Study:
    """Any thread may call it. Each call is one transaction, which is on the disk when it returns."""

    def __init__(
        self,
        database: sqlite3.Connection,
        paths: Mapping[str, str],
        design: Design,
        report: Callable[[str], None],
    ) -> None:
        """`paths` gives the file of each image by its name."""
        self.design, self._database, self._report, self._lock = design, database, report, threading.Lock()
        drawn = [(image, pictures.drawn_name(image)) for image in pictures.DRAWINGS]
        with self._transaction():
            database.execute(
                "INSERT INTO study SELECT ? WHERE NOT EXISTS (SELECT 1 FROM study)",
                [secrets.token_urlsafe(16)],
            )
            database.executemany("INSERT OR IGNORE INTO images VALUES (?, ?)", drawn)
            database.executemany(
                "INSERT OR IGNORE INTO images (name) VALUES (?)", [(name,) for name in paths]
            )
        self.secret: str = database.execute("SELECT secret FROM study").fetchone()[0]
        self._ids = {name: image for image, name in database.execute("SELECT * FROM images") if name in paths}
        self._paths = {image: paths[name] for name, image in self._ids.items()}
        self._supply = Supply(
            database.execute("PRAGMA database_list").fetchone()["file"], list(paths), report
        )

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._lock, self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    def picture(self, image: int) -> bytes:
        """A file that can no longer be read leaves the study."""
        if image in pictures.DRAWINGS:
            return pictures.drawing(image)
        try:
            return pictures.photo(self._paths[image])
        except KeyError:
            pass
        except ValueError as error:
            self._paths.pop(image, None)
            self._report(str(error))
        raise RefusedError(404, "the study has no such image")

    def join(self, name: str | None) -> str:
        """The token of the participant with this name, who may have been here before."""
        name = name or f"anonymous-{secrets.token_hex(6)}"
        with self._transaction():
            self._database.execute(
                f"INSERT OR IGNORE INTO participants VALUES (NULL, ?, ?, ?, {_NOW}, ?)",
                [name, folded(name), secrets.token_urlsafe(16), self.design.consent],
            )
            found = self._database.execute(
                "SELECT token FROM participants WHERE folded_name = ?", [folded(name)]
            )
            return str(found.fetchone()[0])

    def step(self, token: str, vote: Vote | None = None) -> dict[str, Any]:
        """Stores the vote, unless it is stored already, and says what the participant sees next."""
        with self._transaction():
            participant = self._database.execute(
                "SELECT id, name FROM participants WHERE token = ?", [token]
            ).fetchone()
            if participant is None:
                raise RefusedError(403, "this study has no such participant")
            if vote:
                self._store(participant["id"], vote)
            return {"participant": participant["name"]} | self._next(participant["id"])

    def _store(self, participant: int, vote: Vote) -> None:
        query = "SELECT choice FROM trials WHERE id = ? AND participant = ?"
        trial = self._database.execute(query, [vote.trial, participant]).fetchone()
        if trial is None:
            raise RefusedError(409, "this pair was not handed to you")
        if trial["choice"] is None:
            columns = ", ".join(f"{column} = :{column}" for column in Vote._fields[1:])
            self._database.execute(
                f"UPDATE trials SET {columns}, voted_at = {_NOW} WHERE id = :trial", vote._asdict()
            )
        elif trial["choice"] != vote.choice:
            raise RefusedError(409, "you have already chosen the other image of this pair")

    def _next(self, participant: int) -> dict[str, Any]:
        query = "SELECT id, left_image, right_image, expected, choice FROM trials WHERE participant = ?"
        trials = self._database.execute(f"{query} ORDER BY id", [participant]).fetchall()
        pending = trials.pop() if trials and trials[-1]["choice"] is None else None
        checks = [trial["choice"] == trial["expected"] for trial in trials if trial["expected"]]
        done, failures = len(trials) - len(checks), checks.count(False)
        # Without two images, the session waits rather than counts as finished.
        total = min(self.design.pairs, math.comb(len(self._paths), 2) or self.design.pairs)
        state: dict[str, Any] = {"done": done, "total": total}
        if failures >= _FAILURES_TO_END:
            return state | {"end": "failed"}
        if done >= total:
            return state | {"end": "finished", "code": self.design.completion_code}
        if pending and not (
            pending["expected"] or self._present(pending["left_image"], pending["right_image"])
        ):
            self._database.execute("DELETE FROM trials WHERE id = ?", [pending["id"]])
            pending = None
        if pending is None:
            every = self.design.check_every
            due = every > 0 and len(checks) < (done + (every + 1) // 2) // every and done > 0
            pending = self._deal(participant, due, {frozenset(trial[1:3]) for trial in trials})
        warned = bool(trials and trials[-1]["expected"] and not checks[-1])
        return state | {"trial": pending[0], "left": pending[1], "right": pending[2], "warned": warned}

    def _deal(self, participant: int, check: bool, seen: set[frozenset[int]]) -> tuple[int | None, int, int]:
        pair = pictures.drawn_pair(random.randrange(pictures.DRAWN_PAIRS)) if check else self._unseen(seen)
        left, right = random.sample(pair, 2)
        expected = SIDES[right == pair[1]] if check else None
        query = "INSERT INTO trials (participant, left_image, right_image, expected) VALUES (?, ?, ?, ?)"
        return self._database.execute(query, [participant, left, right, expected]).lastrowid, left, right

    def _unseen(self, seen: set[frozenset[int]]) -> tuple[int, int]:
        """The next proposed pair that is new to the participant, or failing that any such pair."""
        for _ in range(_TRIES):
            first, second = (self._ids[name] for name in self._supply.take())
            if self._present(first, second) and frozenset((first, second)) not in seen:
                return first, second
        images = random.sample(list(self._paths), len(self._paths))
        for pair in itertools.combinations(images, 2):
            if frozenset(pair) not in seen:
                return pair
        raise RefusedError(503, "too few of the study's images can still be read")

    def _present(self, *images: int) -> bool:
        return all(image in self._paths for image in images)
