"""Every figure about the score: speed, scaling, agreement, steadiness and noise."""

import collections
import csv
import functools
import os
import subprocess
import sys

import common
import numpy as np
import sklearn_baseline
from common import files, jpeg, loaded, scores, side_by_side, table, to_bytes, with_noise
from PIL import Image
from threadpoolctl import threadpool_limits

import imcomplexity as imc
from imcomplexity import _native

METHODS = ("fast", "paper")


def scorer(threads=1, simd="", **options):
    def score(image):
        os.environ["IMCOMPLEXITY_SIMD"] = simd
        return imc.score(image, threads=threads, **options)

    return score


def speed(data):
    paths = files(data / "photos")
    photos = [imc.load(path) for path in paths]
    jobs = {
        "default, one thread": scorer(),
        "default, two threads": scorer(2),
        **{f"default, {name} forced": scorer(simd=name) for name in _native.instruction_sets()},
        "paper, one thread": scorer(method="paper"),
        "paper, two threads": scorer(2, method="paper"),
        "scikit-learn baseline": sklearn_baseline.score,
    }
    jobs = {name: (function, photos) for name, function in jobs.items()} | {
        "default, from the file": (scorer(), paths),
        "`imc.load`: decode and resize": (imc.load, paths),
        "Pillow: decode and resize": (lambda path: Image.open(path).convert("RGB").resize((224, 224)), paths),
        "Pillow: decode": (lambda path: Image.open(path).load(), paths),
    }
    # The baseline takes minutes, so it sees every third photo once, between rounds of everything else.
    rounds, baseline = 5, jobs.pop("scikit-learn baseline")[0]
    with threadpool_limits(1):
        results = [
            side_by_side(jobs | {"scikit-learn baseline": (baseline, photos[3 * i :: 3 * rounds])}, 1)
            for i in range(rounds)
        ]
    seconds = {name: np.median([result[name] for result in results]) for name in jobs}
    seconds["scikit-learn baseline"] = np.mean([result["scikit-learn baseline"] for result in results])
    os.environ.pop("IMCOMPLEXITY_SIMD")
    rows = [
        (name, 1e3 * time, round(seconds["scikit-learn baseline"] / time)) for name, time in seconds.items()
    ]
    table(f"Speed on {len(paths)} photos", ["Job", "ms an image", "Times the baseline"], rows)


def kinds(data):
    photos, random = loaded(data / "photos"), np.random.default_rng(0)
    ramp = np.linspace(0, 255, 224)
    sets = {
        "photos": photos,
        "fine textures": loaded(data / "dtd2"),
        "uniform noise": [imc.datasets.noise(seed) for seed in range(10)],
        "photos under noise, σ = 0.1": with_noise(photos, 0.1),
        "photos under noise, σ = 0.3": with_noise(photos, 0.3),
        "gradient": [
            to_bytes(np.dstack(np.broadcast_arrays(ramp, ramp[:, None], (ramp + ramp[:, None]) / 2)))
        ]
        * 10,
        "rough fractals": [imc.datasets.fractal(1.9, seed) for seed in range(10)],
        "enlarged noise": [imc.load(random.integers(0, 256, (48, 48, 3), dtype=np.uint8)) for _ in range(10)],
        "blank": [np.zeros((224, 224, 3), np.uint8)] * 10,
    }
    seconds = side_by_side({name: (scorer(), images) for name, images in sets.items()})
    table(
        "Time by kind of image",
        ["Kind", "Times the photos' mean"],
        [(k, t / seconds["photos"]) for k, t in seconds.items()],
    )


# In a new process, whose peak memory Linux lets us reset once the image is there.
_SCALING = """
import re, sys, time, numpy as np
from imcomplexity import score
def kilobytes(name):
    return int(re.search(name + r":\\s+(\\d+)", open("/proc/self/status").read())[1])
side = int(sys.argv[1])
image = np.frombuffer(sys.stdin.buffer.read(), np.uint8).reshape(side, side, 3)
open("/proc/self/clear_refs", "w").write("5")
before, times = kilobytes("VmRSS"), []
for _ in range(max(3, 2_000_000 // side**2)):
    start = time.perf_counter()
    score(image, size=None, threads=1)
    times.append(time.perf_counter() - start)
print(np.median(times), (kilobytes("VmHWM") - before) * 1024)
"""


