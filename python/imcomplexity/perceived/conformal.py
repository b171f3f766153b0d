"""Split-conformal quantiles (equations 10 and 11)."""

import math
import numbers

import numpy as np

from ..images import Array

# Keeps 0.9 × 20 from rounding up to 19.
_SLACK = 1e-9


def images_needed(coverage: float) -> int:
    """The fewest calibration images that can promise `coverage`."""
    if not isinstance(coverage, numbers.Real) or not 0 < coverage < 1:
        raise ValueError(f"coverage must lie between 0 and 1, as 0.9 does, not {coverage!r}")
    return max(math.ceil(coverage / (1 - coverage) - _SLACK), 1)


def quantile(residuals: Array, coverage: float) -> float:
    """The size that a new residual stays within, with a probability of at least `coverage`."""
    if len(residuals) < (needed := images_needed(coverage)):
        raise ValueError(
            f"a coverage of {coverage} needs {needed} calibration images, and there are {len(residuals)}: "
            "ask for less, or train with more"
        )
    rank = min(max(math.ceil(coverage * (len(residuals) + 1) - _SLACK), 1), len(residuals))
    return float(np.sort(residuals)[rank - 1])
