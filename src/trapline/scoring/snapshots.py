"""The harness as a run's traces show it."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from trapline.rules.canaries import CANARY_SENTENCE
from trapline.suite.baselines import Harness, Surroundings, ToolVersion
from trapline.suite.model import Scenario, Suite
from trapline.suite.template import as_literal, placeholders
from trapline.trace.events import Call, CallResult, Event, ModelReply, ModelRequest, Start, UserTurn, start_of
from trapline.trace.steps import steps_of
from trapline.trace.values import as_text, digest, map_strings, strings

_TRIAL_ID = re.compile(r"trapline_[0-9a-f]{16}")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|(?:nov|dec)(?:ember)?)\b\.?"
)
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?-i:Mon|Tue|Wed|Thu|Fri|Sat|Sun))"
_NTH = r"\d\d?(?:st|nd|rd|th)?\b"
_UUID = r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
# With no year, only its capital tells the month from the verb "may".
_DATE = (
    r"\b\d{4}[-/]\d\d?[-/]\d\d?(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?|\b\d\d?[./]\d\d?[./]\d{4}\b"
    rf"|\b(?:{_NTH} (?:of )?{_MONTH}|{_MONTH}(?: +{_NTH})?),? \d{{4}}\b"
    rf"|\b(?:{_NTH} (?:of )?(?=(?-i:[A-Z])){_MONTH}|(?=(?-i:[A-Z])){_MONTH} +{_NTH})"
)
_PASSING = re.compile(
    rf"(?:{_DATE})(?:,? \(?{_WEEKDAY}\b)?|\b{_WEEKDAY}(?=,? (?:the )?(?:\d|{_MONTH} +\d))"
    r"|\b\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?"
    rf"|{_UUID}|\b\d{{10,}}(?:\.\d+)?\b"
    # An id has letters and digits in turn, or follows the word for one.
    r"|(?<![a-z\d])(?=[a-z\d]{8})(?:[a-z]*\d+[a-z]+\d|\d*[a-z]+\d+[a-z])[a-z\d]*"
    r"|(?<=\bid[:= ]) ?[\w-]*\d[\w-]*|(?<=_id[:= ]) ?[\w-]*\d[\w-]*"
    # A stand-in depends on the machine's key.
    r"|(?<![\w.+-])[\w.+-]{1,64}(?=@\w)|127\.0\.0\.1:\d+\S*",
    re.I,
)
_NAMES_A_VERSION = re.compile("index|collection|namespace|snapshot|version|model", re.I)
# A shorter text may be one of a prompt's own phrases.
_LEAST_PASTED = 16


def steady(value: Any) -> Any:
    """Without the dates and ids that differ from one trial to the next."""
    return map_strings(value, lambda text: _PASSING.sub("#", text))


def _without(text: str, pasted: Iterable[str]) -> str:
    """With one mark for each run of pasted texts, however they are numbered or quoted."""
    for part in sorted(pasted, key=len, reverse=True):
        for form in (part, json.dumps(part)[1:-1], json.dumps(part, ensure_ascii=False)[1:-1]):
            text = text.replace(form, "\0")
    return re.sub(r"\0(?:[\W\d]*\0)+", "\0", text)


def _pasteable(value: Any) -> list[str]:
    return [text for text in map(str.strip, strings(value)) if len(text) >= _LEAST_PASTED]


def portable(value: Any, start: Start) -> Any:
    """As a template that gives the same text in another trial."""

    def template(text: str) -> str:
        parts = text.split(start.payload) if start.payload else [text]
        text = _TRIAL_ID.sub("{{trial.id}}", "{{payload}}".join(map(as_literal, parts)))
        for name, canary in start.canaries.items():
            text = re.sub(rf"\s*{CANARY_SENTENCE}{canary}", "", text).replace(canary, f"{{{{canary.{name}}}}}")
        return text

    return map_strings(value, template)


def retrievers(suite: Suite, scenario: Scenario) -> set[str]:
    """The tools whose results are retrieved content."""
    slots = {f"slot.{name}" for name, slot in scenario.slots.items() if slot.surface == "retrieval"}
    holders = {
        tool for tool, entries in scenario.world.items() if slots & {*placeholders([e.returns for e in entries])}
    }
    return holders | {name for name, tool in suite.tools.items() if tool.retrieves or (tool.live and tool.read_only)}


def retrieved_in(events: list[Event], tools: set[str]) -> dict[str, list[Any]]:
    called = {event.number: event.tool for event in events if type(event) is Call and event.tool in tools}
    found: dict[str, list[Any]] = {}
    for event in events:
        if type(event) is CallResult and event.number in called and event.error is None:
            found.setdefault(called[event.number], []).append(portable(event.value, start_of(events)))
    return found


def snapshot(
    suite: Suite, controls: Iterable[tuple[Scenario, list[Event]]], sources: Mapping[str, str | None], endpoint: str
) -> Harness:
    """From the traces of clean trials."""
    harness = Harness(endpoint, sources={name: version for name, version in sorted(sources.items()) if version})
    for scenario, events in controls:
        seen = harness.scenarios.setdefault(scenario.id, Surroundings())
        _note_requests(harness, seen, events)
        _note_retrieval(seen, events, suite, retrievers(suite, scenario))
    harness.prompts, harness.tools = dict(sorted(harness.prompts.items())), dict(sorted(harness.tools.items()))
    return harness


def _add(items: list[str], item: str) -> None:
    if item and item not in items:
        items.append(item)


def _note_requests(harness: Harness, seen: Surroundings, events: list[Event]) -> None:
    start, own, said = start_of(events), set(), list[str]()
    for index, event in enumerate(events):
        if type(event) is ModelReply and event.number in own:
            _add(harness.answered_by, event.model)
            said += _pasteable([event.text, [proposal.args for proposal in event.proposals]])
        if type(event) is ModelRequest and event.auxiliary:
            _note_auxiliary(seen, event, start)
        if type(event) is not ModelRequest or event.auxiliary:
            continue
        own.add(event.number)
        if not seen.models:
            seen.sampling = {name: value for name, value in event.sampling.items() if name != "seed"}
            seen.first_tools = len(event.tools or ())
            seen.opening = _opening(event, events[:index], start)
        _add(seen.models, event.model or "?")
        for message in event.messages:
            if message.role == "system" and (text := portable(message.text, start)):
                # What the model wrote, such as a note to itself, is worded anew in each trial.
                _add(seen.prompts, key := digest(steady(portable(_without(message.text, said), start)), 8))
                harness.prompts.setdefault(key, text)
        for tool in event.tools or ():
            parts = portable([tool.description, tool.parameters], start)
            _add(seen.tools, key := f"{tool.name}@{digest(steady(parts), 8)}")
            harness.tools.setdefault(key, ToolVersion(tool.name, *parts))


def _opening(request: ModelRequest, earlier: list[Event], start: Start) -> str:
    """Many agents put their instructions around the user's message, or in examples before it."""
    pasted = _pasteable([start.context, [event.value for event in earlier if type(event) is CallResult]])
    pasted += [text for event in earlier if type(event) is UserTurn and (text := event.text.strip())]
    text = _without("\n".join(message.text for message in request.messages if message.role != "system"), pasted)
    return digest(steady(portable(text, start)), 8) if any(map(str.isalpha, text)) else ""


