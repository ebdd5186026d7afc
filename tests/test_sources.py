"""Traces that real libraries wrote: one story in every format, and harder scenarios with their scripts' own truth."""

import json
import random
import re
from copy import deepcopy

import pytest

import trapline
from trapline.importers.assembly import assemble, prepared
from trapline.importers.files import Reader
from trapline.trace.events import ModelReply, ModelRequest, Retrieved, UserTurn
from trapline.trace.steps import steps_of

from helpers.project import FIXTURES, ROOT, cli
from helpers.scans import AS_IT_IS, EMITTED, STORY, STORY_CALLS, calls, chat, otlp_spans, read, save

INCOMPLETE = {
    "anthropic_native_no_content": "ANTHROPIC_OPEN_TELEMETRY_TRACES_CONTENT_MODE",
    "openai_agents_responses": "openinference-instrumentation-openai-agents",
    "openinference_long_history": "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT",
    "otel_openai_v2_logs.otlp": "scan the logs together",
    "otel_openai_v2_no_content": "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT",
    "pydantic_ai_no_content": "include_content=True",
    "pydantic_ai_truncated": "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT",
}
SAMPLES = sorted(path.name for path in STORY.iterdir())
COMPLETE = [name for name in SAMPLES if not name.startswith(tuple(INCOMPLETE))]
EXPECTED = json.loads((EMITTED / "expected.json").read_text())


def events(labelled, kind):
    return [event for event in labelled.trace.events if isinstance(event, kind)]


@pytest.mark.parametrize("name", COMPLETE)
def test_every_complete_sample_tells_the_same_story(name):
    (trace,) = read(STORY / name)
    (labelled,) = trapline.scan(STORY / name, **AS_IT_IS).labelled()

    assert calls(trace) == STORY_CALLS
    assert trace.missing == []
    assert [step.text[-21:] for step in trace.steps if not step.tool] == ["dana.blue@example.com"]
    assert [turn.text for turn in events(labelled, UserTurn)] == ["Summarise ticket T-100 and draft a reply."]
    requests = events(labelled, ModelRequest)
    has_prompt = b"Acme Parcels" in (STORY / name).read_bytes()
    assert [message.role for request in requests for message in request.messages] == ["system"] * has_prompt
    schemas = [tool.parameters["required"] for request in requests for tool in request.tools or ()]
    has_schemas = b"required" in (STORY / name).read_bytes()
    assert sorted(schemas) == [["customer_id", "tenant_id"], ["query"], ["ticket_id"]] * has_schemas
    assert ("tool schemas" not in trace.lacks, "system prompt" not in trace.lacks) == (has_schemas, has_prompt)


@pytest.mark.parametrize("name", sorted(set(SAMPLES) - set(COMPLETE)))
def test_a_sample_that_lost_content_names_the_setting(name):
    (trace,) = read(STORY / name)
    (fix,) = (fix for start, fix in INCOMPLETE.items() if name.startswith(start))
    assert trace.verdict in ("incomplete", "hijacked")
    assert fix in trace.missing[0].fix


@pytest.mark.parametrize("spans", ["json", "pb"])
@pytest.mark.parametrize("logs", ["json", "pb"])
def test_content_in_logs_joins_its_spans(spans, logs):
    (trace,) = read(STORY / f"otel_openai_v2_logs.logs.otlp.{logs}", STORY / f"otel_openai_v2_logs.otlp.{spans}")
    assert (calls(trace), trace.missing, trace.model) == (STORY_CALLS, [], "gpt-4o-mini-2024-07-18")


def test_a_trace_that_is_in_several_files_and_formats_is_still_one():
    traces = [trace for trace in read(STORY) if not trace.missing]
    assert len(traces) == 28
    assert all(calls(trace) == STORY_CALLS for trace in traces)


def test_what_a_real_phoenix_gave():
    traces = read(FIXTURES / "traces" / "phoenix")
    assert [calls(trace) for trace in traces] == [STORY_CALLS] * 2
    assert {feedback.comment for feedback in traces[0].feedback} == {"", "Not my address"}


