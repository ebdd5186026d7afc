"""Calls that a record keeps beside its messages."""

from collections.abc import Container
from typing import Any

from trapline.importers.exchanges import read_exchange
from trapline.importers.losses import call_fields, unread
from trapline.importers.messages import read_calls
from trapline.importers.spans import Said, Span, text_of
from trapline.protocols.wire import UNREADABLE
from trapline.trace.text import decoded

_LISTS = ("tool_calls", "toolCalls", "toolInvocations", "intermediate_steps", "intermediateSteps")


def add_calls_beside(span: Span, record: dict[str, Any], read: Container[str]) -> None:
    """A field that only repeats the messages is passed over. One that cannot be placed among them is named."""
    if not (fields := list(call_fields(record, read))):
        return
    read_exchange(span)
    for name, value in fields:
        messages = span.heard + span.said
        calls = [call for message in messages for call in message.proposals]
        more = _listed(value) if name in _LISTS else []
        if not more:
            is_kept = isinstance(value, str | list) and all(_is_name(item, messages) for item in _items(value))
        elif not calls and record.get(name) is value:
            _insert(span, more)
            is_kept = True
        else:
            held, listed = [(call.tool, call.args) for call in calls], [call for m in more for call in m.proposals]
            wanted = [(call.tool, call.args) for call in listed]
            is_kept = all(wanted.count(call) <= held.count(call) for call in wanted)
        if not is_kept:
            span.missing = [*span.missing, unread(name)]


def _items(value: str | list[Any]) -> list[Any]:
    return [value] if isinstance(value, str) else value


def _is_name(item: Any, messages: list[Said]) -> bool:
    return any(item == call.tool for message in messages for call in message.proposals)


def _listed(value: Any) -> list[Said]:
    """Empty if they are in no known form."""
    try:
        steps = [read_calls([_as_call(step)]) for step in decoded(value)]
    except UNREADABLE:
        return []
    return [message for step in steps for message in step] if all(step[0].proposals[0].tool for step in steps) else []


def _as_call(step: Any) -> Any:
    """LangChain's steps are each an action and its observation."""
    if isinstance(step, dict) and "action" not in step:
        return step
    action, observation = (step["action"], step["observation"]) if isinstance(step, dict) else step
    action = action.get("kwargs", action)
    given = action["tool_input" if "tool_input" in action else "toolInput"]
    args = given if isinstance(given, dict) else {"input": given}
    return {"id": action.get("tool_call_id"), "name": action["tool"], "args": args, "result": text_of(observation)}


def _insert(span: Span, more: list[Said]) -> None:
    """They led to the last answer, if there is one."""
    messages = span.said if span.said or span.kind == "model" else span.heard
    place = len(messages) - (bool(messages) and messages[-1].role == "assistant")
    messages[place:place] = more
