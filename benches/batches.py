"""Collections: parallel speed-up, growth with the number of files, Ctrl-C and Ray."""

import functools
import multiprocessing
import runpy
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import common
import numpy as np
from common import files, loaded, side_by_side, table
from PIL import Image

import imcomplexity as imc

COMMAND = [sys.executable, "-m", "imcomplexity", "score"]


def linked(folder, paths, count):
    """A new folder of `count` links to `paths`, a thousand to a subfolder."""
    for index in range(count):
        path, link = paths[index % len(paths)], folder / f"{index // 1000:03}"
        link.mkdir(parents=True, exist_ok=True)
        (link / f"{index:06}{path.suffix}").symlink_to(path.resolve())
    return files(folder)


def mosaic(data, rows=14, columns=18):
    tiles = loaded(data / "imagenet") + loaded(data / "svg")
    return np.vstack([np.hstack(tiles[row * columns :][:columns]) for row in range(rows)])[:3000, :4000]


def plain_loop(paths, draft):
    return [imc.score(path, threads=1, draft=draft) for path in paths]


def speedup(data):
    rows = []
    with tempfile.TemporaryDirectory() as temporary, multiprocessing.get_context("spawn").Pool(2) as pool:
        root = Path(temporary)
        Image.fromarray(mosaic(data)).save(root / "large.jpg", quality=90)
        sets = {
            "photos": (files(data / "photos"), 2000, []),
            "32×32 PNGs": (files(data / "cifar"), 3000, []),
            "12-megapixel JPEGs": ([root / "large.jpg"], 100, []),
            "the same, `draft=True`": ([root / "large.jpg"], 100, ["--draft"]),
        }
        for number, (name, (originals, count, flags)) in enumerate(sets.items()):
            folder, draft = root / str(number), bool(flags)
            paths = linked(folder, originals, count)
            loop_over = functools.partial(plain_loop, draft=draft)
            jobs = {
                "loop": (loop_over, [paths]),
                "many": (functools.partial(imc.score_many, threads=2, draft=draft), [paths]),
                "command": (subprocess.check_output, [[*COMMAND, folder, "--threads", "2", *flags]]),
                # What the machine's two cores can give at best.
                "processes": (functools.partial(pool.map, loop_over), [[paths[: count // 2]] * 2]),
            }
            loop, *others = side_by_side(jobs).values()
            rows.append((name, count, 1e3 * loop / count, *(loop / seconds for seconds in others)))
    header = [
        "Files",
        "Number",
        "One-thread loop, ms a file",
        "`score_many`, times the loop",
        "Command, times the loop",
        "Two loops in two processes",
    ]
    table("On two threads", header, rows)


def growth(data):
    rows = []
    for count in 10_000, 100_000:
        with tempfile.TemporaryDirectory() as temporary:
            linked(Path(temporary, "in"), files(data / "cifar"), count)
            seconds, peak = common.measured([*COMMAND, f"{temporary}/in", "-o", f"{temporary}/out.csv"])
            rows.append((count, seconds, peak))
    table("The command on 32×32 PNGs, with a journal", ["Files", "Seconds", "Peak MB"], rows)


def interruption(data):
    rows = []
    with tempfile.TemporaryDirectory() as temporary:
        path = Path(temporary, "large.jpg")
        Image.fromarray(mosaic(data)).save(path)
        linked(Path(temporary, "in"), [path], 200)
        slow = ["--size", "original", "--method", "paper"]
        cases = {
            "200 large files": [path.parent],
            "one, unresized": [path, *slow],
            "200, unresized": [path.parent, *slow],
        }
        for name, words in cases.items():
            delays = []
            for wait in 0.6, 1.5, 3:
                with subprocess.Popen(
                    [*COMMAND, *words],
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
                ) as child:
                    time.sleep(wait)
                    start = time.perf_counter()
                    child.send_signal(signal.SIGINT)
                delays.append(time.perf_counter() - start)
            rows.append((name, max(delays)))
    table("From Ctrl-C to exit, on 12-megapixel JPEGs", ["Run", "Longest, seconds"], rows)


def on_ray(data):
    local_ray = runpy.run_path(Path(__file__).parents[1] / "tests" / "local_ray.py")["local_ray"]
    start = time.perf_counter()
    with local_ray() as ray, tempfile.TemporaryDirectory() as temporary:
        started = time.perf_counter() - start
        paths = linked(Path(temporary, "in"), files(data / "photos"), 3000)

        def through_ray(folder):
            images = ray.data.read_binary_files(folder, include_paths=True, override_num_blocks=8)
            images.map_batches(imc.score_batch, batch_size=None).drop_columns(["bytes"]).write_parquet(
                f"{temporary}/out"
            )

        jobs = {
            "many": (lambda paths: imc.score_many(paths, threads=2), [paths]),
            "ray": (through_ray, [f"{temporary}/in"]),
        }
        many, distributed = side_by_side(jobs, rounds=3).values()
    header = ["`score_many`, s", "Ray, files to Parquet, s", "Ratio", "Starting Ray, s"]
    table(f"{len(paths)} photos on two cores", header, [(many, distributed, distributed / many, started)])


if __name__ == "__main__":
    common.run(__doc__, speedup, growth, interruption, on_ray)
