"""A supply of pairs. Votes are refitted in another process, where they cannot hold Python's lock."""

from __future__ import annotations

import json
import os
import random
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence

Pair = tuple[str, str]
# Pairs that one refit proposes, for each image and at least.
_SHARE, _LEAST = 0.5, 40


class Supply:
    def __init__(self, path: str, names: Sequence[str], report: Callable[[str], None]) -> None:
        self._path, self._names, self._report = os.path.abspath(path), list(names), report
        self._batch = max(round(_SHARE * len(names)), _LEAST)
        self._taken = 0
        self._pairs = deque[Pair]()
        self._refitting = threading.Thread()
        self._refit()

    def take(self) -> Pair:
        """At once, whatever the number of images. If a refit is late, the pair is a random one."""
        self._taken += 1
        if self._taken >= self._batch // 2 and not self._refitting.is_alive():
            self._taken, self._refitting = 0, threading.Thread(target=self._refit, daemon=True)
            self._refitting.start()
        if pairs := self._pairs:
            return pairs.popleft()
        first, second = random.sample(self._names, 2)
        return first, second

    def _refit(self) -> None:
        done = subprocess.run(
            [sys.executable, "-m", __name__],
            input=json.dumps([self._path, self._names, self._batch]),
            capture_output=True,
            text=True,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            # With -m, files in the working folder could stand in for modules.
            cwd=os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__)))),
            # Ctrl-C is for the server.
            start_new_session=True,
        )
        if done.returncode:
            self._report(f"pairs are random until a refit works: {done.stderr.strip().splitlines()[-1:]}")
        else:
            self._pairs = deque(map(tuple, json.loads(done.stdout)))


def proposals(path: str, names: list[str], count: int) -> Sequence[object]:
    """By the votes of attentive participants on the images that are still there."""
    import numpy as np

    from .. import pairwise

    votes = pairwise.screen(pairwise.read_votes(path)).votes.without_checks()
    present = np.isin(np.array(votes.items, str), names)
    votes = votes.where(present[votes.winner] & present[votes.loser])
    return pairwise.next_pairs(
        votes, min(count, pairwise.sampling.MAX_PAIRS), items=names, seed=random.getrandbits(32)
    )


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    json.dump(proposals(*json.load(sys.stdin)), sys.stdout)