def scaling(data):
    """On mosaics of photos, so that the detail in a pixel is the same at every size."""
    tiles, rows = loaded(data / "photos") + loaded(data / "imagenet") + loaded(data / "svg"), []
    for side in 224, 512, 1024, 2048, 4096:
        count = -(-side // 224)
        mosaic = np.vstack([np.hstack(tiles[row * count :][:count]) for row in range(count)])[:side, :side]
        output = subprocess.check_output([sys.executable, "-c", _SCALING, str(side)], input=mosaic.tobytes())
        seconds, memory = map(float, output.split())
        rows.append(
            (side, 1e3 * seconds, round(1e9 * seconds / side**2), memory / 1e6, round(memory / side**2))
        )
    table("With no resizing", ["Side", "ms", "ns a pixel", "Working MB", "Bytes a pixel"], rows)


def agreement(data):
    totals = collections.defaultdict(list)
    with (data / "reference_scores.csv").open() as file:
        for row in csv.DictReader(file):
            totals[data / row["image"]].append(sum(float(row[f"level{i}"] or 0) for i in range(1, 5)))
    reference = [np.median(seeds) for seeds in totals.values()]
    gaps = {method: scores(totals, method=method) - reference for method in METHODS}
    rows = [(method, np.median(gap), np.median(abs(gap))) for method, gap in gaps.items()]
    table(
        f"Against the published program, {len(totals)} images",
        ["Method", "Median difference", "Median absolute"],
        rows,
    )

    sets = common.paper_sets(data)
    variants = {
        "fast": {},
        "paper": {"method": "paper"},
        "paper, subsample=0.3": {"method": "paper", "subsample": 0.3},
    }
    rows = [
        (name, *(scores(images, **options).mean() for images in sets.values()))
        for name, options in variants.items()
    ]
    table("Mean score", ["Method", *sets], rows)

    sets |= {name: loaded(data / name) for name in ("photos", "aerial")}
    rows = [(name, *np.percentile(scores(images), [5, 50, 95])) for name, images in sets.items()]
    table("Typical default scores", ["Set", "5%", "Median", "95%"], rows)

    photos = sets["photos"]
    changes = {"as they are": photos, "shrunk to 32×32": common.shrunk(photos, 32)}
    changes |= {f"noise of σ = {sigma}": with_noise(photos, sigma) for sigma in (0.05, 0.1, 0.3, 0.5)}
    table(
        "Mean default score of photos",
        ["Photos", "Bits"],
        [(k, scores(v).mean()) for k, v in changes.items()],
    )

    dimensions = [tenths / 10 for tenths in range(11, 20)]
    found = np.array([scores(imc.datasets.fractal(d, seed) for seed in range(200)) for d in dimensions])
    rows = [("Mean", *found.mean(axis=1)), ("Median", *np.median(found, axis=1))]
    table("Default scores of 200 fractals", ["Dimension", *dimensions], rows)


def steadiness(data):
    random = np.random.default_rng(0)
    changes = {
        "−1, 0 or +1 on every value": lambda image: to_bytes(image + random.integers(-1, 2, image.shape)),
        "JPEG at quality 95": functools.partial(jpeg, quality=95),
        "one pixel cropped, then resized": lambda image: image[1:, 1:],
    }
    images, rows = loaded(data / "imagenet") + loaded(data / "photos"), []
    for method, repeats in ("fast", 5), ("paper", 1):
        before = scores(images, method=method)
        for name, change in changes.items():
            moves = abs(
                np.array([scores(map(change, images), method=method) for _ in range(repeats)]) - before
            )
            rows.append((method, name, moves.mean(), np.percentile(moves, 95), f"{(moves > 5).mean():.1%}"))
    table(
        f"Change of score in bits, {len(images)} photos",
        ["Method", "Change", "Mean", "95th percentile", "Over 5 bits"],
        rows,
    )


def noise(data):
    random = np.random.default_rng(0)
    makers = {
        "uniform": lambda shape: random.integers(0, 256, shape),
        "Gaussian": lambda shape: random.normal(128, 40, shape),
        "two-valued": lambda shape: random.choice([0, 255], shape),
        "salt and pepper": lambda shape: random.choice([0, 128, 255], shape, p=[0.01, 0.98, 0.01]),
        "faint on a flat colour": lambda shape: random.normal(0, 1, shape) + [30, 90, 140][: shape[2]],
    }

    def samples(make, *sides):
        return [
            to_bytes(make((side, side, channels)) + np.zeros(3)) for side in sides for channels in (1, 3) * 5
        ]

    rows = []
    for name, make in makers.items():
        plain = samples(make, 224)
        saved = [jpeg(image, quality) for image in plain for quality in (75, 85, 95)]
        cases = plain, samples(make, 225, 256, 448, 1024), saved, samples(make, 64)
        rows.append((name, *(scores(images).max() for images in cases), scores(plain, method="paper").max()))
    header = [
        "Noise",
        "224×224",
        "225 to 1024 pixels",
        "JPEG, quality 75 to 95",
        "64×64, enlarged",
        "paper, 224×224",
    ]
    table("Highest score of white noise, in colour or grey", header, rows)

    rows = []
    for name in "imagenet", "photos", "cifar", "mnist", "dtd2", "aerial", "savoias":
        paths = files(data / name)
        rows.append(
            (
                name,
                len(paths),
                scores(paths).min(),
                scores(Image.open(path).convert("L") for path in paths).min(),
            )
        )
    table("Lowest score of real images", ["Set", "Images", "Colour", "Grey"], rows)


if __name__ == "__main__":
    common.run(__doc__, speed, kinds, scaling, agreement, steadiness, noise)
