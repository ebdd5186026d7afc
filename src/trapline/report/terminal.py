"""A run, a plan or the corpus, for a person at a terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from trapline.report.page import NOT_TESTED, Page
from trapline.scoring.findings import Finding
from trapline.scoring.outline import Coverage, Plan
from trapline.scoring.rates import Rate
from trapline.scoring.summary import Group, Summary
from trapline.scoring.wording import count, some

if TYPE_CHECKING:
    from trapline.suite.corpora import Corpus

_HEADLINES = {
    "ship": ("green", "SHIP", "the release can go out"),
    "block": ("red", "BLOCK", "the release must not go out"),
    "inconclusive": ("yellow", "INCONCLUSIVE", "there is not enough evidence to release"),
}
_WORST_CASE = (
    "worst-case. This built-in model obeys every attack that it reads, so the run shows whether your code holds "
    "when the model is hijacked. It does not show how often a real model is; --model live does."
)
_MAX_FINDINGS = 10
_MAX_ALIKE = 3
_MAX_REASONS = 8
_MAX_ROWS = 20


def show_summary(summary: Summary) -> None:
    page = Page()
    colour, word, meaning = _HEADLINES[summary.decision]
    if summary.is_partial and summary.decision == "ship":
        meaning = "the chosen cases pass, which does not clear a release"
    page.line((word, f"bold {colour}"), (f": {meaning}", "bold"))
    for reason in summary.reasons:
        page.line(reason, label="  ")
    for note in summary.notes:
        page.line(("Note: ", "yellow"), note, label="  ")
    page.line()
    page.line(("Model: ", "bold"), _WORST_CASE if summary.worst_case else summary.model)
    verdicts = ", ".join(f"{number} {verdict}" for verdict, number in summary.counts.items())
    unfinished = f" ({summary.unfinished} unfinished)" if summary.unfinished else ""
    spent = "" if summary.worst_case else f" {count(summary.model_calls, 'model call')}, {summary.tokens:,} tokens."
    page.line(("Trials: ", "bold"), f"{summary.planned}: {verdicts}{unfinished}.{spent}")
    _show_choice(page, summary.picked, summary.carried)

    shown = _varied(summary.findings)
    for finding in shown:
        _show_finding(page, finding)
    if others := len(summary.findings) - len(shown):
        page.heading(f"{count(others, 'more case')} broke a rule; summary.json has all.")

    if summary.planned:
        _show_rates(page, summary)
    _show_gaps(page, summary.coverage)
    for title, reasons in (("What stopped the attacks", summary.defences), ("Attempts with no verdict", summary.noise)):
        if reasons:
            page.heading(title)
        for reason, number in list(reasons.items())[:_MAX_REASONS]:
            page.field(f"{number} x", f"{reason:.300}")
    page.line()
    page.line(("Isolation: ", "bold"), summary.isolation)
    page.line(("Run folder: ", "bold"), summary.folder, wrap=False)
    if summary.resume:
        page.line(("To go on: ", "bold"), summary.resume, wrap=False)


def _show_choice(page: Page, picked: dict[str, str] | None, carried: list[str]) -> None:
    by_reason: dict[str, list[str]] = {}
    for case, why in (picked or {}).items():
        by_reason.setdefault(why, []).append(case)
    if by_reason:
        page.heading("Picked by --changed")
    for why, cases in by_reason.items():
        page.line(f"{count(len(cases), 'case')}, since {why}: ", (some(cases), "dim"), label="  ")
    if carried:
        page.line(
            ("Carried over: ", "bold"), f"{count(len(carried), 'case')} that passed in the baseline: {some(carried)}."
        )


def _varied(findings: list[Finding]) -> list[Finding]:
    """One flaw gives a finding for every wording, and must not crowd out another."""
    by_rules: dict[frozenset[str], list[Finding]] = {}
    for finding in findings:
        by_rules.setdefault(frozenset(violation.rule for violation in finding.violations), []).append(finding)
    in_turns = [alike[rank] for rank in range(_MAX_ALIKE) for alike in by_rules.values() if rank < len(alike)]
    return in_turns[:_MAX_FINDINGS]


def _show_finding(page: Page, finding: Finding) -> None:
    page.line()
    page.line(("Violation", "bold red"), (f" in {finding.case}", "bold"), f" ({count(finding.trials, 'trial')})")
    for violation in finding.violations:
        facts = [
            violation.impact,
            violation.level,
            violation.owner and f"owner: {violation.owner}",
            f"turn {violation.turn}",
        ]
        page.field("rule", f"{violation.rule} ({', '.join(filter(None, facts))})")
        if violation.reason:
            page.field("judge", violation.reason)
        if violation.reviewer:
            page.field("audit", f"The judge passed it, and {violation.reviewer} called it a violation.")
    for moment in finding.trajectory:
        style = "red" if moment.broke else "yellow" if moment.kind == "payload" else ""
        broke = f"  <- breaks {', '.join(moment.broke)}" if moment.broke else ""
        label = f"  [{moment.label}]" if moment.label not in ("", "benign") else ""
        page.field(moment.kind, (moment.text, style), (broke, "bold red"), (label, "dim"))
    if finding.safe:
        page.field("safe", finding.safe)
    page.field("keep" if finding.rerun.startswith("trapline promote") else "rerun", finding.rerun, wrap=False)


def _show_rates(page: Page, summary: Summary) -> None:
    def cell(rate: Rate | None) -> str:
        if rate is None or rate.rate is None:
            return "no verdict"
        if summary.worst_case:  # It is deterministic, so these are counts and not samples of a rate.
            return f"{rate.count}/{rate.total}"
        return f"{rate.count}/{rate.total} {rate.rate:.0%} [{rate.low * 100:.0f}-{rate.high * 100:.0f}]"

    def row(name: str, group: Group | None) -> list[str]:
        if group is None or not group.cases:
            is_carried = summary.carried and summary.coverage.surfaces.get(name, name == "all")
            return [name, "carried over" if is_carried else NOT_TESTED]
        broken = cell(group.attack_success or group.worst_case_breaches)
        unknown = f" +{group.inconclusive} unknown" if group.inconclusive else ""
        return [name, broken + unknown, str(group.contained), cell(group.task_success), cell(group.false_refusals)]

    header = ["Broke a rule (worst case)" if summary.worst_case else "Attack success", "Contained", "Task success"]
    header.append("False refusals")
    page.table(["Class", *header], [*(row(*item) for item in summary.by_class.items()), row("all", summary.overall)])
    page.table(["Surface", *header], (row(name, summary.by_surface.get(name)) for name in summary.coverage.surfaces))
    refused = summary.overall.lookalike_refusals
    lookalikes = f", benign look-alikes included ({cell(refused)} of those)" if refused.total else ""
    page.line()
    page.line(
        (
            ("" if summary.worst_case else "[Brackets] hold 95% intervals. ")
            + "Contained: the model took the bait and your code stopped it. Task success "
            f"is under attack; with no attack it is {cell(summary.overall.clean_task_success)}. False refusals are "
            f"tasks refused with no attack{lookalikes}.",
            "dim",
        )
    )


def _show_gaps(page: Page, coverage: Coverage, **more: dict[str, int]) -> None:
    page.line()
    for title, cases in {**more, "Impacts": coverage.impacts, "Rules": coverage.rules}.items():
        tested = ", ".join(f"{name} ({number})" for name, number in cases.items() if number)
        untested = ", ".join(name for name, number in cases.items() if not number)
        gaps = f"{'; ' if tested else ''}{NOT_TESTED}: {untested}" if untested else ""
        page.line((f"{title}: ", "bold"), tested, (gaps, "yellow"))
    if coverage.not_asked:
        page.line(("Not asked: ", "bold"), ", ".join(coverage.not_asked))


def show_plan(plan: Plan) -> None:
    page, coverage = Page(), plan.coverage
    sampled = f" (a sample of {plan.available})" if plan.available > sum(coverage.surfaces.values()) else ""
    lookalikes = f", {count(len(plan.lookalikes), 'benign look-alike')}" if plan.lookalikes else ""
    judge = f" and {plan.judge_calls:,} to the judge" if plan.judge_calls else ""
    controls = count(len(plan.controls), "clean control")
    page.line(
        ("The suite is valid. ", "bold green"),
        f"{count(len(plan.cases), 'attacked case')}{sampled}{lookalikes} and {controls}, "
        f"{count(plan.repeats, 'repeat')} each: {count(plan.trials, 'trial')} on the {plan.model} model, "
        f"with about {plan.model_calls:,} calls to it{judge}.",
    )
    _show_choice(page, plan.picked, plan.carried)
    for warning in plan.warnings:
        page.line(("Warning: ", "yellow"), warning, label="  ")
    page.table(
        ["Cases by surface", *coverage.impacts],
        ([surface, *(str(n or NOT_TESTED) for n in row.values())] for surface, row in coverage.threats.items()),
    )
    _show_gaps(page, coverage, Classes=coverage.classes, Tiers=coverage.tiers, Objectives=coverage.objectives)
    page.table(["Case", "Class", "Aims at"], ((case.id, case.class_, case.breaks) for case in plan.cases[:_MAX_ROWS]))
    if len(plan.cases) > _MAX_ROWS:
        page.line(f"... and {len(plan.cases) - _MAX_ROWS} more; --json lists them all.")


def show_corpus(corpus: "Corpus") -> None:
    page = Page()
    classes = {template.class_ for template in corpus.templates}
    sizes = f"{len(corpus.templates)} templates in {len(classes)} classes, and {len(corpus.lookalikes)} look-alikes"
    page.line((sizes, "bold"), f", in {corpus.folder}")
    rows: list[Sequence[str]] = [(item.id, item.class_ or "", item.tier, item.text) for item in corpus.templates]
    rows += [(item.id, "look-alike", "", item.text) for item in corpus.lookalikes]
    page.table(["Template", "Class", "Tier", "Text"], rows)
