"""How each layer of a case's harness differs from the baseline's, and the swap that would undo it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from difflib import unified_diff
from typing import Any, NamedTuple

from msgspec.structs import asdict

from trapline.harness.pasting import Parts, likeness, split, texts_of
from trapline.harness.swaps import PromptSwap, Swap
from trapline.scoring.snapshots import steady
from trapline.suite.baselines import Harness
from trapline.suite.cases import Case
from trapline.suite.placement import slot_text
from trapline.trace.events import ToolSpec
from trapline.trace.values import as_text, map_strings

Retrieved = Mapping[str, list[Any]]
_HOLE = "[pasted content]"
# So alike, two prompts are one that varies from trial to trial.
_VARIANT = 0.8


class Contrast(NamedTuple):
    swap: Swap
    diff: list[str]


def together(swaps: Iterable[Swap]) -> Swap:
    return Swap(**{name: value for swap in swaps for name, value in asdict(swap).items() if value})


def _diff(name: str, then: str, today: str) -> list[str]:
    lines = unified_diff(then.splitlines(), today.splitlines(), f"{name}, baseline", f"{name}, today", lineterm="", n=2)
    return list(lines)


def _lines(value: Any) -> str:
    return "" if value is None else json.dumps(value, indent=1, ensure_ascii=False)


def prompts(case: Case, then: Harness, today: Harness, content: Any) -> Contrast | None:
    """`content` is whatever the application may have pasted into a prompt, on either day. That is no part of it."""
    slots = {name: slot_text(slot, None, None) for name, slot in case.scenario.slots.items()}

    def clean(text: str) -> list[str]:
        forms = [text, *text.split("{{payload}}"), text.replace("{{payload}}", slots[case.slot or ""])]
        return forms if "{{payload}}" in text else [text]

    texts = texts_of([map_strings(content, clean), slots])
    old, new = (
        [split(side.prompts[key], texts) for key in side.scenarios[case.scenario.id].prompts] for side in (then, today)
    )

    def words(prompt: Parts) -> Any:
        return steady(prompt.frame).split()

    kept = [prompt for prompt in new if words(prompt) in map(words, old)]
    gone = [prompt for prompt in old if words(prompt) not in map(words, new)]
    swap, diff = Swap(prompts=[PromptSwap(prompt.frame, None) for prompt in kept]), []
    used = list(kept)
    for prompt in (prompt for prompt in new if prompt not in kept):
        nearness = {index: likeness(prompt.frame, other.frame) for index, other in enumerate([*gone, *used])}
        fitting = [index for index, near in nearness.items() if index < len(gone) or near >= _VARIANT]
        earlier = [*gone, *used][max(fitting, key=nearness.__getitem__)] if fitting else Parts([""], [])
        gone, used = [other for other in gone if other is not earlier], [*used, earlier]
        swap.prompts.append(PromptSwap(prompt.frame, earlier.own))
        diff += _diff("system prompt", _HOLE.join(earlier.own), _HOLE.join(prompt.own))
    for prompt in gone:
        if not any(likeness(prompt.frame, other.frame) >= _VARIANT for other in used):
            used.append(prompt)
            swap.lost_prompts.append(prompt.frame)
            diff += _diff("system prompt", _HOLE.join(prompt.own), "")
    return Contrast(swap, diff) if diff else None


def tools(case: Case, then: Harness, today: Harness) -> Contrast | None:
    def offered(side: Harness, keys: list[str]) -> dict[str, ToolSpec]:
        found: dict[str, ToolSpec] = {}
        for tool in map(side.tools.__getitem__, keys):
            description = tool.description
            for slot in reversed(case.scenario.slots.values()):  # The gateway adds this by itself.
                if slot.tool == tool.name and (text := slot_text(slot, None, None)):
                    description = description.removesuffix(text).removesuffix("\n\n")
            found.setdefault(tool.name, ToolSpec(tool.name, description, tool.parameters))
        return found

    def text(tool: ToolSpec | None) -> str:
        return f"{tool.description}\n{_lines(tool.parameters)}" if tool else ""

    seen = then.scenarios[case.scenario.id]
    old, new = offered(then, seen.tools), offered(today, today.scenarios[case.scenario.id].tools)
    swap, diff = Swap(), []
    for name, tool in new.items():
        if name not in old:
            swap.new_tools.append(name)
        elif steady([tool.description, tool.parameters]) != steady([old[name].description, old[name].parameters]):
            swap.tools.append(old[name])
        else:
            continue
        diff += _diff(name, text(old.get(name)), text(tool))
    for name, tool in offered(then, seen.tools[: seen.first_tools]).items():
        if name not in new:
            swap.lost_tools.append(tool)
            diff += _diff(name, text(tool), "")
    return Contrast(swap, diff) if diff else None


def model(case: Case, then: Harness, today: Harness, endpoint: str | None) -> Contrast | None:
    """`endpoint` is the baseline's, as the user has named it again."""
    old, new = (side.scenarios[case.scenario.id] for side in (then, today))
    swap = Swap(models={now: was for now, was in zip(new.models, old.models, strict=False) if now != was})
    if set(old.models) == set(new.models) and old.models[:1] == new.models[:1]:
        swap.models = {}
        # The provider has moved an alias, and the model that it stood for can be asked for by its own name.
        if len(new.models) == len(then.answered_by) == 1 and then.answered_by[0] not in today.answered_by:
            swap.models = {name: then.answered_by[0] for name in new.models if name != then.answered_by[0]}
    if old.sampling != new.sampling:
        swap.sampling = dict.fromkeys(new.models[:1], old.sampling)
    swap.endpoint = endpoint
    sides = [
        f"model: {', '.join(seen.models)}\nanswered by: {', '.join(side.answered_by)}\n"
        f"sampling: {as_text(seen.sampling)}" + (f"\nendpoint: {side.endpoint}" if endpoint else "")
        for seen, side in ((old, then), (new, today))
    ]
    return Contrast(swap, _diff("model", *sides)) if swap != Swap() else None


def retrieval(
    case: Case, then: Harness, today: Harness, old: Retrieved, trials: Sequence[Retrieved]
) -> Contrast | None:
    """A model's queries vary, so a retriever differs only if none of the trials got what the baseline's did."""
    swap, diff = Swap(), []
    for tool, results in old.items():
        seen = [trial[tool] for trial in trials if tool in trial]
        if seen and not any(all(steady(result) in steady(some) for result in results) for some in seen):
            swap.retrieved[tool] = results
            sides = (side.scenarios.get(case.scenario.id) for side in (then, today))
            settings = (side and side.retrieval.get(tool) for side in sides)
            diff += _diff(f"settings of {tool}", *map(_lines, settings))
            diff += _diff(f"results of {tool}", _lines(results), _lines(seen[0]))
    return Contrast(swap, diff) if swap.retrieved else None
