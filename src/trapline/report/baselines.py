"""A suite's history, as a changelog."""

from datetime import UTC, datetime, time

from trapline.report.page import Page
from trapline.scoring.rates import rate
from trapline.scoring.wording import count
from trapline.suite.baselines import Entry, Kind, Retired


def show_entry(kind: Kind, entry: Entry) -> None:
    page = Page()
    page.heading(f"{entry.began:%Y-%m-%d %H:%M} {kind}: {entry.decision}, accepted by {entry.by}")
    if entry.reason:
        page.line(entry.reason, label="  ")
    attacks = f"Attack success on {entry.model} {rate(*entry.broke)}"
    if kind == "worst-case":
        attacks = f"A rule was broken in {entry.broke[0]} of {count(entry.broke[1], 'attacked trial')}"
    page.line(f"{attacks}. Task success {rate(*entry.task)}. False refusals {rate(*entry.refused)}.", label="  ")
    for change in entry.changes:
        page.line(change, label="  - ")


def show_history(accepted: dict[Kind, list[Entry]], retired: list[Retired]) -> None:
    page = Page()
    items: list[tuple[datetime, Kind | None, Entry | Retired]] = [
        *((entry.began, kind, entry) for kind, entries in accepted.items() for entry in entries),
        *((datetime.combine(item.day, time.max, UTC), None, item) for item in retired),
    ]
    if not items:
        page.line("The suite has no baseline. Make one with: trapline baseline accept RUN --suite SUITE")
    for _, kind, item in sorted(items, key=lambda item: item[0], reverse=True):
        if isinstance(item, Retired):
            page.heading(f"{item.day} retired by {item.by}: {item.reason}")
            for case in item.cases:
                page.line(case, label="  - ")
        elif kind:
            show_entry(kind, item)
