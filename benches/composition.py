"""Clustering by composition: purity, the supplement's claims, steering and speed."""

import csv
import math
import sys
import tempfile
from pathlib import Path

import common
import numpy as np
from PIL import Image
from skimage.feature import hog
from sklearn.cluster import KMeans

import imcomplexity as imc
from imcomplexity.composition import Collection, clustering

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import planting

SUBSETS, SEEDS = (4, 7, 10, 20), range(3)


def subset(data, classes):
    rows = list(csv.DictReader((data / "caltech" / f"subset{classes}.csv").read_text().splitlines()))
    return [data / "caltech" / row["image"] for row in rows], np.array([row["label"] for row in rows])


def quality(labels, classes, counted):
    """Purity, the same over the `counted` images alone, and the F-measure of each class's best group."""
    index = np.unique(classes, return_inverse=True)[1]
    table = np.array(
        [np.bincount(index[labels == label], minlength=index.max() + 1) for label in range(labels.max() + 1)]
    )
    right = table.argmax(axis=1)[labels] == index
    f = (2 * table / (table.sum(axis=0) + table.sum(axis=1, keepdims=True))).max(axis=0)
    return (
        right.mean(),
        right[counted].mean() if counted.any() else np.nan,
        f @ table.sum(axis=0) / len(index),
    )


def compare(data, title, methods):
    """Each method takes the paths and gives a function of the number of classes and a seed."""
    tuned_on, lines = [*subset(data, 4)[1], *subset(data, 7)[1]], []
    for name, prepare in methods.items():
        cells = []
        for count in SUBSETS:
            paths, classes = subset(data, count)
            run = prepare(paths)
            purity, others, f = np.mean(
                [quality(run(count, seed), classes, ~np.isin(classes, tuned_on)) for seed in SEEDS], axis=0
            )
            cells.append(f"{purity:.3f} / {f:.2f}" + f" ({others:.3f})" * (count > 7))
        lines.append([name, *cells])
    common.table(f"{title}: purity / F-measure (purity on classes not tuned on)", ["Method", *SUBSETS], lines)


def k_means(describe):
    def prepare(paths):
        points = np.array([describe(path) for path in paths])
        return lambda count, seed: KMeans(count, n_init=10, random_state=seed).fit_predict(points)

    return prepare


def ours(backbone):
    return lambda paths: (
        lambda count, seed: imc.composition.cluster(paths, count, seed, backbone=backbone).labels
    )


def purity(data):
    methods = {
        "composition": ours(None),
        "k-means on width and height": k_means(lambda path: Image.open(path).size),
        "k-means on one HOG vector": k_means(
            lambda path: hog(imc.load(path, size=128), 9, (16, 16), (2, 2), channel_axis=2)
        ),
    }
    compare(data, "Without a network", methods)


def deep(data):
    network, maps = imc.backbones.get("dinov2-small:12"), {}

    def features(pixels):
        """Every seed and subset needs the same maps."""
        key = hash(pixels.tobytes())
        if key not in maps:
            maps[key] = network.extract(pixels)
        return maps[key]

    def pooled(path):
        mean = features(imc.load(path)).mean(axis=(0, 1))
        return mean / np.linalg.norm(mean)

    compare(
        data,
        "DINOv2-small",
        {"composition, deep": ours(features), "k-means on pooled features": k_means(pooled)},
    )


def suggested(data):
    found = [[imc.composition.cluster(subset(data, count)[0]).n_clusters for count in SUBSETS]]
    common.table("Suggested number of groups, by number of classes", SUBSETS, found)


def claims(_):
    lines = []
    for delta in 0.5, 0.1, 0.02:
        samples = math.ceil(10 * math.log(1 / delta))
        rates = [planting.found_between_two(shapes, samples, 3000) for shapes in ([(5, 8)], [(4, 5)] * 2)]
        rates.append(planting.found_among_many(samples, 3000))
        lines.append([samples, *(f"{rate:.1%}" for rate in [1 - delta, *rates])])
    common.table("A planted tenth is found", ["Samples", "Promised", "Claim 1", "Claim 2", "Claim 3"], lines)
    print(f"\nClaim 4, 2,000 images in 4 classes: {planting.connected_in_one_round(2000, 4):.1%} connected")


def steering(data):
    (paths, classes), lines = subset(data, 20), []
    usual, samples = clustering.budget(len(paths), 20)
    for partners in 3, 8, usual:
        cells = []
        for steered in 0, round(0.8 * partners):
            purities = []
            for seed in SEEDS:
                collection = Collection(paths, seed=seed)
                pairs = sum(collection.search(partners, steered, samples) for _ in range(clustering.ROUNDS))
                labels = clustering.grouped(collection, 20, seed).labels
                purities.append(quality(labels, classes, labels < 0)[0])
            cells += [f"{pairs:,}", f"{np.mean(purities):.3f}"]
        lines.append([partners, *cells])
    common.table("Purity on 20 classes", ["Partners a round", "Pairs", "Uniform", "Pairs", "Steered"], lines)


def speed(data):
    paths, lines = subset(data, 20)[0], []
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for copy in range(10):
            Path(folder, str(copy)).mkdir()
            for number, path in enumerate(paths):
                # Exact copies would count once, so each of the other nine is cropped in its own way.
                image, target = Image.open(path), Path(folder, str(copy), f"{number}.jpg")
                margins = random.uniform(0, 0.1, 4) * np.tile(image.size, 2) * [1, 1, -1, -1]
                if copy:
                    image.crop((margins + np.array([0, 0, *image.size])).tolist()).save(
                        target, quality=80 + copy
                    )
                else:
                    target.write_bytes(path.read_bytes())
        for name, images in ("1,230", Path(folder, "0")), ("12,300", folder):
            decoding = common.side_by_side({"": (lambda path: Image.open(path).load(), paths)})[""] * len(
                paths
            )
            seconds, megabytes = common.measured(
                [sys.executable, "-m", "imcomplexity", "cluster", images, "-k", "20"]
            )
            lines.append([name, f"{seconds:.1f}", f"{seconds / decoding:.0f}", f"{megabytes:.0f}"])
    common.table("The cluster command", ["Images", "Seconds", "Times decoding 1,230 files", "Peak MB"], lines)


if __name__ == "__main__":
    common.run(__doc__, purity, deep, suggested, claims, steering, speed)
