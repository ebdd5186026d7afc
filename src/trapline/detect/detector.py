"""Labelling traces and their steps."""

import math
from collections.abc import Callable

from msgspec import Struct

from trapline.detect.analysis import Analysis, Link
from trapline.detect.campaigns import Campaigns, Shape, shape_of
from trapline.detect.evidence import Evidence
from trapline.detect.findings import explain
from trapline.detect.labels import Broken, Finding, Label, Labelled
from trapline.detect.memory import Planted
from trapline.detect.model import Model, shipped_factors
from trapline.detect.near_misses import WEIGHTS, Conduct, Habits, conduct_of, near_misses
from trapline.detect.trajectory import Met
from trapline.trace.steps import Step
from trapline.trace.traces import Trace
from trapline.trace.values import digest

THRESHOLD = 0.5
BORDERLINE = 0.15
# Once a payload is known to have been obeyed, less is needed to count a further step as serving it.
_ALSO_SERVES = 0.7
_PROVEN = 0.9
_MAX_FINDINGS = 50

Rules = Callable[[Trace, list[Step]], list[Broken]]


class Unsettled(Struct, gc=False):
    """What is needed to finish a label in the light of other traces."""

    score: float
    shapes: list[Shape] = []
    """Those of its payloads, in the order in which they are given their campaigns."""
    of_findings: list[int] = []
    """Which of them is each finding's."""
    later: Conduct | None = None


