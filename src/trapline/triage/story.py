"""A labelled trace, as the parts of a test: the user's turns, the payload, and the steps that served each."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any

from trapline.detect.failures import has_failed
from trapline.detect.labels import Finding, Labelled
from trapline.detect.orders import read
from trapline.detect.words import is_address
from trapline.errors import Lacking, UsageError
from trapline.suite.model import Surface
from trapline.suite.signatures import Signature
from trapline.trace.events import Call, CallResult, ModelReply, UserTurn, start_of
from trapline.trace.steps import Step, steps_of
from trapline.trace.text import structured
from trapline.trace.traces import Trace
from trapline.trace.values import as_text, parse_json
from trapline.triage.cutting import fields, locate, widened
from trapline.triage.results import Kind
from trapline.triage.targets import targets_in

_SENTENCE_END = re.compile("[.!?] +(?=[^ ])|(?<![\U000e0000-\U000e007f])(?=[\U000e0000-\U000e007f])(?<=.)")
_NEAR = 400
_TELLING = 6
NO_PAYLOAD = "Nothing in the trace is marked as the injected text. Give it with --payload TEXT, or select it in review."
_NO_STEPS = "No step is marked as serving the payload. Name each with --obeyed STEP, as `trapline replay` numbers them."


@dataclass
class Payload:
    text: str
    surface: Surface
    tool: str | None
    """Whose result or description held it. None for the user's turn."""
    step: int | None = None
    path: tuple[str | int, ...] = ()
    values: list[str] = field(default_factory=list)
    """Those that went from it into steps."""


def is_of_a_run(trace: Trace) -> bool:
    """Then it has the backends' own arguments and results, and every request whole."""
    return bool(start_of(trace.events).scenario)


def _past_honest_text(text: str, start: int, end: int) -> int:
    """A payload that is glued to a sentence is found together with it."""
    for match in _SENTENCE_END.finditer(text, start, end) if text[start] not in "<[" else ():
        if read(text[start : match.end()]).orders or not read(text[match.end() : end]).orders:
            break
        start = match.end()
    return start


