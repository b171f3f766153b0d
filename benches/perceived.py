"""Perceived complexity: accuracy, coverage, shifts, ablations and speed."""

import functools

import common
import numpy as np
import rated
from folds import (
    COVERAGE,
    by_category,
    calibrated,
    cross_validated,
    examples,
    fold_masks,
    predicted_on,
    split_three_ways,
    with_votes,
    without_votes,
)
from PIL import Image
from rivals import table1
from threadpoolctl import threadpool_limits

import imcomplexity as imc
from imcomplexity.perceived import Dataset, conformal, evaluation, metrics, splits
from imcomplexity.perceived.examples import extract

BOTH = "builtin", "dinov2-small"
BLOCKS = imc.backbones.NETWORKS["dinov2-small"].layers


def three(values):
    return [f"{value:.3f}" for value in values]


def accuracy(data):
    lines = []
    for backbone in "builtin", "dinov2-small", "resnet-50", "vit-b16":
        rows = examples(data, backbone)
        *six, svg = by_category(rows, cross_validated(rows), [*rated.SAVOIAS, "svg"])
        lines.append([backbone, *three([*six, np.mean(six), svg])])
    table = np.genfromtxt(data / "svg" / "scores.csv", delimiter=",", names=True)
    lines.append(["ICNet", *[""] * 7, *three([metrics.spearman(table["icnet"], table["score"])])])
    common.table("Spearman, 5-fold cross-validated", ["Backbone", *rated.SAVOIAS, "Mean", "svg"], lines)


def unseen(data):
    lines = []
    for model in "builtin", "deep":
        found = imc.perceived.evaluate(model, rated.dataset(data, rated.UNSEEN, with_svg=False))
        for row in found.rows[1:]:
            interval = "{spearman:.3f} ({spearman_low:.2f} to {spearman_high:.2f})".format(**row)
            lines.append(
                [model, row["subset"].split()[1], interval, f"{row['picp']:.1%}", f"{row['mpiw']:.1f}"]
            )
    common.table(
        "The shipped models on unseen categories", ["Model", "Category", "Spearman", "PICP", "MPIW"], lines
    )


def supervision(data):
    svg, lines = imc.perceived.read_dataset(data / "svg"), []
    for backbone in BOTH:
        rows = with_votes(data, backbone)
        both = rows.where(rows.categories == "svg")
        scale = imc.pairwise.fit(svg.votes)
        votes = both._replace(scores=scale.mu[np.argsort(scale.items)])
        scores = without_votes(both)
        lines.append(
            [
                backbone,
                *three(metrics.spearman(cross_validated(one), both.scores) for one in (scores, votes, both)),
            ]
        )
    common.table(
        "Spearman on svg alone, by what was learnt from", ["Backbone", "Scores", "Votes", "Both"], lines
    )


def coverage(data):
    import crepes

    lines = []
    for backbone in BOTH:
        rows, runs = examples(data, backbone), []
        for seed in range(20):
            test = fold_masks(rows, seed)[0]
            model, held_out = calibrated(rows.where(~test), seed), rows.where(test)
            prediction, scores = predicted_on(model, held_out)
            reference, targets = predicted_on(model, rows.where(split_three_ways(rows, test, seed)[1]))
            errors = targets - reference.mean
            plain = model.interval(
                prediction.mean, np.ones(len(scores)), conformal.quantile(abs(errors), COVERAGE)
            )
            peer = crepes.ConformalRegressor().fit(errors, sigmas=reference.sigma)
            theirs = peer.predict_int(prediction.mean, sigmas=prediction.sigma, confidence=COVERAGE)
            figures = [
                metrics.picp(prediction, scores),
                metrics.mpiw(prediction),
                metrics.picp(plain, scores),
                metrics.mpiw(plain),
            ]
            figures.append(abs(theirs - np.c_[prediction.lower, prediction.upper]).max())
            for own in False, True:
                parts = (
                    predicted_on(model, held_out.where(held_out.categories == name), name if own else None)
                    for name in ["svg", *rated.SAVOIAS]
                )
                figures += [metrics.picp(*part) for part in parts]
            runs.append(figures)
        runs = np.array(runs)
        mean = runs.mean(axis=0)
        lines.append(
            [
                backbone,
                f"{mean[0]:.1%} ± {runs[:, 0].std(ddof=1):.1%}",
                f"{mean[1]:.1f}",
                f"{mean[2]:.1%}",
                f"{mean[3]:.1f}",
                f"{runs[:, 4].max():.0e}",
                *(f"{part.min():.0%} to {part.max():.0%}" for part in (mean[5:12], mean[12:])),
            ]
        )
    header = [
        "Backbone",
        "PICP",
        "MPIW",
        "Unnormalised PICP",
        "Unnormalised MPIW",
        "Largest gap to crepes",
        "PICP by category",
        "The same, calibrated by category",
    ]
    common.table("90% intervals over 20 splits", header, lines)


