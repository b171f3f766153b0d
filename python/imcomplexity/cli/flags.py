"""The flags that several commands share. Each stands for the keyword argument of the same name."""

import argparse
import dataclasses
import itertools
import re
import sys
from collections.abc import Callable
from typing import Any

from ..options import Options
from ..survey import finding


def add_paths(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(intermixed=True, program=parser.prog)
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="a file, a folder, or - for a list on standard input"
    )


def paths(arguments: argparse.Namespace) -> list[str]:
    """The images that `add_paths` was given."""
    names = arguments.paths
    if not names and sys.stdin.isatty():
        raise ValueError(f"name an image or a folder, as in: {arguments.program} photos/")
    listed = (
        finding.parse_list(sys.stdin.buffer.read()) if name == "-" else [name] for name in names or ["-"]
    )
    paths = finding.find(itertools.chain.from_iterable(listed))
    if not paths:
        raise ValueError(f"found no images in {', '.join(names) or 'the list on standard input'}")
    return paths


def add_score_flags(parser: argparse.ArgumentParser) -> None:
    reading = parser.add_argument_group("reading images", argument_default=argparse.SUPPRESS)
    reading.add_argument("--size", type=_size, help="SIDE (default: 224), WIDTHxHEIGHT, area or original")
    reading.add_argument("--bands", type=_list_of(int), metavar="R,G,B", help="one band or three, from 0")
    reading.add_argument(
        "--value-range",
        type=_list_of(float),
        metavar="LOW,HIGH",
        help="the values to show as black and white",
    )
    reading.add_argument(
        "--max-pixels", type=int, metavar="N", help="refuse larger images (default: 150 million)"
    )
    reading.add_argument(
        "--draft", action="store_true", help="decode large JPEG files faster, with slightly other pixels"
    )
    scoring = parser.add_argument_group("scoring", argument_default=argparse.SUPPRESS)
    scoring.add_argument("--method", choices=("fast", "paper"), help="default: fast")
    scoring.add_argument("--patch-sizes", type=_list_of(int), metavar="A,B,...", help="default: 4,8,16,32")
    scoring.add_argument("--max-clusters", type=int, metavar="K", help="2 to 8 (default: 8)")
    scoring.add_argument("--fixed-clusters", type=int, metavar="K", help="2 to 8, in place of the MDL choice")
    scoring.add_argument("--entropy-of", choices=("signatures", "labels"), help="default: signatures")
    scoring.add_argument("--seed", type=int, help="for --method paper (default: 0)")
    scoring.add_argument("--n-init", type=int, metavar="N", help="for --method paper: starts for each fit")
    scoring.add_argument(
        "--subsample", type=float, metavar="SHARE", help="for --method paper: of the windows"
    )
    add_threads_flag(parser)


def add_threads_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--threads", type=int, metavar="N", help="default: the usable cores")


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("perceived complexity")
    group.add_argument("--model", help="builtin (the default), deep, or a file that train wrote")
    group.add_argument("--coverage", type=float, default=0.9, help="of the intervals (default: 0.9)")


def add_output_flags(parser: argparse.ArgumentParser, help: str, required: bool = False) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", required=required, help=help)
    parser.add_argument("--overwrite", action="store_true", help="replace existing output files")


def add_dataset_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="images, with scores.csv, votes.csv or both")
    parser.add_argument(
        "--scores", metavar="TABLE", help="with the columns image, score and perhaps category"
    )
    parser.add_argument("--votes", metavar="TABLE", help="as votes fit reads them")
    parser.add_argument("--encoding", default="utf-8-sig", help="of the tables (default: UTF-8)")
    add_threads_flag(parser)


def picked(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in names}


def given(arguments: argparse.Namespace, settings: type[Any]) -> dict[str, Any]:
    """The flags that were given for the fields of a dataclass."""
    names = {field.name for field in dataclasses.fields(settings)}
    return {name: value for name, value in vars(arguments).items() if name in names}


def score_options(arguments: argparse.Namespace) -> Options:
    return Options(**given(arguments, Options))


def _list_of(kind: Callable[[str], Any]) -> Callable[[str], list[Any]]:
    def parse(text: str) -> list[Any]:
        try:
            return [kind(part) for part in text.split(",")]
        except ValueError:
            raise argparse.ArgumentTypeError(f"expected numbers parted by commas, not {text!r}") from None

    return parse


def _size(text: str) -> Any:
    text = text.lower()
    if re.fullmatch(r"\d+([x×]\d+)?", text):
        return [int(side) for side in re.split("[x×]", text)]
    if text not in ("area", "original", "none"):
        raise argparse.ArgumentTypeError(f"expected SIDE, WIDTHxHEIGHT, area or original, not {text!r}")
    return text if text == "area" else None
