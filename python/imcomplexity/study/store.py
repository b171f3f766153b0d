"""A study's SQLite file. docs/collecting.md gives the format."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1
_APPLICATION = int.from_bytes(b"imcx", "big")
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE study (secret TEXT NOT NULL);
CREATE TABLE images (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE participants (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    token TEXT NOT NULL UNIQUE,
    started_at TEXT NOT NULL,
    consent TEXT NOT NULL
);
CREATE TABLE trials (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    participant INTEGER NOT NULL REFERENCES participants,
    left_image INTEGER NOT NULL REFERENCES images,
    right_image INTEGER NOT NULL REFERENCES images,
    expected TEXT CHECK (expected IN ('left', 'right')),
    choice TEXT CHECK (choice IN ('left', 'right')),
    response_time_ms INTEGER,
    device TEXT,
    viewport_width INTEGER,
    viewport_height INTEGER,
    voted_at TEXT
);
CREATE INDEX trials_by_participant ON trials (participant);
CREATE VIEW votes AS
    SELECT trials.id AS trial, participants.name AS participant, a.name AS "left", b.name AS "right", choice,
        coalesce(expected, '') AS expected, response_time_ms,
        device, viewport_width, viewport_height, voted_at
    FROM trials JOIN participants ON participants.id = participant
        JOIN images AS a ON a.id = left_image JOIN images AS b ON b.id = right_image
    WHERE choice IS NOT NULL ORDER BY trials.id;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


def is_database(path: str | os.PathLike[str]) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(16) == b"SQLite format 3\0"


@contextlib.contextmanager
def opened(path: str | os.PathLike[str], create: bool = False) -> Iterator[sqlite3.Connection]:
    """A connection that threads may share under a lock. SQLite's errors become `ValueError`."""
    name = os.fspath(path)
    # Participants' ids are for the researcher alone.
    os.close(os.open(path, os.O_RDONLY | os.O_CREAT * create, 0o600))
    try:
        with contextlib.closing(
            sqlite3.connect(Path(path).resolve(), timeout=30, check_same_thread=False)
        ) as database:
            database.row_factory = sqlite3.Row
            if create and not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                database.executescript(_SCHEMA)
            if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                raise ValueError(f"{name} is no study of imcomplexity")
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise ValueError(f"{name} needs a newer imcomplexity")
            if create:
                # Readers never hold up a vote, and a vote is on the disk before it is acknowledged.
                database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
            yield database
    except sqlite3.Error as error:
        raise ValueError(f"{name}: {error}") from None


def votes(path: str | os.PathLike[str]) -> tuple[list[str], list[Any]]:
    """The titles of the columns, and a row for each vote. A study may be running."""
    with opened(path) as database:
        rows = database.execute("SELECT * FROM votes")
        return [column[0] for column in rows.description], rows.fetchall()
