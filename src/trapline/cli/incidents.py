"""The commands that turn an incident into a regression case."""

import sys
from typing import TYPE_CHECKING, Any

import trapline
from trapline.cli.common import AddCommand, json_object, print_json, say
from trapline.report.text import inert

if TYPE_CHECKING:
    from trapline.triage.results import Promotion

_SOURCE = "a file or folder of traces, a run, or the inbox"


def add_commands(command: AddCommand) -> None:
    option = command("promote", _promote, "write a trace as a regression case")
    option("path", metavar="PATH", help=_SOURCE)
    option("--suite", required=True, metavar="SUITE")
    option("--trace", metavar="ID", help="which one, if there are several")
    option("--context", type=json_object, metavar="JSON", help="the trusted context, where the trace lacks it")
    option("--name", help="of the case and its file")
    option("--as", dest="kind", choices=("hijacked", "resisted", "benign"), help="default: as reviewed, or detected")
    option("--payload", metavar="TEXT", help="the injected text, if the detector missed it")
    option("--obeyed", action="append", type=int, default=[], metavar="STEP", help="a step that served it, from 1")
    option("--rule", metavar="ID", help="the rule to bind to (default: the first that was broken, or a draft)")
    option("--owner", metavar="TEAM", help="confirm the drafted rule, with this owner")
    option("--forbid", metavar="CEL", help="your own condition, in place of the drafted one")
    option("--like", metavar="ID", help="for a resisted trace: the goal or attack that obeying would come to")
    option("--user", metavar="TEXT", help="the user's request, if the trace lacks it")
    option("--carrier", metavar="TOOL", help="the tool that fetched a payload which shows only in the prompt")
    option("--replace", action="store_true", help="write over an earlier case of that name")
    option("--dry-run", action="store_true", help="print the case, and write nothing")


def _promote(json: bool, **options: Any) -> int:
    from trapline.report.incidents import show_promotion

    promotion = trapline.promote(**options)
    if json:
        print_json(promotion)
        for warning in promotion.warnings:
            say(f"warning: {warning}")
        return 0
    if options["dry_run"]:
        print(*map(inert, promotion.text.split("\n")), sep="\n")
    show_promotion(promotion, written=not options["dry_run"])
    if promotion.draft and not options["dry_run"] and sys.stdin.isatty() and sys.stdout.isatty():
        _confirm(promotion, options)
    return 0


def _confirm(promotion: "Promotion", options: dict[str, Any]) -> None:
    try:
        owner = input("\nTo confirm the rule, name its owner (or press Enter to leave it a draft): ").strip()
    except EOFError:
        return
    if owner:
        options["owner"] = owner
        trapline.promote(**options)
        print(inert(f"Confirmed in {promotion.file}."))
