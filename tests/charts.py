"""Generated charts with small text at known places, and Tesseract's reading of that text."""

import io
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

WORDS = "north south east west sales costs staff rent travel energy water steel paper grain cotton".split()  # noqa: SIM905
KINDS = "bars", "lines", "points", "areas"


def chart(seed):
    """Its pixels, and each label's text and box. The kinds take turns."""
    random, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    figure = Figure((8, 6), 100, layout="constrained")
    canvas, axes, names = FigureCanvasAgg(figure), figure.subplots(), random.choice(WORDS, 8, replace=False)
    values = random.integers(100, 999, (3, 8))
    if kind == "bars":
        axes.bar_label(axes.bar(names, values[0], color=f"C{random.integers(10)}"), padding=4, fontsize=9)
    elif kind == "lines":
        axes.plot(names, values.T, "o-", label=names[:3])
    elif kind == "points":
        for name in names[:3]:
            axes.scatter(*random.normal(random.uniform(300, 700, (2, 1)), 80, (2, 40)), label=name)
    else:
        axes.stackplot(names, values, labels=names[:3])
    if kind != "bars":
        figure.legend(loc="outside right upper", fontsize=9)
    axes.set_title(" ".join(random.choice(WORDS, 3)), fontsize=10)
    axes.set_ylim(0, axes.get_ylim()[1] * 1.1)
    axes.tick_params(labelsize=9)
    axes.set_axisbelow(True)
    axes.grid(True)
    canvas.draw()
    # Ticks past the axes' ends have labels that are not drawn.
    for axis in axes.xaxis, axes.yaxis:
        low, high = axis.get_view_interval()
        for tick in axis.get_major_ticks():
            tick.label1.set_visible(low <= tick.get_loc() <= high)
    labels = []
    for text in figure.findobj(Text):
        if text.get_visible() and len(text.get_text()) > 1:
            left, bottom, right, top = text.get_window_extent().padded(2).extents.round().astype(int).tolist()
            labels.append((text.get_text(), (max(left, 0), max(600 - top, 0), right, 600 - bottom)))
    return np.array(canvas.buffer_rgba())[..., :3].copy(), labels


def mask_of(labels):
    mask = np.zeros((600, 800), bool)
    for _, (left, top, right, bottom) in labels:
        mask[top:bottom, left:right] = True
    return mask


def psnr(pixels, original, mask=...):
    return 10 * np.log10(255**2 / np.mean((pixels[mask] - original[mask].astype(float)) ** 2))


def read_rightly(pixels, labels):
    """For each label, whether Tesseract reads exactly its text."""
    crops = [Image.fromarray(pixels).crop(box) for _, box in labels]
    first, *rest = (crop.resize((3 * crop.width, 3 * crop.height)) for crop in crops)
    with tempfile.TemporaryDirectory() as folder:
        first.save(Path(folder, "labels.tif"), save_all=True, append_images=rest)
        command = ["tesseract", Path(folder, "labels.tif"), "-", "--psm", "7"]
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
        pages = subprocess.run(command, capture_output=True, text=True, check=True, env=environment).stdout
    return [page.strip() == text for page, (text, _) in zip(pages.split("\f"), labels, strict=True)]


def optimised(pixels, quality):
    """Plain JPEG, to compare with."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality, optimize=True)
    return file.getvalue()
