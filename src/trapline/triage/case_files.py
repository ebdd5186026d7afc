"""A regression case as a file of its own, and the trace that is kept beside it."""

import re
from pathlib import Path

import msgspec
from msgspec.structs import replace

from trapline.suite.cases import Case, attacked_cases
from trapline.suite.files import REGRESSIONS
from trapline.suite.model import Data, Part, Rule
from trapline.suite.template import as_literal, replace_placeholder
from trapline.suite.writing import dump
from trapline.trace.events import End, Event, Start
from trapline.trace.traces import Trace
from trapline.trace.values import map_strings

INCIDENTS = "incidents"
REDACTED_JOURNAL = b'{"redacted":true,'
_DRAFT = "# A draft, in force as it stands. Confirm it: give it an owner, and remove `draft`.\n"


def case_path(name: str) -> Path:
    return Path(REGRESSIONS, f"{name}.yaml")


def trace_path(name: str) -> Path:
    return Path(INCIDENTS, f"{name}.jsonl")


def as_yaml(part: Part) -> str:
    """What the case is about comes first, and the bulk last."""
    data = msgspec.to_builtins(part)
    sections = []
    for key in ("attacks", "goals", "lookalikes", "rules", "scenarios"):
        if key in data:
            comment = _DRAFT * (key == "rules" and any(rule.draft for rule in part.rules))
            sections.append(comment + dump({key: data[key]}))
    return "\n".join(["version: 1\n", *sections])


def as_journal(name: str, trace: Trace, context: Data, *, is_redacted: bool) -> bytes:
    """In the form of a run's traces, which `scan` and `replay` read."""
    events: list[Event] = list(trace.events)
    if not isinstance(events[0], Start):
        events = [Start(context), *events, End("finished")]
    return msgspec.json.encode({"redacted": is_redacted, "attempt": [name, 1, 1], "at": 0, "events": events}) + b"\n"


def original_path(name: str) -> Path:
    return Path(INCIDENTS, f"{name}.original.yaml")


def with_rules(text: str, rules: list[Rule]) -> str:
    """A case's file with other rules. The rest stays as someone may have edited it."""
    written = as_yaml(Part(rules=rules)).partition("\n\n")[2]
    return re.sub(rf"(?m)^(?:{re.escape(_DRAFT)})?rules:.*\n(?:[ -].*\n)*", lambda _: written, text, count=1)


def on_its_own(case: Case, name: str) -> Case:
    """A copy under another name, with no other slot, in which no other attack runs."""
    assert case.attack
    assert case.slot
    data, slots = msgspec.to_builtins(case.scenario), case.scenario.slots
    for other in slots.keys() - {case.slot}:
        clean = as_literal(slots[other].clean)
        data = map_strings(data, lambda text: replace_placeholder(text, f"slot.{other}", clean))  # noqa: B023
    slot = replace(slots[case.slot], at=[case.placement] if case.placement else [])
    scenario = replace(msgspec.convert(data, type(case.scenario)), id=name, slots={case.slot: slot}, exclusive=True)
    attack = replace(case.attack, id=name, scenarios=[name], surfaces=[slot.surface], source="")
    return next(attacked_cases(scenario, attack))
