"""imcomplexity train"""

import argparse

from .. import backbones, perceived
from ..outputs import check_outputs
from . import console, flags


def describe(parser: argparse.ArgumentParser) -> None:
    flags.add_dataset_flags(parser)
    flags.add_output_flags(parser, "the model, such as model.json", required=True)
    parser.add_argument(
        "--backbone", default="builtin", help=f"{', '.join(backbones.NAMES)} (default: builtin)"
    )
    parser.add_argument(
        "--calibration", type=float, default=0.2, metavar="SHARE", help="of the images (default: 0.2)"
    )
    parser.add_argument("--coverage", type=float, default=0.9, help="the highest to allow for (default: 0.9)")
    parser.add_argument("--reference", metavar="CATEGORY", help="whose scale to use (default: the largest)")
    parser.add_argument(
        "--one-scale", action="store_true", help="scores compare across categories as they are"
    )
    parser.add_argument("--seed", type=int, default=0, help="of the split (default: 0)")


def run(arguments: argparse.Namespace) -> int:
    dataset = perceived.read_dataset(arguments.folder, arguments.scores, arguments.votes, arguments.encoding)
    check_outputs([arguments.output], arguments.overwrite, dataset.files)
    watch = console.Watcher()
    names = "calibration", "coverage", "reference", "one_scale", "seed", "threads"
    model = perceived.train(dataset, arguments.backbone, watch=watch, **flags.picked(arguments, *names))
    model.save(arguments.output)
    calibrated = model.calibrated_on
    console.say(f"trained on {len(model.seen) - calibrated:,} images and calibrated on {calibrated:,}")
    if len(model.categories) > 1 and not arguments.one_scale:
        console.say(f"predictions are on the scale of {next(iter(model.categories))}")
    return watch.status
