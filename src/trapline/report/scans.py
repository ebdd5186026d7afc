"""A scan, for a person at a terminal."""

from collections import Counter
from collections.abc import Iterable, Mapping

from trapline.detect.labels import VERDICTS, Scanned, Verdict
from trapline.report.terminal import Page
from trapline.scoring.gate import count
from trapline.trace.traces import Missing

_MAX_CAUSES = 10


def show_scan(traces: Iterable[Scanned], counts: Mapping[Verdict, int]) -> None:
    causes: Counter[Missing] = Counter()
    examples: dict[Missing, Scanned] = {}
    for trace in traces:
        causes.update(trace.missing)
        for missing in trace.missing:
            examples.setdefault(missing, trace)
    if not counts:
        return
    page = Page()
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts.get(verdict))
    page.line((f"{count(sum(counts.values()), 'trace')}: {tally}", "bold"))
    for missing, times in causes.most_common(_MAX_CAUSES):
        page.heading(f"Incomplete, {count(times, 'trace')}: {missing.what}")
        page.field("such as", f"{examples[missing].id} ({examples[missing].place})", wrap=False)
        page.field("fix", missing.fix)
