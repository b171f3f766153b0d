"""How long a voter waits, by the number of images and while votes are refitted. Voters are simulated."""

import contextlib
import sqlite3
import sys
import tempfile
import time
from pathlib import Path

import common
import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from voting import post, served, vote_on, write_images


def add_votes(path, images, count):
    random = np.random.default_rng(0)
    left = random.integers(0, images, count)
    right = (left + random.integers(1, images, count)) % images
    choices = np.where(left - right > random.normal(0, images / 3, count), "left", "right")
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute("INSERT INTO participants VALUES (1000000, 'earlier', 'earlier', 'earlier', '', '')")
        query = "INSERT INTO trials (participant, left_image, right_image, choice) VALUES (1000000, ?, ?, ?)"
        database.executemany(query, zip(left.tolist(), right.tolist(), choices.tolist(), strict=True))


def refitting(process):
    """Linux lists each thread's child processes."""
    with contextlib.suppress(OSError):
        return any(path.read_text() for path in Path(f"/proc/{process.pid}/task").glob("*/children"))
    return False


def waiting(_):
    """Each request stores a vote and hands out the next pair. The studies take turns."""
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        servers, waits = {}, {}
        for images, votes in (100, 0), (5000, 0), (5000, 200_000):
            source, path = Path(folder, f"{images}-{votes}"), Path(folder, f"{images}-{votes}.sqlite")
            write_images(source, images, 16)
            servers[images, votes] = stack.enter_context(served(source, "-o", path, "--check-every", 0))
            add_votes(path, images, votes)
        for _ in range(40):
            for key, (process, link) in servers.items():
                token = post(link, "join", {"participant": None, "consent": True})["token"]
                state = post(link, "next", {"token": token})
                while "end" not in state:
                    busy, start = refitting(process), time.perf_counter()
                    state = post(link, "vote", vote_on(state, token))
                    waits.setdefault((*key, busy), []).append(1000 * (time.perf_counter() - start))
    lines = [
        [
            f"{images:,}",
            f"{votes:,}",
            "yes" if busy else "no",
            len(ms),
            np.median(ms),
            np.quantile(ms, 0.99),
            max(ms),
        ]
        for (images, votes, busy), ms in sorted(waits.items())
    ]
    common.table(
        "Milliseconds a vote",
        ["Images", "Earlier votes", "Refit running", "Requests", "Median", "99th percentile", "Most"],
        lines,
    )


if __name__ == "__main__":
    common.run(__doc__, waiting)
