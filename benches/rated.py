"""The public images that people rated, and the recipe of the shipped models."""

import numpy as np

import imcomplexity as imc
from imcomplexity.perceived import Dataset, read_dataset

# Art and suprematism are for non-commercial research only, so no shipped model learns from them.
SHIPPED_ON = "svg", "advertisement", "interior", "objects", "scenes"
UNSEEN = "art", "suprematism"
SAVOIAS = "advertisement", "art", "interior", "objects", "scenes", "suprematism"


def dataset(data, categories, with_svg=True):
    """svg, with its votes and its scores times 100, and then these categories of SAVOIAS."""
    svg, savoias = read_dataset(data / "svg"), read_dataset(data / "savoias")
    svg = svg if with_svg else Dataset([], [])
    kept = np.isin(savoias.categories, categories)
    return Dataset(
        [*svg.images, *np.array(savoias.images)[kept].tolist()],
        [*np.multiply(svg.scores, 100), *np.array(savoias.scores)[kept]],
        ["svg"] * len(svg.images) + np.array(savoias.categories)[kept].tolist(),
        svg.votes,
    )


def shipped_model(data, backbone):
    """svg's scores were computed from its votes, so learning from both would count it twice."""
    return imc.perceived.train(dataset(data, SHIPPED_ON)._replace(votes=None), backbone, reference="svg")
