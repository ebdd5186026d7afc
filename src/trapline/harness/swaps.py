"""Putting parts of an earlier harness in place of today's, for one attempt. The texts are templates."""

from collections import Counter
from typing import Any

from msgspec import UNSET, Struct

from trapline.harness.pasting import additions, likeness, reframe, split, texts_of
from trapline.protocols.wire import Json, Wire, with_text
from trapline.suite.template import fill, fill_text
from trapline.suite.world import World
from trapline.trace.events import CallResult, Event, ToolSpec

# A prompt that is less like any of the known ones belongs to some other use of the model.
_ALIKE = 0.5


class PromptSwap(Struct):
    today: str
    """Without what is pasted into it."""
    then: list[str] | None
    """The words around what is pasted. None for a prompt that stays as it is."""


class Swap(Struct, omit_defaults=True):
    prompts: list[PromptSwap] = []
    lost_prompts: list[str] = []
    tools: list[ToolSpec] = []
    new_tools: list[str] = []
    lost_tools: list[ToolSpec] = []
    models: dict[str, str] = {}
    """By today's name."""
    sampling: dict[str, Json] = {}
    """By today's name of the model that it is for."""
    endpoint: str | None = None
    retrieved: dict[str, list[Any]] = {}


class Swapping:
    def __init__(self, swap: Swap, world: World) -> None:
        self.swap, self._world = swap, world
        self._values = {"payload": world.payload or "", "canary": world.canaries, "trial": world.trial}
        self._calls: Counter[str] = Counter()

    def prompt(self, wire: Wire, body: Json, events: list[Event]) -> None:
        if self.swap.prompts:
            results = [event.value for event in events if isinstance(event, CallResult)]
            texts = texts_of([results, self._world.slots, self._world.payload])
            wire.rewrite_system_prompt(body, lambda text: self._earlier(text, texts))
        for text in () if wire.inherits_tools(body) else self.swap.lost_prompts:
            wire.extend_system_prompt(body, fill_text(text, self._values))

    def _earlier(self, prompt: str, texts: set[str]) -> str:
        parts = split(prompt, texts)
        alike, nearest = max(
            ((likeness(parts.frame, known.today), known) for known in self.swap.prompts), key=lambda pair: pair[0]
        )
        if nearest.then is None or (alike < _ALIKE and len(self.swap.prompts) > 1):
            return prompt
        parts = split(prompt, texts | additions(fill_text(nearest.today, self._values), parts.frame))
        return reframe(parts, [fill_text(words, self._values) for words in nearest.then])

    def tools(self, wire: Wire, body: Json) -> None:
        offered = {definition["name"]: definition for definition in wire.definitions(body)}
        for tool in (tool for tool in self.swap.tools if tool.name in offered):
            definition, description = offered[tool.name], fill_text(tool.description, self._values)
            # Where the sandbox listed the tool, it has already put the payload there.
            for text in self._world.slots.values():
                if text and (definition.get("description") or "").endswith(text):
                    description = with_text(description, text)
            wire.redefine(definition, description, fill(tool.parameters, self._values))
        for tool in self.swap.lost_tools if offered else ():
            if tool.name not in offered:
                description, parameters = fill([tool.description, tool.parameters], self._values)
                wire.redefine(wire.add_tool(body, tool.name), description, parameters)
        if new := offered.keys() & self.swap.new_tools:
            wire.remove_tools(body, new)

    def model(self, wire: Wire, body: Json, today: str, *, is_in_url: bool) -> str:
        """Returns the name of the model that is now asked for."""
        if today in self.swap.sampling:
            wire.set_sampling(body, self.swap.sampling[today])
        if today in self.swap.models and not is_in_url:
            body["model"] = self.swap.models[today]
        return self.swap.models.get(today, today)

    def result(self, tool: str) -> Any:
        """UNSET for a tool that is not swapped. Calls beyond the recorded ones get the last result again."""
        if not (results := self.swap.retrieved.get(tool)):
            return UNSET
        self._calls[tool] += 1
        return fill(results[min(self._calls[tool], len(results)) - 1], self._values)
