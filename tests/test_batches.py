"""Collections from Python: order, errors, memory, threads, processes and Ctrl-C."""

import io
import itertools
import multiprocessing
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageSequence

import imcomplexity as imc
from imcomplexity.threads import thread_count

thread_counts = pytest.mark.parametrize("threads", [1, 3])


@pytest.fixture(scope="module")
def pictures():
    return [imc.datasets.fractal(1.5, seed, size=64) for seed in range(12)]


@pytest.fixture(scope="module")
def expected(pictures):
    return [imc.score(picture) for picture in pictures]


@thread_counts
def test_any_iterable_keeps_its_order(pictures, expected, threads):
    for images in pictures, iter(pictures), np.array(pictures), np.array(pictures).transpose(0, 3, 1, 2):
        assert imc.score_many(images, threads=threads).tolist() == expected
    assert imc.score_many([], threads=threads).shape == (0,)


@thread_counts
def test_sources_may_be_refilled_or_closed_once_yielded(pictures, expected, threads):
    def refilled():
        frame = np.empty_like(pictures[0])
        for frame[:] in pictures:
            yield frame

    def closed():
        for picture in pictures:
            with io.BytesIO() as file:
                Image.fromarray(picture).save(file, "PNG")
                yield file

    pages = io.BytesIO()
    Image.fromarray(pictures[0]).save(
        pages, "TIFF", append_images=[*map(Image.fromarray, pictures[1:])], save_all=True
    )
    for images in refilled(), closed(), ImageSequence.Iterator(Image.open(pages)):
        assert imc.score_many(images, threads=threads).tolist() == expected


@thread_counts
def test_values_are_mapped_once(pictures, threads):
    options = {"value_range": (50, 200), "bands": (2, 2, 0)}
    found = imc.score_many([Image.fromarray(pictures[0])], threads=threads, **options)
    assert found.tolist() == [imc.score(pictures[0], **options)]


@thread_counts
@pytest.mark.parametrize(("bad", "name"), [("gone.png", "gone.png"), (b"junk", "image 2"), (None, "image 2")])
def test_a_bad_image_raises_or_gives_nan(pictures, expected, threads, bad, name):
    images = [*pictures[:2], bad, pictures[2]]
    with pytest.raises(imc.ImageError, match=f"^{name}: ") as raised:
        imc.score_many(images, threads=threads)
    assert raised.value.scores.tolist() == expected[:2]
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)
    np.testing.assert_array_equal(
        imc.score_many(images, threads=threads, errors="nan"), [*expected[:2], np.nan, expected[2]]
    )


def test_one_image_is_no_collection(pictures):
    for one in "photo.jpg", b"bytes", pictures[0], pictures[0][..., 0]:
        with pytest.raises(TypeError, match="iterable of images"):
            imc.score_many(one)


@thread_counts
def test_a_stream_reads_only_a_little_ahead(pictures, threads):
    taken = itertools.count()
    stream = imc.iter_scores((pictures[0] for _ in taken), threads=threads)
    assert len(list(itertools.islice(stream, 50))) == 50
    assert next(taken) <= 50 + 8 * threads


def test_batches_of_a_table(pictures, expected):
    columns = {"name": ["a", "b"], "image": [pictures[0], b"junk"]}
    for batch in columns, pd.DataFrame(columns):
        result = pickle.loads(pickle.dumps(imc.score_batch))(batch, "image")
        assert type(result) is type(batch)
        assert list(result) == ["name", "image", "score", "error"]
        np.testing.assert_array_equal(result["score"], [expected[0], np.nan])
        assert list(result["error"]) == ["", "not an image in a format that can be read"]


@thread_counts
def test_tiles_score_as_their_crops(scene, threads):
    expected = [
        [imc.score(scene[top : top + 100, left : left + 100]) for left in (0, 100, 124)] for top in (0, 100)
    ]
    assert imc.score_tiles(scene[:200], tile=100, threads=threads).tolist() == expected
    assert imc.score_tiles(scene[:90], threads=threads).tolist() == [[imc.score(scene[:90])]]


def test_a_scene_is_stretched_once(scene):
    values = np.hstack([scene // 40, scene.astype(np.uint16) * 100]) + 1000
    assert imc.score_tiles(values).tolist() == [
        [0, imc.score(values[:, 224:], value_range=(1000, values.max()))]
    ]


def test_many_python_threads(pictures):
    def work(picture):
        return imc.score(picture, method="paper", size=80, threads=2), *imc.score_many([picture] * 2)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, pictures)) == list(map(work, pictures))


def in_a_child(pictures):
    return imc.score_many(pictures, threads=2).tolist(), imc.score(pictures[0], method="paper", threads=2)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("start", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_child_processes_after_the_parent_has_used_threads(pictures, start, monkeypatch):
    monkeypatch.delenv("IMCOMPLEXITY_THREADS", raising=False)
    expected = in_a_child(pictures)
    with multiprocessing.get_context(start).Pool(1) as pool:
        assert pool.apply_async(in_a_child, [pictures]).get(60) == expected
        assert pool.apply(thread_count, [None]) == (1 if start == "fork" else thread_count(None))


def test_threads_from_the_environment(monkeypatch):
    monkeypatch.setenv("IMCOMPLEXITY_THREADS", "7")
    assert (thread_count(None), thread_count(2)) == (7, 2)
    monkeypatch.setenv("IMCOMPLEXITY_THREADS", "many")
    with pytest.raises(ValueError, match="IMCOMPLEXITY_THREADS"):
        thread_count(None)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize(
    "call", ["score(image, threads=1", "score(image, threads=2", "score_many([image] * 9, threads=2"]
)
def test_ctrl_c_ends_a_call_that_would_take_many_minutes(call):
    program = f"""
import signal, imcomplexity as imc
signal.signal(signal.SIGINT, signal.default_int_handler)
image = imc.load(imc.datasets.fractal(1.5), size=2000)
print(flush=True)
imc.{call}, method="paper", n_init=100, size=None)
"""
    with subprocess.Popen(
        [sys.executable, "-c", program], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        try:
            child.stdout.readline()
            time.sleep(0.5)
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=20)[1]
        finally:
            child.kill()