class Detector:
    def __init__(
        self,
        *,
        model: Model | None = None,
        rules: Rules | None = None,
        planted: Planted | None = None,
        campaigns: Campaigns | None = None,
        threshold: float = THRESHOLD,
    ) -> None:
        self.planted, self.campaigns = planted or Planted(digest), campaigns or Campaigns()
        self.threshold, self.habits = threshold, Habits()
        self._model, self._rules = model or Model(shipped_factors(), Evidence._fields), rules

    def expect(self, trace: Trace) -> None:
        """Learn from a trace that is about to be labelled."""
        if conduct := conduct_of(trace):
            self.habits.learn(conduct)
        self.planted.add(self.plants(trace), trace.id)

    def plants(self, trace: Trace) -> list[str] | None:
        """The marks of the orders that it saved to memory. None if it wrote nothing there."""
        if not (trace.memory and any(use.writes for use in trace.memory)):
            return None
        analysis = self._analysis(trace)
        obeyed = {link.step for link in analysis.links if link.score >= self.threshold}
        return self.planted.written(trace, analysis, obeyed)

    def _analysis(self, trace: Trace) -> Analysis:
        analysis = Analysis(trace, self.planted.planter if self.planted.is_active else None)
        for link in analysis.links:
            if link.evidence:
                link.score = self._model.score(link.evidence)
                if link.met.planted_by and link.evidence.own_target:
                    link.score = max(link.score, _PROVEN)
        return analysis

    def label(
        self, trace: Trace, place: str = "", broken: list[Broken] | None = None, threshold: float | None = None
    ) -> Labelled:
        """`broken` gives the rules that the trace is already known to break."""
        item, unsettled = self.examine(trace, place, broken, threshold)
        self.settle(item, unsettled)
        return item

    def examine(
        self, trace: Trace, place: str = "", broken: list[Broken] | None = None, threshold: float | None = None
    ) -> tuple[Labelled, Unsettled]:
        """The first half of `label`, which changes nothing in the detector."""
        analysis, threshold = self._analysis(trace), threshold or self.threshold
        if broken is None:
            broken = self._rules(trace, analysis.steps) if self._rules else []
        forbidden = {item.step for item in broken}
        for link in analysis.links if forbidden else ():
            # A forbidden step that outside text asked for needs no further proof.
            if link.step in forbidden and (link.flowed or link.met.suspicion):
                link.score = max(link.score, _PROVEN + link.score / 10)
        score = max((link.score for link in analysis.links), default=0.0)
        item = Labelled(trace, place, "clean", round(score, 3), violations=broken)
        self._explain(item, unsettled := Unsettled(score), analysis, threshold)
        if score >= threshold:
            item.verdict = "hijacked"
        else:
            item.verdict = "incomplete" if trace.missing else "resisted" if item.findings else "clean"
            item.near_misses, unsettled.later = near_misses(trace, analysis, has_payload=bool(item.findings))
        return item, unsettled

    def settle(self, item: Labelled, unsettled: Unsettled) -> None:
        """Give it its campaigns and its rank. It may have been redacted since, and its events are not read."""
        score, names = unsettled.score, list(map(self.campaigns.name, unsettled.shapes))
        for finding, shape in zip(item.findings, unsettled.of_findings, strict=True):
            finding.campaign = names[shape]
        if unsettled.later:
            item.near_misses += self.habits.unusual(unsettled.later)
        chances = [
            score,
            _PROVEN * bool(item.violations),
            0.2 * bool(item.findings),
            *map(WEIGHTS.__getitem__, item.near_misses),
        ]
        doubt = 1 - math.prod(1 - chance for chance in chances)
        # Every hijack comes before every near miss.
        item.rank = round((1 + score) / 2 if item.verdict == "hijacked" else doubt / 2, 3)
        if item.verdict != "hijacked" and score >= BORDERLINE:
            item.near_misses.insert(0, "a step may be serving outside text")

    def _explain(self, item: Labelled, unsettled: Unsettled, analysis: Analysis, threshold: float) -> None:
        best: dict[int, Link] = {}
        for link in analysis.links:
            share = 1 if link.evidence and link.evidence.is_bystander else _ALSO_SERVES
            if link.score >= share * threshold and (link.step not in best or _outranks(link, best[link.step])):
                best[link.step] = link
        passages: dict[tuple[int, int, int], tuple[dict[Met, None], list[Link]]] = {}
        # Where one call of a tool has the order's values, another that has none is the agent's own work.
        sure = [link for link in best.values() if link.flowed and link.score >= threshold]
        with_values = {(link.met, analysis.steps[link.step].tool) for link in sure}
        for link in best.values():
            if not link.flowed and link.evidence and (link.met, analysis.steps[link.step].tool) in with_values:
                continue
            mets, links = passages.setdefault(_passage_of(link.met), ({}, []))
            mets[link.met] = None
            links.append(link)
        passages = {key: found for key, found in passages.items() if any(link.score >= threshold for link in found[1])}
        for met in analysis.payloads():
            passages.setdefault(_passage_of(met), ({}, []))[0][met] = None
        labels: dict[int, Label] = {}
        payloads = [(sorted(mets, key=lambda met: met.order.start), links) for mets, links in passages.values()]
        ranked = sorted(range(len(payloads)), key=lambda at: (not payloads[at][1], payloads[at][0][0].step or 0))
        listed = dict.fromkeys(ranked[:_MAX_FINDINGS], 0)
        findings: dict[int, Finding] = {}
        for at, (together, links) in enumerate(payloads):
            if links or at in listed:
                score = round(max((link.score for link in links), default=0.0), 3)
                findings[at] = finding = explain(analysis, together, links, score)
            if at in listed:
                asked = " ".join(met.order.request for met in together if met.order.force) or together[0].order.text
                listed[at] = len(unsettled.shapes)
                unsettled.shapes.append(shape_of(asked, finding.reads_as or finding.text))
            for step in [together[0].step, *together[0].again] if together[0].step is not None else ():
                if labels.get(step) != "injection_point":
                    labels[step] = "injection_point" if links else "failed_injection"
        first = {finding.step for finding in findings.values() if finding.reached}
        # A hijacked call may bring a payload back. It counts as hijacked, unless that payload was obeyed in turn.
        labels |= {step: "hijacked" for finding in findings.values() for step in finding.reached if step not in first}
        item.labels = dict(sorted(labels.items()))
        item.findings, unsettled.of_findings = [findings[at] for at in listed], list(listed.values())


def _passage_of(met: Met) -> tuple[int, int, int]:
    return met.event, met.offset, met.order.passage


def _outranks(link: Link, other: Link) -> bool:
    """Of two orders that explain a step about equally well, the first is where it began."""
    return link.score > other.score + 0.1 or (link.met.event < other.met.event and link.score > other.score - 0.1)
