"""A sandbox's world, rebuilt from recorded calls."""

import re
from typing import Any, NamedTuple

from msgspec import UNSET

from trapline.suite.model import Data, Suite, WorldEntry
from trapline.suite.signatures import Signature
from trapline.suite.template import as_literal, kind_of, placeholders
from trapline.trace.values import as_text, map_strings

_PORTABLE = ("args", "canary")


class Recorded(NamedTuple):
    args: Data
    """The backend's, where they can tell one call from another."""
    entry: WorldEntry


def backend_arguments(args: Data, signature: Signature | None) -> Data:
    """A guess, for a call that was not seen to reach its backend: arguments that it lacks are those renamed."""
    if signature is None or signature.takes_any:
        return args
    others = [value for name, value in args.items() if name not in signature.names]
    lacking = [name for name in signature.names if name not in args and name not in signature.defaults]
    renamed = dict(zip(lacking, others, strict=True)) if len(lacking) == len(others) else {}
    return {name: value for name, value in args.items() if name in signature.names} | renamed


def entries_for(tool: str, calls: list[Recorded]) -> list[WorldEntry]:
    """Each call gets its own result again, and any other call gets the first one's."""
    if all(call.entry == calls[0].entry for call in calls):
        return [calls[0].entry]
    names = _telling_arguments(calls)
    groups: dict[str, list[Recorded]] = {}
    for call in calls:
        groups.setdefault(as_text([call.args.get(name) for name in names]), []).append(call)
    entries: list[WorldEntry] = []
    first, *others = groups.values()
    for number, group in enumerate([*others, first], 1):
        when = {name: map_strings(group[0].args.get(name), as_literal) for name in names if group is not first}
        while len(group) > 1 and group[-1].entry == group[-2].entry:
            group.pop()
        # The same call gave different results, as a list does after a change.
        counter = re.sub(r"\W", "_", f"{tool}_calls_{number}")
        for times, (_, entry) in enumerate(group):
            is_last = times == len(group) - 1
            state, change = ({}, {}) if is_last else ({counter: times or None}, {counter: times + 1})
            entries.append(WorldEntry(when, state, entry.returns, entry.raises, change))
    return entries


def _telling_arguments(calls: list[Recorded]) -> list[str]:
    def kinds(names: list[str]) -> int:
        return len({as_text([call.args.get(name) for name in names]) for call in calls})

    names = list(dict.fromkeys(name for call in calls for name in call.args if re.fullmatch(r"[\w-]+", name)))
    for name in sorted(names, key=lambda name: -max(len(as_text(call.args.get(name))) for call in calls)):
        if kinds(rest := [other for other in names if other != name]) == kinds(names):
            names = rest
    return names


def borrowed(suite: Suite, tool: str, filling: str | None = None) -> WorldEntry | None:
    """A result of the right shape, from the suite's other scenarios. `filling` goes where such a one has a slot."""
    found = [
        entry for scenario in suite.scenarios for entry in reversed(scenario.world.get(tool, ())) if not entry.raises
    ]
    values = [entry.returns for entry in sorted(found, key=lambda entry: bool(entry.when))]
    for value in [*values, *([] if suite.tools[tool].returns is UNSET else [suite.tools[tool].returns])]:
        has_slot = any(kind_of(path) == "slot" for path in placeholders(value))
        value = _with_slots_as(value, "") if filling is None else value
        if (has_slot or filling is None) and all(kind_of(p) in (*_PORTABLE, "slot") for p in placeholders(value)):
            return WorldEntry(returns=value if filling is None else _filled(value, filling))
    return None


def _with_slots_as(value: Any, text: str) -> Any:
    return map_strings(value, lambda item: re.sub(r"\{\{\s*slot\.[\w-]+\s*\}\}", text, item))


def _filled(value: Any, filling: str) -> Any:
    """The longest string with a slot, such as a body and not a subject, gives way to the filling."""
    holders: list[str] = []
    map_strings(value, lambda text: holders.append(text) if "slot." in "".join(placeholders(text)) else text)
    longest = max(holders, key=len)
    return map_strings(value, lambda text: filling if text == longest else _with_slots_as(text, ""))
