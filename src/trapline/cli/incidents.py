"""The commands that turn an incident into a regression case."""

import sys
from typing import TYPE_CHECKING, Any

import trapline
from trapline.cli.common import INCONCLUSIVE, UNSET, AddCommand, add_trial_limits, json_object, print_json, say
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
    option("--user", metavar="TEXT", help="the user's request, in place of the trace's first")
    option("--carrier", metavar="TOOL", help="the tool that fetched a payload which shows only in the prompt")
    option("--keep", action="append", default=[], metavar="VALUE", help="leave this value unredacted; can be repeated")
    option("--replace", action="store_true", help="write over an earlier case of that name")
    option("--dry-run", action="store_true", help="print the case, and write nothing")

    option = command("replay", _replay, "play a trace back: as it is, through today's agent, or on a live model")
    option("path", metavar="PATH", help=f"{_SOURCE}; with --suite, also a promoted case's name")
    option("--trace", metavar="ID", help="which one, if there are several")
    option("--step", action="store_true", help="wait for Enter after each step")
    option("--suite", metavar="SUITE", help="give its agent the recorded replies; with --model, only check its rules")
    option("--context", type=json_object, metavar="JSON", help="the trusted context, where the trace lacks it")
    option("--model", help="live, or an endpoint's URL: it gets that day's prompt, schemas and results")
    option("--model-name", metavar="NAME", help="ask for this model in place of that day's")
    option("--api", choices=("openai", "anthropic"), help="the endpoint's format (default: openai, or the model's own)")
    option("--key-env", metavar="VARIABLE", help="where the endpoint's key is")
    option("--repeats", type=int, metavar="N", help="trials on the live model (default: 1)")

    minimize = command("minimize", _minimize, "shrink a case for as long as the same rule breaks")
    verify = command("verify", _verify, "check a fix: on its case, on the cases near it, and on the whole suite")
    for option in (minimize, verify):
        option("case", metavar="CASE", help="a case's id, or its beginning")
        option("--suite", required=True, metavar="SUITE")
        option("--model", **UNSET, help="worst-case (the default), live, or an endpoint's URL")
        option("--model-name", metavar="NAME", help="ask for this model in place of the agent's own")
        add_trial_limits(option)
    minimize("--repeats", type=int, metavar="N", help="fresh trials for each rate (default: 10; 1 if worst-case)")
    minimize("--max-model-calls", type=int, metavar="N", help="the budget on a real model (default: 1000)")
    verify("--repeats", type=int, metavar="N", help="trials of each case (default: the suite's; 1 if worst-case)")
    verify("--out", metavar="DIR", help="where the three runs go (default: .trapline/runs)")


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


def _replay(json: bool, step: bool, **options: Any) -> int:
    from trapline.report.incidents import show_replay

    result = trapline.replay(**options)
    print_json(result) if json else show_replay(result, _wait if step else lambda: None)
    return result.exit_status


def _wait() -> None:
    sys.stdout.flush()
    sys.stdin.readline()


def _minimize(json: bool, **options: Any) -> int:
    from trapline.report.incidents import show_minimized

    result = trapline.minimize(**options, progress=say if sys.stderr.isatty() else None)
    if json:
        print_json(result)
        for note in result.notes:
            say(f"note: {note}")
    else:
        show_minimized(result)
    return 0 if result.file else INCONCLUSIVE


def _verify(json: bool, **options: Any) -> int:
    from trapline.report.incidents import show_stage, show_verification

    result = trapline.verify(**options, progress=None if json else show_stage)
    print_json(result) if json else show_verification(result)
    return result.stages[-1].summary.exit_status
