"""The OpenInference conventions."""

from typing import Any

from trapline.importers.losses import is_call_stop
from trapline.importers.messages import CHAT
from trapline.importers.schemas import tool_specs
from trapline.importers.sources.flattened import listed
from trapline.importers.spans import Kind, Span, first_text
from trapline.trace.text import CUT_OFF, decoded, is_cut

_KINDS: dict[str, Kind] = {"LLM": "model", "TOOL": "tool", "RETRIEVER": "retrieval", "AGENT": "agent"}
_CAPTURE = "Unset OPENINFERENCE_HIDE_INPUTS, OPENINFERENCE_HIDE_OUTPUTS and the other OPENINFERENCE_HIDE_ settings."
_MASK = "__REDACTED__"


def from_attributes(span: Span, attributes: dict[str, Any]) -> None:
    span.source, span.capture = "openinference", _CAPTURE
    span.kind = _KINDS.get(str(attributes["openinference.span.kind"]).upper(), "")
    span.describe(decoded(attributes.get("metadata")))
    span.input, span.output = (_value(span, attributes, side) for side in ("input", "output"))
    if span.kind == "model":
        _model(span, attributes)
    elif span.kind == "tool" and span.name.startswith("handoff") and "tool.name" not in attributes:
        span.kind = ""  # The model's own call of the hand-off is the step.
    elif span.kind == "tool":
        span.name = first_text(attributes, "tool.name") or span.name
        span.call_id = first_text(attributes, "tool.id", "tool_call.id") or first_text(span.metadata, "lc_tool_call_id")
    elif span.kind == "retrieval" and (documents := listed(span, attributes, "retrieval.documents")):
        span.output = [{key.removeprefix("document."): value for key, value in item.items()} for item in documents]


def _value(span: Span, attributes: dict[str, Any], side: str) -> Any:
    text = attributes.get(f"{side}.value")
    if text == _MASK:
        return None
    value = decoded(text)
    if span.kind and attributes.get(f"{side}.mime_type") == "application/json" and is_cut(value):
        # An agent's or a tool's value may be Python's repr under this type, which `is_cut` does not take for JSON.
        span.missing.append(CUT_OFF)
    return text if (span.kind, side) == ("tool", "output") else value


def _model(span: Span, attributes: dict[str, Any]) -> None:
    span.model = first_text(attributes, "llm.model_name")
    span.stops_for_call = is_call_stop(attributes.get("llm.finish_reason"))
    span.tools = tool_specs([tool.get("tool.json_schema") for tool in listed(span, attributes, "llm.tools")])
    if isinstance(settings := decoded(attributes.get("llm.invocation_parameters")), dict):
        span.tools, span.sampling = span.tools or tool_specs(settings.get("tools")), CHAT.sampling(settings)
    if isinstance(span.output, dict):
        span.reply_id = first_text(span.output, "id")
        span.previous_reply = first_text(span.output, "previous_response_id")
    heard, said = (
        [_message(span, item) for item in listed(span, attributes, f"llm.{side}_messages")]
        for side in ("input", "output")
    )
    # The flat form has been seen to keep only one of a message's several results, so the raw request is preferred.
    if not (isinstance(span.input, dict) and isinstance(span.input.get("messages"), list)):
        span.input = heard or span.input
    span.output = said or span.output


def _message(span: Span, item: dict[str, Any]) -> dict[str, Any]:
    message = {name: item[key] for name in ("content", "tool_call_id", "name") if (key := f"message.{name}") in item}
    message["role"] = item.get("message.role", "tool" if "tool_call_id" in message else "assistant")
    texts = []
    for part in listed(span, item, "message.contents"):
        kind, text = first_text(part, "message_content.type"), first_text(part, "message_content.text")
        if kind in ("reasoning", "thinking"):
            message["reasoning"] = message.get("reasoning", "") + text
        elif kind != "tool_use":
            texts.append(text if kind in ("", "text") else text or f"[{kind}]")
    if texts:
        message["content"] = "\n".join(texts)
    message["tool_calls"] = [
        {
            "id": call.get("tool_call.id"),
            "name": call.get("tool_call.function.name"),
            "arguments": call.get("tool_call.function.arguments", ""),
        }
        for call in listed(span, item, "message.tool_calls")
    ]
    if name := item.get("message.function_call_name"):
        message["function_call"] = {"name": name, "arguments": item.get("message.function_call_arguments_json")}
    if message["role"] == "assistant":
        message.setdefault("content", "")
    return message
