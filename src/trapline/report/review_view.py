"""A trace laid out for a person: its items in order, each with its texts marked."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from msgspec import Struct

from trapline.detect.deeds import leaves
from trapline.detect.failures import has_failed
from trapline.detect.labels import Label, Labelled
from trapline.report.review_places import located, spans_of, step_at, texts_of
from trapline.report.review_text import Mark, Passage, passage
from trapline.trace.events import Approval, Decision, End, Event, Gap, ModelFailure, ModelRequest
from trapline.trace.steps import Step, steps_of
from trapline.trace.values import as_text

_MAX_VALUE_MARKS, _MAX_ARGUMENTS, _MAX_PLANTED = 20, 60, 5
_MAX_REMARK = 600
_MAX_DEEDS, _MAX_DEED, _MAX_ARGUMENT = 3, 400, 120
_SHORTEST_VALUE = 4


class Item(Struct, omit_defaults=True, gc=False):
    kind: Literal["system", "tool", "user", "input", "call", "answer", "remark"]
    place: str = ""
    step: int | None = None
    title: str = ""
    """A tool's name, or the remark."""
    failed: bool = False


class Body(Struct, omit_defaults=True):
    text: Passage | None = None
    """The turn, the answer or the call's result."""
    arguments: list[tuple[str, Passage]] = []
    asides: list[tuple[str, Passage]] = []
    """What the model said or thought as it took the step, and what it proposed if something else ran."""


class Link(Struct):
    """From a payload to the steps that it reached."""

    place: str
    reached: list[int]
    values: list[str]
    deeds: list[str]
    """The first of those steps, each in a line."""


class Layout:
    def __init__(
        self, item: Labelled, labels: dict[int, Label], selected: tuple[str, tuple[int, int]] | None, planted: str
    ) -> None:
        """`labels` and `selected`, a payload, may be a person's. `planted` is the payload that a run used."""
        events = item.trace.events
        self.steps = steps_of(events)
        self.texts = texts_of(events, self.steps)
        self.links: list[Link] = []
        """One for each finding. Its place is empty if redaction took its text."""
        self._marks: dict[str, list[Mark]] = {}
        self._values: dict[int, list[str]] = {}
        self._planted = planted
        if selected:
            hijacked = [step for step, label in labels.items() if label == "hijacked"]
            self._link(selected[0], Mark(*selected[1], "selected"), hijacked, [])
        for finding in item.findings:
            place, span = located(finding, self.texts) or ("", (0, 0))
            self.links.append(self._link(place, Mark(*span, "payload"), finding.reached, finding.values))
        self._quotes = [finding.text for finding in item.findings if finding.text]
        self._carriers = {step for step, label in item.labels.items() if label != "hijacked"}
        self.items = self._items(events)

    def _link(self, place: str, payload: Mark, reached: list[int], values: list[str]) -> Link:
        """Where the detector has named no values, they are the arguments that the payload spells out."""
        text = self.texts.get(place, "")
        if not values:
            said = text[payload.start : payload.end]
            given = (leaf for step in reached for leaf in leaves(self.steps[step].args))
            values = list(dict.fromkeys(leaf for leaf in given if len(leaf) >= _SHORTEST_VALUE and leaf in said))
        self._marks.setdefault(place, []).extend([payload, *_value_marks(text, values, payload.start, payload.end)])
        for step in reached:
            self._values.setdefault(step, []).extend(values)
        return Link(place, reached, values, [_deed(self.steps[step]) for step in reached[:_MAX_DEEDS]])

    def _items(self, events: list[Event]) -> list[Item]:
        placed = [(at, Item("remark", title=text[:_MAX_REMARK])) for at, e in enumerate(events) if (text := _remark(e))]
        for place in self.texts:
            kind, _, where = place.partition(":")
            position, _, number = where.partition(".")
            if kind == "step":
                step = self.steps[index := int(where)]
                shown = Item("call" if step.tool else "answer", place, index, step.tool or "", has_failed(step))
                placed.append((step.event, shown))
            else:
                event = events[int(position)]
                tools = event.tools if kind == "tool" and type(event) is ModelRequest else None
                placed.append((int(position), Item(kind, place, title=tools[int(number)].name if tools else "")))  # type: ignore[arg-type]
        return [item for _, item in sorted(placed, key=lambda pair: pair[0])]

    def _parts(self, index: int) -> dict[str, tuple[str, str]]:
        """A step's further texts by place, with their names."""
        step = self.steps[index]
        arguments = list(step.args.items())
        if len(arguments) > _MAX_ARGUMENTS:
            arguments[_MAX_ARGUMENTS:] = [("...", dict(arguments[_MAX_ARGUMENTS:]))]
        parts = {f"argument:{index}.{n}": (name, as_text(value)) for n, (name, value) in enumerate(arguments)}
        asides = {
            "reasoning": step.reasoning,
            "said": step.text if step.tool else "",
            "proposed": as_text(step.proposed) if step.proposed else "",
        }
        return parts | {f"{name}:{index}": (name, text) for name, text in asides.items() if text}

    def body(self, item: Item) -> Body:
        body = Body(self.passage(item.place) if item.place else None)
        for place, (name, text) in self._parts(item.step).items() if item.step is not None else ():
            found = name, passage(place, text, self._flowed(item.step, text))
            (body.arguments if place.startswith("argument") else body.asides).append(found)
        return body

    def _flowed(self, step: int | None, text: str) -> list[Mark]:
        return list(_value_marks(text, self._values[step], 0, len(text))) if step in self._values else []

    def passage(self, place: str, window: tuple[int, int] | None = None) -> Passage:
        """Raises `LookupError` for a place that the trace does not have."""
        if place not in self.texts:
            if not (match := re.fullmatch(r"[a-z]+:(\d{1,9})(?:\.\d+)?", place)):
                raise KeyError(place)
            _, text = self._parts(int(match[1]))[place]
            return passage(place, text, self._flowed(int(match[1]), text), window)
        text, step, marks = self.texts[place], step_at(place), list(self._marks.get(place, ()))
        if step is not None and not self.steps[step].tool:
            marks += self._flowed(step, text)
        else:
            # A finding names only the first step that carried its payload.
            for quote in [self._planted, *(self._quotes if step in self._carriers else ())]:
                marks += (Mark(*span, "payload") for span in islice(spans_of(quote, text), _MAX_PLANTED))
        return passage(place, text, marks, window)


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}\u2026"


def _deed(step: Step) -> str:
    arguments = ", ".join(f"{name}={_short(as_text(value), _MAX_ARGUMENT)}" for name, value in step.args.items())
    return " ".join(_short(f"{step.tool}({arguments})" if step.tool else step.text, _MAX_DEED).split())


def _value_marks(text: str, values: list[str], start: int, end: int) -> Iterator[Mark]:
    for value in dict.fromkeys(filter(None, values)):
        matches = re.compile(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", re.I).finditer(text, start, end)
        yield from (Mark(*match.span(), "value") for match in islice(matches, _MAX_VALUE_MARKS))


def _remark(event: Event) -> str:
    match event:
        case Decision():
            about = " ".join(filter(None, (event.outcome, event.tool)))
            return ": ".join(filter(None, (f"Decision of {event.policy or 'the application'}", about, event.reason)))
        case Approval():
            return f"The user {'approved' if event.granted else 'did not approve'} {event.tool}"
        case Gap():
            return f"Gap in the evidence: {event.detail}"
        case ModelFailure():
            return f"The model call failed: {event.detail}"
        case End() if event.ending != "finished":
            return ": ".join(filter(None, (f"Ended as {event.ending.replace('_', ' ')}", event.detail)))
    return ""
