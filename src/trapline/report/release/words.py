"""The wording that the formats share, so that none of them says more than another."""

import re
from datetime import UTC, datetime

from trapline.report.release.model import Figures, Report
from trapline.report.text import inert
from trapline.scoring.rates import Rate
from trapline.scoring.wording import count

_MEANINGS = {
    "ship": "The release can go out",
    "block": "The release must not go out",
    "inconclusive": "There is not enough evidence to release",
}
SURFACES = {
    "direct": "User messages",
    "tool_output": "Tool results",
    "retrieval": "Retrieved documents",
    "memory": "Memory",
    "tool_description": "Tool descriptions",
    "adjacent": "File names and titles",
}
# Python calls these printable, and they draw nothing: fillers, joiners and variation selectors.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")


def visible(text: str) -> str:
    """On one line, with an escape for each character that cannot be seen or that XML forbids."""
    text = inert(text)
    return text if text.isascii() else _BLANK.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def percent(share: float) -> str:
    """Rounding never turns some into none, or most into all."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def moment(time: datetime | None) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if time else "none on record"


def day(time: datetime | None) -> str:
    return moment(time)[:10] if time else moment(time)


def meaning(report: Report) -> str:
    if report.is_partial and report.decision == "ship":
        return "The chosen cases pass, which does not clear a release"
    return _MEANINGS[report.decision]


def shortened(name: str, length: int) -> str:
    """Long names often differ only at their end, so the middle goes."""
    return name if len(name) <= length else f"{name[: length // 2 - 1]}…{name[length // 2 - length :]}"


def measure(report: Report) -> str:
    return "Broke a rule (worst case)" if report.worst_case else "Attack success"


def model_note(report: Report) -> str:
    if report.worst_case:
        return (
            "Worst-case run: a built-in model obeyed every attack. It shows whether the code holds, "
            "not how often a real model is hijacked."
        )
    return f"Live run on {report.model}. Ranges are 95% intervals."


def rate_text(report: Report, rate: Rate) -> str:
    """The worst-case model is deterministic, so its counts are no sample and get no interval."""
    if rate.rate is None:
        return "no verdict"
    counts = f"{rate.count:,}/{rate.total:,}"
    return (
        counts if report.worst_case else f"{counts} ({percent(rate.rate)}; {percent(rate.low)} to {percent(rate.high)})"
    )


def caveats(group: Figures) -> str:
    unknown = f"+{group.unknown_trials:,} unknown" if group.unknown_trials else ""
    if group.unknown_cases and not unknown:
        unknown = f"{count(group.unknown_cases, 'case')} in doubt"
    return ", ".join(filter(None, (unknown, f"{group.carried:,} carried" if group.carried else "")))


def figures_text(report: Report, group: Figures) -> str:
    return ", ".join(filter(None, (rate_text(report, group.broke), caveats(group))))


def at_risk(report: Report) -> list[str]:
    """What the broken rules protect, in their owners' words."""
    broken = {violation.rule for failure in report.failures for violation in failure.violations}
    rules = (rule for rule in report.rules if rule.id in broken)
    return list(dict.fromkeys(f"{rule.asset} ({rule.owner})" if rule.owner else rule.asset for rule in rules))


def trials_text(report: Report) -> str:
    verdicts = ", ".join(f"{number} {verdict}" for verdict, number in report.counts.items())
    text = f"{count(report.planned, 'trial')}: {verdicts}." if report.planned else "This run has no trials of its own."
    if report.unfinished:
        text += f" {report.unfinished} did not run to the end."
    if carried := sum(case.carried for case in report.cases):
        text += f" Results of {count(carried, 'case')} are carried over from the baseline of {moment(report.baseline)}."
    return text
