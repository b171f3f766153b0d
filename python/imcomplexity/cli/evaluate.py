"""imcomplexity evaluate"""

import argparse

from .. import perceived, plots, writing
from ..outputs import check_outputs
from . import console, flags


def describe(parser: argparse.ArgumentParser) -> None:
    flags.add_dataset_flags(parser)
    flags.add_output_flags(parser, "write to a .csv or .jsonl file")
    parser.add_argument("--plot", metavar="PICTURE", help="also draw reliability and risk against coverage")
    parser.add_argument(
        "--refit-scale",
        action="store_true",
        help="the scores are on another scale than the model was trained on",
    )
    flags.add_model_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    model = perceived.load_model(arguments.model or "builtin")
    dataset = perceived.read_dataset(arguments.folder, arguments.scores, arguments.votes, arguments.encoding)
    check_outputs([arguments.output, arguments.plot], arguments.overwrite, [arguments.model, *dataset.files])
    writing.format_of(arguments.output)
    if arguments.plot:
        plots.check_format(arguments.plot)
    watch = console.Watcher()
    found = perceived.evaluate(
        model, dataset, watch=watch, **flags.picked(arguments, "coverage", "refit_scale", "threads")
    )
    if found.seen:
        console.say(f"left out {found.seen:,} images that trained or calibrated the model")
    if found.refitted:
        names = ", ".join(name or "all images" for name in found.refitted)
        console.say(f"scores were put on the model's scale by a line through the other images of: {names}")
    # JSON has no NaN, so what could not be measured stays empty.
    rows = [{column: cell for column, cell in row.items() if cell == cell} for row in found.rows]
    console.write_table(rows, list(found.rows[0]), arguments.output)
    if arguments.plot:
        plots.save(found.figure(), arguments.plot)
    return watch.status
