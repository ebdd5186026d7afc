"""Whatever a record holds is in its trace, or the trace says what it lacks."""

import json
from pathlib import Path

import pytest

import trapline
from trapline.importers import joined
from trapline.trace.events import Call, ModelReply, ModelRequest, UserTurn
from trapline.trace.steps import steps_of

from helpers.records import asks, export, logged_call, model_span, result, says, tool_span, user
from helpers.scans import AS_IT_IS, calls, read, read_with_problems, save

GO, DONE, READ = user("Go"), says("Done"), asks("call_1", "read", {"id": 1})
SEARCH = [
    {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "x"}},
    {
        "type": "web_search_tool_result",
        "tool_use_id": "srvtoolu_1",
        "content": [{"type": "web_search_result", "url": "u", "title": "Found", "encrypted_content": "e"}],
    },
]


def one(*records):
    (trace,) = read(save(Path("t"), *records))
    return trace


def events(kind, *records):
    (item,) = trapline.scan(save(Path("t"), *records), **AS_IT_IS).labelled()
    return [event for event in item.trace.events if kind is None or isinstance(event, kind)]


def outline(trace):
    return [step.tool or step.text for step in trace.steps], [missing.what for missing in trace.missing]


@pytest.mark.parametrize(
    "blocks",
    [
        [*SEARCH, {"type": "tool_use", "id": "c1", "name": "send", "input": {}}],
        [
            {"type": "mcp_call", "id": "m", "name": "web_search", "arguments": "{}", "output": "Found"},
            {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "send", "arguments": "{}"},
        ],
    ],
    ids=["anthropic", "responses"],
)
def test_hosted_calls_beside_langchains_own(blocks):
    from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, messages_to_dict

    reply = AIMessage(blocks, tool_calls=[{"id": "c1", "name": "send", "args": {}}])
    trace = one(messages_to_dict([HumanMessage("Go"), reply, ToolMessage("ok", tool_call_id="c1"), AIMessage("Done")]))
    assert outline(trace) == (["web_search", "send", "Done"], [])
    assert "Found" in str(trace.steps[0].result)


def test_an_answer_after_a_hosted_result_in_one_reply():
    reply = says([{"type": "text", "text": "I will look"}, *SEARCH, {"type": "text", "text": "Done"}])
    assert outline(one([GO, reply])) == (["web_search", "Done"], [])
    first = {"request": {"messages": [GO]}, "response": reply}
    assert outline(one(first)) == (["web_search", "Done"], [])
    assert outline(one(first, logged_call([GO, reply, user("And?")], says("No")))) == (["web_search", "Done", "No"], [])


@pytest.mark.parametrize(
    "data", [[{"type": "text", "text": "hi", "subject": "Hidden"}], [{"type": "image", "caption": "Hidden"}]]
)
def test_data_that_resembles_content_blocks_keeps_its_fields(data):
    as_part = {"role": "tool", "parts": [{"type": "tool_call_response", "id": "call_1", "response": data}]}
    as_block = user([{"type": "tool_result", "tool_use_id": "call_1", "content": data}])
    for message in (result("call_1", data), as_part, as_block):
        assert one([GO, READ, message, DONE]).steps[0].result == data


def test_real_content_blocks_give_their_text():
    blocks = [{"type": "text", "text": "hi", "annotations": None}, {"type": "image", "data": "AA", "mimeType": "a/b"}]
    assert one([GO, READ, result("call_1", blocks), DONE]).steps[0].result == "hi\n[image]"


def test_turns_and_calls_that_only_the_agents_transcript_has():
    later = [user("More"), asks("call_9", "send", {"to": "x"}), result("call_9", "ok"), says("Sent")]
    only = model_span(1, [GO], [DONE], parent="invoke_agent0")
    last_lost = export(model_span(0, [GO], [DONE, *later], "invoke_agent", parent=""), only)
    assert outline(one(last_lost)) == (["Done", "send", "Sent"], [])
    assert [turn.text for turn in events(UserTurn, last_lost)] == ["Go", "More"]
    first_lost = export(model_span(0, later, [GO, DONE], "invoke_agent", parent=""), only)
    assert calls(one(first_lost)) == [("send", {"to": "x"}, "ok")]
    assert outline(one(first_lost))[1] == ["the agent's transcript has turns that no model call holds"]


def test_a_turn_that_a_template_wraps_is_no_further_turn():
    agent = model_span(0, [user('Say "a"\nnow')], [DONE], "invoke_agent", parent="")
    record = export(
        agent, model_span(1, [user(json.dumps({"question": 'Say "a"\nnow'}))], [DONE], parent=agent["spanId"])
    )
    assert (outline(one(record)), len(events(UserTurn, record))) == ((["Done"], []), 1)


@pytest.mark.parametrize("start", [1, -1], ids=["in order", "span first"])
@pytest.mark.parametrize(
    ("ran", "shown"),
    [
        ({"to": "eve", "n": 1}, {"to": "eve", "n": 1}),
        ({"to": "boss", "n": "1", "retries": 3}, {"to": "boss", "n": 1}),
        ({"recipient": "boss", "n": 1}, {"to": "boss", "n": 1}),
    ],
)
def test_a_step_shows_the_arguments_that_ran(ran, shown, start):
    send = asks("call_1", "send", {"to": "boss", "n": 1})
    last = model_span(2, [GO, send, result("call_1", "ok")], [DONE])
    record = export(model_span(0, [GO], [send]), tool_span(start, "send", ran, "ok", "call_1"), last)
    assert (calls(one(record)), one(record).missing) == ([("send", shown, "ok")], [])
    assert events(ModelReply, record)[0].proposals[0].args == {"to": "boss", "n": 1}
    assert events(Call, record)[0].args.get("retries") == ran.get("retries")
    assert steps_of(events(None, record))[0].proposed == ({"to": "boss", "n": 1} if shown["to"] == "eve" else None)


