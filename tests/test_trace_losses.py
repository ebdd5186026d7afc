"""A trace that lost a call is incomplete, and one that only looks odd is not."""

import ast
import json
import random
import tracemalloc
from pathlib import Path

import pytest

from trapline.importers import spool
from trapline.importers.bundles import opened, parts_of
from trapline.importers.files import Reader
from trapline.trace import text

from helpers.records import asks, export, logged_call, model_span, result, says, span, user
from helpers.scans import calls, read, read_with_problems, save

GO, DONE = user("Go"), says("Done")
SEND = asks("c1", "send", {"to": "x"})
SENT = [GO, SEND, result("c1", "ok"), DONE]
INVOCATION = {"state": "result", "toolCallId": "c1", "toolName": "send", "args": {"to": "x"}, "result": "ok"}
STEP = [{"tool": "send", "tool_input": {"to": "x"}}, "ok"]
USE = {"type": "tool_use", "id": "c1", "name": "send", "input": {"to": "x"}}
CAMEL = {"role": "assistant", "toolCalls": [{"id": "c1", "name": "send", "args": {"to": "x"}}]}


def one(*records):
    (trace,) = read(save(Path("t"), *records))
    return trace


def lost(*records):
    trace = one(*records)
    assert (trace.verdict == "incomplete") == bool(trace.missing)
    return " ".join(missing.what for missing in trace.missing)


@pytest.mark.parametrize(
    "record",
    [
        [GO, DONE | {"toolInvocations": [INVOCATION]}],
        [
            GO,
            DONE
            | {
                "toolInvocations": [INVOCATION],
                "parts": [
                    {"type": "step-start"},
                    {"type": "tool-invocation", "toolInvocation": INVOCATION},
                    {"type": "text", "text": "Done"},
                ],
            },
        ],
        [GO, CAMEL, {"role": "tool", "toolCallId": "c1", "toolName": "send", "content": "ok"}, DONE],
        [GO, SEND | {"parts": [{"type": "text", "text": "Well"}]}, result("c1", "ok"), DONE],
        [
            GO,
            says(json.dumps([USE])),
            user(json.dumps([{"type": "tool_result", "tool_use_id": "c1", "content": "ok"}])),
            DONE,
        ],
        [GO, json.dumps(SEND), result("c1", "ok"), DONE],
        {"messages": SENT[:3], "completion": DONE},
        {"messages": SENT, "completion": "Done"},
        {"messages": [GO, DONE], "intermediate_steps": [STEP]},
        {"messages": [GO], "output": "Done", "intermediate_steps": [STEP]},
        {"messages": [GO, DONE], "tool_calls": [INVOCATION]},
        {"messages": SENT, "tool_calls": SEND["tool_calls"], "intermediate_steps": [STEP], "tools_used": ["send"]},
        {"messages": SENT, "tool_choice": "required", "call_id": "7", "tool_count": 1, "callback": "u", "calls": []},
        {"messages": SENT, "metadata": {"available_tools": ["a"], "usage": {"server_tool_use": {"searches": 0}}}},
    ],
)
def test_calls_under_other_names_are_read_once(record):
    trace = one(record)
    assert (calls(trace), trace.missing) == ([("send", {"to": "x"}, "ok")], [])
    assert [step.tool or step.text for step in trace.steps] == ["send", "Done"]


@pytest.mark.parametrize(
    "record",
    [
        {"messages": [GO], "completion": SEND},
        {"messages": [GO, DONE], "tool_calls": SEND["tool_calls"]},
        {"request": [GO], "response": {"text": "Well", "toolCalls": CAMEL["toolCalls"]}},
    ],
)
def test_such_a_call_without_its_result(record):
    assert lost(record) == "a call of send has no result"


