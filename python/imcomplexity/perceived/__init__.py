"""The complexity that people perceive, with calibrated intervals, after Betke (2021), sections 4 to 6."""

from typing import TYPE_CHECKING

from ..extras import lazy
from .local import local_map
from .model import Model, Prediction, load_model
from .predicting import predict

__all__ = ["Model", "Prediction", "load_model", "local_map", "predict"]

if TYPE_CHECKING:
    from .data import Dataset as Dataset
    from .data import read_dataset as read_dataset
    from .evaluation import evaluate as evaluate
    from .training import train as train
else:
    # These need SciPy, which predicting does not.
    __getattr__ = lazy(
        globals(),
        {"Dataset": "data", "read_dataset": "data", "evaluate": "evaluation", "train": "training"},
        needs=("scipy", "votes"),
    )