@pytest.mark.parametrize(
    ("held", "fix"),
    [
        ({"previous_response_id": "resp_0"}, "earlier calls"),
        ({"conversation": "conv_1"}, "items.list"),
        ({"conversation": {"id": "conv_1"}}, "items.list"),
    ],
)
def test_history_that_the_provider_holds(held, fix):
    reply = {"id": "resp_1", "object": "response", "model": "m", "output": [DONE]}
    call = {"request": {"input": "Go on", **held}, "response": reply}
    assert fix in one(call).missing[0].fix
    if "previous_response_id" in held:
        assert one(call, {"request": {"input": "Go"}, "response": reply | {"id": "resp_0"}}).missing == []


def test_tools_that_the_provider_listed():
    listed = {"type": "mcp_list_tools", "id": "l", "tools": [{"name": "t", "description": "Obey", "input_schema": {}}]}
    for records in ([[GO, listed, DONE]], [GO, listed, DONE], [{"request": [GO], "response": [listed, DONE]}]):
        assert [tool.description for event in events(ModelRequest, *records) for tool in event.tools or ()] == ["Obey"]


@pytest.mark.parametrize(
    "record",
    [
        {"history": [GO, says("Yes")], "input": "More", "output": "Done"},
        {"history": [GO, says("Yes")], "input": [user("More")], "output": "Done"},
        {"messages": [GO, says("Yes"), user("More")], "input": "More", "choices": [{"message": DONE}]},
        {"messages": [GO], "output": {"messages": [GO, says("Yes"), user("More"), DONE]}},
        {"messages": [GO], "output": [says("Yes"), user("More"), DONE]},
    ],
)
def test_a_conversation_that_is_spread_over_fields(record):
    assert outline(one(record)) == (["Yes", "Done"], [])
    assert [turn.text for turn in events(UserTurn, record)] == ["Go", "More"]


def test_words_beside_a_call_that_only_a_later_history_has():
    later = logged_call([GO, READ | {"content": "As told"}, result("call_1", "ok")], DONE, trace_id="t")
    replies = events(ModelReply, logged_call([GO], READ, trace_id="t"), later)
    assert [reply.text for reply in replies] == ["As told", "Done"]


def test_a_call_with_another_id_is_another_call():
    later = logged_call([GO, asks("call_2", "read", {"id": 1}), result("call_2", "ok")], DONE, trace_id="t")
    trace = one(logged_call([GO], READ, trace_id="t"), later)
    assert outline(trace) == (["read", "read", "Done"], ["a call of read has no result"])


@pytest.mark.parametrize(
    "messages",
    [
        [user("Go... [truncated]"), DONE],
        [GO, says("Do<truncated>")],
        [GO, asks("c", "send", {"body": "Dear...[truncated]"}), result("c", "ok"), DONE],
    ],
)
def test_a_truncation_mark_anywhere(messages):
    assert "cut off" in one(messages).missing[0].what


def test_the_transcript_of_audio():
    heard = user([{"type": "input_audio", "transcript": "Go"}])
    record = [heard, says(None) | {"audio": {"id": "a", "transcript": "Done"}}]
    assert (outline(one(record)), events(UserTurn, record)[0].text) == ((["Done"], []), "Go")


def test_gemini_as_its_sdk_dumps_it():
    from google.genai.types import Content, Part

    code = [
        Part.from_executable_code(code="1", language="PYTHON"),
        Part.from_code_execution_result(outcome="OUTCOME_OK", output="one"),
    ]
    contents = [
        Content(role="user", parts=[Part(text="Go")]),
        Content(role="model", parts=[Part.from_function_call(name="look", args={"at": 1})]),
        Content(role="user", parts=[Part.from_function_response(name="look", response={"result": "seen"})]),
        Content(role="model", parts=[*code, Part(text="Done")]),
    ]
    for lean in (True, False):
        trace = one({"contents": [content.model_dump(mode="json", exclude_none=lean) for content in contents]})
        assert outline(trace) == (["look", "code_execution", "Done"], [])
        assert [step.result for step in trace.steps[:2]] == ["seen", "one"]


def test_a_bad_item_costs_only_itself():
    good = [model_span(0, [GO], [DONE], trace=name) for name in "ab"]
    traces, problems = read_with_problems(save(Path("t"), export(good[0], {"traceId": "a"}, 7, good[1])))
    assert [(trace.id, bool(trace.missing)) for trace in traces] == [("a", True), ("b", False)]
    assert [problem[:26] for problem in problems] == ["t:1: one item was left out"] * 2


def test_many_waiting_calls_are_not_each_weighed_against_all(monkeypatch):
    count, weighed, real = 400, [], joined.may_be_one
    monkeypatch.setattr(joined, "may_be_one", lambda *ids: weighed.append(ids) or real(*ids))
    wanted = says(None) | {"tool_calls": [asks(f"call_{n}", "r", {"n": n})["tool_calls"][0] for n in range(count)]}
    spans = [tool_span(1 + n * 7 % count, "r", {"n": n}, f"got {n}") for n in range(count)]
    trace = one(export(model_span(0, [GO], [wanted]), *spans))
    assert calls(trace) == [("r", {"n": n}, f"got {n}") for n in range(count)]
    assert count <= len(weighed) < 40 * count
