"""The command line. Each command is a module with `describe(parser)` and `run(arguments)`."""

import argparse
import gc
import importlib
import os
import sys
from collections.abc import Sequence
from types import ModuleType

from .._native import VERSION
from ..extras import MissingExtraError
from .console import say

COMMANDS = {
    "demo": "score generated images and say what the numbers mean",
    "score": "score files and folders",
    "explain": "show why an image got its score",
    "votes": "collect pairwise votes, fit a scale to them, or propose the next pairs",
    "train": "train a model of perceived complexity on scores or votes",
    "evaluate": "test such a model on images that it has not seen",
    "compress": "write a JPEG that spends its bytes where the image is complex",
    "layout": "spread images over pages of even complexity",
    "cluster": "group images by the parts that they share",
}


def program() -> int:
    """The whole process, tuned to start and end fast."""
    # We share out the cores ourselves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Pillow would get fresh pages for each large photo, and hold up the other threads meanwhile.
    os.environ.setdefault("PILLOW_BLOCKS_MAX", "64")
    # Imports make many objects and no garbage, and the end of the process frees everything.
    gc.set_threshold(100_000)
    status = main(sys.argv[1:], own_process=True)
    gc.freeze()
    return status


def main(words: Sequence[str], own_process: bool = False) -> int:
    """Returns 0, or 1 if some files failed, 2 if the command did, and 130 after Ctrl-C."""
    try:
        command, arguments = _parse(list(words))
        if own_process:
            _lift_pillows_limit(arguments)
        status: int = command.run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        say("interrupted")
        return 130
    except BrokenPipeError:
        # The reader has had enough. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        say(": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
        return 2
    except (ValueError, MissingExtraError, MemoryError) as error:
        say(str(error) or "out of memory")
        return 2
    return status


def _lift_pillows_limit(arguments: argparse.Namespace) -> None:
    """To ours. Some of Pillow's decoders apply its own, which a library must not change."""
    from PIL import Image

    from ..images import LoadOptions

    Image.MAX_IMAGE_PIXELS = max(getattr(arguments, "max_pixels", 0), LoadOptions.max_pixels)


def _parse(words: list[str]) -> tuple[ModuleType, argparse.Namespace]:
    """Only the command that runs is imported."""
    if not words or words[0] not in COMMANDS:
        listing = "".join(f"\n  {name:10}{summary}" for name, summary in COMMANDS.items())
        parser = argparse.ArgumentParser(
            "imcomplexity",
            description=f"Measure how complex images are.\n\ncommands:{listing}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        parser.add_argument("--version", action="version", version=f"imcomplexity {VERSION}")
        parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="add --help for its options")
        parser.parse_args(words[:1] or ["--help"])
    name, *words = words
    command = importlib.import_module(f".{name}", __name__)
    parser = argparse.ArgumentParser(f"imcomplexity {name}", description=f"{COMMANDS[name].capitalize()}.")
    command.describe(parser)
    # Options may stand between paths, unless "--" has ended them.
    intermixed = parser.get_default("intermixed") and "--" not in words
    return command, parser.parse_intermixed_args(words) if intermixed else parser.parse_args(words)
