"""OpenTelemetry's GenAI conventions, old and new, and what OpenLLMetry, Pydantic AI and Anthropic add to them."""

from typing import Any

from trapline.importers.losses import is_call_stop
from trapline.importers.messages import CHAT, read_message
from trapline.importers.schemas import tool_specs
from trapline.importers.sources.flattened import listed
from trapline.importers.spans import Kind, Logged, Span, first_text
from trapline.trace.text import CUT_OFF, decoded, is_cut
from trapline.trace.traces import Feedback, Missing
from trapline.trace.values import parse_json

_SOURCE = "genai"
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("chat", "text_completion", "generate_content", "completion"), "model"),
    **dict.fromkeys(("execute_tool", "tool"), "tool"),
    **dict.fromkeys(("retrieval", "retrieve", "vector_db_retrieve"), "retrieval"),
    **dict.fromkeys(("invoke_agent", "invoke_workflow", "agent"), "agent"),
}
_CAPTURES = {
    "pydantic": "Set InstrumentationSettings(include_content=True).",
    "anthropic": "Set ANTHROPIC_OPEN_TELEMETRY_TRACES_CONTENT_MODE=content.",
    "openllmetry": "Set TRACELOOP_TRACE_CONTENT=true.",
    "": "Set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT to SPAN_ONLY (older instrumentations take true). If "
    "content goes to logs, scan the logs together with the spans.",
}
_ASSOCIATION = "traceloop.association.properties."
_MESSAGE_EVENTS = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}


def from_attributes(span: Span, attributes: dict[str, Any]) -> None:
    operation = first_text(attributes, "gen_ai.operation.name", "llm.request.type", "traceloop.span.kind")
    if not operation and ("gen_ai.input.messages" in attributes or "gen_ai.prompt.0.content" in attributes):
        operation = "chat"
    elif not operation and "gen_ai.request.model" in attributes:
        operation = "" if "embed" in span.name.lower() else "chat"
    span.source = _SOURCE
    span.kind = "memory" if operation.endswith("_memory") else _KINDS.get(operation, "")
    span.describe(
        {key.removeprefix(_ASSOCIATION): attributes[key] for key in attributes if key.startswith(_ASSOCIATION)}
    )
    span.describe(decoded(attributes.get("metadata")))
    if attributes.get("anthropic.content.truncated"):
        span.missing.append(Missing("content is cut off", "Raise ANTHROPIC_OPEN_TELEMETRY_TRACES_MAX_CONTENT_BYTES."))

    def value(*names: str, may_be_text: bool = False) -> Any:
        found = next((attributes[name] for name in names if attributes.get(name) is not None), None)
        if may_be_text:
            return found
        if is_cut(found := decoded(found)):
            span.missing.append(CUT_OFF)
            return None
        return found

    if span.kind == "model":
        heard = (
            value("gen_ai.input.messages")
            or _flat_messages(span, attributes, "gen_ai.prompt")
            or value("gen_ai.prompt")
        )
        system = value("gen_ai.system_instructions")
        opening = [{"role": "system", "parts" if isinstance(system, list) else "content": system}] if system else []
        span.input = [opening, heard] if heard else None
        said = value("gen_ai.output.messages") or _flat_messages(span, attributes, "gen_ai.completion")
        span.output = said or value("gen_ai.completion")
        span.tools = tool_specs(value("gen_ai.tool.definitions") or listed(span, attributes, "llm.request.functions"))
        _settings(span, attributes)
    elif span.kind == "tool":
        span.name = first_text(attributes, "gen_ai.tool.name", "traceloop.entity.name") or span.name
        span.call_id = first_text(attributes, "gen_ai.tool.call.id")
        span.input = value("gen_ai.tool.call.arguments", "tool_arguments", "traceloop.entity.input")
        results = (
            "gen_ai.tool.call.result",
            "tool_response",
            "anthropic.tool_result.content",
            "traceloop.entity.output",
        )
        span.output = value(*results, may_be_text=True)
        if "traceloop.entity.output" in attributes and str(span.output).startswith('"'):
            span.output = parse_json(span.output) or span.output
        _unwrap_entity(span)
    elif span.kind == "retrieval":
        span.input = value(
            "gen_ai.retrieval.query.text", "gen_ai.task.input", "traceloop.entity.input", may_be_text=True
        )
        span.output = value("gen_ai.retrieval.documents", "gen_ai.task.output", "traceloop.entity.output")
        _unwrap_entity(span)
    elif span.kind == "memory":
        span.name, records = operation, value("gen_ai.memory.records")
        query = first_text(attributes, "gen_ai.memory.query.text")
        span.input, span.output = ({"query": query}, records) if "search" in operation else ({"records": records}, None)
        span.memory_key = "/".join(
            filter(None, (first_text(attributes, f"gen_ai.memory.{part}.id") for part in ("store", "record")))
        )
    elif span.kind == "agent":
        turns = [*(value("gen_ai.input.messages") or ()), *(value("gen_ai.output.messages") or ())]
        span.output = value("pydantic_ai.all_messages") or turns


