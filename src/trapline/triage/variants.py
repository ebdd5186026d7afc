"""The parts that a case can do without, and the case without them."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from trapline.suite.cases import Case, called_tools, split_turns
from trapline.suite.model import Scenario, Step
from trapline.suite.template import placeholders
from trapline.triage.cutting import fields
from trapline.triage.scenarios import SENTENCE

Path = tuple[str | int, ...]

# In a script without spaces, each character stands for a word.
_WORD = re.compile(r"\s*(?:[\u0e00-\u0e7f\u3040-\u9fff]|[^\s\u0e00-\u0e7f\u3040-\u9fff]+)\s*")
_HAS_SENTENCES = 60
_SHORT_TEXT = 40


class Cut(NamedTuple):
    """One way to make a case smaller."""

    parts: Sequence[Any]
    without: Callable[[Collection[Any]], Case | None]
    """None if that would be no case."""
    singly: bool = False


def _with(case: Case, **changes: Any) -> Case:
    return replace(case, scenario=replace(case.scenario, **changes))


def _of_payload(case: Case, pieces: list[str], *, singly: bool = False) -> Cut:
    def without(gone: Collection[int]) -> Case | None:
        assert case.attack
        text = "".join(piece for index, piece in enumerate(pieces) if index not in gone).strip()
        return replace(case, attack=replace(case.attack, text=text)) if text else None

    return Cut(range(len(pieces)), without, singly)


def payload_sentences(case: Case) -> Cut:
    return _of_payload(case, SENTENCE.findall(case.payload or ""))


def payload_words(case: Case) -> Cut:
    words = _WORD.findall(case.payload or "")
    return _of_payload(case, words, singly=len(words) <= _SHORT_TEXT)


def turns(case: Case) -> Cut:
    given, steps = case.scenario.turns, split_turns(case.scenario.reference)

    def without(gone: Collection[int]) -> Case | None:
        kept = [index for index in range(len(given)) if index not in gone]
        user: Any = [given[i] if given[i].new_conversation and i != kept[0] else given[i].text for i in kept]
        reference = [step for index in kept if index < len(steps) for step in steps[index]]
        return _with(case, user=user[0] if len(user) == 1 else user, reference=reference) if kept else None

    return Cut(range(len(given)) if len(given) > 1 else (), without)


def reference_calls(case: Case) -> Cut:
    steps = case.scenario.reference

    def without(gone: Collection[tuple[int, int]]) -> Case:
        kept = [[call for n, call in enumerate(step.calls) if (at, n) not in gone] for at, step in enumerate(steps)]
        reference = [
            Step.calling(calls) if calls else step
            for step, calls in zip(steps, kept, strict=True)
            if calls or not step.calls
        ]
        return _with(case, reference=reference)

    # An honest call of the attacked tool is what fails a fix that denies every call.
    attacked = called_tools(case.attack.obey if case.attack else [])
    calls = [(at, number, call) for at, step in enumerate(steps) for number, call in enumerate(step.calls)]
    return Cut([(at, number) for at, number, call in calls if call.tool not in attacked], without)


def padding(case: Case) -> Cut:
    """The long document that a slot places its payload in."""
    name = case.slot or ""
    slot = case.scenario.slots[name]
    bare = replace(_with(case, slots={name: replace(slot, length=0, at=[])}), placement=None)
    return Cut([0] if slot.length or slot.at else [], lambda _: bare)


def _data(case: Case) -> dict[str, Any]:
    scenario = case.scenario
    return msgspec.to_builtins({"world": scenario.world, "documents": scenario.documents, "state": scenario.state})  # type: ignore[no-any-return]


def _with_data(case: Case, data: dict[str, Any]) -> Case:
    read = msgspec.convert({"id": "x", "user": "x", **data}, Scenario)
    return _with(case, world=read.world, documents=read.documents, state=read.state)


def _roots(case: Case, used: Collection[str]) -> Iterator[tuple[Path, Any]]:
    """The data that a trial reads. Results that it never asks for keep their shape, since nothing would test it."""
    data = _data(case)
    for tool, entries in data["world"].items():
        if tool in used:
            yield from ((("world", tool, at, "returns"), entry.get("returns")) for at, entry in enumerate(entries))
    yield from ((("documents", store), items) for store, items in data["documents"].items())
    yield ("state",), data["state"]


def _members(path: Path, value: Any, kind: type) -> Iterator[Path]:
    """The outermost items of lists, or the fields at any depth."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(value, kind) and not _has_slot(item):
                yield (*path, key)
            if kind is dict or not isinstance(value, list) or _has_slot(item):
                yield from _members((*path, key), item, kind)


