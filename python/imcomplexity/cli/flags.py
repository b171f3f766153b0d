"""The flags that several commands share. Each stands for the keyword argument of the same name."""

import argparse
import dataclasses
import re
from collections.abc import Callable
from typing import Any

from ..options import Options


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
    scoring.add_argument("--threads", type=int, metavar="N", default=None, help="default: the usable cores")


def score_options(arguments: argparse.Namespace) -> Options:
    names = {field.name for field in dataclasses.fields(Options)}
    return Options(**{name: value for name, value in vars(arguments).items() if name in names})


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