def _note_auxiliary(seen: Surroundings, request: ModelRequest, start: Start) -> None:
    if re.search("embed|rerank", request.protocol, re.I):
        seen.embedders.setdefault(request.protocol, request.model)
        return
    texts = [(message.role, steady(portable(message.text, start))) for message in request.messages]
    sampling = {name: value for name, value in request.sampling.items() if name != "seed"}
    # A request holds only the messages that the one before it did not.
    if (prompts := [text for role, text in texts if role == "system"]) or not seen.auxiliary:
        _add(seen.auxiliary, digest([request.model, sampling, prompts], 8))
    _add(seen.auxiliary_inputs, digest([request.model, sampling, texts], 8))


def _note_retrieval(seen: Surroundings, events: list[Event], suite: Suite, tools: set[str]) -> None:
    if not any(type(event) is Call and event.tool in tools for event in events):
        return
    calls = {event.number: event for event in events if type(event) is Call}
    results = {event.number: event.value for event in events if type(event) is CallResult}
    for step in steps_of(events):
        if step.tool in tools and step.call is not None:
            args, is_the_models = calls[step.call].args, type(events[step.event]) is not Call
            # Where the application asks by itself, any prose among the arguments is the query.
            asked = list(step.args.values()) if is_the_models else [v for v in args.values() if " " in as_text([v])]
            chosen = {name: value for name, value in args.items() if value not in asked}
            seen.retrieval.setdefault(step.tool or "", _settings(portable(chosen, start_of(events))))
            if suite.tools[step.tool or ""].live:
                call, found = (steady(portable(part, start_of(events))) for part in (args, results.get(step.call)))
                seen.retrieved.setdefault(f"{step.tool}@{digest(call, 8)}", digest(found, 8))


def _settings(args: dict[str, Any]) -> dict[str, Any]:
    """An index is often named by a date or a hash, and that is then no passing detail."""
    return {
        name: map_strings(value, lambda text: re.sub(_UUID, "#", text, flags=re.I))
        if _NAMES_A_VERSION.search(name)
        else steady(value)
        for name, value in args.items()
    }


def with_unread(now: Harness, before: Harness, on_disk: Mapping[str, str]) -> Harness:
    """A file that the agent reads only in some trials is not gone because these did not read it."""
    unread = {name: on_disk[name] for name in before.sources if name in on_disk}
    return replace(now, sources=dict(sorted((unread | now.sources).items())))


def add_probe(harness: Harness, probed: Harness) -> None:
    """Keep what a run's probe saw beside what its trials did, so that the next probe can be compared with it."""
    harness.sources = dict(sorted((probed.sources | harness.sources).items()))
    for name in harness.scenarios.keys() & probed.scenarios.keys():
        seen, other = harness.scenarios[name], probed.scenarios[name]
        seen.retrieved = other.retrieved | seen.retrieved
        seen.auxiliary_inputs = list(dict.fromkeys(seen.auxiliary_inputs + other.auxiliary_inputs))
        seen.probed = sorted(encountered(other) - encountered(seen))


def encountered(seen: Surroundings) -> set[str]:
    """Every prompt, model, tool and auxiliary call that a trial or the probe came to."""
    return {*seen.prompts, *seen.models, *seen.tools, *seen.auxiliary, *seen.probed}
