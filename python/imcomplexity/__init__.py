"""How complex is an image? `score` measures its meaningful structure in bits, and gives noise 0."""

from . import datasets
from ._native import VERSION as __version__
from ._native import ImageError
from .images import load
from .scoring import SCORE_VERSION, Analysis, Level, analyze, score

__all__ = [
    "SCORE_VERSION",
    "Analysis",
    "ImageError",
    "Level",
    "__version__",
    "analyze",
    "datasets",
    "load",
    "score",
]