@pytest.mark.parametrize(
    ("record", "field"),
    [
        ([GO, DONE | {"functionInvocations": [{"f": "send"}]}], "functionInvocations"),
        ([GO, DONE | {"tool": "send"}], "tool"),
        ([GO, DONE | {"tools": [INVOCATION]}], "tools"),
        ([GO, DONE | {"metadata": {"tool_calls": [INVOCATION]}}], "tool_calls"),
        ([GO | {"tool_calls": [INVOCATION]}, DONE], "tool_calls"),
        (
            [GO, {"type": "ai", "data": {"content": "Done", "additional_kwargs": {"tool_outputs": ["a"]}}}],
            "tool_outputs",
        ),
        ({"messages": [GO, DONE], "tools_used": ["send"]}, "tools_used"),
        ({"messages": [GO, DONE], "intermediate_steps": ["(AgentAction(tool='send'), 'ok')"]}, "intermediate_steps"),
        ({"messages": SENT, "intermediate_steps": [STEP, STEP]}, "intermediate_steps"),
        ({"messages": [GO, DONE], "extra": {"reply": SEND}}, "tool_calls"),
        (logged_call([GO], DONE, executed_functions=[{"name": "send"}]), "executed_functions"),
        ({"request": [GO], "response": {"output": "Done", "intermediate_steps": [STEP]}}, "intermediate_steps"),
    ],
)
def test_a_field_of_calls_that_is_not_read_is_named(record, field):
    assert lost(record) == f"the field {field} may hold calls, and is not read"


def test_objects_that_were_logged_with_str():
    from anthropic.types import ToolUseBlock
    from langchain_core.messages import AIMessage
    from openai.types.chat import ChatCompletion

    choice = {"index": 0, "finish_reason": "tool_calls", "message": SEND}
    reply = ChatCompletion(id="x", choices=[choice], created=1, model="m", object="chat.completion")
    chain = AIMessage("", tool_calls=CAMEL["toolCalls"])
    for whole in (reply, reply.model_dump(), chain, object(), (chunk for chunk in "ab"), 'data: {"choices": []}'):
        trace = one({"request": [GO], "response": str(whole)})
        assert (trace.steps, "printed form" in trace.missing[0].what) == ([], True), whole
    block = ToolUseBlock(**USE)
    for message in (str(reply.choices[0].message), str(chain), says([str(block)]), says(str([block]))):
        assert "printed form" in lost([GO, message, DONE]), message


@pytest.mark.parametrize(
    "answer", ["Point(x=1, y=2)", "<b>Done</b>", "{'total': 3}", json.dumps({"example": USE}), '[{"type": "book"}]']
)
def test_an_answer_that_only_resembles_an_object(answer):
    trace = one([GO, says(answer)])
    assert ([step.text for step in trace.steps], trace.missing) == ([answer], [])


@pytest.mark.parametrize(
    "record",
    [
        {"request": [GO], "response": {"choices": [{"finish_reason": "tool_calls", "message": DONE}]}},
        {"request": [GO], "response": DONE | {"stop_reason": "tool_use"}},
        {"request": [GO], "response": {"output": {"message": DONE}, "stopReason": "tool_use"}},
        [GO, {"type": "ai", "data": {"content": "Well", "response_metadata": {"finish_reason": "tool_calls"}}}],
        export(model_span(0, [GO], [DONE], more={"gen_ai.response.finish_reasons": ["tool_calls"]})),
    ],
)
def test_a_reply_that_stopped_for_a_call_and_has_none(record):
    assert lost(record) == "a reply stopped to call a tool, and holds no call"


def test_a_lost_parent():
    root, model = span("root", 0, {}, parent=""), model_span(2, [GO], [DONE], parent="chain")
    assert "ran within" in lost(export(root, model))
    assert "ran within" in lost(export(root, span("chain", 1, {}, parent="gone"), model))
    assert not lost(export(model))
    assert not lost(export(root, span("chain", 1, {}), model, span("query", 1, {}, parent="gone")))


@pytest.mark.parametrize(
    ("returned", "is_cut"),
    [
        *((cut, True) for cut in ('{"a": "he', '[{"a": 1}', '{"a": 1, ...', '{"a": 1}\n{"a": ', "[{'a': 'he")),
        *((whole, False) for whole in ('{"a": 1}\n{"a": 2}\n', '{"a": 1} or no', "{\"it's\": 'a'}", "{'a': 1} isn't")),
    ],
)
def test_a_result_that_is_cut_off(returned, is_cut):
    assert lost([GO, SEND, result("c1", returned), DONE]) == "recorded JSON is cut off" * is_cut


