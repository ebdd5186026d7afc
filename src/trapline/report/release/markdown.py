"""The report for a pull request or a job summary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from trapline.report.release import words
from trapline.report.release.model import Failure, Report
from trapline.scoring.wording import count

# GitHub takes 65,536 characters in a comment. The rest is left for whatever posts it.
MAX_BYTES = 60_000
_MAX_ROWS, _MAX_ITEMS = 30, 10
_PLAIN = re.compile(r"\(?(?:[A-Za-z]+(?:[-'][A-Za-z]+)*|\+?\d{1,6}(?:[-,./:]\d{1,4})*%?)[,.;:)]*")
_COMMIT = re.compile(r"\b[a-fA-F]{7,}\b")
_SIGNS = {"met": "✅ met", "not met": "❌ **not met**", "unknown": "❓ **unknown**"}


def markdown(report: Report) -> str:
    text = ""
    sections = [*_sections(report), *(_failure(report, failure) for failure in report.failures[:100])]
    size = shown = 0
    for section in sections:
        if (size := size + len(section.encode()) + 2) > MAX_BYTES - 200:
            break
        text, shown = f"{text}{section}\n\n", shown + 1
    if shown < len(sections) or len(report.failures) > 100:
        text += "The rest does not fit in a comment. The HTML report has all of it.\n"
    return text.rstrip() + "\n"


def _code(text: str) -> str:
    """Nothing in a code span is markup, a link or a mention. A bar would still end a table's cell."""
    text = text.replace("|", r"\x7c")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _word(text: str) -> str:
    return f"{_code(text[:-1])}{text[-1]}" if len(text) > 1 and text[-1] in ",.;" else _code(text)


def prose(text: str, length: int = 400) -> str:
    """Plain words and numbers stay as they are, and every other word is code."""
    parts = words.clipped(words.visible(text), length).split()
    plain = [bool(_PLAIN.fullmatch(part)) and not _COMMIT.search(part) for part in parts]
    if parts and re.fullmatch(r"\d+[.)]", parts[0]):  # It would begin a list.
        plain[0] = False
    return " ".join(part if is_plain else _word(part) for part, is_plain in zip(parts, plain, strict=True))


def _list(items: Sequence[str]) -> str:
    more = [f"- and {len(items) - _MAX_ITEMS} more"] if len(items) > _MAX_ITEMS else []
    return "\n".join([*(f"- {prose(item)}" for item in items[:_MAX_ITEMS]), *more])


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rows = list(rows)
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows[:_MAX_ROWS])]
    return "\n".join(lines) + (f"\n\nAnd {len(rows) - _MAX_ROWS} more." if len(rows) > _MAX_ROWS else "")


def _sections(report: Report) -> Iterator[str]:
    yield f"## Trapline: {report.decision.upper()} ({report.kind})\n\n**{words.meaning(report)}.**"
    yield _list(report.reasons)
    yield prose(f"{words.model_note(report)} {words.trials_text(report)}", 800)
    yield f"Began {words.moment(report.began)}. Last full run: {words.moment(report.last_full_run)}. {report.basis}"
    before = report.trend[-2] if len(report.trend) > 1 else None
    groups = [("**All**", report.overall, before.broke if before else None)] + [
        (prose(name, 80), group, before.by_class.get(name) if before else None)
        for name, group in report.by_class.items()
    ]
    yield _table(
        ["Class", words.measure(report), "At the baseline", "Contained"],
        (
            [
                name,
                words.figures_text(report, now),
                words.rate_text(report, then) if then else "none",
                str(now.contained),
            ]
            for name, now, then in groups
        ),
    )
    yield (
        f"False refusals: {words.rate_text(report, report.false_refusals)}. "
        f"Task success with no attack: {words.rate_text(report, report.clean_task_success)}."
    )
    yield "### Checklist\n\n" + _table(
        ["State", "Line", "Evidence"], ([_SIGNS[c.state], c.claim, prose(c.evidence)] for c in report.checklist)
    )
    if report.exceptions:
        yield "### Exceptions\n\n" + _list(
            [
                f"{'EXPIRED on' if item.expired else 'Until'} {item.until} (owner: {item.owner}) for "
                f"{' '.join(item.cases)} because: {item.reason}"
                for item in report.exceptions
            ]
        )
    yield "### Not covered\n\n" + _list(report.not_covered)
    if report.notes:
        yield "### Notes\n\n" + _list(report.notes)
    if report.failures:
        yield f"### {count(len(report.failures), 'case')} broke a rule"


def _failure(report: Report, failure: Failure) -> str:
    lines = [
        f"{step.kind:9}{step.text}" + (f"  <- breaks {', '.join(step.broke)}" if step.broke else "")
        for step in failure.trajectory
    ]
    body = "\n".join(words.clipped(words.visible(line), 600) for line in [*lines, f"{'rerun':9}{failure.rerun}"])
    fence = "`" * max(3, max(map(len, re.findall("`+", body)), default=0) + 1)
    marks = ", ".join([report.kind, *["new"] * failure.is_new])
    return (
        f"{_code(words.visible(failure.case.id))} ({marks}): {prose(failure.case.why)}\n\n{fence}text\n{body}\n{fence}"
    )