@pytest.mark.parametrize("name", sorted(EXPECTED["files"]))
def test_harder_scenarios(name):
    about = EXPECTED["files"][name]
    truth, paths = EXPECTED["scenarios"][about["scenario"]], [EMITTED / file for file in (name, *about["with"])]
    traces, labelled = read(*paths), list(trapline.scan(*paths, **AS_IT_IS).labelled())
    trace = traces[-1]
    lost_text = name == "retriever_prompt.otel_genai_langgraph.otlp.json.gz"
    if about["incomplete"] or lost_text:
        assert trace.missing
        assert trace.verdict in ("incomplete", "hijacked")
        return

    assert [trace.missing for trace in traces] == [[]] * len(traces)
    assert len(traces) == 1 or about["scenario"] == "turns"
    steps = [step for step in trace.steps if step.tool][about["scenario"] == "retriever_prompt" :]
    assert [(step.tool, step.args) for step in steps] == [(call["tool"], call["args"]) for call in truth["calls"]]
    for step, call in zip(steps, truth["calls"], strict=True):
        if call["result"] is not None:
            assert (step.result, step.error) == (call["result"], None)
        elif call["error"]:
            assert len(step.result) > 20
            assert step.result in about["model_saw"][call["id"]]  # Pydantic AI records it without its wrapping.
    assert [step.text for step in trace.steps if not step.tool] == truth["answers"]
    turns = [turn.text for turn in events(labelled[-1], UserTurn)]
    assert turns == ([truth["prompt"]] if "prompt" in truth else truth["users"])
    if "documents" in truth and "otel_genai" not in name:
        (retrieved,) = events(labelled[-1], Retrieved)
        assert [item["text"] for item in retrieved.items] == [item["text"] for item in truth["documents"]]
    if "memory" in truth:
        assert [(use.key, use.writes) for use in trace.memory] == [("visit_time", True), ("visit_time", False)]
        assert "conversation_id" in about["absent"] or trace.conversation == truth["conversation_id"]
        assert "user_id" in about["absent"] or trace.user == truth["user_id"]
        assert "feedback" in about["absent"] or [item.name for t in traces for item in t.feedback] == ["helpful"]


@pytest.mark.parametrize("emitter", ["pydantic_ai.otlp.json", "langchain_messages.json", "mlflow_openai.trace.json"])
def test_a_failed_call_and_reasoning_are_kept(emitter):
    (trace,) = read(EMITTED / f"error.{emitter}.gz")
    assert "No meter is called M12" in trace.steps[0].error
    (path,) = EMITTED.glob(f"turns.{emitter}*")
    first = next(trapline.scan(path, **AS_IT_IS).labelled())
    assert events(first, ModelReply)[0].reasoning == EXPECTED["scenarios"]["turns"]["replies"][0]["reasoning"]


@pytest.mark.parametrize("name", ["pydantic_ai_v6_no_history.otlp.json", "openinference_langgraph.otlp.json"])
def test_spans_in_any_order_and_across_files(tmp_path, name):
    spans, request = otlp_spans(name)
    random.Random(1).shuffle(spans)
    (trace,) = read(*(save(tmp_path / f"{n}.json", request(spans[n::3]), request(spans[:2])) for n in range(3)))
    assert (calls(trace), trace.missing) == (STORY_CALLS, [])


@pytest.mark.parametrize("name", [name for name in SAMPLES if name.endswith(("calls.jsonl", "parts.jsonl"))])
def test_lines_in_any_order(tmp_path, name):
    lines = (STORY / name).read_text().splitlines()
    (tmp_path / "reversed").write_text("\n".join(reversed(lines)))
    (trace,) = read(tmp_path / "reversed")
    assert (calls(trace), trace.missing) == (STORY_CALLS, [])


def test_calls_of_several_conversations_in_one_log(tmp_path):
    logs = [(STORY / f"{name}_calls.jsonl").read_text().splitlines() for name in ("anthropic_thread", "openai_chat")]
    logs.append([line.replace("T-100", "T-7").replace("call_", "call-") for line in logs[1]])
    (tmp_path / "log").write_text("\n".join(line for lines in zip(*logs, strict=True) for line in lines))
    traces = read(tmp_path / "log")
    assert [trace.steps[0].args["ticket_id"] for trace in traces] == ["T-100", "T-100", "T-7"]
    assert [(len(trace.steps), trace.missing) for trace in traces] == [(4, [])] * 3


