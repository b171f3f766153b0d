"""imcomplexity explain"""

import argparse
import os

from .. import plots
from ..outputs import check_output
from ..scoring import analyze_with
from ..text import printable
from ..threads import thread_count
from . import flags


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", metavar="IMAGE")
    parser.add_argument("-o", "--output", metavar="FILE", help="draw it into a .png, .svg or .pdf file")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE")
    flags.add_score_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.output:
        check_output(arguments.output, arguments.overwrite, arguments.image)
    analysis = analyze_with(arguments.image, flags.score_options(arguments), thread_count(arguments.threads))
    if arguments.output:
        plots.save(plots.explain(analysis, printable(os.path.basename(arguments.image))), arguments.output)
    print("level  window  clusters  entropy  weight")
    for number, level in enumerate(analysis.levels, 1):
        print(f"{number:5}{level.patch_size:8}{level.clusters:10}{level.entropy:9.2f}{level.weight:8.2f}")
    print(f"score {analysis.score:26.2f}")
    return 0
