"""Generated images whose content is known."""

import numpy as np

from imcomplexity.datasets import shapes


def with_emblem(kind, seed, side=200):
    """Random clutter with the emblem of `kind` at a random place, and the mask of that place."""
    pixels, mask = shapes(25, seed, side), np.zeros((side, side), bool)
    top, left = np.random.default_rng(seed).integers(0, side - 110, 2)
    mask[top : top + 110, left : left + 110] = True
    pixels[mask] = shapes(60, 1000 + kind, 110).reshape(-1, 3)
    return pixels, mask
