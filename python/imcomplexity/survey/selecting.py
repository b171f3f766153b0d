"""Which rows to show, and in what order."""

import heapq
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..checks import whole
from ..writing import Row


@dataclass(frozen=True)
class Selection:
    by: str = "score"
    minimum: float = -math.inf
    maximum: float = math.inf
    top: int | None = None
    sort: bool = False
    lowest_first: bool = False

    def __post_init__(self) -> None:
        if not self.minimum <= self.maximum:
            raise ValueError(f"no score is at least {self.minimum} and at most {self.maximum}")
        if self.top is not None:
            whole("top", self.top, 1, 2**62)

    def apply(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Rows with errors always pass, so that no failure goes unseen. In a sorted table they come last."""
        kept = (row for row in rows if "error" in row or self.minimum <= row[self.by] <= self.maximum)
        if not (self.sort or self.top or self.lowest_first):
            yield from kept
            return
        failed = []

        def measured() -> Iterator[Row]:
            for row in kept:
                if "error" in row:
                    failed.append(row)
                else:
                    yield row

        def rank(row: Row) -> float:
            return float(row[self.by] if self.lowest_first else -row[self.by])

        yield from heapq.nsmallest(self.top, measured(), rank) if self.top else sorted(measured(), key=rank)
        yield from failed
