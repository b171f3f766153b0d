"""How complex is an image? `score` measures its meaningful structure in bits, and gives noise 0."""

import importlib
from typing import TYPE_CHECKING

# It notes which process imported us, so it cannot wait.
from . import threads  # noqa: F401
from ._native import VERSION as __version__
from ._native import ImageError

__all__ = [
    "SCORE_VERSION",
    "Analysis",
    "ImageError",
    "Level",
    "__version__",
    "analyze",
    "baselines",
    "datasets",
    "iter_scores",
    "load",
    "score",
    "score_batch",
    "score_many",
    "score_tiles",
]

if TYPE_CHECKING:
    from . import baselines, datasets
    from . import pairwise as pairwise
    from .batches import iter_scores, score_batch, score_many, score_tiles
    from .images import load
    from .scoring import SCORE_VERSION, Analysis, Level, analyze, score
else:
    # Each name is imported on first use, so that packages which depend on this one start fast.
    _HOMES = {
        **dict.fromkeys(["iter_scores", "score_batch", "score_many", "score_tiles"], "batches"),
        **dict.fromkeys(["SCORE_VERSION", "Analysis", "Level", "analyze", "score"], "scoring"),
        "load": "images",
    }

    def __getattr__(name):
        # It needs an extra, so `import *` and `help` must not reach it.
        if name not in (*__all__, "pairwise"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = importlib.import_module(f".{_HOMES.get(name, name)}", __name__)
        globals()[name] = getattr(module, name) if name in _HOMES else module
        return globals()[name]

    def __dir__():
        return __all__
