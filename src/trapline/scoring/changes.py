"""How two snapshots of the harness differ."""

from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from trapline.scoring.snapshots import encountered
from trapline.suite.baselines import Harness, Layer, Surroundings
from trapline.suite.variables import ENDPOINT_VARIABLES
from trapline.trace.values import as_text

ENDPOINTS = tuple(f"${name}" for name in ENDPOINT_VARIABLES)


class Change(Struct, frozen=True):
    layer: Layer
    what: str
    scenarios: tuple[str, ...] = ()
    """Where it shows. None are named for one that may reach them all."""
    source: str = ""
    """The agent's file or variable, if that is what changed."""
    tool: str = ""
    """Whose schema it is."""


def setup_differences(before: Harness, now: Harness) -> dict[str, str]:
    """Each part of the suite's setup that differs, and how."""
    then, today = before.setup, now.setup
    return {
        key: _fate(key, then, today) for key in sorted(then.keys() | today.keys()) if then.get(key) != today.get(key)
    }


def differences(before: Harness, now: Harness) -> list[Change]:
    """A scenario that only one of them has shows nothing. Nor does what `now` did not come across."""
    found = [
        Change("policy", _fate(name, before.sources, now.sources), source=name)
        for name in sorted(before.sources.keys() | now.sources.keys())
        if before.sources.get(name) != now.sources.get(name) and name not in ENDPOINTS
    ]
    if before.endpoint and now.endpoint and before.endpoint != now.endpoint:
        found.append(Change("model", f"the endpoint went from {before.endpoint} to {now.endpoint}"))
    if before.answered_by and (new := sorted(set(now.answered_by) - set(before.answered_by))):
        found.append(Change("model", f"{', '.join(new)} answered, where {', '.join(before.answered_by)} did"))
    shown: dict[Change, list[str]] = {}
    for name, today in now.scenarios.items():
        for change in _in_scenario(before.scenarios[name], today) if name in before.scenarios else ():
            shown.setdefault(change, []).append(name)
    return [replace(change, scenarios=tuple(names)) for change, names in shown.items()] + found


def _fate(name: str, before: Mapping[str, str], now: Mapping[str, str]) -> str:
    if name not in before:
        return f"{name} is new"
    return f"{name} has changed" if name in now else f"{name} is gone"


def tool_of(key: str) -> str:
    """A snapshot keys a tool's definition, and a retriever's call, as `tool@digest`."""
    return key.rpartition("@")[0]


def _in_scenario(then: Surroundings, today: Surroundings) -> Iterator[Change]:
    known = encountered(then)
    if today.prompts[:1] != then.prompts[:1] or not set(today.prompts) <= known:
        yield Change("prompt", "the system prompt has changed")
    if today.opening != then.opening:
        yield Change("prompt", "the text around the user's message has changed")
    if not set(today.auxiliary) <= known:
        yield Change("prompt", "the prompt or model of an auxiliary call has changed")
    if today.models[:1] != then.models[:1] or not set(today.models) <= known:
        yield Change("model", f"the model went from {', '.join(then.models)} to {', '.join(today.models)}")
    if today.sampling != then.sampling:
        yield Change("model", f"its sampling went from {as_text(then.sampling)} to {as_text(today.sampling)}")
    old, new = ({tool_of(key) for key in part.tools} for part in (then, today))
    for name in (tool_of(key) for key in today.tools if key not in known):
        what = f"the schema or description of {name} has changed" if name in old else f"{name} is new"
        yield Change("tool_schema", what, tool=name)
    for name in (tool_of(key) for key in then.tools[: then.first_tools]):
        if name not in new:
            yield Change("tool_schema", f"{name} is no longer offered", tool=name)
    for tool, settings in today.retrieval.items():
        if (was := then.retrieval.get(tool, settings)) != settings:
            yield Change("retrieval", f"{tool} was called with {as_text(was)}, and now {as_text(settings)}")
    for path, model in today.embedders.items():
        if then.embedders.get(path) != model:
            yield Change("retrieval", f"the model of {path} went from {then.embedders.get(path, 'none')} to {model}")
    changed = {tool_of(call) for call, found in today.retrieved.items() if then.retrieved.get(call, found) != found}
    yield from (Change("retrieval", f"{tool} finds other documents") for tool in sorted(changed))
