"""How complex is an image? `score` measures its meaningful structure in bits, and gives noise 0."""

from typing import TYPE_CHECKING

# It notes which process imported us, so it cannot wait.
from . import threads  # noqa: F401
from ._native import VERSION as __version__
from ._native import ImageError
from .extras import lazy

__all__ = [
    "SCORE_VERSION",
    "Analysis",
    "ImageError",
    "Level",
    "__version__",
    "analyze",
    "backbones",
    "baselines",
    "compression",
    "datasets",
    "iter_scores",
    "layout",
    "load",
    "perceived",
    "score",
    "score_batch",
    "score_many",
    "score_tiles",
]

if TYPE_CHECKING:
    from . import backbones, baselines, compression, datasets, layout, perceived
    from . import composition as composition
    from . import pairwise as pairwise
    from .batches import iter_scores, score_batch, score_many, score_tiles
    from .images import load
    from .scoring import SCORE_VERSION, Analysis, Level, analyze, score
else:
    # Each name is imported on first use, so that packages which depend on this one start fast.
    __getattr__ = lazy(
        globals(),
        {
            **dict.fromkeys(["iter_scores", "score_batch", "score_many", "score_tiles"], "batches"),
            **dict.fromkeys(["SCORE_VERSION", "Analysis", "Level", "analyze", "score"], "scoring"),
            **{
                name: name
                for name in ["backbones", "baselines", "compression", "datasets", "layout", "perceived"]
            },
            # These need an extra, so they stay out of `__all__`, which `import *` and `help` would reach.
            **{name: name for name in ["composition", "pairwise"]},
            "load": "images",
        },
    )

    def __dir__():
        return __all__
