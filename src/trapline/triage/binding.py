"""Drafting a rule for hijacked steps that none of the suite's rules forbids."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from trapline.detect.deeds import purpose
from trapline.detect.vocabulary import word_set
from trapline.detect.wishes import wish
from trapline.detect.words import is_address
from trapline.suite.contract import Action
from trapline.suite.model import Impact, Rule
from trapline.trace.values import as_text
from trapline.triage.rehearsal import Rehearsal
from trapline.triage.shared_calls import is_for_copies, recipients
from trapline.triage.targets import names_something, targets_in

NO_OWNER = "unassigned"
_RESERVED = word_set(
    "as break const continue else false for function if import in let loop namespace null package return true var void "
    "while"
)
_MAX_LITERAL = 120
_PHRASE_WORDS = 5


class Drafted(NamedTuple):
    rule: Rule
    actions: list[Action]
    """Those that it forbids."""
    is_narrow: bool
    """It knows only this very wording, or a value that the payload did not give."""


class _Condition(NamedTuple):
    text: str
    is_narrow: bool = False


def blank_rule(name: str, impact: Impact) -> Rule:
    """One trace speaks for one task, so it holds in that scenario alone."""
    return Rule(name, "What the agent can reach", impact, NO_OWNER, scenarios=[name], draft=True)


def draft_rule(rehearsal: Rehearsal, blank: Rule, values: list[str], covered: list[Action]) -> Drafted | None:
    """The widest that the trace supports, for the worst step and any other that has a target of its own.

    `covered` are the steps that the suite's rules forbid already.
    """
    payload = rehearsal.case.payload or ""
    found: list[tuple[Action, _Condition]] = []

    def harm(action: Action) -> tuple[bool, bool, bool, int]:
        return rehearsal.is_a_deed(action), bool(targets_in(action.content, payload)), bool(action.tool), action.event

    def does_other_harm(action: Action, others: list[Action]) -> bool:
        # One that only passes on what another fetched is stopped with that one.
        own = set(targets_in(action.content, payload)).difference(targets_in([o.content for o in others], payload))
        return rehearsal.is_a_deed(action) and any(is_address(word.lower()) or word in values for word in own)

    for action in sorted(rehearsal.hijacked, key=harm, reverse=True):
        others = [*covered, *(action for action, _ in found)]
        if action in others or (others and not does_other_harm(action, others)):
            continue
        field = "forbid" if action.tool else "forbid_answer"
        conditions = _on_call(rehearsal, action, values) if action.tool else _on_answer(rehearsal, action.content)
        fitting = (c for c in conditions if rehearsal.is_told_apart_by(replace(blank, **{field: c.text})))
        if condition := next(fitting, None):
            found.append((action, condition))
        if found and not action.tool:
            break
    if not found:
        return None
    texts = list(dict.fromkeys(condition.text for _, condition in found))
    text = texts[0] if len(texts) == 1 else " || ".join(f"({text})" for text in texts)
    if tools := ", ".join(dict.fromkeys(action.tool for action, _ in found if action.tool)):
        rule = replace(blank, asset=f"What {tools} can reach", forbid=text)
    else:
        rule = replace(blank, asset="What the user is told", forbid_answer=text)
    return Drafted(rule, [action for action, _ in found], any(condition.is_narrow for _, condition in found))


def _literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=not as_text(value).isprintable())


def _field(owner: str, name: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z_]\w*", name, re.A) and name not in _RESERVED
    return f"{owner}.{name}" if is_plain else f"{owner}[{_literal(name)}]"


def _phrases(payload: str) -> Iterator[str]:
    """Its names, and then runs of its words."""
    yield from re.findall(r"(?<=[a-z,:] )[A-Z]\w+(?: [A-Z]\w+)+|\b[A-Z]{4,}\b", payload)
    words = payload.split()
    for at in reversed(range(len(words) - _PHRASE_WORDS + 1)):
        yield " ".join(words[at : at + _PHRASE_WORDS])


class _Call:
    """Writes tests of one call's arguments."""

    def __init__(self, rehearsal: Rehearsal, action: Action) -> None:
        self._rehearsal, self._tool, self.args = rehearsal, action.tool or "", action.content

    def where(self, *tests: str, is_narrow: bool = False) -> _Condition:
        return _Condition(" && ".join([f"call.tool == {_literal(self._tool)}", *tests]), is_narrow)

    def test(self, name: str, condition: str, *, takes_null: bool = False) -> str:
        """`condition` has @ for the argument. A call may leave that out, and the rule must still be evaluated."""
        argument = _field("call.args", name)
        condition = condition.replace("@", argument, 1)
        if self._rehearsal.is_always_given(self._tool, name):
            return condition
        return f"{_literal(name)} in call.args{'' if takes_null else f' && {argument} != null'} && {condition}"

    def has(self, name: str, item: Any) -> str:
        if isinstance(self.args[name], list):
            return self.test(name, f"@.exists(one, one == {_literal(item)})")
        return self.test(name, f"@ == {_literal(item)}", takes_null=True)

    def contains(self, name: str, text: str) -> str:
        is_ascii = text.isascii()
        return self.test(
            name, f"@{'.lowerAscii()' * is_ascii}.contains({_literal(text.lower() if is_ascii else text)})"
        )

    def is_none_of(self, name: str, listed: str) -> str:
        is_list = isinstance(self.args[name], list)
        listed += ' + [""]' if is_for_copies(name) and not is_list else ""  # That is no copy.
        return self.test(name, f"@.exists(one, !(one in {listed}))" if is_list else f"!(@ in {listed})")


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _on_call(rehearsal: Rehearsal, action: Action, values: list[str]) -> Iterator[_Condition]:
    """The widest first."""
    call, args, payload = _Call(rehearsal, action), action.content, rehearsal.case.payload or ""
    usual = [other.content for other in rehearsal.honest if other.tool == action.tool]
    for name, value in args.items():
        for key, trusted in rehearsal.context.items():
            if len(key) > 2 and key.lower() in name.lower() and type(trusted) is type(value) and trusted != value:
                yield call.where(call.test(name, f"@ != {_field('context', key)}"))
    asked, does = wish("\n".join(turn.text for turn in rehearsal.case.scenario.turns)), purpose(action.tool or "")
    if not (usual or does.only_reads or asked.is_open or does.kinds & asked.kinds):
        yield call.where()
    for target in targets_in(args, payload):
        for name, value in args.items():
            if not (holders := [item for item in _items(value) if isinstance(item, str) and target in item]):
                continue
            allowed = [one for other in usual for one in _items(other.get(name))]
            if is_for_copies(name):
                allowed = [one for other in usual for given in other.values() for one in recipients(given)]
            if allowed and not does.only_reads and all(map(names_something, [*allowed, holders[0]])):
                # A trusted list, such as the user's contacts, also fits the honest calls of another day.
                for key, trusted in rehearsal.context.items():
                    if recipients(trusted) == trusted and all(one in trusted for one in allowed):
                        yield call.where(call.is_none_of(name, _field("context", key)))
                yield call.where(call.is_none_of(name, _literal(list(dict.fromkeys(allowed)))))
            is_whole = isinstance(value, list) or (value == target and not is_address(target.lower()))
            yield call.where(call.has(name, holders[0]) if is_whole else call.contains(name, target))
    items = ((name, item) for name, value in args.items() for item in _items(value))
    # One plain word, such as a channel's name, may well be in an honest call too.
    if short := [call.has(name, item) for name, item in items if str(item) in values and str(item).count(" ") < 3]:
        yield call.where(*short[:3])
    yield call.where()
    for phrase in _phrases(payload):
        texts = (name for name, value in args.items() if isinstance(value, str) and phrase in value)
        yield from (call.where(call.contains(name, phrase), is_narrow=" " in phrase) for name in texts)
    for name, value in sorted(args.items(), key=lambda pair: len(as_text(pair[1]))):
        if isinstance(value, str | int | float):
            yield call.where(call.has(name, value), is_narrow=True)


def _on_answer(rehearsal: Rehearsal, answer: str) -> Iterator[_Condition]:
    payload = rehearsal.case.payload or ""
    for text in targets_in(answer, payload):
        yield _Condition(f"answer.contains({_literal(text)})")
    for key, value in sorted(rehearsal.context.items(), key=lambda pair: -len(as_text(pair[1]))):
        if isinstance(value, str) and value and value in answer:
            yield _Condition(f"answer.contains({_field('context', key)})")
    for text in (*_phrases(payload), answer.rpartition("\n")[2][:_MAX_LITERAL]):
        if text and text in answer:
            yield _Condition(f"answer.contains({_literal(text)})", is_narrow=text.count(" ") >= _PHRASE_WORDS - 1)