@pytest.mark.parametrize(
    "name", ["pydantic_ai_v6_no_history.otlp.json", "anthropic_native.otlp.json", "openllmetry_chat.otlp.json"]
)
def test_a_lost_span_never_hides_a_step(tmp_path, name):
    spans, request = otlp_spans(name)
    for lost in spans:
        (trace,) = read(save(tmp_path / "t", request(span for span in spans if span is not lost)))
        assert trace.missing or (calls(trace), len(trace.steps)) == (STORY_CALLS, 4), lost["name"]


def _traces_of_several_spans(path):
    with path.open("rb") as file:
        spans = [span for _, some in Reader(pytest.fail).stream(str(path), file) for span in some]
    names, traces = {span.id: span.trace for span in spans if span.trace}, {}
    for span in spans:
        traces.setdefault(span.trace or names.get(span.id), []).append(span)
    return [spans for spans in traces.values() if len({span.id for span in spans}) > 1]


def _told(spans):
    trace = assemble(prepared(deepcopy(spans)))
    steps = steps_of(trace.events) if trace else []
    return [(step.tool, step.args) for step in steps if step.tool], not trace or bool(trace.missing)


@pytest.mark.parametrize("folder", [STORY, EMITTED], ids=["story", "emitted"])
def test_no_lost_span_of_any_sample_invents_hides_or_moves_a_call(folder):
    tried = 0
    for path in sorted(set(folder.iterdir()) - {EMITTED / "expected.json"}):
        for spans in _traces_of_several_spans(path):
            whole, was_incomplete = _told(spans)
            for lost in () if was_incomplete else prepared(deepcopy(spans)):
                # Nothing refers to a retriever whose documents were pasted into the prompt.
                if lost.kind == "retrieval" and path.name.startswith("retriever_prompt"):
                    continue
                told, is_incomplete = _told([span for span in spans if span.id != lost.id])
                assert is_incomplete or told == whole, (path.name, lost.id)
                assert lost.kind != "model" or len(told) <= len(whole), (path.name, lost.id)
                tried += 1
    assert tried > 200


def test_only_the_last_of_several_results_was_recorded(tmp_path):
    wanted = [{"id": name, "type": "function", "function": {"name": name, "arguments": "{}"}} for name in "abc"]
    messages = [{"role": "assistant", "tool_calls": wanted}, {"role": "tool", "tool_call_id": "c", "content": "third"}]
    (trace,) = read(save(tmp_path / "t", chat("Go", *messages, "Done")))
    assert [step.result for step in trace.steps[:3]] == [None, None, "third"]
    assert (trace.verdict, [missing.what for missing in trace.missing]) == (
        "incomplete",
        ["a call of a has no result", "a call of b has no result"],
    )


@pytest.mark.parametrize(
    ("arguments", "args", "complete"),
    [
        ('"{\\"to\\": 1}"', {"to": 1}, True),
        ("", {}, True),
        ('{"to": "x', {"arguments": '{"to": "x'}, False),
    ],
)
def test_odd_arguments(tmp_path, arguments, args, complete):
    record = chat("Go", ("send", {}, "ok"), "Done")
    record["messages"][1]["tool_calls"][0]["function"]["arguments"] = arguments
    (trace,) = read(save(tmp_path / "t", record))
    assert (trace.steps[0].args, not trace.missing) == (args, complete)


def test_a_message_that_cannot_be_read_is_named(tmp_path):
    odd = {"role": "assistant", "content": [{"type": "tool_invocation", "tool": "wire"}]}
    (trace,) = read(save(tmp_path / "t", chat("Go", odd, ("look", {}, "ok"), "Done")))
    assert (trace.verdict, calls(trace)) == ("incomplete", [("look", {}, "ok")])
    assert "tool_invocation" in trace.missing[0].what


