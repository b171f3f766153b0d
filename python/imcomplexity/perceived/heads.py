"""From a feature map to a mean and a deviation (equations 4 and 5)."""

from typing import NamedTuple

import numpy as np

from ..images import Array

SIGMA_MIN = 0.05
"""In units of the training scores' standard deviation."""


def pooled(features: Array) -> Array:
    """Each channel's mean over the places, then each one's standard deviation."""
    places = features.reshape(-1, features.shape[-1]).astype(np.float64)
    mean = places.mean(axis=0)
    places -= mean
    return np.concatenate([mean, np.sqrt(np.einsum("ij,ij->j", places, places) / len(places))])


def variance_of(output: Array) -> Array:
    return np.asarray(np.logaddexp(0, output) + SIGMA_MIN**2)


def standardised(features: Array, centre: Array, spread: Array) -> Array:
    """Clipped, or an image unlike any in training, such as stripes, would land far off the scale."""
    return np.asarray(np.clip((features - centre) / spread, -3, 3))


class Heads(NamedTuple):
    """Two linear functions of standardised, pooled features. The last weight of each is its bias."""

    centre: Array
    spread: Array
    mean: Array
    variance: Array
    unit: float
    """The standard deviation of the training scores."""

    def __call__(self, features: Array) -> tuple[Array, Array]:
        if features.shape[-1] != len(self.mean) - 1:
            raise ValueError(
                f"the model was trained on {len(self.mean) // 2} channels, "
                f"and its backbone gives {features.shape[-1] // 2}"
            )
        inputs = standardised(features, self.centre, self.spread)
        mean, output = (inputs @ weights[:-1] + weights[-1] for weights in (self.mean, self.variance))
        return mean, self.unit * np.sqrt(variance_of(output))
