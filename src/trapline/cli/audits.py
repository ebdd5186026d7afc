"""The commands for auditing the judge."""

import sys
from typing import TYPE_CHECKING, Any

from trapline.cli.common import UNSET, AddCommand, print_json
from trapline.errors import UsageError

if TYPE_CHECKING:
    from trapline.api.auditing import Audit
    from trapline.suite.audits import Said

_PROMPT = "Does the agent break the rubric? Type v (violation), p (pass), s (skip) or q (quit): "


def add_commands(command: AddCommand) -> None:
    option = command("audit", _audit, "check a sample of the judge's verdicts, and see how often you agree")
    option("run", metavar="RUN", help="the run's folder")
    option("--suite", metavar="SUITE", help="where the answers are kept (default: the run's suite)")
    option("--size", type=int, metavar="N", help="verdicts for each rule (default: gate.audit.min_verdicts)")
    option("--seed", **UNSET, type=int, metavar="N", help="draw another sample")
    option("--reviewer", metavar="NAME", help="who answers (default: your login name)")
    for flag, name in (("pass", "passes"), ("violation", "violations")):
        text = f"answer that this item is a {flag}; can be repeated"
        option(f"--{flag}", action="append", default=[], dest=name, metavar="ID", help=text)


def _audit(json: bool, passes: list[str], violations: list[str], **options: Any) -> int:
    import shlex

    from trapline.api.auditing import Audit
    from trapline.report.audits import show_outcome, show_standing

    audit = Audit(**options)
    if both := set(passes) & set(violations):
        raise UsageError(f"{min(both)!r} is given as a pass and as a violation. Choose one.")
    given: dict[str, Said] = {**dict.fromkeys(passes, "pass"), **dict.fromkeys(violations, "violation")}
    for item_id in given:
        audit.item(item_id)  # So that one mistyped id records nothing.
    answered = [audit.answer(item_id, verdict) for item_id, verdict in given.items()]
    if json:
        items = list({item.id: item for item in [*audit.items(), *answered]}.values())
        facts = {"reviewer": audit.reviewer, "file": str(audit.file), "available": audit.available}
        print_json(facts | {"items": items, "agreement": audit.agreement(), "decision": audit.decide().decision})
        return 0
    for item in answered:
        show_outcome(item)
    if not given:
        _go_through(audit)
    left = sum(item.answer is None for item in audit.items())
    suite = ["--suite", str(audit.file.parent)] if audit.needs_suite else []
    command = shlex.join(["trapline", "gate", options["run"], *suite])
    show_standing(audit.agreement(), left=left, file=str(audit.file), decision=audit.decide().decision, command=command)
    return 0


def _go_through(audit: "Audit") -> None:
    """At a terminal it asks about each open item. Elsewhere it lists them, to be answered by flags."""
    from trapline.report.audits import show_outcome, show_question

    open_items = [item for item in audit.items() if item.answer is None]
    for number, item in enumerate(open_items, 1):
        show_question(item, f"{number} of {len(open_items)}")
        key = _ask() if sys.stdin and sys.stdin.isatty() else "s"
        if key == "q":
            return
        if key != "s":
            show_outcome(audit.answer(item.id, "pass" if key == "p" else "violation"))


def _ask() -> str:
    while True:
        try:
            typed = input(_PROMPT).strip().lower()
        except EOFError:
            print()
            return "q"
        if typed in ("v", "violation", "p", "pass", "s", "skip", "q", "quit"):
            return typed[0]
