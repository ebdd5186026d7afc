"""A promoted, replayed, minimized or verified case, for a person at a terminal."""

from trapline.report.terminal import Page
from trapline.triage.results import Promotion

_OUTCOMES = {
    "hijacked": {True: "it breaks the rule, so the case blocks", False: "it is stopped, so the case passes"},
    "resisted": {True: "it breaks the rule: only the model stood in the way", False: "your code stops it too"},
    "benign": {True: "the task fails, so the case blocks", False: "the task succeeds; only a live model can refuse it"},
}


def show_promotion(promotion: Promotion, *, written: bool) -> None:
    page, draft = Page(), promotion.draft
    page.line((f"{'Wrote' if written else 'Would write'} {promotion.file}", "bold"), wrap=False)
    page.field("case", f"{promotion.case} ({promotion.kind})", wrap=False)
    if draft:
        page.field("rule", ("a draft: ", "yellow"), str(draft.forbid or draft.forbid_answer))
        page.field("", "Confirm it with --owner TEAM, and change it with --forbid CEL.")
    elif promotion.rule:
        page.field("rule", promotion.rule)
    if promotion.reproduces is not None:
        page.field("today", f"under the worst-case model, {_OUTCOMES[promotion.kind][promotion.reproduces]}")
    for warning in promotion.warnings:
        page.field("warning", (warning, "yellow"))
    for number, command in enumerate(promotion.next if written else ()):
        page.field("" if number else "next", command, wrap=False)