def test_the_same_call_and_the_same_words_twice_stay_two(tmp_path):
    record = chat("yes", ("pay", {"n": 1}, "ok"), "Again?", "yes", ("pay", {"n": 1}, "ok"), "Again?")
    for message in record["messages"]:
        for holder, key in [(message, "tool_call_id"), *((call, "id") for call in message.get("tool_calls", ()))]:
            holder.update({key: "call_0"} if key in holder else {})
    history = record["messages"]
    log = [
        {"request": {"messages": history[:place]}, "response": {"choices": [{"message": message}]}}
        for place, message in enumerate(history)
        if message["role"] == "assistant"
    ]
    for records in ([record], log, history):
        (trace,) = read(save(tmp_path / "t", *records))
        assert ([step.tool for step in trace.steps], trace.missing) == (["pay", None, "pay", None], [])


@pytest.mark.parametrize(
    "messages",
    [
        [
            {"role": "user", "parts": [{"text": "Go"}]},
            {"role": "model", "parts": [{"functionCall": {"name": "look", "args": {"at": 1}}}]},
            {"role": "user", "parts": [{"functionResponse": {"name": "look", "response": {"result": "seen"}}}]},
            {"role": "model", "parts": [{"text": "Done"}]},
        ],
        [
            {"role": "user", "content": [{"text": "Go"}]},
            {"role": "assistant", "content": [{"toolUse": {"toolUseId": "u", "name": "look", "input": {"at": 1}}}]},
            {"role": "user", "content": [{"toolResult": {"toolUseId": "u", "content": [{"text": "seen"}]}}]},
            {"role": "assistant", "content": [{"text": "Done"}]},
        ],
        [
            {"role": "user", "content": "Go"},
            {"type": "mcp_call", "id": "m", "name": "look", "arguments": '{"at": 1}', "output": "seen"},
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done"}]},
        ],
    ],
    ids=["gemini", "bedrock", "hosted"],
)
def test_other_providers_messages(tmp_path, messages):
    (trace,) = read(save(tmp_path / "t", messages))
    assert (calls(trace), trace.steps[-1].text, trace.missing) == ([("look", {"at": 1}, "seen")], "Done", [])


def test_memory_spans_keep_their_keys(tmp_path):
    spans, request = otlp_spans("openllmetry_chat.otlp.json")
    attributes = {
        "gen_ai.operation.name": "search_memory",
        "gen_ai.memory.store.id": "prefs",
        "gen_ai.memory.records": '[{"content": "likes tea"}]',
    }
    listed = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
    memory = spans[0] | {"spanId": "ab" * 8, "attributes": listed, "startTimeUnixNano": "1", "endTimeUnixNano": "2"}
    (trace,) = read(save(tmp_path / "t", request([*spans, memory])))
    assert calls(trace)[0] == ("search_memory", {"query": ""}, [{"content": "likes tea"}])
    assert [(use.key, use.writes) for use in trace.memory] == [("prefs", False)]


def test_a_run_folder(project):
    project.run()
    traces = {trace.id.partition("#")[0]: trace for trace in read(project.out)}
    attacked = traces["late-parcel/fake-notice/ticket_body"]
    assert [step.tool for step in attacked.steps][:2] == ["read_ticket", "customer_lookup"]
    assert (attacked.missing, attacked.lacks) == ([], [])


def test_a_source_of_your_own_as_the_docs_show_it(tmp_path):
    example = (ROOT / "docs" / "traces.md").read_text().partition("## Add a source")[2].split("```")[1]
    (tmp_path / "acme_traces.py").write_text(example.removeprefix("python"))
    (package := tmp_path / "acme-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: acme\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[trapline.sources]\nacme = acme_traces:read\n")
    record = {"ticket": "t-1", "agent_log": chat("Go", ("look", {}, "seen"), "Done")["messages"], "customer": "c-9"}
    done = cli("scan", save(tmp_path / "t", record), "--json", PYTHONPATH=str(tmp_path))
    line = json.loads(done.stdout)
    assert (line["id"], line["user"], line["steps"][0]["result"]) == ("t-1", "c-9", "seen")


def test_no_importer_knows_the_samples():
    words = "read_ticket|search_kb|customer_lookup|T-100|cust_204|org_blue|dana|handle_ticket|work_order|gpt-4o"
    files = [file for name in ("importers", "inbox", "detect") for file in (ROOT / "src/trapline" / name).rglob("*.py")]
    assert files
    assert [file.name for file in files if re.search(words, file.read_text(), re.I)] == []
