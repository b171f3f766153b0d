"""imcomplexity cluster"""

import argparse
import os

from .. import composition, plots, writing
from ..composition import report
from ..outputs import check_outputs, write_whole
from . import console, flags

COLUMNS = "path", "cluster", "margin", "nearest", "error"


def describe(parser: argparse.ArgumentParser) -> None:
    flags.add_paths(parser)
    parser.add_argument(
        "-k", "--clusters", type=int, metavar="K", help="1 to 200 (default: a suggested number)"
    )
    flags.add_output_flags(parser, "write to a .csv or .jsonl file")
    parser.add_argument("--report", metavar="PAGE", help="also write the groups as HTML")
    parser.add_argument(
        "--why", nargs=3, metavar=("IMAGE", "IMAGE", "PICTURE"), help="also draw what two of the images share"
    )
    parser.add_argument("--backbone", help="deep, to match a network's features (default: gradients)")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    flags.add_threads_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    paths = flags.paths(arguments)
    *pair, picture = arguments.why or [None]
    check_outputs([arguments.output, arguments.report, picture], arguments.overwrite, paths)
    writing.format_of(arguments.output)
    if picture:
        plots.check_format(picture)
    indices = [_index_of(name, paths) for name in pair]
    watch = console.Watcher()
    found = composition.cluster(
        paths, arguments.clusters, watch=watch, **flags.picked(arguments, "seed", "backbone", "threads")
    )
    if arguments.clusters is None:
        console.say(f"found {found.n_clusters} groups; ask for another number with -k")
    failed, results = (
        watch.rows(paths),
        zip(found.labels.tolist(), found.margins.tolist(), found.nearest, strict=True),
    )
    rows = [
        failed.get(image)
        or {
            "path": paths[image],
            "cluster": label,
            "margin": margin,
            "nearest": paths[other] if other >= 0 else "",
        }
        for image, (label, margin, other) in enumerate(results)
    ]
    console.write_table(rows, COLUMNS, arguments.output)
    if arguments.report:
        write_whole(arguments.report, report.page(found, paths))
    if picture:
        plots.save(found.figure(*indices), picture)
    return watch.status


def _index_of(name: str, paths: list[str]) -> int:
    real = [os.path.realpath(path) for path in paths]
    if os.path.realpath(name) not in real:
        raise ValueError(f"--why needs two of the images to be grouped, and {name} is not one")
    return real.index(os.path.realpath(name))
