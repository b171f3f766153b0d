"""imcomplexity compress"""

import argparse
import os
import re

from ..compression import compress
from ..outputs import check_outputs, write_whole
from . import console, flags

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "ki": 2**10, "mi": 2**20}


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", metavar="IMAGE")
    parser.add_argument(
        "--bytes", type=_bytes, required=True, metavar="N", help="the budget, such as 50000, 50k or 2MiB"
    )
    flags.add_output_flags(parser, "the JPEG file", required=True)
    parser.add_argument(
        "--mix", type=float, default=0.5, help="1 weighs by the mean alone, 0 by the interval (default: 0.5)"
    )
    flags.add_model_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    check_outputs([arguments.output], arguments.overwrite, [arguments.image, arguments.model])
    if os.path.splitext(arguments.output)[1].lower() not in ("", ".jpg", ".jpeg", ".jpe", ".jfif"):
        raise ValueError("the result is a JPEG file: name it .jpg")
    options = flags.picked(arguments, "coverage", "mix")
    content = compress(arguments.image, arguments.bytes, model=arguments.model or "builtin", **options)
    write_whole(arguments.output, content)
    console.say(f"wrote {len(content):,} bytes to {arguments.output}")
    return 0


def _bytes(text: str) -> int:
    if not (found := re.fullmatch(r"(\d{1,15}|\d{1,9}\.\d{1,2}(?= ?[km])) ?([km]i?|)b?", text.lower())):
        raise argparse.ArgumentTypeError(f"expected a size such as 50000, 50k or 1.5MB, not {text!r}")
    return int(round(float(found[1]) * _UNITS[found[2]], 3))
