"""imcomplexity votes fit | next, beside collect and export"""

import argparse
import os
from typing import Any

from .. import pairwise
from ..outputs import check_outputs
from ..pairwise import summary
from ..pairwise.fitting import FORMS
from ..pairwise.sampling import RULES
from ..tables import read_text
from . import collect, console, flags
from .console import say


def describe(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    fit = actions.add_parser("fit", help="fit a scale to votes")
    fit.set_defaults(action=_fit)
    fit.add_argument("votes", metavar="VOTES", help="a CSV file, or a study that collect wrote")
    fit.add_argument("--plot", metavar="PICTURE", help="also draw the scale with its intervals")
    fit.add_argument("--raters", metavar="TABLE", help="also write each rater's checks, agreement and weight")
    fit.add_argument("--model", choices=FORMS, default="heteroskedastic")
    fit.add_argument(
        "--link", choices=("probit", "logit"), help="default: the model's own, or the one that fits better"
    )
    fit.add_argument("--mu-penalty", type=float, metavar="X", help="default: chosen from the votes")
    fit.add_argument("--gamma-penalty", type=float, metavar="X", help="default: chosen from the votes")
    fit.add_argument("--largest", action="store_true", help="fit only the largest connected set of items")
    fit.add_argument("--coverage", type=float, default=0.95, help="of the intervals (default: 0.95)")
    propose = actions.add_parser("next", help="propose the next pairs to ask about")
    propose.set_defaults(action=_next)
    propose.add_argument("votes", nargs="?", metavar="VOTES", help="the votes so far, if any")
    propose.add_argument(
        "--items", metavar="SOURCE", help="a folder of images, or a file with a name on each line"
    )
    propose.add_argument("-n", "--count", type=int, default=100, help="pairs for each group (default: 100)")
    propose.add_argument("--rule", choices=RULES, default="ambiguity")
    propose.add_argument("--seed", type=int)
    collect.describe_collect(actions.add_parser("collect", help="ask people on a web page"))
    collect.describe_export(actions.add_parser("export", help="write a study's votes as a table"))
    for action in fit, propose:
        flags.add_output_flags(action, "write to a .csv or .jsonl file")
        reading = action.add_argument_group("reading votes")
        reading.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="ROLE=TITLE",
            help="as in rater=who; an empty title ignores the role",
        )
        reading.add_argument("--encoding", default="utf-8-sig", help="default: UTF-8")
        reading.add_argument(
            "--ignore-case", action=argparse.BooleanOptionalAction, help="whether Cat and cat are one name"
        )
        quality = action.add_argument_group("quality control")
        quality.add_argument(
            "--min-time", type=float, metavar="T", help="drop quicker votes, in the time column's unit"
        )
        quality.add_argument(
            "--max-failed-checks", type=float, default=1 / 3, metavar="SHARE", help="default: a third"
        )
        quality.add_argument(
            "--min-agreement", type=float, metavar="SHARE", help="drop raters who agree less with the others"
        )
        quality.add_argument("--weight-raters", action="store_true", help="weight raters by their agreement")


def run(arguments: argparse.Namespace) -> int:
    arguments.action(arguments)
    return 0


def _screened(arguments: argparse.Namespace) -> pairwise.Screening:
    columns: dict[str, Any] = {
        role.strip().lower(): title or None
        for role, _, title in (text.partition("=") for text in arguments.column)
    }
    votes = pairwise.read_votes(
        arguments.votes, **flags.picked(arguments, "encoding", "ignore_case"), **columns
    )
    if votes.ties:
        say(f"dropped {votes.ties:g} ties")
    screening = pairwise.screen(
        votes, **flags.picked(arguments, "min_time", "max_failed_checks", "min_agreement", "weight_raters")
    )
    for reason, rater, count, lines in screening.dropped:
        where = ", ".join(map(str, lines[:5])) + ", ..." * (len(lines) > 5)
        say(f"dropped {count:g} votes{'' if rater is None else f' of {rater}'}: {reason} (lines {where})")
    return screening


def _fit(arguments: argparse.Namespace) -> None:
    check_outputs(
        [arguments.output, arguments.plot, arguments.raters], arguments.overwrite, [arguments.votes]
    )
    votes, _, raters = _screened(arguments)
    scales = pairwise.fit_groups(
        votes, **flags.picked(arguments, "model", "link", "mu_penalty", "gamma_penalty", "largest")
    )
    if left_out := len(votes) - sum(len(scale.votes) for scale in scales.values()):
        say(f"dropped {left_out} votes: outside the largest connected set of items")
    cycles = {group: pairwise.cycles(scale.votes) for group, scale in scales.items()}
    rows = [
        {"group": group} | row
        for group, scale in scales.items()
        for row in summary.rows(scale, cycles[group], arguments.coverage)
    ]
    console.write_table(
        rows, [*(["group"] if votes.group is not None else []), *summary.COLUMNS], arguments.output
    )
    for group, scale in scales.items():
        facts = [
            f"{len(scale.items):,} items, {len(scale.votes):,} votes, {scale.model.link} link",
            f"split-half correlation {pairwise.split_half(scale.votes):.2f}",
            f"{cycles[group].cyclic:,} of {cycles[group].triangles:,} triples are cycles",
        ]
        say(f"{group}: " * (group != "") + "; ".join(facts))
    if arguments.raters:
        console.write_table([rater._asdict() for rater in raters], pairwise.Rater._fields, arguments.raters)
    if arguments.plot:
        from ..plots import save

        save(summary.figure(scales, arguments.coverage), arguments.plot)


def _next(arguments: argparse.Namespace) -> None:
    check_outputs([arguments.output], arguments.overwrite, [arguments.votes, arguments.items])
    if not (arguments.votes or arguments.items):
        raise ValueError("name the votes so far, or the items with --items")
    votes = _screened(arguments).votes if arguments.votes else pairwise.from_arrays([], [])
    items = _items(arguments.items, arguments.encoding) if arguments.items else []
    rows = [
        {"group": group, "a": a, "b": b}
        for group, part in (votes.by_group() or {"": votes}).items()
        for a, b in pairwise.next_pairs(part, items=items, **flags.picked(arguments, "count", "rule", "seed"))
    ]
    console.write_table(rows, [*(["group"] if votes.group is not None else []), "a", "b"], arguments.output)


def _items(source: str, encoding: str) -> list[str]:
    """A folder's images are named by their paths within it."""
    if os.path.isdir(source):
        from ..survey.finding import Folder

        return list(Folder(source).paths)
    return [line.strip() for line in read_text(source, encoding).splitlines() if line.strip()]
