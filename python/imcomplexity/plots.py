"""Pictures, through matplotlib. None touches pyplot, so they need no display and keep no state."""

from __future__ import annotations

import io
import os
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from .checks import one_of
from .extras import require
from .outputs import write_whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from .scoring import Analysis


def new_figure(width: float, height: float) -> Figure:
    """Sizes are in inches."""
    figure: Figure = require("matplotlib.figure", "plot").Figure((width, height), layout="constrained")
    return figure


def to_bytes(figure: Figure, kind: str = "png") -> bytes:
    file = io.BytesIO()
    with warnings.catch_warnings():
        # A name in a script that the font lacks shows as boxes, which says as much.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure.savefig(file, format=kind, dpi=100)
    return file.getvalue()


def save(figure: Figure, path: str) -> None:
    """In the format that the file's extension names."""
    write_whole(path, to_bytes(figure, check_format(path)))


def check_format(path: str) -> str:
    """The format of a picture's file. Long jobs ask first, so that they do not fail at the end."""
    kind = os.path.splitext(path)[1][1:].lower() or "png"
    canvas = require("matplotlib.backend_bases", "plot").FigureCanvasBase
    one_of("a picture's extension", kind, canvas.get_supported_filetypes())
    return kind


def explain(analysis: Analysis, title: str = "") -> Figure:
    """The image, its heat map, description lengths and score by scale; below, each level's clusters."""
    lines = -(-len(analysis.levels) // 4)
    figure = new_figure(13, 3.5 * (1 + lines))
    figure.suptitle(f"{title}{': ' if title else ''}{analysis.score:.1f} bits", fontsize=14, parse_math=False)
    image, heat, lengths, scales, *clusters = figure.subplots(1 + lines, 4).flat
    _show(image, analysis.pixels, "Image")
    density = analysis.heatmap() * analysis.pixels[..., 0].size
    shown = _show(
        heat, density, "Where the score comes from", cmap="inferno", vmin=0, vmax=max(density.max(), 1)
    )
    figure.colorbar(shown, ax=heat, shrink=0.8, label="bits")
    _draw_lengths(lengths, analysis)
    _draw_scales(scales, analysis)
    for axes in clusters:
        axes.set_axis_off()
    for number, (axes, level) in enumerate(zip(clusters, analysis.levels, strict=False), 1):
        if level.weight:
            _show(
                axes,
                level.labels,
                f"Level {number}: {level.clusters} clusters",
                cmap="Set2",
                vmin=-0.5,
                vmax=7.5,
            )
        else:
            _show(axes, level.labels, f"Level {number}: no structure", cmap="gray", vmin=-9, vmax=1)
    return figure


def _show(axes: Any, values: Any, title: str, **style: Any) -> Any:
    axes.set(title=title, xticks=[], yticks=[])
    return axes.imshow(values, interpolation="nearest", **style)


def _draw_lengths(axes: Any, analysis: Analysis) -> None:
    axes.set(
        title="Description length",
        xlabel="clusters (dot: chosen)",
        ylabel="bits a point, against one cluster",
    )
    for number, level in enumerate(analysis.levels, 1):
        lengths = level.description_lengths[1:] / level.labels.size
        if np.isfinite(lengths).any():
            lengths = lengths - (lengths[0] if np.isfinite(lengths[0]) else 0)
            chosen = [level.clusters - 1] if level.weight else []
            axes.plot(np.arange(len(lengths)) + 1, lengths, "o-", markevery=chosen, label=f"level {number}")
    axes.set_xticks(range(1, 9))
    if axes.lines:
        axes.legend(frameon=False, fontsize="small")


def _draw_scales(axes: Any, analysis: Analysis) -> None:
    places = range(len(analysis.levels))
    entropies = [level.entropy for level in analysis.levels]
    axes.bar(places, entropies, color="0.85")
    shares = [level.weight * level.entropy for level in analysis.levels]
    axes.bar_label(axes.bar(places, shares, color=[f"C{place}" for place in places]), fmt="%.1f")
    axes.set_xticks(places, [level.patch_size for level in analysis.levels])
    axes.set(title="Score by scale", xlabel="window side", ylabel="bits", ylim=(0, 1.15 * max(*entropies, 1)))
