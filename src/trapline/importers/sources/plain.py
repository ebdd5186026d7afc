"""What an application writes by itself: lists of messages, or each model call's request and response."""

from typing import Any

from trapline.importers.beside import add_calls_beside
from trapline.importers.exchanges import MESSAGE_FIELDS
from trapline.importers.messages import is_message, read_message
from trapline.importers.spans import Logged, Span, conversation_in, first_text, seconds, text_of
from trapline.trace.text import CUT_OFF, decoded, is_cut
from trapline.trace.traces import Feedback
from trapline.trace.values import digest, strings

_SOURCE = "messages"
_LIST_FIELDS = ("messages", "contents", "input", "history", "conversation", "items")
_REPLY_FIELDS = ("response", "output", "choices", "candidates", "completion")
_KNOWN_FIELDS = frozenset(
    {*MESSAGE_FIELDS, *_LIST_FIELDS, "id", "tools", "model", "system", "instructions", "feedback"}
)


def read(record: Any) -> list[Span] | None:
    if isinstance(record, list):
        last = record[-1] if record and isinstance(record[-1], dict) else {}
        return [Span("", "", "conversation", _SOURCE, input=record, conversation=first_text(last, "conversation_id"))]
    if not isinstance(record, dict):
        return None
    if "request" in record and ("response" in record or "error" in record):
        return [_call(record)]
    for name in _LIST_FIELDS:
        messages = decoded(record.get(name))
        if isinstance(messages, list) and (name == "messages" or any(map(is_message, messages))):
            return [_conversation(record, name, messages)]
    if is_message(record):
        # One message on each line.
        conversation = conversation_in(record) or conversation_in(record.get("metadata"))
        logged = [Logged(0, message) for message in read_message(record)]
        span = Span(conversation, "log", "conversation", _SOURCE, logged=logged, local=True, trace_name=conversation)
        span.conversation = conversation
        return [span]
    return None


def has_own_content(record: dict[str, Any]) -> bool:
    """Whether some of a conversation would be lost if the record were taken for a page, and only its list were read."""
    if is_message(record) or ("request" in record and ("response" in record or record.get("error"))):
        return True
    has_reply = any(map(record.get, (*_REPLY_FIELDS, "tool_calls", "intermediate_steps")))
    lists = (decoded(record.get(name)) for name in _LIST_FIELDS if name != "items" or has_reply)
    return any(isinstance(messages, list) and any(map(is_message, messages)) for messages in lists)


def _conversation(record: dict[str, Any], field: str, messages: list[Any]) -> Span:
    span = Span("", "", "conversation", _SOURCE, trace_name=first_text(record, "id", "trace_id"))
    if record.keys() <= {"id", "messages"}:
        span.input = messages
        return span
    replies = [
        {name: record[name]} if name == "candidates" else record[name] for name in _REPLY_FIELDS if record.get(name)
    ]
    span.output = replies[0] if len(replies) == 1 else replies or None
    for name in ("history", "input", "prompt"):
        if name != field and record.get(name):
            messages = _with_more(messages, decoded(record[name]), name, field, has_reply=bool(replies))
    span.input = record | {"messages": messages}
    return _described(span, record, _REPLY_FIELDS)


def _with_more(messages: list[Any], more: Any, name: str, field: str, *, has_reply: bool) -> list[Any]:
    """A record may keep its latest turn apart from its history, or only repeat a turn in another field."""
    is_latest = name != "history" and (has_reply or field == "history")
    # The user may well say again what the history already holds.
    is_next = has_reply and field == "history"
    held = set(strings(messages[-1:])) if is_next else "\n".join(strings(messages))
    if all(text in held for text in strings(more)):
        return messages
    if not (isinstance(more, list) and any(map(is_message, more))):
        more = [more if is_message(more) else {"role": "user", "content": text_of(more)}]
    return [*messages, *more] if is_latest else [*more, *messages]


def _call(record: dict[str, Any]) -> Span:
    name = digest(record)
    span = Span(first_text(record, "trace_id") or name, name, "model", "calls")
    span.input, span.output = decoded(record["request"]), decoded(record.get("response"))
    span.error = first_text(record, "error") or None
    span.missing = [CUT_OFF] if is_cut(span.input) or is_cut(span.output) else []
    span.capture = "Log each call's whole request and response."
    span.trace_name = first_text(record, "trace_id", "id")
    if isinstance(span.output, dict):
        span.trace_name = span.trace_name or first_text(span.output, "id")
    return _described(span, record, ("request", "response", "error"))


def _described(span: Span, record: dict[str, Any], content: tuple[str, ...]) -> Span:
    rest = {name: value for name, value in record.items() if name not in _KNOWN_FIELDS and name not in content}
    add_calls_beside(span, record, record.keys() - rest.keys())
    if isinstance(rest.get("metadata"), dict):
        span.describe(rest.pop("metadata"))
    span.describe(rest)
    span.user = span.user or first_text(record, "user")
    try:
        span.start = seconds(record.get("timestamp") or record.get("created_at"))
    except (ValueError, TypeError):
        span.start = 0  # The field is the application's own, and is kept among the metadata.
    if (feedback := record.get("feedback")) is not None:
        span.feedback = [Feedback("feedback", feedback)]
    return span
