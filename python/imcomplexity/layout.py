"""Spreading images over pages, so that the heaviest page is as light as possible."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import perceived
from .checks import whole
from .images import Array, Source

MAX_PAGES = 100_000
# Within this share of the mean page, nothing is left to gain.
_EVEN = 1e-3
_PARTNERS = 32
_MAX_SEARCHED, _MAX_STEPS = 40, 300_000

Pages = list[list[int]]


class Layout(NamedTuple):
    pages: Array
    """Of each image, from 0. Pages are numbered in the order of their first images."""
    loads: Array
    """Of each image."""

    @property
    def page_loads(self) -> Array:
        return np.bincount(self.pages, self.loads)


def arrange(images: Iterable[Source], pages: int, **options: Any) -> Layout:
    """An image's load is the upper end of its interval. `options` are those of `perceived.predict`."""
    whole("pages", pages, 1, MAX_PAGES)
    return balance(perceived.predict(images, **options).upper, pages)


def balance(loads: Sequence[float] | Array, pages: int) -> Layout:
    """The same for any loads. One below 0 counts as 0, and no page stays empty."""
    values = np.maximum(np.asarray_chkfinite(loads, np.float64), 0)
    if values.ndim != 1 or len(values) < whole("pages", pages, 1, MAX_PAGES):
        raise ValueError(f"{pages} pages need as many images, and there are {values.size}")
    members = _exchanged(values, _dealt(values, pages))
    if len(values) <= _MAX_SEARCHED:
        members = _searched(values, members)
    numbers = np.empty(len(values), int)
    for number, page in enumerate(sorted(members, key=min)):
        numbers[page] = number
    return Layout(numbers, values)


def _dealt(loads: Array, pages: int) -> Pages:
    """From the heaviest down, each image goes to the lightest page."""
    members: Pages = [[] for _ in range(pages)]
    lightest = [(0.0, 0, page) for page in range(pages)]
    for image in np.argsort(-loads, kind="stable").tolist():
        total, count, page = lightest[0]
        members[page].append(image)
        heapq.heapreplace(lightest, (total + loads[image], count + 1, page))
    return members


def _exchanged(loads: Array, members: Pages) -> Pages:
    """Lightens the heaviest page again and again, by giving a light page an image or swapping one with it."""
    totals = np.array([loads[page].sum() for page in members])
    while totals[heavy := totals.argmax()] > (1 + _EVEN) * totals.mean():
        partners = np.argpartition(totals, min(_PARTNERS, len(totals) - 1))[:_PARTNERS]
        for light in partners[np.argsort(totals[partners])]:
            gap = totals[heavy] - totals[light]
            # The last column takes nothing back.
            shifts = loads[members[heavy], None] - np.append(loads[members[light]], 0)
            given, taken = np.unravel_index(abs(shifts - gap / 2).argmin(), shifts.shape)
            if abs(shifts[given, taken] - gap / 2) < gap / 2 - 1e-3 * _EVEN * totals[heavy]:
                members[light].append(members[heavy].pop(given))
                if taken < shifts.shape[1] - 1:
                    members[heavy].append(members[light].pop(taken))
                totals[[heavy, light]] += -shifts[given, taken], shifts[given, taken]
                break
        else:
            break
    return members


def _searched(loads: Array, best: Pages) -> Pages:
    """Branch and bound, for a limited number of steps. Small cases end at their optimum."""
    order, weights = np.argsort(-loads, kind="stable").tolist(), loads.tolist()
    limit, steps = max(loads[page].sum() for page in best) / (1 + _EVEN), 0
    least = max(loads.max(), loads.sum() / len(best))
    members: Pages = [[] for _ in best]

    def place(done: int, totals: tuple[float, ...]) -> None:
        nonlocal best, limit, steps
        if done == len(order):
            if all(members):
                best, limit = [page.copy() for page in members], max(totals) / (1 + _EVEN)
            return
        image = order[done]
        # Pages of equal load are interchangeable.
        for total in sorted(set(totals)):
            steps += 1
            if max(total + weights[image], least, *totals) >= limit or steps > _MAX_STEPS:
                return
            page = totals.index(total)
            members[page].append(image)
            place(done + 1, (*totals[:page], total + weights[image], *totals[page + 1 :]))
            members[page].pop()

    place(0, (0.0,) * len(best))
    return best
