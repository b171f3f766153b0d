"""The rated images as features, and models trained on parts of them."""

import functools
import pickle
from pathlib import Path

import numpy as np
import rated

import imcomplexity as imc
from imcomplexity.perceived import metrics, splits, training
from imcomplexity.perceived.examples import extract

OUTPUT = Path(__file__).parents[1] / "target" / "benches"
COVERAGE = 0.9


@functools.cache
def with_votes(data, backbone):
    """All 1,418 images. A network takes minutes over them, so its features are kept on disk."""
    chosen = imc.backbones.get(backbone)
    kept = OUTPUT / f"{chosen.name.replace(':', '-')}.pickle"
    if backbone == "builtin" or not kept.exists():
        OUTPUT.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(pickle.dumps(extract(rated.dataset(data, rated.SAVOIAS), chosen)))
    return pickle.loads(kept.read_bytes())


def without_votes(rows):
    return rows._replace(pairs=rows.pairs.where(np.arange(0)))


def examples(data, backbone):
    """As for the shipped models."""
    return without_votes(with_votes(data, backbone))


def fold_masks(rows, seed=0):
    folds = splits.folds(rows.fingerprints, rows.categories, seed)
    return [folds == fold for fold in range(5)]


def in_own_scale(predicted, categories, scales):
    """Each fold maps the categories in its own way, so predictions pool only once they are mapped back."""
    offsets, slopes = np.array([scales[name] for name in categories]).T
    return (predicted - offsets) / slopes


def cross_validated(rows):
    predicted = np.empty(len(rows.scores))
    for test in fold_masks(rows):
        heads, scales = training.fit_heads(rows.where(~test), "svg")
        predicted[test] = in_own_scale(heads(rows.features[test])[0], rows.categories[test], scales)
    return predicted


def by_category(rows, predicted, categories, measure=metrics.spearman):
    return [
        measure(predicted[rows.categories == name], rows.scores[rows.categories == name])
        for name in categories
    ]


def calibrated(rows, seed=0, calibration=0.2):
    return training.fit(rows, None, calibration, reference="svg", seed=seed)


def predicted_on(model, rows, category=None):
    """The intervals, and the scores on the model's scale."""
    scores = training.on_scale(rows, model.scales)
    return model.interval(*model.heads(rows.features), model.quantile(COVERAGE, category)), scores


def split_three_ways(rows, test, seed):
    """Masks of the training and the calibration images, as `train` would part those outside `test`."""
    calibrates = np.zeros_like(test)
    calibrates[~test] = training.calibration_part(rows.where(~test), 0.2, 9, seed)
    return ~test & ~calibrates, calibrates
