"""imcomplexity votes collect | export"""

import argparse
import signal

from ..checks import whole
from ..outputs import check_outputs
from ..study import serving, store
from ..study.running import Design
from ..tables import read_text
from . import console, flags


def describe_collect(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_collect)
    parser.add_argument("folder", metavar="FOLDER", help="the images")
    parser.add_argument(
        "-o",
        "--output",
        default="votes.sqlite",
        metavar="FILE",
        help="the study, new or to go on with (default: %(default)s)",
    )
    parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 for any free one")
    parser.add_argument(
        "--host", default="127.0.0.1", help="0.0.0.0 lets other machines in, by a secret link"
    )
    parser.add_argument("--secret-link", action="store_true", help="on loopback too, for a proxy or a tunnel")
    design = parser.add_argument_group("the study", argument_default=argparse.SUPPRESS)
    design.add_argument("--pairs", type=int, metavar="N", help="for each participant (default: 100)")
    design.add_argument("--question", metavar="TEXT", help="shown above each pair")
    design.add_argument("--instructions", metavar="FILE", help="plain text, in place of ours")
    design.add_argument("--consent", metavar="FILE", help="plain text that participants must agree to")
    design.add_argument("--completion-code", metavar="CODE", help="shown to those who finish")
    design.add_argument(
        "--check-every", type=int, metavar="N", help="pairs to an attention check (default: 15); 0 for none"
    )
    design.add_argument(
        "--min-time",
        type=int,
        dest="min_time_ms",
        metavar="MS",
        help="before a choice is taken (default: 700)",
    )
    design.add_argument(
        "--no-tutorial", action="store_false", dest="tutorial", help="skip the practice pairs"
    )


def describe_export(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_export)
    parser.add_argument("study", metavar="STUDY", help="the file that collect wrote")
    flags.add_output_flags(parser, "write to a .csv or .jsonl file")


def _collect(arguments: argparse.Namespace) -> None:
    chosen = flags.given(arguments, Design)
    for name in {"instructions", "consent"} & set(chosen):
        chosen[name] = read_text(chosen[name], "utf-8-sig").strip()
    where = arguments.host, whole("--port", arguments.port, 0, 65535), arguments.secret_link
    with serving.server(
        arguments.folder, arguments.output, Design(**chosen), *where, console.say, console.Watcher()
    ) as server:
        # Stopping in order leaves every vote in the one file.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        console.say(f"votes go to {arguments.output}; stop with Ctrl-C. The study is at:")
        print(server.link, flush=True)
        server.run()
    console.say(f"stopped. For a scale, run: imcomplexity votes fit {arguments.output}")


def _export(arguments: argparse.Namespace) -> None:
    check_outputs([arguments.output], arguments.overwrite, [arguments.study, f"{arguments.study}-wal"])
    columns, rows = store.votes(arguments.study)
    console.write_table([dict(row) for row in rows], columns, arguments.output)
