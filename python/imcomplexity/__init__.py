"""How complex is an image? `score` measures its meaningful structure in bits, and gives noise 0."""

import importlib
from typing import TYPE_CHECKING

from ._native import VERSION as __version__
from ._native import ImageError
from .batches import iter_scores, score_batch, score_many, score_tiles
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
    "iter_scores",
    "load",
    "score",
    "score_batch",
    "score_many",
    "score_tiles",
]

if TYPE_CHECKING:
    from . import datasets
else:

    def __getattr__(name):
        """Imports the public modules on first use, so that the package starts fast."""
        if name in __all__:
            return importlib.import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
