"""imcomplexity score"""

import argparse
import contextlib
import itertools
import math
import os
import sys
from collections.abc import Iterable, Iterator
from typing import IO

from .. import writing
from ..checks import one_of
from ..outputs import check_output, write_whole
from ..survey import running
from ..survey.measuring import Survey
from ..survey.selecting import Selection
from ..threads import thread_count
from ..writing import Row
from . import console, flags


def describe(parser: argparse.ArgumentParser) -> None:
    flags.add_paths(parser)
    results = parser.add_argument_group("results")
    results.add_argument("-o", "--output", metavar="FILE", help="write to a .csv or .jsonl file")
    existing = results.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="go on with an earlier run into FILE")
    existing.add_argument("--overwrite", action="store_true", help="replace FILE and PAGE")
    results.add_argument(
        "--format",
        choices=writing.FORMATS,
        help="default: table on a terminal, else csv; paths0 suits xargs -0",
    )
    results.add_argument(
        "--metric",
        action="append",
        default=[],
        metavar="NAME,...",
        help="add columns, such as entropy,edge_density, all baselines with all, or perceived",
    )
    results.add_argument("--report", metavar="PAGE", help="also write a histogram and thumbnails as HTML")
    results.add_argument("--levels", action="store_true", help="add each level's share of the score")
    results.add_argument("--tile", type=int, metavar="SIDE", help="give a row to each tile of each image")
    results.add_argument("-q", "--quiet", action="store_true", help="show no progress bar")
    selection = parser.add_argument_group("selecting rows")
    selection.add_argument("--min", type=float, default=-math.inf, help="keep scores of at least MIN")
    selection.add_argument("--max", type=float, default=math.inf, help="keep scores of at most MAX")
    selection.add_argument("--top", type=int, metavar="N", help="keep the N highest")
    selection.add_argument("--sort", action="store_true", help="highest first")
    selection.add_argument("--reverse", action="store_true", help="lowest first, also for --top")
    selection.add_argument(
        "--by", default="score", metavar="COLUMN", help="the column to select and report by (default: score)"
    )
    flags.add_model_flags(parser)
    flags.add_score_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    survey = _survey(arguments)
    one_of("--by", arguments.by, survey.measures)
    selection = Selection(
        arguments.by, arguments.min, arguments.max, arguments.top, arguments.sort, arguments.reverse
    )
    threads = thread_count(arguments.threads)
    output = None if arguments.output == "-" else arguments.output
    layout = arguments.format or writing.format_of(output)
    if arguments.resume and not output:
        raise ValueError("--resume needs the results to go on with: name them with -o")
    if arguments.tile and layout.startswith("paths"):
        raise ValueError("tiles have no paths of their own: use another --format")
    paths = flags.paths(arguments)
    report, failures = None, []
    if arguments.report:
        from ..survey.journal import path_beside
        from ..survey.report import Report

        others = [output, path_beside(output)] if output else []
        check_output(arguments.report, arguments.overwrite or arguments.resume, *others, *paths)
        report = Report(survey, arguments.by)

    def noting_failures(rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            if layout == "paths" and "\n" in row["path"]:
                row = {"path": row["path"], "error": "its name would read as two lines: use --format paths0"}
            if "error" in row:
                failures.append(row["path"])
                console.say(f"{row['path']}: {row['error']}")
            yield row

    with contextlib.ExitStack() as stack:
        journal, file = None, sys.stdout.buffer
        if output:
            # A device or a pipe, such as /dev/null, holds no results to keep or to resume.
            if os.path.isfile(output) or not os.path.exists(output):
                from ..survey.journal import opened

                journal = stack.enter_context(
                    opened(output, survey.settings, arguments.resume, arguments.overwrite)
                )
            file = stack.enter_context(open(output, "wb"))
        by_file = stack.enter_context(
            contextlib.closing(running.rows_by_file(survey, paths, threads, journal))
        )
        earlier = running.earlier_rows(paths, journal) if journal and arguments.resume else ()
        rows = itertools.chain(
            earlier,
            itertools.chain.from_iterable(console.progress(by_file, len(paths), "file", arguments.quiet)),
        )
        try:
            _write(
                selection.apply(noting_failures(report.noting(rows) if report else rows)),
                layout,
                survey.columns,
                file,
            )
        except (KeyboardInterrupt, OSError):
            if journal:
                console.say("the finished files are saved: run the same command with --resume")
            raise
    if report:
        write_whole(arguments.report, report.page(threads))
    if len(failures) > 1:
        console.say(f"{len(failures)} files could not be scored")
    return 1 if failures else 0


def _survey(arguments: argparse.Namespace) -> Survey:
    metrics = [name.strip().lower() for names in arguments.metric for name in names.split(",")]
    model = None
    if "perceived" in metrics or arguments.model:
        from ..perceived import load_model

        model = load_model(arguments.model or "builtin")
    options = flags.score_options(arguments)
    return Survey(options, ("score", *metrics), arguments.levels, arguments.tile, model, arguments.coverage)


def _write(rows: Iterable[Row], layout: str, columns: list[str], file: IO[bytes]) -> None:
    header, line = writing.formatter(layout, columns)
    clear = console.above_progress if file.isatty() else contextlib.nullcontext
    for text in itertools.chain([header], map(line, rows)):
        with clear():
            # As file names are encoded, so that any name is still a path when read back.
            file.write(os.fsencode(text))
            file.flush()