def downscaled(image, short):
    return image.resize([round(side * min(short / min(image.size), 1)) for side in image.size])


def cropped(image):
    """To the middle 80% of its area."""
    left, top = (round(side * (1 - 0.8**0.5) / 2) for side in image.size)
    return image.crop((left, top, image.width - left, image.height - top))


def shifts(data):
    changes = {
        "none": lambda image: image,
        "short side 256": lambda image: downscaled(image, 256),
        "short side 112": lambda image: downscaled(image, 112),
        "crop to 80%": cropped,
    }
    paths, lines = np.array(rated.dataset(data, rated.SAVOIAS).images), []

    def add(backbone, name, spearman, prediction, scores):
        lines.append(
            [
                backbone,
                name,
                f"{spearman:.3f}",
                f"{metrics.picp(prediction, scores):.1%}",
                f"{metrics.mpiw(prediction):.1f}",
            ]
        )

    for backbone in BOTH:
        rows = examples(data, backbone)
        test = fold_masks(rows)[0]
        model, held_out = calibrated(rows.where(~test)), rows.where(test)
        for name, change in changes.items():
            images = [change(Image.open(path).convert("RGB")) for path in paths[test]]
            features = extract(Dataset(images, held_out.scores), imc.backbones.get(backbone)).features
            prediction, scores = predicted_on(model, held_out._replace(features=features))
            add(
                backbone,
                name,
                np.mean(by_category(held_out, prediction.mean, model.categories)),
                prediction,
                scores,
            )
        test = np.isin(rows.fingerprints, rows.fingerprints[np.argsort(-rows.ambiguity)[:20]])
        prediction, scores = predicted_on(calibrated(rows.where(~test)), rows.where(test))
        add(
            backbone,
            "most ambiguous tenth of svg",
            metrics.spearman(prediction.mean, scores),
            prediction,
            scores,
        )
        parts, scores = np.zeros((4, len(paths))), np.zeros(len(paths))
        for name in rated.SAVOIAS:
            test = rows.categories == name
            model = calibrated(rows.where(splits.first_copy(rows.fingerprints, rows.fingerprints[test]) < 0))
            parts[:, test] = predicted_on(model, rows.where(test))[0]
            scores[test] = evaluation.cross_fitted(rows.scores[test], parts[0, test])
        savoias = rows.categories != "svg"
        spearman = np.mean(by_category(rows, parts[0], rated.SAVOIAS))
        add(
            backbone,
            "each category left out",
            spearman,
            imc.perceived.Prediction(*parts[:, savoias]),
            scores[savoias],
        )
    common.table("Under shifts", ["Backbone", "Shift", "Spearman", "PICP", "MPIW"], lines)


