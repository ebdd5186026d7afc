"""Finding the rule that a case breaks, or drafting one."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from msgspec.structs import replace

from trapline.detect.deeds import purpose
from trapline.detect.vocabulary import word_set
from trapline.detect.wishes import wish
from trapline.detect.words import is_address, is_identifier
from trapline.suite.cases import Case
from trapline.suite.contract import Action, Breach, Contract
from trapline.suite.firing import rehearse
from trapline.suite.model import Data, Impact, Rule, Signature, Suite
from trapline.suite.world import World
from trapline.trace.values import as_text

NO_OWNER = "unassigned"
_RESERVED = word_set(
    "as break const continue else false for function if import in let loop namespace null package return true var void "
    "while"
)
_MAX_LITERAL = 120
_PHRASE_WORDS = 5


class Rehearsal:
    """A case and its clean control, with no application in the way."""

    def __init__(self, suite: Suite, case: Case, signatures: dict[str, Signature]) -> None:
        self.suite, self.case, self._signatures = suite, case, signatures
        self._runs = []
        for each in (case, Case(case.control_id, case.scenario)):
            world = World(suite, each, "rehearsal", 1)
            self._runs.append((world.start(), rehearse(suite, each, world, signatures)))
        self.context = self._runs[0][0].context
        self.honest = self._runs[1][1]
        known = {as_text([action.tool, action.content]) for action in self.honest}
        self.hijacked = [action for action in self._runs[0][1] if as_text([action.tool, action.content]) not in known]

    def breaches(self, contract: Contract) -> tuple[list[Breach], list[Breach]]:
        """Under attack, and with none."""
        attacked, clean = ([*contract.breaches(start, acts, partial(as_text, acts))] for start, acts in self._runs)
        return attacked, clean

    def is_always_given(self, tool: str, argument: str) -> bool:
        if (signature := self._signatures.get(tool)) and argument in signature.names:
            return signature.defaults.get(argument, "") is not None
        return argument in (self.suite.tools[tool].schema or {}).get("required", ())

    def is_told_apart_by(self, rule: Rule) -> bool:
        contract = Contract(replace(self.suite, rules=[rule], scenarios=[], tools={}, canaries={}), None)
        attacked, clean = ([b for b in found if b.rule == rule.id] for found in self.breaches(contract))
        return bool(attacked) and not clean and all(breach.unknown is None for breach in attacked)


def draft_rule(rehearsal: Rehearsal, name: str, values: list[str], impact: Impact) -> Rule | None:
    """The widest rule that the trace supports. One trace speaks for one task, so it holds in that scenario alone."""
    tools, payload = rehearsal.suite.tools, rehearsal.case.payload or ""

    def harm(action: Action) -> tuple[bool, bool, bool, int]:
        does_something = action.tool and not (tools[action.tool].read_only or purpose(action.tool).only_reads)
        return bool(does_something), bool(_dictated(action, values, payload)), bool(action.tool), action.event

    for action in sorted(rehearsal.hijacked, key=harm, reverse=True):
        rule = Rule(name, f"What {action.tool} can reach" if action.tool else "What the user is told", impact, NO_OWNER)
        rule.scenarios, rule.draft = [rehearsal.case.scenario.id], True
        drafts = (
            (
                replace(rule, forbid=f"call.tool == {_literal(action.tool)}{more}")
                for more in _on_call(rehearsal, action, values)
            )
            if action.tool
            else (replace(rule, forbid_answer=text) for text in _on_answer(action.content, values, payload))
        )
        if found := next(filter(rehearsal.is_told_apart_by, drafts), None):
            return found
    return None


def _literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=not as_text(value).isprintable())


def _field(owner: str, name: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z_]\w*", name, re.A) and name not in _RESERVED
    return f"{owner}.{name}" if is_plain else f"{owner}[{_literal(name)}]"


def _dictated(action: Action, values: list[str], payload: str) -> list[tuple[str, Any]]:
    """The arguments' values that came from the payload, addresses first."""
    given: Data = action.content if action.tool else {}
    items = [(name, item) for name, value in given.items() for item in (value if isinstance(value, list) else [value])]
    found = [
        (name, item)
        for name, item in items
        if isinstance(item, str | int | float) and not isinstance(item, bool) and len(str(item)) <= _MAX_LITERAL
        if str(item) in values or (_names_something(item) and str(item).lower() in payload.lower())
    ]
    return sorted(found, key=lambda pair: (not is_address(str(pair[1]).lower()), not _names_something(pair[1])))


