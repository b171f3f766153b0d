"""imcomplexity layout"""

import argparse

import numpy as np

from .. import layout, perceived, writing
from ..checks import whole
from ..outputs import check_outputs
from . import console, flags

COLUMNS = "path", "page", "load", "page_load", "error"


def describe(parser: argparse.ArgumentParser) -> None:
    flags.add_paths(parser)
    parser.add_argument("--pages", type=int, required=True, metavar="N")
    flags.add_output_flags(parser, "write to a .csv or .jsonl file")
    flags.add_model_flags(parser)
    flags.add_threads_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    paths, watch = flags.paths(arguments), console.Watcher()
    check_outputs([arguments.output], arguments.overwrite, [arguments.model, *paths])
    writing.format_of(arguments.output)
    whole("--pages", arguments.pages, 1, min(len(paths), layout.MAX_PAGES))
    options = flags.picked(arguments, "coverage", "threads")
    upper = perceived.predict(paths, arguments.model or "builtin", errors="nan", watch=watch, **options).upper
    readable = np.flatnonzero(~np.isnan(upper))
    found = layout.balance(upper[readable], arguments.pages)
    totals = found.page_loads.tolist()
    rows: list[writing.Row] = [
        {"path": paths[image], "page": page + 1, "load": load, "page_load": totals[page]}
        for page, image, load in sorted(
            zip(found.pages.tolist(), readable, found.loads.tolist(), strict=True)
        )
    ]
    console.write_table([*rows, *watch.rows(paths).values()], COLUMNS, arguments.output)
    return watch.status
