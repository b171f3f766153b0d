"""Trains the shipped models again, in place."""

from pathlib import Path

import common
import rated

FOLDER = Path(__file__).parents[1] / "python" / "imcomplexity" / "perceived" / "models"


def builtin(data):
    rated.shipped_model(data, "builtin").save(FOLDER / "builtin.json")


def deep(data):
    rated.shipped_model(data, "deep").save(FOLDER / "deep.json")


if __name__ == "__main__":
    common.run(__doc__, builtin, deep)
