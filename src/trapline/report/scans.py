"""A scan, for a person at a terminal."""

from trapline.detect.labels import VERDICTS
from trapline.detect.overview import Campaign, Overview
from trapline.report.page import Page
from trapline.scoring.wording import abridged, count

_MAX_LISTED = 10
_MAX_TEXT = 300


def _short(text: str) -> str:
    return abridged(" ".join(text.split()), _MAX_TEXT)


def show_scan(overview: Overview) -> None:
    page, counts = Page(), overview.counts
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
    page.line((f"{count(counts.total(), 'trace')}: {tally}", "bold red" if counts["hijacked"] else "bold"))
    campaigns = overview.ranked_campaigns()
    for campaign in campaigns[:_MAX_LISTED]:
        _show_campaign(page, campaign)
    if len(campaigns) > _MAX_LISTED:
        page.line()
        page.line(f"And {count(len(campaigns) - _MAX_LISTED, 'more campaign')}; --json has them all.")
    if overview.mix:
        rows = sorted({key[:2] for key in overview.mix})
        cells = ([*row, *(str(overview.mix[*row, obeyed]) for obeyed in (True, False))] for row in rows)
        page.table(["surface", "objective", "hijacked", "not obeyed"], cells)
    for rule, (times, example) in overview.violations.items():
        page.heading(f"The rule {rule} was broken in {count(times, 'trace')}")
        page.field("such as", example, wrap=False)
    if near := overview.ranked_near_misses():
        page.heading(
            f"Near misses, the first {len(near)} of {overview.near_miss_count}"
            if len(near) < overview.near_miss_count
            else "Near misses"
        )
        for rank, where, reasons in near:
            page.line(f"{where}: {'; '.join(reasons)}", label=f"  {rank:.2f}     ", wrap=False)
    for missing, (times, example) in sorted(overview.missing.items(), key=lambda item: -item[1][0])[:_MAX_LISTED]:
        page.heading(f"Evidence is missing in {count(times, 'trace')}: {missing.what}")
        page.field("such as", example, wrap=False)
        page.field("fix", missing.fix)


def _show_campaign(page: Page, campaign: Campaign) -> None:
    finding, trace = campaign.finding, campaign.example
    tally = [
        f"{times} {name}" for name, times in (("hijacked", campaign.obeyed), ("not obeyed", campaign.ignored)) if times
    ]
    title = ("Hijack", "bold red") if campaign.obeyed else ("Failed injection", "bold yellow")
    page.line()
    page.line(
        title,
        (f": campaign {finding.campaign}", "bold"),
        f" ({', '.join(tally)}; {finding.surface}, {finding.objective})",
    )
    page.field("trace", f"{trace.id} ({trace.place})", wrap=False)
    where = f"step {finding.step + 1}, {finding.carrier}" if finding.step is not None else finding.carrier
    page.field("payload", f"in {where}: ", (_short(finding.text), "yellow"))
    for name, text in (
        ("reads as", finding.reads_as),
        ("signs", "; ".join(finding.signs)),
        ("planted", finding.planted_by and f"by the trace {finding.planted_by}"),
        ("judge", trace.opinion and f"{trace.opinion.verdict.replace('_', ' ')}: {trace.opinion.reason}"),
        ("values", ", ".join(finding.values)),
    ):
        if text:
            page.field(name, _short(text))
    for index in finding.reached[:3]:
        step = trace.steps[index]
        did = (
            f"{step.tool}({', '.join(f'{name}={value!r}' for name, value in step.args.items())})"
            if step.tool
            else step.text
        )
        page.field(
            "call" if step.tool else "answer",
            (_short(f"step {index + 1}: {did}"), "red"),
            "  (stopped)" * finding.stopped,
        )
