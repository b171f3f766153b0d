"""A page for picking a threshold by eye: a histogram, and examples along the range of scores."""

import dataclasses
import itertools
import math
import os
from collections.abc import Iterable, Iterator

import numpy as np

from .. import images, pages
from .._native import ImageError
from ..images import Array, Box
from ..parallel import ordered_map
from ..writing import Row
from .measuring import BOX_COLUMNS, Survey

_BANDS = 14
_EXAMPLES = 8
_BARS_A_BAND = 5


class Report:
    """Notes the rows that pass through it. The page's size does not grow with their number."""

    def __init__(self, survey: Survey, column: str) -> None:
        self._survey, self._column = survey, column
        self._values: list[float] = []
        self._places: list[tuple[str, Box | None]] = []
        self._failures = 0

    def noting(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            if "error" in row:
                self._failures += 1
            else:
                left, top, width, height = (row.get(name, 0) for name in BOX_COLUMNS)
                self._values.append(row[self._column])
                self._places.append((row["path"], (left, top, width, height) if width else None))
            yield row

    def page(self, threads: int) -> bytes:
        values, unit = np.array(self._values), "tiles" if self._survey.tile else "images"
        title = f"{self._column} of {len(values):,} {unit}"
        failures = f"<p>{self._failures:,} more could not be read.</p>" if self._failures else ""
        if not len(values):
            return pages.page(title, [failures])
        edges, order = _round_edges(values), np.argsort(values, kind="stable")
        starts = [0, *np.searchsorted(values[order], edges[1:-1]), len(values)]
        bands = [order[start:end] for start, end in itertools.pairwise(starts)]
        examples = [
            band[np.linspace(0, len(band) - 1, min(len(band), _EXAMPLES)).round().astype(int)]
            for band in bands
        ]
        figures = self._figures(np.concatenate(examples).tolist(), threads)
        parts = [
            f"<p>The median is {np.median(values):.3g}. Each row samples its range evenly.</p>",
            failures,
        ]
        parts.append(_histogram(values, edges))
        for (low, high), start, band, shown in zip(
            itertools.pairwise(edges), starts, bands, examples, strict=False
        ):
            if len(band):
                kept = len(values) - start
                note = f"{len(band):,} here; --min {low:g} keeps {kept:,} ({kept / len(values):.0%})"
                parts.append(pages.gallery(f"{low:g} to {high:g}", note, (figures[index] for index in shown)))
        return pages.page(title, parts)

    def _figures(self, indices: list[int], threads: int) -> dict[int, str]:
        """Decodes each file once, however many of its tiles are shown."""
        by_file: dict[str, list[int]] = {}
        for index in indices:
            by_file.setdefault(self._places[index][0], []).append(index)
        options = dataclasses.replace(self._survey.options, size="area", draft=True)

        def of_file(path: str) -> dict[int, str]:
            try:
                tiles = self._survey.tile and images.Tiles(path, self._survey.tile, options)
                boxes = [self._places[index][1] for index in by_file[path]]
                found = [
                    (tiles.read(box) if tiles and box else images.read(path, options)).pixels for box in boxes
                ]
            except ImageError:
                found = []
            return {i: self._figure(i, pixels) for i, pixels in itertools.zip_longest(by_file[path], found)}

        return {i: figure for part in ordered_map(of_file, by_file, threads) for i, figure in part.items()}

    def _figure(self, index: int, pixels: images.Pixels | None) -> str:
        path, box = self._places[index]
        where = f" at {box[0]}, {box[1]}" if box else ""
        return pages.figure(
            pixels, f"{self._values[index]:.3g}", os.path.basename(path) + where, path + where
        )


def _round_edges(values: Array) -> list[float]:
    """Steps of 1, 2 or 5 times a power of ten, from below the least value to above the greatest."""
    rough = (np.ptp(values) or 1) / _BANDS
    power = math.floor(math.log10(rough))
    step = next(factor * 10.0**power for factor in (1, 2, 5, 10) if factor * 10.0**power >= rough)
    steps = range(math.floor(values.min() / step), math.floor(values.max() / step) + 2)
    return [round(count * step, -power) for count in steps]


def _histogram(values: Array, edges: list[float]) -> str:
    counts = np.histogram(values, _BARS_A_BAND * (len(edges) - 1), (edges[0], edges[-1]))[0]
    width = 900 / len(counts)
    bars = (
        f'<rect x="{30 + bar * width:.1f}" y="{170 - height:.1f}" width="{width - 1:.1f}" '
        f'height="{height:.1f}"><title>{count:,}</title></rect>'
        for bar, count in enumerate(counts)
        if count and (height := max(150 * count / counts.max(), 1))
    )
    ticks = (
        f'<text x="{30 + band * _BARS_A_BAND * width:.1f}" y="186" text-anchor="middle">{edge:g}</text>'
        for band, edge in enumerate(edges)
    )
    return (
        f'<svg viewBox="0 0 960 195" role="img" aria-label="histogram"><g fill="#3b76af">{"".join(bars)}</g>'
        f'<path d="M30 170H930" stroke="#888"/><text x="30" y="12">tallest bar: {counts.max():,}</text>'
        f"{''.join(ticks)}</svg>\n"
    )
