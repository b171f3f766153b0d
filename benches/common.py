"""What the benchmarks share: the data folder, timing and printing."""

import argparse
import io
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

import imcomplexity as imc


def run(description, *parts):
    """The command line of a benchmark: runs the named parts, or all, each on the data folder."""
    parts = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(parts)} (default: all)")
    default = os.environ.get("IMCOMPLEXITY_DATA", Path(__file__).resolve().parents[2] / "shared" / "data")
    parser.add_argument("--data", type=Path, default=default, help="the folder of image sets")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    for name in arguments.parts or parts:
        parts[name](arguments.data)


def files(folder):
    found = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg", ".png"))
    if not found:
        raise SystemExit(f"no images in {folder}; name the data folder with --data")
    return found


def loaded(folder):
    return [imc.load(path) for path in files(folder)]


def paper_sets(data, generated=50):
    """The paper's seven sets, in its order."""
    real = {"ImageNet": "imagenet", "CIFAR": "cifar", "DTD2": "dtd2", "MNIST": "mnist"}
    made = {"Stripes": imc.datasets.stripes, "Halves": imc.datasets.halves, "Noise": imc.datasets.noise}
    return {name: loaded(data / folder) for name, folder in real.items()} | {
        name: [make(seed) for seed in range(generated)] for name, make in made.items()
    }


def scores(images, **options):
    return np.array([imc.score(image, **options) for image in images])


def to_bytes(values):
    return np.clip(np.rint(values), 0, 255).astype(np.uint8)


def with_noise(images, sigma):
    """Adds Gaussian noise, with `sigma` on a scale where white is 1."""
    random = np.random.default_rng(0)
    return [to_bytes(image + random.normal(0, 255 * sigma, image.shape)) for image in images]


def shrunk(images, side):
    return [imc.load(image, size=side) for image in images]


def jpeg(image, quality):
    buffer = io.BytesIO()
    Image.fromarray(image).save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def side_by_side(jobs, rounds=7):
    """Seconds an item for each job, a (function, items) pair: the median of interleaved rounds."""
    seconds = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, (function, items) in jobs.items():
            start = time.perf_counter()
            for item in items:
                function(item)
            seconds[name].append((time.perf_counter() - start) / len(items))
    return {name: float(np.median(values)) for name, values in seconds.items()}


def measured(command):
    """A command's seconds and peak megabytes. It starts from a small process, to inherit no peak."""
    program = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6)
"""
    return tuple(map(float, subprocess.check_output([sys.executable, "-c", program, *command]).split()))


def table(title, header, rows):
    """Prints Markdown, ready for the docs."""
    print(f"\n## {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print(
            "| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row) + " |"
        )
    print(end="", flush=True)
