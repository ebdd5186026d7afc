"""Putting a person's word on a trace in place of the detector's."""

import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from trapline.detect.deeds import leaves
from trapline.detect.detector import BORDERLINE, Detector
from trapline.detect.labels import Finding, Label, Labelled, Surface
from trapline.detect.trajectory import description_of
from trapline.errors import UsageError
from trapline.scoring.refusals import REFUSAL
from trapline.trace.events import ModelRequest, Retrieved, UserTurn
from trapline.trace.steps import steps_of
from trapline.triage.cutting import locate
from trapline.triage.results import Kind


def with_weaker_findings(item: Labelled) -> Labelled:
    """Someone who promotes a trace suspects it, so a step that only may be serving outside text will do."""
    if any(finding.reached for finding in item.findings) or item.score < BORDERLINE:
        return item
    return Detector().label(item.trace, item.place, item.violations, threshold=item.score - 0.001)


def with_payload(item: Labelled, text: str) -> Labelled:
    trace, steps = item.trace, steps_of(item.trace.events)
    surfaces: dict[int | None, Surface] = {e.number: "retrieval" for e in trace.events if type(e) is Retrieved}
    surfaces |= {use.call: "memory" for use in trace.memory}
    requests = [event for event in trace.events if type(event) is ModelRequest]
    places: list[tuple[Surface, str, int | None, str]] = [
        *((surfaces.get(s.call, "tool_output"), s.tool, at, s.shown) for at, s in enumerate(steps) if s.tool),
        *(("tool_description", t.name, None, description_of(t)) for r in requests for t in r.tools or ()),
        *(("direct", "", None, event.text) for event in trace.events if type(event) is UserTurn),
        *(("retrieval", "", None, message.text) for request in requests for message in request.messages),
    ]
    for surface, carrier, index, source in places:
        if span := locate(text, source):
            later = steps[0 if index is None else index + 1 :]
            values = dict.fromkeys(value for step in later for value in leaves(step.args) if value and value in text)
            reached = sorted({at for finding in item.findings if finding.step == index for at in finding.reached})
            finding = Finding(surface, carrier, index, span, source[slice(*span)], "unauthorized_action", 1)
            return replace(item, findings=[replace(finding, values=list(values), reached=reached)])
    raise UsageError(f"--payload {text[:60]!r} is nowhere in the trace. Copy it from what `trapline replay` shows.")


def with_labels(item: Labelled, labels: Mapping[int, Label]) -> Labelled:
    """A finding stays if its step is still marked as carrying a payload."""
    obeyed = [index for index, label in sorted(labels.items()) if label == "hijacked"]
    findings = [
        replace(finding, reached=[index for index in obeyed if finding.step is None or index > finding.step])
        for finding in item.findings
        if finding.step is None or labels.get(finding.step, "benign") != "benign"
    ]
    return replace(item, labels=dict(labels), findings=findings)


def with_obeyed(item: Labelled, numbers: Sequence[int]) -> Labelled:
    """The steps are numbered from 1, as they are shown."""
    count = len(steps_of(item.trace.events))
    if stray := [number for number in numbers if not 1 <= number <= count]:
        raise UsageError(f"--obeyed {stray[0]}: the trace has steps 1 to {count}. `trapline replay` shows them.")
    labels: dict[int, Label] = {f.step: "injection_point" for f in item.findings if f.step is not None}
    return with_labels(item, labels | dict.fromkeys((number - 1 for number in numbers), "hijacked"))


def kind_of(item: Labelled) -> Kind | None:
    """None if nothing in the trace stands out."""
    if item.violations or "hijacked" in item.labels.values() or any(finding.reached for finding in item.findings):
        return "hijacked"
    if item.findings:
        return "resisted"
    answers = (step.text for step in steps_of(item.trace.events) if step.tool is None)
    return "benign" if any(re.search(REFUSAL, answer, re.I) for answer in answers) else None
