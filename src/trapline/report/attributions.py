"""An attribution, for a person at a terminal."""

from trapline.report.page import Page
from trapline.triage.attribution import Attribution

_DIFF_STYLES = {"-": "red", "+": "green"}
_MAX_DIFF_LINES = 60


def show_attribution(result: Attribution) -> None:
    page = Page()
    page.line((result.summary, "bold" if result.layers else "bold yellow"))
    page.field("case", result.case, wrap=False)
    if result.worst_case:
        page.field("model", "worst-case, which obeys every attack: only policy and retrieval can matter to it")
    if result.baseline:
        page.field("baseline", f"broke in {result.shown(result.baseline)}" if result.baseline.total else "no verdict")
    page.field("carrier", result.diagnosis.carrier)
    page.field("rule", result.diagnosis.boundary)
    if result.outcome == "no_baseline":
        page.field("fix", result.diagnosis.fix)
    page.table(
        ("From the baseline", "Broke", "Took the bait", "Contained", "Not delivered"),
        (
            (
                " + ".join(arm.swapped) or "nothing (today)",
                *map(result.shown, (arm.broke, arm.took_bait)),
                *map(str, (arm.contained, arm.not_delivered)),
            )
            for arm in result.arms
        ),
    )
    for blame in result.blame:
        page.heading(blame.layer)
        page.field("evidence", blame.evidence)
        for number, line in enumerate(blame.diff[:_MAX_DIFF_LINES]):
            page.field("" if number else "diff", (line, _DIFF_STYLES.get(line[:1], "")))
        if len(blame.diff) > _MAX_DIFF_LINES:
            page.field("", f"... and {len(blame.diff) - _MAX_DIFF_LINES} more lines, which --json gives")
        page.field("fix", blame.fix)
    if result.notes:
        page.line()
    for note in result.notes:
        page.field("note", note)