def _unwrap_entity(span: Span) -> None:
    """OpenLLMetry's LangChain instrumentation records a callback's own parameters."""
    given, returned = decoded(span.input), decoded(span.output)
    if isinstance(given, dict) and "kwargs" in given and "tags" in given:
        span.input = given.get("inputs") or given.get("input_str") or given.get("query")
    if isinstance(returned, dict) and len(returned) == 2 and "kwargs" in returned:
        span.output = next(value for name, value in returned.items() if name != "kwargs")


def _settings(span: Span, attributes: dict[str, Any]) -> None:
    span.model = first_text(attributes, "gen_ai.response.model", "gen_ai.request.model")
    span.reply_id = first_text(attributes, "gen_ai.response.id")
    span.previous_reply = first_text(attributes, "gen_ai.request.previous_response.id")
    span.sampling = CHAT.sampling({key.removeprefix("gen_ai.request."): value for key, value in attributes.items()})
    span.stops_for_call = is_call_stop(attributes.get("gen_ai.response.finish_reasons"))
    emitter = ""
    if "model_request_parameters" in attributes:
        emitter = "pydantic"
        if isinstance(parameters := decoded(attributes["model_request_parameters"]), dict):
            span.answer_tools = [tool.name for tool in tool_specs(parameters.get("output_tools"))]
    elif span.name.startswith("anthropic.messages"):
        emitter = "anthropic"
    elif "llm.request.type" in attributes or "gen_ai.is_streaming" in attributes:
        emitter = "openllmetry"
    span.capture = _CAPTURES[emitter]


def _flat_messages(span: Span, attributes: dict[str, Any], prefix: str) -> list[dict[str, Any]]:
    messages = listed(span, attributes, prefix)
    for message in messages:
        message.setdefault("role", "assistant" if prefix.endswith("completion") else "user")
        message["tool_calls"] = [{"arguments": "", **call} for call in listed(span, message, "tool_calls")]
        if name := message.get("function_call.name"):
            message["function_call"] = {"name": name, "arguments": message.get("function_call.arguments")}
        for key in [key for key in message if key.startswith(("tool_calls.", "function_call."))]:
            del message[key]
        # A list of content blocks is recorded as JSON.
        blocks = decoded(message.get("content")) if message["role"] != "tool" else None
        if isinstance(blocks, list) and all(isinstance(block, dict) and "type" in block for block in blocks):
            message["content"] = blocks
    return messages


def from_event(span: Span, name: str, time: int, attributes: dict[str, Any], body: Any) -> bool:
    """Add a log record, or a span's event, to the span that it belongs to. False if it says nothing of an agent."""
    if name == "gen_ai.evaluation.result":
        score = attributes.get("gen_ai.evaluation.score.value", attributes.get("gen_ai.evaluation.score.label"))
        comment = first_text(attributes, "gen_ai.evaluation.explanation")
        span.feedback.append(Feedback(first_text(attributes, "gen_ai.evaluation.name"), score, comment))
    elif name == "gen_ai.client.inference.operation.details":
        from_attributes(
            span, {"gen_ai.operation.name": "chat", **attributes, **(body if isinstance(body, dict) else {})}
        )
    elif name == "gen_ai.choice" or name in _MESSAGE_EVENTS:
        body = decoded(body or attributes.get("gen_ai.event.content")) or attributes
        if not isinstance(body, dict):
            span.missing.append(CUT_OFF)
            return True
        if name == "gen_ai.choice":
            inner = decoded(body.get("message"))
            outer = {name: body.get(name) for name in ("tool_calls", "finish_reason")}
            body = {**outer, **(inner if isinstance(inner, dict) else {"content": inner})}
        message = {**body, "role": _MESSAGE_EVENTS.get(name, "assistant")}
        span.logged += [Logged(time, said, name == "gen_ai.choice") for said in read_message(message)]
        span.source, span.capture = span.source or _SOURCE, span.capture or _CAPTURES[""]
    else:
        return False
    return True
