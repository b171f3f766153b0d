import csv
import io
from pathlib import Path

import numpy as np
import oracle
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import imcomplexity as imc
from imcomplexity.layout import arrange, balance

IMAGES = [imc.datasets.shapes(count, count) for count in range(30, 210, 20)]


@given(st.lists(st.floats(0, 100) | st.integers(1, 9), min_size=4, max_size=9), st.integers(1, 4))
def test_the_heaviest_page_is_that_of_exhaustive_search(loads, pages):
    found = balance(loads, pages)
    assert found.page_loads.max() <= 1.0011 * oracle.lightest_heaviest_page(loads, pages)
    assert list(dict.fromkeys(found.pages)) == list(range(pages))


@pytest.mark.parametrize(("count", "pages"), [(60, 20), (100, 7), (3000, 1000), (5000, 2)])
def test_many_images_come_near_the_mean_page(count, pages):
    totals = balance(np.random.default_rng(0).uniform(30, 90, count), pages).page_loads
    assert totals.max() < 1.02 * totals.mean()


def test_images_without_load_are_spread_too():
    assert np.bincount(balance([-5, 0, 0, -1, 0, 0], 3).pages).tolist() == [2, 2, 2]


@pytest.mark.parametrize(
    ("loads", "pages"), [([1, 2], 3), ([], 1), ([1], 0), ([1, np.nan], 1), ([[1, 2]], 1)]
)
def test_what_cannot_be_laid_out_is_refused(loads, pages):
    with pytest.raises(ValueError, match=r"pages|NaN"):
        balance(loads, pages)


def test_loads_are_the_upper_ends():
    assert (
        arrange(IMAGES, 3, coverage=0.8).loads.tolist()
        == imc.perceived.predict(IMAGES, coverage=0.8).upper.tolist()
    )


def test_the_command_goes_on_past_a_bad_file(cli, workspace):
    for number, image in enumerate(IMAGES):
        Image.fromarray(image).save(f"{number}.png")
    Path("0bad.jpg").write_text("junk")
    status, output, messages = cli("layout", ".", "--pages", 3)
    *rows, bad = csv.DictReader(io.StringIO(output))
    assert (status, bad["path"], bad["error"] in messages) == (1, "./0bad.jpg", True)
    expected = arrange(IMAGES, 3)
    assert {row["path"]: int(row["page"]) for row in rows} == {
        f"./{i}.png": page + 1 for i, page in enumerate(expected.pages)
    }
    assert float(rows[0]["page_load"]) == expected.page_loads[0]
    assert cli("layout", ".", "--pages", 11)[0] == 2
