"""Compression and layout."""

import functools
import io
import sys
import tempfile
from pathlib import Path

import common
import numpy as np
import rated
from PIL import Image
from skimage.metrics import structural_similarity

import imcomplexity as imc
from imcomplexity import compression, layout
from imcomplexity.perceived import splits, training
from imcomplexity.perceived.examples import extract

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import charts
import oracle

METHODS = {
    "mean and width": compression.compress,
    "mean only": functools.partial(compression.compress, mix=1),
    "one dead zone everywhere": lambda pixels, budget: compression.encode(
        Image.fromarray(pixels), np.full((1, 1), 1.5), budget
    ),
}


def versions(pixels, quality):
    """Each method's pixels, within the bytes of plain JPEG at this quality."""
    plain = charts.optimised(pixels, quality)
    files = {"plain JPEG": plain} | {name: method(pixels, len(plain)) for name, method in METHODS.items()}
    return {name: imc.load(content, size=None) for name, content in files.items()}


def compare(title, columns, images, qualities, measure):
    lines = []
    for quality in qualities:
        found = {}
        for pixels, *more in images:
            for name, version in versions(pixels, quality).items():
                found.setdefault(name, []).append(measure(version, pixels, *more))
        for name, values in found.items():
            lines.append([quality, name, *map(str.format, columns.values(), np.mean(values, axis=0))])
    common.table(title, ["Bytes of quality", "Method", *columns], lines)


def text(_):
    def measure(version, pixels, labels):
        mask = charts.mask_of(labels)
        read = np.mean(charts.read_rightly(version, labels))
        return read, charts.psnr(version, pixels, mask), charts.psnr(version, pixels, ~mask)

    columns = {"Labels read": "{:.1%}", "Text, dB": "{:.2f}", "The rest, dB": "{:.2f}"}
    compare("60 charts", columns, [charts.chart(seed) for seed in range(60)], (5, 10, 20, 50), measure)


def photos(data):
    def measure(version, pixels, heavy):
        similarity = structural_similarity(version, pixels, channel_axis=2)
        return *(charts.psnr(version, pixels, mask) for mask in (heavy, ~heavy, ...)), similarity

    images = []
    for path in common.files(data / "photos"):
        pixels, found = imc.load(path, size=None), imc.perceived.local_map(path)
        weights = Image.fromarray(np.float32(found.mean + found.upper - found.lower))
        weights = np.asarray(weights.resize(pixels.shape[1::-1]))
        images.append((pixels, weights > np.quantile(weights, 0.75)))
    columns = dict.fromkeys(["Top quarter by weight, dB", "The rest, dB", "All, dB"], "{:.2f}") | {
        "SSIM": "{:.3f}"
    }
    compare("50 photos", columns, images, (20, 50), measure)


def speed(data):
    """12 megapixels: photos side by side at their own size, and one photo enlarged."""
    tiles = [imc.load(path, size=(500, 375)) for path in common.files(data / "photos")]
    mosaic = np.vstack(
        [np.hstack([tiles[(8 * row + column) % 50] for column in range(8)]) for row in range(8)]
    )
    lines = []
    for name, pixels in ("mosaic", mosaic), ("enlarged", imc.load(tiles[0], size=(4000, 3000))):
        image = Image.fromarray(pixels)
        for quality in 10, 50, 90:
            budget = len(charts.optimised(pixels, quality))
            jobs = {
                "plain": (lambda image: image.save(io.BytesIO(), "JPEG"), [image]),
                "ours": (functools.partial(compression.compress, max_bytes=budget), [image]),
            }
            seconds = common.side_by_side(jobs, 5)
            with tempfile.TemporaryDirectory() as folder:
                image.save(f"{folder}/in.jpg", quality=95)
                words = "compress", f"{folder}/in.jpg", "--bytes", str(budget), "-o", f"{folder}/out.jpg"
                command, megabytes = common.measured([sys.executable, "-m", "imcomplexity", *words])
            ratios = (f"{one / seconds['plain']:.0f}" for one in (seconds["ours"], command))
            lines.append(
                [name, f"{budget / 1000:.0f}", f"{1000 * seconds['plain']:.0f}", *ratios, f"{megabytes:.0f}"]
            )
    header = ["Image", "Budget, kB", "One plain encode, ms", "compress, times that", "The command", "Peak MB"]
    common.table("Speed", header, lines)


def optimum(_):
    random, gaps = np.random.default_rng(0), []
    for count, pages in [(14, 2), (12, 3), (10, 4), (9, 5)] * 100:
        loads = random.uniform(5, 100, count)
        gaps.append(
            layout.balance(loads, pages).page_loads.max() / oracle.lightest_heaviest_page(loads, pages) - 1
        )
    print(f"\nOver {len(gaps)} small cases, the heaviest page is at most {max(gaps):.2%} above the optimum.")
    cases = {
        (count, pages): random.uniform(5, 100, count)
        for count, pages in [(40, 12), (1000, 250), (100_000, 25_000)]
    }
    for (count, pages), loads in cases.items():
        job = functools.partial(layout.balance, pages=pages)
        seconds, totals = common.side_by_side({"": (job, [loads])}, 1)[""], job(loads).page_loads
        print(
            f"{count:,} images on {pages:,} pages: {seconds:.2f} s, "
            f"{totals.max() / totals.mean() - 1:.2%} above the mean page"
        )


def overruns(data):
    """Five models, as the shipped one is made, each lay out the SAVOIAS images that it has not seen."""
    rows = extract(rated.dataset(data, rated.SAVOIAS)._replace(votes=None), imc.backbones.get("builtin"))
    folds, random, found = splits.folds(rows.fingerprints, rows.categories, 0), np.random.default_rng(0), {}
    for fold in range(5):
        model = training.fit(rows.where(folds != fold), None, reference="svg")
        test = rows.where((folds == fold) & (rows.categories != "svg"))
        scores = np.maximum(training.on_scale(test, model.scales), 0)
        prediction = model.interval(*model.heads(test.features), model.quantile(0.9))
        for count in [8, 24, 48] * 40:
            chosen = random.choice(len(scores), count, replace=False)
            for name in "upper", "mean":
                plan = layout.balance(getattr(prediction, name)[chosen], 6)
                real = np.bincount(plan.pages, scores[chosen])
                figures = np.mean(real > plan.page_loads), plan.page_loads.max(), real.max()
                found.setdefault((count, name), []).append(figures)
    lines = [
        [*key, *map(str.format, ["{:.1%}", "{:.0f}", "{:.0f}"], np.mean(values, axis=0))]
        for key, values in found.items()
    ]
    common.table(
        "Six pages",
        ["Images", "Planned on", "Pages over their plan", "Heaviest, planned", "Heaviest, by the crowd"],
        lines,
    )


if __name__ == "__main__":
    common.run(__doc__, text, photos, speed, optimum, overruns)