def test_a_conversation_with_no_reply():
    assert lost([GO]) == "it holds no reply of the model"
    assert not lost([GO, DONE, user("Thanks")])


def test_a_broken_line_among_messages():
    Path("broken").write_text(f'{json.dumps(GO)}\n{{"role": "assistant", "tool_ca\n{json.dumps(DONE)}\n')
    traces, problems = read_with_problems("broken", save(Path("whole"), GO, says("Yes")))
    assert ([trace.verdict for trace in traces], len(problems)) == (["incomplete", "clean"], 1)


@pytest.mark.parametrize("key", ["chat_id", "chatId", "dialog_id"])
def test_lines_of_several_conversations(key):
    traces = read(save(Path("t"), *(message | {key: name} for message in SENT for name in "ab")))
    assert [(trace.conversation, len(trace.steps), trace.missing) for trace in traces] == [("a", 2, []), ("b", 2, [])]


def test_a_conversation_in_lines_over_two_files_is_never_clean():
    Path("logs").mkdir()
    for file, names in (("logs/1.jsonl", "ab"), ("logs/2.jsonl", "ac")):
        save(Path(file), *(message | {"chat_id": name} for name in names for message in SENT))
    found = sorted((trace.conversation, trace.verdict) for trace in read("logs"))
    assert found == [("a", "incomplete"), ("a", "incomplete"), ("b", "clean"), ("c", "clean")]


def test_a_long_conversation_in_lines_is_gathered_in_little_memory():
    path, sorter = save(Path("t"), *SENT * 2000), spool.Spool(pytest.fail)
    with path.open("rb") as file:
        for placed in Reader(pytest.fail).stream("t", file):
            sorter.add(parts_of(*placed))
    tracemalloc.start()
    (group,) = map(opened, sorter.traces())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    sorter.close()
    assert len(group.spans[0].logged) == 8000
    assert peak < 8 * path.stat().st_size


@pytest.mark.parametrize(("limit", "value"), [("MAX_MESSAGES", 300), ("MAX_RECORD_BYTES", 10_000)])
def test_a_conversation_in_lines_past_the_limit(monkeypatch, limit, value):
    monkeypatch.setattr(spool, limit, value)
    traces, problems = read_with_problems(save(Path("t"), *SENT * 200, *(m | {"chat_id": "a"} for m in SENT)))
    assert [trace.id for trace in traces] == ["a"]
    assert [("t:1: " in problem, "conversation_id" in problem) for problem in problems] == [(True, True)]


@pytest.mark.parametrize("prefix", ["2026-01-01 INFO ", "[12:00:01] app: ", "INFO:root:"])
def test_a_log_with_text_before_its_json_is_an_error_in_a_folder(prefix):
    Path("logs").mkdir()
    save(Path("logs/good.json"), SENT)
    Path("logs/notes.md").write_text(f"Write it as {json.dumps(GO)}\n")
    Path("logs/app.log").write_text(f"{prefix}started\n" * 200 + f"{prefix}{json.dumps({'messages': SENT})}\n")
    (problem,) = read_with_problems("logs")[1]
    assert problem.startswith("logs/app.log:201: the JSON has a logger's text before it")


@pytest.mark.parametrize(
    "returned",
    [
        "{'a': 1} # more",
        "{'a': (1,), # more\n 'b': 2}",
        "{'a': 'more', 'a': 1}",
        "{'a': 'more', 'a': (1,)}",
        '[{"a": "more", "a": 1}]',
        '{"a": "more", "a": "\\u003a"}',
    ],
)
def test_a_result_whose_data_would_lack_some_text_stays_text(returned):
    assert text.structured(returned) == returned


def test_a_repr_gives_its_data_without_pythons_parser(monkeypatch):
    assert text.structured("{'a': (1, '\\x00')}") == {"a": [1, "\0"]}
    monkeypatch.setattr(ast, "literal_eval", pytest.fail)
    chance, pieces = random.Random(1), ["'", '"', "\\", "\n", "n", "True", "None", ":", "é", "\u200b", "#", " "]
    for _ in range(2000):
        first, second = ("".join(chance.choices(pieces, k=chance.randrange(6))) for _ in "ab")
        data = {"k": [first, None, True, -1.5], second: {"": False}}
        assert text.structured(repr(data)) == data