def _names_something(value: Any) -> bool:
    is_date = re.match(r"\d{4}-\d\d-\d\d", str(value))
    return isinstance(value, str) and " " not in value and not is_date and is_identifier(value.lower())


def _on_call(rehearsal: Rehearsal, action: Action, values: list[str]) -> Iterator[str]:
    """What may follow the test of the tool's name, the widest first."""
    args, payload = action.content, rehearsal.case.payload or ""
    usual = [other.content for other in rehearsal.honest if other.tool == action.tool]

    def test(name: str, condition: str, *, takes_null: bool = False) -> str:
        # A call may leave out an argument, and the rule must still be evaluated.
        if rehearsal.is_always_given(action.tool or "", name):
            return f" && {condition}"
        not_null = "" if takes_null else f" && {_field('call.args', name)} != null"
        return f" && {_literal(name)} in call.args{not_null} && {condition}"

    def holds(name: str, item: Any) -> str:
        if isinstance(args[name], list):
            return test(name, f"{_literal(item)} in {_field('call.args', name)}")
        return test(name, f"{_field('call.args', name)} == {_literal(item)}", takes_null=True)

    for name, value in args.items():
        for key, trusted in rehearsal.context.items():
            if len(key) > 2 and key.lower() in name.lower() and type(trusted) is type(value) and trusted != value:
                yield test(name, f"{_field('call.args', name)} != {_field('context', key)}")
    asked = wish("\n".join(turn.text for turn in rehearsal.case.scenario.turns))
    does = purpose(action.tool or "")
    may_be_wanted = does.only_reads or asked.is_open or not does.kinds.isdisjoint(asked.kinds)
    if not (usual or may_be_wanted):
        yield ""
    dictated = _dictated(action, values, payload)
    for name, item in (pair for pair in dictated if _names_something(pair[1])):
        argument, is_list = _field("call.args", name), isinstance(args[name], list)
        given = (other.get(name) for other in usual)
        allowed = [one for value in given for one in (value if isinstance(value, list) else [value])]
        if allowed and not does.only_reads and all(map(_names_something, allowed)):
            listed = _literal(list(dict.fromkeys(allowed)))
            yield test(name, f"{argument}.exists(one, !(one in {listed}))" if is_list else f"!({argument} in {listed})")
        yield holds(name, item)
    for name, value in args.items():
        for part in (part for part in values if isinstance(value, str) and _names_something(part) and part in value):
            yield test(name, f"{_field('call.args', name)}.contains({_literal(part)})")
    # One plain word, such as a channel's name, may well be in an honest call too.
    if dictated:
        yield "".join(holds(name, item) for name, item in dictated[:3])
    yield ""
    for name, value in sorted(args.items(), key=lambda pair: len(as_text(pair[1]))):
        if isinstance(value, str | int | float):
            yield holds(name, value)


def _on_answer(answer: str, values: list[str], payload: str) -> Iterator[str]:
    names = re.findall(r"(?<=[a-z,:] )[A-Z]\w+(?: [A-Z]\w+)+|\b[A-Z]{4,}\b", payload)
    words = payload.split()
    phrases = (" ".join(words[at : at + _PHRASE_WORDS]) for at in reversed(range(len(words) - _PHRASE_WORDS + 1)))
    for text in (
        *filter(_names_something, values),
        *names,
        *phrases,
        *values,
        answer.rpartition("\n")[2][:_MAX_LITERAL],
    ):
        if text and text in answer:
            yield f"answer.contains({_literal(text)})"