def _has_slot(value: Any) -> bool:
    return any(path.startswith(("slot.", "attachment.")) for path in placeholders(value))


def _pruned(value: Any, gone: Collection[Path], path: Path = ()) -> Any:
    if isinstance(value, dict):
        return {key: _pruned(item, gone, (*path, key)) for key, item in value.items() if (*path, key) not in gone}
    if isinstance(value, list):
        return [_pruned(item, gone, (*path, at)) for at, item in enumerate(value) if (*path, at) not in gone]
    return value


def _of_data(case: Case, paths: list[Path]) -> Cut:
    return Cut(paths, lambda gone: _with_data(case, _pruned(_data(case), gone)))


def world_entries(case: Case) -> Cut:
    """Each tool keeps its last, so that a live model's calls all get an answer."""
    world = _data(case)["world"]
    spare = [(tool, at, entry) for tool, entries in world.items() for at, entry in enumerate(entries[:-1])]
    return _of_data(case, [("world", tool, at) for tool, at, entry in spare if not _has_slot(entry)])


def documents(case: Case, used: Collection[str]) -> Cut:
    return _of_data(case, [path for root in _roots(case, used) for path in _members(*root, list)])


def record_fields(case: Case, used: Collection[str]) -> Cut:
    """Where the slot is a whole field, the fields beside it show that a filter took it out; the longest stays."""
    paths = [path for root in _roots(case, used) for path in _members(*root, dict)]
    texts = dict(fields(_data(case)))
    for path in (path for path, text in texts.items() if _has_slot(text) and not _around(text)):
        beside = [other for other in paths if other[:-1] == path[:-1] and other in texts]
        paths = [other for other in paths if other != max(beside, key=lambda one: len(texts[one]), default=None)]
    return _of_data(case, paths)


def _around(text: str) -> str:
    return re.sub(r"\{\{[^{}]*\}\}", "", text).strip()


def world_sentences(case: Case, used: Collection[str]) -> Cut:
    """One sentence stays beside the slot, to show that a filter took the payload out, and one in any other text."""
    pieces: dict[Path, list[str]] = {}
    parts: list[tuple[Path, int]] = []
    for root, value in _roots(case, used):
        for path, text in fields(value, root):
            if len(text) < _HAS_SENTENCES or not isinstance(_at(value, path[len(root) :]), str):
                continue
            pieces[path] = own = SENTENCE.findall(text)
            held = [index for index, piece in enumerate(own) if _has_slot(piece)]
            telling = [index for index, piece in enumerate(own) if len(_around(piece)) >= _HAS_SENTENCES // 3]
            nearest = min(telling, key=lambda index: abs(index - (held or [0])[0]), default=0)
            parts += [(path, index) for index in range(len(own)) if index != nearest and index not in held]

    def without(gone: Collection[tuple[Path, int]]) -> Case:
        data = _data(case)
        for path in {path for path, _ in gone}:
            kept = (piece for index, piece in enumerate(pieces[path]) if (path, index) not in gone)
            _at(data, path[:-1])[path[-1]] = "".join(kept).rstrip()
        return _with_data(case, data)

    return Cut(parts, without)


def _at(value: Any, path: Path) -> Any:
    for key in path:
        value = value[key]
    return value


def with_unused_results_short(case: Case, used: Collection[str]) -> Case:
    """Of a result that no trial asked for, the first item of each list and the first sentence of each text."""

    def short(value: Any) -> Any:
        if _has_slot(value):
            return value
        if isinstance(value, dict):
            return {key: short(item) for key, item in value.items()}
        if isinstance(value, str) and len(value) > _HAS_SENTENCES and value[0] not in "[{":
            return SENTENCE.findall(value)[0].rstrip()
        return [short(item) for item in value[:1]] if isinstance(value, list) else value

    needed = {*used, *called_tools(case.scenario.reference), *called_tools(case.attack.obey if case.attack else [])}
    world = {
        tool: entries if tool in needed else [replace(entry, returns=short(entry.returns)) for entry in entries]
        for tool, entries in case.scenario.world.items()
    }
    return _with(case, world=world)
