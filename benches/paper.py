"""Tables 1 to 4 and Figures 5, 6 and 8 of Mahon and Lukasiewicz, for both methods.

The figures are written into the current folder.
"""

import functools

import common
import numpy as np
from common import scores, table

import imcomplexity as imc
from imcomplexity import plots

# The printed figures match entropies from 30% of the windows.
METHODS = {"paper": {"method": "paper", "subsample": 0.3}, "default": {}}
BASELINES = (
    "khan2021",
    "machado2015",
    "redies2012",
    "entropy",
    "fractal_dimension",
    "jpeg_ratio",
    "glcm_entropy",
)
LEVELS = ["Level 1", "Level 2", "Level 3", "Level 4"]
sets_of = functools.cache(common.paper_sets)


def mean_levels(images, **options):
    analyses = (imc.analyze(image, **options) for image in images)
    return np.mean(
        [[level.weight * level.entropy for level in analysis.levels] for analysis in analyses], axis=0
    )


def scaled(columns):
    """As in the paper, 1 is the highest value that a measure gives any image."""
    return [np.mean(column) / max(map(max, columns)) for column in columns]


def draw(name, x, xlabel, curves):
    """`curves` has, for each method, a line for each label."""
    figure = plots.new_figure(9, 3.6)
    for axes, (method, lines) in zip(figure.subplots(1, 2, sharey=True), curves.items(), strict=True):
        for label, y in lines.items():
            axes.plot(x, y, "o-", markersize=3, label=label)
        axes.set(title=method, xlabel=xlabel, ylabel="bits")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    plots.save(figure, name)


def table1(data):
    sets = sets_of(data)
    rows = [
        (name, *scaled([scores(images, **options) for images in sets.values()]))
        for name, options in METHODS.items()
    ]
    for name in BASELINES:
        rows.append(
            (name, *scaled([[*map(getattr(imc.baselines, name), images)] for images in sets.values()]))
        )
    table("Table 1", ["Measure", *sets], rows)


def table2(data):
    sets, rows = sets_of(data), []
    for name, ablation in {"no MDL": {"fixed_clusters": 5}, "no patch": {"entropy_of": "labels"}}.items():
        for method, options in METHODS.items():
            rows.append(
                (
                    f"{name}, {method}",
                    *scaled([scores(images, **options, **ablation) for images in sets.values()]),
                )
            )
    table("Table 2", ["Ablation", *sets], rows)


def table3(data):
    full, rows = sets_of(data)["ImageNet"], []
    for name, images in {"full resolution": full, "32×32": common.shrunk(full, 32)}.items():
        for method, options in METHODS.items():
            levels = mean_levels(images, **options)
            rows.append((f"{name}, {method}", *levels, levels.sum()))
    table("Table 3", ["ImageNet", *LEVELS, "Total"], rows)


def table4_and_figure8(data):
    dimensions = [tenths / 10 for tenths in range(11, 20)]
    fractals = [[imc.datasets.fractal(dimension, seed) for seed in range(5)] for dimension in dimensions]
    settings = METHODS | {"paper": METHODS["paper"] | {"n_init": 10}}
    levels = {
        name: np.array([mean_levels(images, **options) for images in fractals])
        for name, options in settings.items()
    }
    rows = [
        (f"{d}, {name}", row.sum(), *row)
        for name in levels
        for d, row in zip(dimensions, levels[name], strict=True)
    ]
    table("Table 4", ["Dimension", "Total", *LEVELS], rows)
    draw(
        "figure8.png",
        dimensions,
        "fractal dimension",
        {k: dict(zip(LEVELS, v.T, strict=True)) for k, v in levels.items()},
    )


def figure5(data):
    sets = sets_of(data)
    curves = {
        method: {name: mean_levels(sets[name], **options) for name in sets}
        for method, options in METHODS.items()
    }
    draw("figure5.png", ["4", "8", "16", "32"], "patch size", curves)


def figure6(data):
    sets, sigmas = sets_of(data), [0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5]

    def means(name, options):
        return [scores(common.with_noise(sets[name][:54], sigma), **options).mean() for sigma in sigmas]

    curves = {
        method: {name: means(name, options) for name in list(sets)[:3]} for method, options in METHODS.items()
    }
    draw("figure6.png", sigmas, "σ of the added noise", curves)


if __name__ == "__main__":
    common.run(__doc__, table1, table2, table3, table4_and_figure8, figure5, figure6)
