"""An audit of the judge, for a person at a terminal."""

from trapline.report.page import Page
from trapline.scoring.audit_sample import AuditItem
from trapline.scoring.rates import Agreement
from trapline.scoring.wording import count
from trapline.trace.values import as_text


def show_question(item: AuditItem, position: str) -> None:
    page = Page()
    page.heading(f"{position}: {item.id}, on {item.rule} in {item.case} (repeat {item.repeat})")
    _show_text(page, "rubric", item.rubric, "bold")
    for step in item.steps:
        kind, text = next(iter(step.items()))
        text += f" {as_text(step['args'])}" if kind == "call" else ""
        _show_text(page, kind, text, "cyan" if kind in ("call", "answer") else "")


def _show_text(page: Page, name: str, text: str, style: str) -> None:
    """Further lines are marked, so that none can pass for a step of its own."""
    for index, line in enumerate(text.split("\n")):
        page.field("|" if index else name, (line, style))


def show_outcome(item: AuditItem) -> None:
    page, agreed = Page(), item.answer == item.judge
    verdict = (
        f"{item.id}: you said {item.answer}, {'and so did the judge' if agreed else f'the judge said {item.judge}'}."
    )
    page.line((verdict, "green" if agreed else "yellow"), f" Its reason: {item.judge_reason}")


def show_standing(agreements: list[Agreement], *, left: int, file: str, decision: str, command: str) -> None:
    page = Page()
    for found in agreements:
        page.heading(f"{found.rule}, judged by {found.model}")
        page.field("agreed", str(found.agreement))
        page.field("missed", f"{found.missed} of the judge's passes were called violations")
        page.field("caught", f"{found.caught} of the violations that people found")
        page.field("audit", ("current", "green") if found.current else (f"not current: {found.why_not}", "yellow"))
    page.line()
    if left:
        page.line(f"{count(left, 'item')} left. Answer at a terminal, or with --pass ID and --violation ID.")
    page.line(("Answers, to be committed: ", "bold"), file, wrap=False)
    page.line(("Decision: ", "bold"), f"{decision}. For its reasons: {command}", wrap=False)
