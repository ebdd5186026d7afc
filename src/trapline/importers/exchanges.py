"""A model span's input and output, in whatever envelope they were recorded, as messages."""

from collections.abc import Iterator
from typing import Any

from trapline.importers.losses import CALL_LISTS, KNOWN_FORMS, call_fields, is_printed, stops_for_call, unread
from trapline.importers.messages import ANTHROPIC, CHAT, RESPONSES, UnknownForm, is_message, read_message
from trapline.importers.schemas import SCHEMA_FIELDS, tool_specs
from trapline.importers.spans import Said, Span, first_text, text_of
from trapline.protocols.wire import UNREADABLE, content_text
from trapline.trace.traces import Missing

MESSAGE_FIELDS = ("messages", "input", "contents", "prompts", "prompt")
_SYSTEM_FIELDS = ("system", "instructions", "system_instruction", "systemInstruction", "system_prompt")
_REPLY_LISTS = ("choices", "generations", "output", "messages")
_ENVELOPES = frozenset({*_REPLY_LISTS, "candidates", "message", "text"})


def read_exchange(span: Span) -> None:
    """Turn `input` and `output` into `heard` and `said`."""
    if span.input is not None:
        span.heard = _read(span, _request(span, span.input))
    if span.output is not None:
        span.said = _read(span, _reply(span, span.output))
        _move_turns_to_input(span)
    span.input = span.output = None


def _move_turns_to_input(span: Span) -> None:
    """An output with a user's turn in it is a transcript, which may or may not begin with the input."""
    end = max((place for place, message in enumerate(span.said, 1) if message.role in ("user", "system")), default=0)
    if not end:
        return
    given = [message for message in span.heard if message.role != "system"]
    told = [place for place, message in enumerate(span.said, 1) if message.role != "system"][: len(given)]
    repeated = told[-1] if told and [span.said[place - 1] for place in told] == given else 0
    prompts = [message for message in span.said[:repeated] if message.role == "system" and message not in span.heard]
    span.heard, span.said = [*prompts, *span.heard, *span.said[repeated:end]], span.said[max(end, repeated) :]


def _read(span: Span, items: Iterator[Any]) -> list[Said]:
    """What cannot be read makes the trace incomplete, and the other messages still count."""
    found: list[Said] = []
    try:
        for item in items:
            try:
                found += read_message(item)
            except UNREADABLE as error:
                _note_unreadable(span, error)
    except UNREADABLE as error:
        _note_unreadable(span, error)
    messages: list[Said] = []
    add_messages(messages, found)
    return messages


def _note_unreadable(span: Span, error: Exception) -> None:
    what = str(error) if isinstance(error, UnknownForm) else "a message is in a form that Trapline does not know"
    if (missing := Missing(what, KNOWN_FORMS)) not in span.missing:
        span.missing.append(missing)


def add_messages(messages: list[Said], more: list[Said]) -> None:
    """Some formats give a reply's reasoning, its text and each of its calls as a message of its own."""
    for message in more:
        last = messages[-1] if messages and message.role == "assistant" else None
        if last and last.role == "assistant" and not (message.text and (last.text or last.proposals)):
            last.text += message.text
            last.reasoning += message.reasoning
            last.proposals = [*last.proposals, *message.proposals]
            last.tools += message.tools
            last.withheld |= message.withheld
            last.lost = last.lost or message.lost
        else:
            messages.append(message)


def _request(span: Span, request: Any) -> Iterator[Any]:
    if isinstance(request, list):
        for item in request:
            if type(item) is dict and type(item.get("content")) is not dict:
                yield item
            elif isinstance(item, list):
                is_pair = len(item) == 2 and isinstance(item[0], str)
                yield from [{"role": item[0], "content": item[1]}] if is_pair else _request(span, item)
            elif _is_schema(item):
                span.tools += tool_specs(item["content"])
            else:
                yield item
    elif not isinstance(request, dict) or is_message(request):
        yield request
    elif request.keys() == {"args", "kwargs"}:
        yield from _request(span, {"messages": request["args"], **request["kwargs"]})
    elif request:
        span.tools = span.tools or tool_specs(
            request.get("tools") or request.get("functions") or request.get("toolConfig")
        )
        span.model = span.model or first_text(request, "model", "modelId")
        span.sampling = span.sampling or CHAT.sampling(request)
        previous = RESPONSES.previous_reply(request) or ANTHROPIC.previous_reply(request)
        span.previous_reply = text_of(previous) or span.previous_reply
        if "input" in request:
            _note_hosted_history(span, request.get("conversation"))
        if system := next((request[name] for name in _SYSTEM_FIELDS if request.get(name)), None):
            yield {"role": "system", "content": content_text(system)}
        if (name := next((name for name in MESSAGE_FIELDS if request.get(name) is not None), None)) is None:
            raise UnknownForm("a model's input holds no messages")
        yield from _request(span, request[name])


def _note_hosted_history(span: Span, conversation: Any) -> None:
    name = conversation.get("id") if isinstance(conversation, dict) else conversation
    if span.kind == "model" and name and isinstance(name, str):
        span.has_hosted_history, span.conversation = True, span.conversation or name


def _is_schema(item: Any) -> bool:
    """Langfuse appends the tools on offer to the messages."""
    if not isinstance(item, dict) or not isinstance(content := item.get("content"), dict):
        return False
    return item.get("role") == "tool" and "tool_call_id" not in item and bool({"function", *SCHEMA_FIELDS} & {*content})


def _reply(span: Span, reply: Any) -> Iterator[Any]:
    if isinstance(reply, list):
        if reply and all(isinstance(block, dict) and "type" in block and not is_message(block) for block in reply):
            reply = [{"role": "assistant", "content": reply}] if "message" not in reply[0] else reply
        for item in reply:
            yield from _reply(span, item)
        return
    if not isinstance(reply, dict):
        yield reply if is_printed(reply) else {"role": "assistant", "content": reply}
        return
    if "model" in reply:
        span.reply_id, span.model = span.reply_id or first_text(reply, "id"), first_text(reply, "model") or span.model
    if reply.get("object") == "response":
        span.tools = span.tools or tool_specs(reply.get("tools"))
        span.previous_reply = span.previous_reply or first_text(reply, "previous_response_id")
        _note_hosted_history(span, reply.get("conversation"))
    if is_message(reply):
        yield reply
    elif not reply.keys().isdisjoint(CALL_LISTS) or reply.keys() == {"content"}:
        yield {"role": "assistant", **({"content": reply["text"]} if "text" in reply else {}), **reply}
    else:
        yield from _enveloped(span, reply)


def _enveloped(span: Span, reply: dict[str, Any]) -> Iterator[Any]:
    span.stops_for_call |= stops_for_call(reply)
    if not _ENVELOPES.isdisjoint(reply):
        span.missing += [unread(name) for name, _ in call_fields(reply, _ENVELOPES)]
    if reply.get("error"):
        span.error = span.error or text_of(reply["error"])
    elif "candidates" in reply:
        yield from ({**(candidate.get("content") or {}), "role": "model"} for candidate in reply["candidates"])
    elif isinstance(message := reply.get("message"), dict):
        yield message if is_message(message) else {"role": "assistant", **message}
    elif name := next((name for name in _REPLY_LISTS if name in reply), None):
        yield from _reply(span, reply[name] or [])
    elif reply:
        yield {"role": "assistant", "content": reply["text"] if "text" in reply else text_of(reply)}
