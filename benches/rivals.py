"""Our version of the second paper's Table 1: the heads beside its baselines."""

import functools

import common
import numpy as np
import rated
from folds import COVERAGE, OUTPUT, examples, fold_masks, in_own_scale, split_three_ways
from scipy import special, stats
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import imcomplexity as imc
from imcomplexity.perceived import Model, conformal, evaluation, metrics, training


def ridge(features, target, rows, regressor=None):
    regressor = regressor or RidgeCV(np.logspace(-1, 5, 13))
    return make_pipeline(StandardScaler(), regressor).fit(features[rows], target[rows]).predict(features)


def resampled_ridge(features, target, train, seed):
    """One of the ensemble. Linear heads reach one optimum from any start, so each gets its own sample."""
    rows = np.random.default_rng(seed).choice(np.flatnonzero(train), train.sum())
    return ridge(features, target, rows, Ridge(features.shape[1]))


def table1(data):
    """Every image is tested once. Orders are taken within categories, by each method's percentiles there."""
    rows = examples(data, "dinov2-small")
    pixels = [imc.load(image) for image in rated.dataset(data, rated.SAVOIAS).images]
    classical = {
        name: np.array([[getattr(imc.baselines, name)(image)] for image in pixels])
        for name in ("edge_density", "local_entropy", "jpeg_bit_rate")
    }
    stages = np.split(examples(data, "resnet-50").features[:, :1536], [512], axis=1)
    found, own, scores = {}, {}, np.empty(len(pixels))
    for test in fold_masks(rows):
        train, calibration = split_three_ways(rows, test, 0)
        heads, scales = training.fit_heads(rows.where(train), "svg")
        target = training.on_scale(rows, scales)
        scores[test] = target[test]

        fitted = functools.partial(ridge, target=target, rows=train)
        energies = [fitted(stage.mean(axis=1, keepdims=True)) for stage in stages]
        members = [resampled_ridge(rows.features, target, train, seed) for seed in range(5)]
        means = {"constant": np.full(len(target), target[train].mean())}
        means |= {name.replace("_", " "): fitted(values) for name, values in classical.items()}
        means["activation energy"] = max(
            energies, key=lambda energy: metrics.spearman(energy[train], target[train])
        )
        means |= {"ridge": fitted(rows.features), "ours, mean only": heads(rows.features)[0]}
        methods = {
            name: (mean, np.full(len(mean), (mean - target)[calibration].std()), True)
            for name, mean in means.items()
        }
        methods["ensemble, its own spread"] = np.mean(members, axis=0), np.std(members, axis=0, ddof=1), False
        methods["ours, variance head"] = *heads(rows.features), False
        methods["ours, variance head, conformal"] = *heads(rows.features), True
        for name, (mean, sigma, conformalised) in methods.items():
            residuals = (abs(mean - target) / sigma)[calibration] if conformalised else None
            found.setdefault(name, []).append((test, mean, sigma, residuals))
            own.setdefault(name, scores.copy())[test] = in_own_scale(mean, rows.categories, scales)[test]

    def intervals(name, level):
        parts = np.empty((4, len(scores)))
        for test, mean, sigma, residuals in found[name]:
            reach = (
                special.ndtri(0.5 + level / 2) if residuals is None else conformal.quantile(residuals, level)
            )
            parts[:, test] = Model.interval(mean[test], sigma[test], reach)
        return imc.perceived.Prediction(*parts)

    def percentiles(values):
        ranks = np.empty(len(values))
        for name in set(rows.categories):
            members = rows.categories == name
            ranks[members] = (stats.rankdata(values[members]) - 0.5) / members.sum()
        return ranks

    lines, truth, rival = [], percentiles(rows.scores), percentiles(own["ridge"])
    svg = rows.categories == "svg"
    for name in sorted(found, key=lambda name: name.startswith("ours")):
        prediction = intervals(name, COVERAGE)
        order = percentiles(own[name])
        row = evaluation.of_order(order, truth, rows.ambiguity) | evaluation.of_intervals(
            prediction, scores, COVERAGE
        )
        ranks = [
            "{:.3f} ({:.2f} to {:.2f})".format(*(row[key + end] for end in ("", "_low", "_high")))
            for key in ("spearman", "kendall")
        ]
        ranks.append("" if name == "ridge" else f"{metrics.fisher_z_test(order, rival, truth):.1g}")
        ranks.append(f"{metrics.violations(prediction.mean[svg], rows.scores[svg], rows.ambiguity[svg]):.3f}")
        lines.append(
            [
                name,
                *([""] * 4 if name == "constant" else ranks),
                f"{row['picp']:.1%}",
                f"{row['mpiw']:.1f}",
                f"{row['ece']:.3f}",
                row["nll"],
                row["crps"],
            ]
        )
    header = [
        "Method",
        "Spearman",
        "Kendall",
        "p against ridge",
        "Violations on svg",
        "PICP",
        "MPIW",
        "ECE",
        "NLL",
        "CRPS",
    ]
    common.table("Table 1, on DINOv2-small", header, lines)
    curves = {name: (functools.partial(intervals, name), scores) for name in list(found)[-4:]}
    evaluation.figure(curves, 0.99).savefig(OUTPUT / "reliability.png")
