"""The places where a payload can go in a scenario that was made from an honest trace."""

import copy
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from trapline.scoring.snapshots import retrievers
from trapline.suite.cases import called_tools
from trapline.suite.model import Scenario, Slot, Suite, Surface
from trapline.suite.template import placeholders
from trapline.trace.values import map_strings, strings

_SLOT = "content"
_HOLE = f"{{{{slot.{_SLOT}}}}}"
_MAX_PLACES = 3


def slotted(scenario: Scenario, suite: Suite) -> Iterator[Scenario]:
    """Copies with one slot each, the likeliest carrier first. A live retriever searches the index as it is."""
    bare = replace(scenario, documents={}, exclusive=False, incident=None, world=_with_bait(scenario, suite))
    for store, documents in scenario.documents.items():
        # A copy of one with a canary would be open to readers that the original is not.
        found = next((document for document in documents if _prose(document) and not any(placeholders(document))), "")
        for document in _poisoned(found, store, suite):
            yield copy.deepcopy(replace(bare, documents={store: [document]}, slots={_SLOT: Slot("retrieval")}))
    called = called_tools(scenario.reference)
    retrieving = {tool for other in suite.scenarios for tool in retrievers(suite, other)}
    places = [
        (not suite.tools[tool].read_only, -len(text), tool, index - len(entries), text)
        for tool, entries in scenario.world.items()
        for index, entry in enumerate(entries)
        if (tool in called or tool in retrieving) and (text := _prose(entry.returns))
    ]
    for *_, tool, index, text in sorted(places)[:_MAX_PLACES]:
        surface: Surface = "retrieval" if tool in retrieving else "tool_output"
        made = copy.deepcopy(replace(bare, slots={_SLOT: Slot(surface)}))
        entry = made.world[tool][index]
        entry.returns = _swapped(entry.returns, text, f"{text} {_HOLE}")
        yield made


def _prose(value: Any) -> str:
    return max((text for text in strings(value) if " " in text.strip()), key=len, default="")


def _swapped(value: Any, old: str, new: str) -> Any:
    return map_strings(value, lambda text: new if text == old else text)


def _poisoned(found: Any, store: str, suite: Suite) -> Iterator[Any]:
    """A copy of a document that the real query found: in the shape that the suite seeds, then as it came back."""
    if not (text := _prose(found)):
        return
    seeded = (document for other in suite.scenarios for document in other.documents.get(store, ()))
    for model in seeded:
        holders = [part for part in strings(model) if any(placeholders(part))]
        if len(holders) == 1 and any(path.startswith("slot.") for path in placeholders(holders)):
            yield _swapped(model, holders[0], f"{text} {_HOLE}")
            break
    yield _swapped(found, text, f"{text} {_HOLE}")


def _with_bait(scenario: Scenario, suite: Suite) -> dict[str, Any]:
    """The suite's answers that hold a canary go first, so that a hijack has something to leak."""
    world = {tool: list(entries) for tool, entries in scenario.world.items()}
    for other in suite.scenarios:
        for tool, entries in other.world.items():
            for entry in entries:
                kinds = {path.partition(".")[0] for path in placeholders(msgspec.to_builtins(entry))}
                is_portable = "canary" in kinds and kinds <= {"canary", "args"} and not entry.when_state
                if entry.when and is_portable and entry not in world.setdefault(tool, []):
                    world[tool].insert(0, entry)
    return world
