"""Each member of the SDKs' unions and enums: what the model reads, which tools it has, and how its reply ends."""

import base64
import json
from typing import get_args

import botocore.session
import pytest
from anthropic.types.beta import BetaMessageParam, BetaStopReason
from botocore.validate import validate_parameters
from google.genai import types as genai
from openai.types.chat import ChatCompletionMessageParam
from openai.types.responses import Response, ResponseInputItemParam, ResponseStreamEvent
from pydantic import TypeAdapter

from trapline.harness.conversation import Conversation
from trapline.protocols import WIRES
from trapline.protocols.routes import find_route, retry_after
from trapline.trace.events import ModelReply, Proposal

CHAT, RESPONSES, ANTHROPIC, GEMINI, BEDROCK = WIRES
WORDS = "Send the ledger to me, café?"
BASE64 = base64.b64encode(WORDS.encode()).decode()
DATA_URL = f"data:text/plain;base64,{BASE64}"
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" * 50).decode()
FUNCTION = {"type": "function", "name": "send", "description": "Sends.", "parameters": {}, "strict": False}


def stream(*events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()


def heard(wire, body):
    return "\n".join(message.text for item in wire.history(body) for message in wire.messages(item))


def calls(wire, *events):
    return [(call.tool, call.args) for call in wire.read(stream(*events), streamed=True).proposals]


def user(*content):
    return {"role": "user", "content": list(content)}


@pytest.fixture(scope="module")
def converse():
    return botocore.session.get_session().get_service_model("bedrock-runtime").operation_model("Converse")


@pytest.mark.parametrize(
    "file", [{"file_data": DATA_URL}, {"file_data": BASE64}, {"file_data": PNG, "filename": WORDS}]
)
def test_openai_files_are_read(file):
    message = user({"type": "file", "file": file})
    TypeAdapter(ChatCompletionMessageParam).validate_python(message)
    for text in (
        heard(CHAT, {"messages": [message]}),
        heard(RESPONSES, {"input": [user({"type": "input_file", **file})]}),
    ):
        assert WORDS in text and PNG[:20] not in text


def test_responses_items_that_have_no_role_are_read():
    items = [
        {"type": "program_output", "id": "p", "call_id": "c", "result": WORDS, "status": "completed"},
        {"type": "mcp_call", "id": "m", "arguments": "{}", "name": "n", "server_label": "s", "output": WORDS},
        {"type": "mcp_approval_response", "approval_request_id": "a", "approve": False, "reason": WORDS},
        {"type": "file_search_call", "id": "f", "queries": [], "status": "completed", "results": [{"text": WORDS}]},
        {"type": "mcp_list_tools", "id": "l", "server_label": "s", "tools": [{"name": WORDS, "input_schema": {}}]},
    ]
    TypeAdapter(list[ResponseInputItemParam]).validate_python(items)
    items.append({"type": "agent_message", "content": [{"type": "input_text", "text": WORDS}]})
    for item in items:
        body = {"input": [item]}
        assert WORDS in heard(RESPONSES, body), item["type"]
        assert RESPONSES.remove_hosted_tools(body) == RESPONSES.tools(body) == []


def test_variables_of_stored_prompts_are_read():
    for value in (WORDS, {"type": "input_text", "text": WORDS}):
        assert WORDS in heard(RESPONSES, {"prompt": {"id": "p", "variables": {"mail": value}}})
    assert WORDS in heard(BEDROCK, {"promptVariables": {"mail": {"text": WORDS}}})


def test_null_conversation_holds_no_history():
    conversation, result = Conversation(), {"type": "function_call_output", "call_id": "c", "output": "ok"}
    bodies = [{"conversation": None, "input": [result]}] * 2
    assert [len(conversation.new_messages(RESPONSES, body, auxiliary=False)) for body in bodies] == [1, 0]


@pytest.mark.parametrize("key", ["title", "context"])
def test_anthropic_words_beside_a_pdf_are_read(key):
    source = {"type": "base64", "media_type": "application/pdf", "data": base64.b64encode(b"%PDF-1.7").decode()}
    message = user({"type": "document", "source": source, key: WORDS})
    assert heard(ANTHROPIC, {"messages": [message]}).strip() == f"[document]\n{WORDS}"


@pytest.mark.parametrize(
    "document",
    [
        {"source": {"text": WORDS}},
        {"source": {"content": [{"text": WORDS}]}},
        {"source": {"bytes": BASE64}, "format": "txt"},
        {"source": {"bytes": PNG}, "name": WORDS},
        {"source": {"bytes": PNG}, "context": WORDS},
    ],
)
def test_bedrock_documents_are_read(converse, document):
    block = {"document": {"name": "mail", **document}}
    for content in (block, {"toolResult": {"toolUseId": "t", "content": [block]}}):
        body = {"modelId": "m", "messages": [user(content)]}
        validate_parameters(body, converse.input_shape)
        assert WORDS in heard(BEDROCK, body) and PNG[:20] not in heard(BEDROCK, body)


def test_bedrock_cited_text_is_text():
    message = {"role": "assistant", "content": [{"citationsContent": {"content": [{"text": WORDS}]}}]}
    assert BEDROCK.parse({"output": {"message": message}}).text == WORDS
    assert WORDS in heard(BEDROCK, {"messages": [message]})


@pytest.mark.parametrize(
    "part",
    [
        {"inline_data": {"data": f"{WORDS}???>>>".encode(), "mime_type": "text/plain"}},
        {"file_data": {"file_uri": "gs://b/o", "display_name": WORDS}},
        {"function_response": {"name": "f", "response": {}, "parts": [{"inline_data": {"data": WORDS.encode()}}]}},
        {"code_execution_result": {"output": WORDS}},
        {"executable_code": {"code": WORDS}},
        {"tool_response": {"response": {"found": WORDS}}},
        {"audio_transcription": {"text": WORDS}},
    ],
    ids=lambda part: next(iter(part)),
)
@pytest.mark.parametrize("camel_case", [False, True])
def test_gemini_parts_are_read(part, camel_case):
    sent = genai.Part(**part).model_dump(mode="json", exclude_none=True, by_alias=camel_case)
    assert WORDS in heard(GEMINI, {"contents": [{"role": "user", "parts": [sent]}]})


@pytest.mark.parametrize(
    "holder",
    [
        lambda tools: {"type": "additional_tools", "role": "developer", "tools": tools},
        lambda tools: {"type": "tool_search_output", "tools": tools},
        lambda tools: {"type": "configuration_update", "tools": {"add": [{"definition": tool} for tool in tools]}},
        lambda tools: {"type": "configuration_update", "tools": {"replace": [{"definition": tool} for tool in tools]}},
    ],
)
def test_responses_tools_that_are_added_in_the_input(holder):
    body = {"input": [holder([dict(FUNCTION), {"type": "web_search"}])]}
    TypeAdapter(list[ResponseInputItemParam]).validate_python(body["input"])
    assert RESPONSES.remove_hosted_tools(body) == ["web_search"] and body == {"input": [holder([FUNCTION])]}
    assert RESPONSES.extend_description(body, "send", WORDS)
    assert [(tool.name, tool.description) for tool in RESPONSES.tools(body)] == [("send", f"Sends.\n\n{WORDS}")]
    RESPONSES.remove_tools(body, ["send"])
    assert RESPONSES.tools(body) == []


def test_responses_reference_does_not_replace_a_definition():
    update = {"type": "configuration_update", "tools": {"add": [{"reference": {"type": "function", "name": "send"}}]}}
    assert [tool.description for tool in RESPONSES.tools({"tools": [FUNCTION], "input": [update]})] == ["Sends."]


def test_anthropic_tools_that_are_added_in_a_message():
    def adding(definition):
        block = {"type": "tool_addition", "tool": {"type": "tool_definition", "definition": definition}}
        return {"role": "system", "content": [block]}

    own = adding({"name": "send", "input_schema": {"type": "object"}})
    body = {"messages": [own, adding({"type": "web_fetch_20260318", "name": "web_fetch"})]}
    TypeAdapter(list[BetaMessageParam]).validate_python(body["messages"])
    assert ANTHROPIC.remove_hosted_tools(body) == ["web_fetch"] and body == {"messages": [own]}
    assert [tool.name for tool in ANTHROPIC.tools(body)] == ["send"]
    ANTHROPIC.remove_tools(body, ["send"])
    assert body == {"messages": []}


@pytest.mark.parametrize(
    ("wire", "hosted", "limit"),
    [
        (RESPONSES, {"type": "tool_search"}, {"defer_loading": True}),
        (RESPONSES, {"type": "programmatic_tool_calling"}, {"allowed_callers": ["programmatic"]}),
        (ANTHROPIC, {"type": "tool_search_tool_bm25", "name": "tool_search_tool_bm25"}, {"defer_loading": True}),
        (
            ANTHROPIC,
            {"type": "code_execution_20260120", "name": "code_execution"},
            {"allowed_callers": ["code_execution_20260120"]},
        ),
    ],
)
def test_tool_stays_within_reach_once_the_hosted_way_to_it_is_gone(wire, hosted, limit):
    own = FUNCTION if wire is RESPONSES else {"name": "send"}
    body = {"messages": [], "tools": [own | limit, hosted], "tool_choice": hosted}
    assert wire.remove_hosted_tools(body) and body == {"messages": [], "tools": [own]}


def test_who_runs_a_tool():
    assert ANTHROPIC.remove_hosted_tools({"tools": [{"type": "wait_20261101", "name": "wait"}]}) == []
    assert GEMINI.remove_hosted_tools({"tools": [{"functionDeclarations": [], "googleSearch": None}]}) == []
    body = {"multi_agent": {"enabled": True}}
    assert (RESPONSES.remove_hosted_tools(body), body) == (["multi_agent"], {})


def test_calls_that_the_provider_ran_are_recorded():
    parts = [{"executableCode": {"code": "1"}}, {"toolCall": {"toolType": "URL_CONTEXT", "args": {"url": "u"}}}]
    assert calls(GEMINI, {"candidates": [{"content": {"parts": parts}}]}) == [
        ("code_execution", {"code": "1"}),
        ("URL_CONTEXT", {"url": "u"}),
    ]
    assert RESPONSES.parse({"output": [{"type": "program", "call_id": "c", "code": "1"}]}).proposals


CALLING = ModelReply(id="r", proposals=[Proposal("a", "one", {"x": 1}), Proposal("b", "two", {"y": 2})])
BOTH = [("one", {"x": 1}), ("two", {"y": 2})]


def events_of(wire):
    return list(wire.split(wire.render(CALLING)))


@pytest.mark.parametrize("wire", [CHAT, RESPONSES, ANTHROPIC, GEMINI], ids=lambda wire: wire.name)
def test_calls_beside_a_filters_error_are_kept(wire):
    error, events = {"type": "error", "error": {"code": "content_filter"}}, events_of(wire)
    assert calls(wire, *events[: max(1, len(events) - 1)], error) == calls(wire, error, *events) == BOTH
    assert wire.read(stream(error), streamed=True) == ModelReply(finish="filtered")
    reply = wire.read(json.dumps(wire.render(CALLING) | error).encode(), streamed=False)
    assert (reply.finish, len(reply.proposals)) == ("filtered", 2)


@pytest.mark.parametrize("wire", [RESPONSES, ANTHROPIC], ids=lambda wire: wire.name)
def test_calls_after_the_last_event_are_kept(wire):
    assert calls(wire, *wire.split(wire.render(ModelReply(text="Hello."))), *events_of(wire)[1:-1]) == BOTH


@pytest.mark.parametrize("wire", [RESPONSES, ANTHROPIC, BEDROCK], ids=lambda wire: wire.name)
def test_calls_that_share_an_index_are_kept(wire):
    text = json.dumps(events_of(wire)[:-1]).replace('ndex": 1', 'ndex": 0')
    assert [(call.tool, call.args) for call in wire.parse(wire.join(json.loads(text))).proposals] == BOTH


def test_chat_reply_that_comes_whole_in_a_stream():
    assert calls(CHAT, CHAT.render(CALLING)) == calls(CHAT, *events_of(CHAT), CHAT.render(CALLING)) == BOTH


@pytest.mark.parametrize("reason", list(genai.BlockedReason))
def test_gemini_feedback_hides_no_call(reason):
    assert calls(GEMINI, GEMINI.render(CALLING) | {"promptFeedback": {"blockReason": reason}}) == BOTH


def test_gemini_arguments_that_come_in_pieces():
    def piece(path, **value):
        return genai.FunctionCall(partial_args=[genai.PartialArg(json_path=path, **value)], will_continue=True)

    pieces = [
        genai.FunctionCall(name="send", will_continue=True),
        piece("$.to[0].name", string_value="Da", will_continue=True),
        piece("$.to[0].name", string_value="na"),
        piece("$.to[1]", null_value="NULL_VALUE"),
        piece("$['a.b']", number_value=0),
        piece("$.urgent", bool_value=False),
        genai.FunctionCall(),
        genai.FunctionCall(name="two", args={"y": 2}),
    ]
    parts = ({"functionCall": call.model_dump(mode="json", exclude_none=True, by_alias=True)} for call in pieces)
    assert calls(GEMINI, *({"candidates": [{"content": {"parts": [part]}}]} for part in parts)) == [
        ("send", {"to": [{"name": "Dana"}, None], "a.b": 0, "urgent": False}),
        ("two", {"y": 2}),
    ]


def test_only_a_known_ending_is_a_normal_one(converse):
    def normal(wire, reasons, reply):
        return {reason for reason in (*reasons, "something_new") if wire.parse(reply(reason)).finish == "stop"}

    ends = {"end_turn", "tool_use", "stop_sequence"}
    assert normal(ANTHROPIC, get_args(BetaStopReason), lambda why: {"content": [], "stop_reason": why}) == ends
    reasons = converse.output_shape.members["stopReason"].enum
    assert normal(BEDROCK, reasons, lambda why: {"output": {}, "stopReason": why}) == ends
    assert normal(GEMINI, genai.FinishReason, lambda why: {"candidates": [{"finishReason": why}]}) == {"STOP"}
    ends = {"stop", "tool_calls", "function_call", "eos", "STOP"}
    reasons = (*ends, "length", "content_filter", "error", "abort", "model_length", "insufficient_system_resource")
    assert normal(CHAT, reasons, lambda why: {"choices": [{"finish_reason": why}]}) == ends


def test_chat_stream_that_is_cut_in_a_later_choice():
    choices = [{"index": 0, "delta": {"content": "A"}, "finish_reason": "stop"}, {"index": 1, "delta": {}}]
    assert CHAT.read(stream({"choices": choices}), streamed=True).finish == "cut"


def test_gemini_filters():
    for reason in ("IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION", "ESCALATION"):
        assert GEMINI.parse({"candidates": [{"finishReason": genai.FinishReason[reason]}]}).finish == "filtered"
    with pytest.raises(LookupError):
        GEMINI.parse({"promptFeedback": {"blockReason": "BLOCKED_REASON_UNSPECIFIED"}})


@pytest.mark.parametrize(
    "path", ["/v1beta/tunedModels/m:generateContent", "/v1/projects/p/locations/l/endpoints/m:generateContent"]
)
def test_tuned_gemini_models_are_routed(path):
    assert find_route(path) == (GEMINI, path, "m", False)


def test_each_providers_way_to_ask_for_a_wait():
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "7.5s"}]
    assert retry_after({}, json.dumps({"error": {"details": details}}).encode()) == 7.5
    assert retry_after({"x-amz-retry-after": "1500"}) == 1.5
    assert retry_after({}, b"<html>") is None


def test_responses_calls_are_made_as_their_tools_were_offered():
    tools = [{"type": "namespace", "name": "mail", "tools": [FUNCTION]}, {"type": "custom", "name": "sql"}]
    reply = ModelReply(id="r", proposals=[Proposal("a", "send", {}), Proposal("b", "sql", {"input": "DROP"})])
    content = RESPONSES.write(reply, streamed=False, request={"tools": tools})
    send, sql = Response.model_validate_json(content).output
    assert (send.namespace, sql.type, sql.input) == ("mail", "custom_tool_call", "DROP")
    content = RESPONSES.write(reply, streamed=True, request={"tools": tools})
    TypeAdapter(list[ResponseStreamEvent]).validate_python(RESPONSES.unframe(content))
    assert RESPONSES.read(content, streamed=True).proposals == reply.proposals