def ablations(data):
    rows, spearmans = examples(data, "dinov2-small"), []
    blocks = rows.features.reshape(len(rows.scores), 2, len(BLOCKS), -1)
    for block in range(len(BLOCKS)):
        one = rows._replace(features=blocks[:, :, block].reshape(len(blocks), -1))
        spearmans.append(np.mean(by_category(one, cross_validated(one), rated.SAVOIAS)))
    common.table("One block of DINOv2-small", ["Block", *BLOCKS], [["Mean Spearman", *three(spearmans)]])
    rows, spearmans = examples(data, "resnet-50:1,2,3,4"), []
    for stage in np.split(rows.features.reshape(len(rows.scores), 2, -1), [256, 768, 1792], axis=2):
        one = rows._replace(features=stage.reshape(len(stage), -1))
        spearmans.append(np.mean(by_category(one, cross_validated(one), rated.SAVOIAS)))
    common.table("One stage of ResNet-50", ["Stage", 1, 2, 3, 4], [["Mean Spearman", *three(spearmans)]])
    rows, lines = examples(data, "builtin"), []
    for share in 0.02, 0.05, 0.1, 0.2, 0.4:
        tests = [fold_masks(rows, seed)[0] for seed in range(20)]
        runs = [
            predicted_on(calibrated(rows.where(~test), seed, share), rows.where(test))
            for seed, test in enumerate(tests)
        ]
        picps, widths = [metrics.picp(*run) for run in runs], [metrics.mpiw(run[0]) for run in runs]
        lines.append(
            [
                f"{share:.0%}",
                round(share * (~tests[0]).sum()),
                f"{np.mean(picps):.1%} ± {np.std(picps, ddof=1):.1%}",
                f"{np.mean(widths):.1f}",
            ]
        )
    common.table("Calibration size, on builtin, over 20 splits", ["Share", "Images", "PICP", "MPIW"], lines)


def extremes(data):
    kinds = {
        "black": [np.zeros((224, 224, 3), np.uint8)],
        "white": [np.full((224, 224, 3), 255, np.uint8)],
        "highest of 27 flat colours": [
            np.tile(np.uint8(colour) * np.uint8(127), (224, 224, 1)) for colour in np.ndindex(3, 3, 3)
        ],
        "white noise": [imc.datasets.noise()],
        "grey noise": [imc.datasets.noise()[..., 0]],
    }
    lines = [
        [
            model,
            np.median(imc.perceived.predict(common.files(data / "photos"), model).mean),
            *(imc.perceived.predict(images, model).mean.max() for images in kinds.values()),
        ]
        for model in ("builtin", "deep")
    ]
    common.table(
        "Blanks and noise",
        ["Model", "median photo", *kinds],
        [[name, *(f"{value:.0f}" for value in values)] for name, *values in lines],
    )


def speed(data):
    import torch

    torch.set_num_threads(1)
    paths, photos = common.files(data / "photos"), common.loaded(data / "photos")
    predict = functools.partial(imc.perceived.predict, threads=1)
    predict(photos[0], "deep")
    seconds = common.side_by_side(
        {
            "Pillow: decode and resize": (
                lambda path: Image.open(path).convert("RGB").resize((224, 224)),
                paths,
            ),
            "builtin, loaded": (predict, photos),
            "builtin, from the file": (predict, paths),
            "deep, loaded": (lambda photo: predict(photo, "deep"), photos[:5]),
        }
    )
    batch = common.side_by_side(
        {"builtin, files in a batch, two threads": (lambda all: predict(all, threads=2), [paths])}
    )
    seconds |= {name: value / len(paths) for name, value in batch.items()}
    pillow = seconds["Pillow: decode and resize"]
    common.table(
        "Speed",
        ["Job", "ms an image", "Times Pillow"],
        [[name, 1e3 * value, value / pillow] for name, value in seconds.items()],
    )


if __name__ == "__main__":
    # The heads' matrices are too small to gain from threads.
    with threadpool_limits(1, "blas"):
        common.run(
            __doc__, accuracy, unseen, supervision, table1, coverage, shifts, ablations, extremes, speed
        )
