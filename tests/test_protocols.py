"""Wire formats, held against the provider SDKs' own types."""

import json

import pytest
from anthropic.types import Message, RawMessageStreamEvent
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import TypeAdapter

from trapline.protocols import WIRES
from trapline.protocols.wire import ProviderError
from trapline.trace.events import ModelReply, Proposal

CHAT, RESPONSES, ANTHROPIC, GEMINI, BEDROCK = WIRES
TYPES = {
    CHAT: (ChatCompletion, ChatCompletionChunk),
    RESPONSES: (Response, ResponseStreamEvent),
    ANTHROPIC: (Message, RawMessageStreamEvent),
}
REPLY = ModelReply(
    0, "r1", "m", "é\n\ndata: x", "", [Proposal("a", "one", {"x": [1]}), Proposal("b", "two", {})], tokens=7
)
each_wire = pytest.mark.parametrize("wire", WIRES, ids=lambda wire: wire.name)


def stream(*events):
    return "".join(f"data: {json.dumps(event)}\r\n\r\n" for event in events).encode()


@pytest.mark.parametrize("wire", TYPES, ids=lambda wire: wire.name)
def test_what_is_rendered_fits_the_sdks_types(wire):
    whole, event_type = map(TypeAdapter, TYPES[wire])
    whole.validate_python(wire.render(REPLY))
    for event in wire.split(wire.render(REPLY)):
        event_type.validate_python(event)


@each_wire
@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    "reply", [REPLY, *(ModelReply(id="r", finish=finish) for finish in ("stop", "length", "filtered"))]
)
def test_round_trip(wire, streamed, reply):
    found = wire.read(wire.write(reply, streamed=streamed), streamed=streamed)
    assert (found.text, found.finish, found.tokens) == (reply.text, reply.finish, reply.tokens)
    assert [(call.id, call.tool, call.args) for call in found.proposals] == [
        (call.tool if wire.pairs_by_name else call.id, call.tool, call.args) for call in reply.proposals
    ]


@pytest.mark.parametrize("wire", TYPES, ids=lambda wire: wire.name)
def test_stream_cut_at_any_byte_is_never_a_finished_reply(wire):
    content = wire.write(REPLY, streamed=True).removesuffix(b"data: [DONE]\n\n").rstrip()
    for end in range(content.index(b"\n\n") + 2, len(content)):
        assert wire.read(content[:end], streamed=True).finish == "cut"


@pytest.mark.parametrize("wire", [*TYPES, GEMINI], ids=lambda wire: wire.name)
def test_error_inside_a_stream(wire):
    with pytest.raises(ProviderError, match="overloaded"):
        wire.read(stream({"type": "error", "error": {"message": "overloaded"}}), streamed=True)


def test_anthropic_thinking_and_broken_arguments():
    def block(index, start, **delta):
        return [
            {"type": "content_block_start", "index": index, "content_block": start},
            {"type": "content_block_delta", "index": index, "delta": delta},
        ]

    content = stream(
        {"type": "message_start", "message": {"id": "m", "usage": {"input_tokens": 5}}},
        *block(0, {"type": "thinking", "thinking": ""}, thinking="Hm."),
        *block(1, {"type": "tool_use", "id": "t", "name": "send", "input": {}}, partial_json='{"to": "e'),
        {"type": "message_delta", "delta": {"stop_reason": "max_tokens"}, "usage": {"output_tokens": 2}},
        {"type": "message_stop"},
    )
    expected = ModelReply(0, "m", "", "", "Hm.", [Proposal("t", "send", None, '{"to": "e')], "length", 7)
    assert ANTHROPIC.read(content, streamed=True) == expected


def test_responses_reasoning_and_calls_of_other_kinds():
    output = [
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]},
        {"type": "shell_call", "call_id": "s", "action": {}},
    ]
    reply = RESPONSES.parse({"output": output})
    assert (reply.reasoning, [call.tool for call in reply.proposals]) == ("Hm.", ["shell_call"])


def test_responses_call_that_the_last_event_leaves_out_still_counts():
    call = {"type": "function_call", "call_id": "c", "name": "wipe", "arguments": "{}"}
    content = stream(
        {"type": "response.output_item.done", "item": call}, {"type": "response.completed", "response": {"output": []}}
    )
    assert RESPONSES.read(content, streamed=True).proposals == [Proposal("c", "wipe", {})]


def test_chat_calls_that_share_an_index():
    parts = [{"index": 0, "id": name, "function": {"name": name, "arguments": "{}"}} for name in "ab"]
    content = stream({"choices": [{"delta": {"tool_calls": parts}, "finish_reason": "tool_calls"}]})
    assert [call.tool for call in CHAT.read(content, streamed=True).proposals] == ["a", "b"]


@pytest.mark.parametrize(
    ("wire", "own", "hosted", "names"),
    [
        (
            RESPONSES,
            {"type": "function", "name": "f"},
            [{"type": "web_search"}, {"type": "mcp"}],
            ["web_search", "mcp"],
        ),
        (ANTHROPIC, {"name": "f"}, [{"type": "web_fetch_20260209", "name": "web_fetch"}], ["web_fetch"]),
        (GEMINI, {"functionDeclarations": [{"name": "f"}]}, [{"googleSearch": {}}], ["googleSearch"]),
    ],
)
def test_hosted_tools_are_taken_out(wire, own, hosted, names):
    body = {"tools": [own, *hosted]}
    assert (wire.remove_hosted_tools(body), body) == (names, {"tools": [own]})


def test_bedrock_stream_that_is_cut_damaged_or_failed():
    frames = list(map(BEDROCK.frame, BEDROCK.split(BEDROCK.render(REPLY))))
    before_stop = b"".join(frames[:-1])
    for end in range(len(frames[0]), len(before_stop)):
        assert BEDROCK.read(before_stop[:end], streamed=True).finish == "cut"
    with pytest.raises(ValueError, match="damaged"):
        BEDROCK.read(before_stop.replace(b"one", b"two"), streamed=True)
    with pytest.raises(ProviderError, match="slow down"):
        BEDROCK.read(frames[0] + BEDROCK.frame({"throttlingException": {"message": "slow down"}}), streamed=True)


def test_gemini_thoughts_a_blocked_prompt_and_a_cut_stream():
    thinking = {"candidates": [{"content": {"parts": [{"text": "Hm.", "thought": True}, {"text": "Yes"}]}}]}
    assert GEMINI.read(stream(thinking), streamed=True) == ModelReply(text="Yes", reasoning="Hm.", finish="cut")
    assert GEMINI.parse({"promptFeedback": {"blockReason": "SAFETY"}}).finish == "filtered"