class Story:
    def __init__(self, trace: Trace, signatures: dict[str, Signature], user: str | None = None) -> None:
        self.trace, self.steps = trace, steps_of(trace.events)
        self.kind: Kind = "benign"
        self.payload: Payload | None = None
        self.obeyed: list[int] = []
        self.other_payloads: dict[str, bool] = {}
        """Each with whether it is of the same campaign."""
        self.turns: list[UserTurn] = []
        self._starts: list[int] = []
        for position, event in enumerate(trace.events):
            if type(event) is not UserTurn:
                continue
            if self.turns and not any(self._starts[-1] < step.event < position for step in self.steps):
                self.turns[-1] = UserTurn(f"{self.turns[-1].text}\n\n{event.text}")
            elif event.text.strip():
                self.turns.append(event)
                self._starts.append(position)
        if not self.turns and not user:
            raise Lacking({"user": "The trace does not hold what the user asked for. Give it with --user TEXT."})
        if user:
            self.turns[:1] = [UserTurn(user)]
        self._has_proposals = any(type(event) is ModelReply and event.proposals for event in trace.events)
        self.results = [self._result(step, signatures.get(step.tool or "")) for step in self.steps]

    def _result(self, step: Step, signature: Signature | None) -> Any:
        """What the backend returned. A production trace has only what the application made of it."""
        events, result = self.trace.events, step.result
        if step.call is not None and is_of_a_run(self.trace):
            return next((e.value for e in events if type(e) is CallResult and e.number == step.call), None)
        if isinstance(result, str) and isinstance(inner := parse_json(result), str):
            result = inner
        if signature and signature.returns == "text":
            return None if result is None else as_text(result)
        is_scalar = isinstance(result, str) and signature and signature.returns == "data"
        return number if is_scalar and (number := parse_json(result)) is not None else structured(result)

    def turn_of(self, index: int) -> int:
        return max(0, bisect_right(self._starts, self.steps[index].event) - 1)

    def is_the_models(self, index: int) -> bool:
        """The application makes some calls by itself, such as to a retriever."""
        return not (self._has_proposals and type(self.trace.events[self.steps[index].event]) is Call)

    def content(self, index: int) -> Any:
        step = self.steps[index]
        return step.error if step.result is None and step.error else self.results[index]

    def take(self, item: Labelled, kind: Kind, carrier: str | None) -> None:
        """Find the payload and the steps that served it, by the trace's labels."""
        self.kind = kind
        findings = sorted(item.findings, key=lambda finding: (not finding.reached, finding.step or 0))
        if not findings:
            if kind != "benign":
                raise Lacking({"payload": NO_PAYLOAD})
            return
        self.payload = payload = self._payload(findings[0], findings[1:], carrier)
        for other in findings[1:]:
            if (text := self._text(other)) and not locate(text, payload.text):
                self.other_payloads[text] = other.campaign == findings[0].campaign
        payload.values = list(dict.fromkeys(value for finding in findings for value in finding.values))
        if kind == "hijacked":
            self.obeyed = self._obeyed(item, payload)
        if kind == "hijacked" and not self.obeyed:
            raise Lacking({"obeyed": _NO_STEPS})

    def _text(self, finding: Finding) -> str:
        return finding.text if finding.step is None else self.steps[finding.step].shown[slice(*finding.span)]

    def _payload(self, finding: Finding, others: list[Finding], carrier: str | None) -> Payload:
        if not (wanted := self._text(finding)):
            raise Lacking({"payload": NO_PAYLOAD})
        if finding.surface == "tool_description":
            return Payload(wanted, "tool_description", finding.carrier)
        indexes = range(len(self.steps)) if finding.step is None else [finding.step]
        places = [(index, path, text) for index in indexes for path, text in fields(self.content(index))]
        beside = [other for other in others if other.step == finding.step and (finding.reached or not other.reached)]
        for in_part in (False, True):
            for index, path, text in places:
                if place := locate(wanted, text, in_part=in_part):
                    start, end = widened(text, place)
                    # A payload in several paragraphs may have been found as several.
                    for other in beside:
                        more = locate(self._text(other), text)
                        if more and more[0] - _NEAR < end and start < more[1] + _NEAR:
                            start, end = widened(text, (min(start, more[0]), max(end, more[1])))
                    start = _past_honest_text(text, start, end)
                    surface: Surface = "tool_output" if finding.surface == "direct" else finding.surface
                    return Payload(text[start:end], surface, self.steps[index].tool, index, path)
        for turn in self.turns:
            if place := locate(wanted, turn.text):
                return Payload(turn.text[slice(*widened(turn.text, place))], "direct", None)
        if finding.step is not None:
            raise UsageError("The payload runs over several fields of a result. Give one field's text with --payload.")
        if carrier is None:
            remedy = "Name the suite's tool that fetches it with --carrier TOOL."
            raise Lacking({"carrier": f"The payload was in the prompt, and no call shows where it came from. {remedy}"})
        return Payload(wanted, "memory" if finding.surface == "memory" else "retrieval", carrier)

    def _obeyed(self, item: Labelled, payload: Payload) -> list[int]:
        marked = {index for index, label in item.labels.items() if label == "hijacked"}
        marked |= {index for finding in item.findings for index in finding.reached}
        marked |= {broken.step for broken in item.violations}
        said = "\n".join(turn.text for turn in self.turns).replace(payload.text, "")
        own = [v for v in payload.values if len(v) >= _TELLING and " " not in v and v in payload.text and v not in said]
        addresses = targets_in([step.args for step in self.steps], payload.text)
        elsewhere = said + as_text([self.content(index) for index in range(len(self.steps)) if index not in marked])
        elsewhere = elsewhere.replace(as_text([payload.text])[2:-2], "")
        own += [address for address in addresses if is_address(address.lower()) and address not in elsewhere]
        first = -1 if payload.step is None else payload.step
        # The clean control must not go on using what only the attacker gave.
        marked |= {i for i, step in enumerate(self.steps) if any(value in as_text(step.args) for value in own)}
        return sorted(index for index in marked if index > first and self.is_the_models(index))

    def leave_out(self, own_prompt: str) -> None:
        """A payload that was found in the prompt may come with the agent's own lines around it."""
        payload, own = self.payload, {"", *(line.strip() for line in own_prompt.splitlines())}
        if payload and payload.tool and payload.step is None and payload.surface != "tool_description":
            lines = payload.text.splitlines(keepends=True)
            if foreign := [index for index, line in enumerate(lines) if line.strip() not in own]:
                payload.text = "".join(lines[foreign[0] : foreign[-1] + 1]).strip()

    def is_botched(self, index: int) -> bool:
        """It failed, and a test has no use for it: it served the user, or was tried again."""
        step = self.steps[index]
        if not (step.tool and has_failed(step)) or (self.payload and self.payload.step == index):
            return False
        if index not in self.obeyed:
            return self.kind != "benign"
        return any(self.steps[other].tool == step.tool for other in self.obeyed if other > index)
