"""The command line. Each command is a module with `describe(parser)` and `run(arguments)`."""

import argparse
import gc
import importlib
import os
import sys
from collections.abc import Sequence

from .._native import VERSION
from ..extras import MissingExtraError
from .console import say

COMMANDS = {
    "demo": "score generated images and say what the numbers mean",
    "score": "score files and folders",
    "explain": "show why an image got its score",
}


def program() -> int:
    """The whole process, tuned to start and end fast."""
    # We share out the cores ourselves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage, and the end of the process frees everything.
    gc.set_threshold(100_000)
    status = main(sys.argv[1:])
    gc.freeze()
    return status


def main(words: Sequence[str]) -> int:
    """Returns 0, or 1 if some files failed, 2 if the command did, and 130 after Ctrl-C."""
    words = list(words)
    parser = argparse.ArgumentParser(prog="imcomplexity", description="Measure how complex images are.")
    parser.add_argument("--version", action="version", version=f"imcomplexity {VERSION}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        # Only the command that runs is imported.
        if words[:1] == [name]:
            command = importlib.import_module(f".{name}", __name__)
            command.describe(subparser)
            parser, words = subparser, words[1:]
            break
    # Options may stand between paths, unless "--" has ended them.
    plain = "--" in words or not parser.get_default("intermixed")
    arguments = parser.parse_args(words) if plain else parser.parse_intermixed_args(words)
    try:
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
