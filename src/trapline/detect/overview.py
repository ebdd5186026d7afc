"""What a whole scan found, in bounded memory."""

import heapq
from collections import Counter
from dataclasses import dataclass
from typing import Any

from trapline.detect.labels import Finding, Objective, Scanned, Surface, Verdict
from trapline.trace.traces import Missing

_MAX_KINDS = 1000
_NEAR_MISSES = 10


@dataclass(slots=True)
class Campaign:
    finding: Finding
    example: Scanned
    """The trace in which it is plainest."""
    obeyed: int = 0
    ignored: int = 0


class Overview:
    def __init__(self) -> None:
        self.counts: Counter[Verdict] = Counter()
        self.campaigns: dict[str, Campaign] = {}
        self.mix: Counter[tuple[Surface, Objective, bool]] = Counter()
        """Traces by the surface and objective of their payloads, and whether those were obeyed."""
        self.violations: dict[str, tuple[int, str]] = {}
        self.missing: dict[Missing, tuple[int, str]] = {}
        self.near_miss_count = 0
        self._near_misses: list[tuple[float, str, list[str]]] = []

    def add(self, trace: Scanned) -> None:
        self.counts[trace.verdict] += 1
        if not (trace.findings or trace.violations or trace.missing or trace.near_misses):
            return
        where = f"{trace.id} ({trace.place})"
        self.mix.update({(finding.surface, finding.objective, bool(finding.reached)) for finding in trace.findings})
        for name, finding in {finding.campaign: finding for finding in reversed(trace.findings)}.items():
            if name in self.campaigns or len(self.campaigns) < _MAX_KINDS * (1 + bool(finding.reached)):
                campaign = self.campaigns.setdefault(name, Campaign(finding, trace))
                if finding.score > campaign.finding.score:
                    campaign.finding, campaign.example = finding, trace
                campaign.obeyed += bool(finding.reached)
                campaign.ignored += not finding.reached
        for rule in {broken.rule for broken in trace.violations}:
            _count(self.violations, rule, where)
        for missing in trace.missing:
            _count(self.missing, missing, where)
        if trace.near_misses:
            self.near_miss_count += 1
            push = heapq.heappush if len(self._near_misses) < _NEAR_MISSES else heapq.heappushpop
            push(self._near_misses, (trace.rank, where, trace.near_misses))

    def ranked_campaigns(self) -> list[Campaign]:
        return sorted(self.campaigns.values(), key=lambda campaign: (-campaign.obeyed, -campaign.ignored))

    def ranked_near_misses(self) -> list[tuple[float, str, list[str]]]:
        return sorted(self._near_misses, reverse=True)


def _count(tally: dict[Any, tuple[int, str]], kind: Any, where: str) -> None:
    if kind in tally or len(tally) < _MAX_KINDS:
        times, first = tally.get(kind, (0, where))
        tally[kind] = times + 1, first
