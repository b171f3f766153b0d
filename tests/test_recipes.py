"""The code of docs/recipes.md, run as it stands."""

import re
import tarfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from local_ray import local_ray
from numpy.testing import assert_array_equal
from PIL import Image

import imcomplexity as imc

RECIPES = (Path(__file__).parents[1] / "docs" / "recipes.md").read_text(encoding="utf-8")


def follow(heading):
    variables = {}
    exec(re.search(rf"## {heading}.*?```python\n(.*?)```", RECIPES, re.DOTALL)[1], variables)
    return variables


@pytest.fixture
def expected(workspace):
    Path("photos").mkdir()
    for seed in range(9):
        Image.fromarray(imc.datasets.fractal(1.5, seed, size=80)).save(f"photos/{seed}.jpg")
    Path("photos/bad.jpg").write_text("no image")
    paths = sorted(Path("photos").iterdir())
    return dict(zip(paths, imc.score_many(paths, errors="nan"), strict=True))


def test_tar_shards(expected):
    with tarfile.open("shard.tar", "w") as shard:
        shard.add("photos")
    scores = follow("Tar shards")["scores"]
    assert_array_equal([scores[path.as_posix()] for path in expected], list(expected.values()))


def test_parquet(expected):
    pq.write_table(pa.table({"image": [path.read_bytes() for path in expected] + [None]}), "images.parquet")
    assert_array_equal(follow("A Parquet column")["scores"], [*expected.values(), np.nan])


@pytest.mark.heavy
@pytest.mark.filterwarnings("default")
def test_ray(expected):
    with local_ray():
        follow("Many machines")
    table = pq.read_table("scores").sort_by("path")
    assert_array_equal(table["score"].to_numpy(), list(expected.values()))
    assert [bool(error) for error in table["error"].to_pylist()] == [False] * 9 + [True]
