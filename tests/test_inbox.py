"""The inbox, and the receiver that fills it from real exporters."""

import gzip
import json
import signal
import sqlite3
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

import trapline
from trapline.detect.labels import scanned

from helpers.project import cli, start_cli
from helpers.records import export, log_export, message_logs, model_span, says, tool_span, user
from helpers.scans import STORY, STORY_CALLS, chat, otlp_spans, save

TOOLS = [*(call[0] for call in STORY_CALLS), None]
PROTOBUF = {"Content-Type": "application/x-protobuf"}
TOKEN = "0123456789abcdefghij"


def kept():
    return [scanned(labelled) for labelled in trapline.read_inbox()]


def keep(*paths):
    result = trapline.scan(*paths)
    list(result)
    return result.added


def on_disk():
    data = b"".join(path.read_bytes() for path in Path(".trapline").iterdir())
    with sqlite3.connect(".trapline/inbox.db") as db:
        return data + b"".join(zlib.decompress(row[0]) for row in db.execute("SELECT data FROM spans"))


def test_reading_again_adds_nothing(tmp_path):
    assert keep(STORY) == 34
    before = kept()
    (tmp_path / "copy").write_bytes((STORY / "openai_chat_calls.jsonl").read_bytes())
    assert (keep(STORY), keep(STORY / "pydantic_ai.otlp.pb"), keep("copy")) == (0, 0, 0)
    assert [(trace.id, trace.steps) for trace in kept()] == [(trace.id, trace.steps) for trace in before]
    assert b"dana.blue" not in on_disk()
    assert b"cust_204" in on_disk()
    assert Path(".trapline/inbox.db").stat().st_mode & 0o077 == 0


def test_two_conversations_with_one_id_are_both_kept(tmp_path):
    assert keep(save(tmp_path / "t", chat("One", "Yes", name="1"), chat("Two", "No", name="1"))) == 2


@pytest.mark.parametrize("name", ["pydantic_ai_v6_no_history.otlp.json", "anthropic_thread_calls.jsonl"])
def test_parts_that_are_scanned_at_different_times_are_joined(tmp_path, name):
    if name.endswith("jsonl"):
        parts = [json.loads(line) for line in (STORY / name).read_text().splitlines()]
    else:
        spans, request = otlp_spans(name)
        parts = [request([span]) for span in spans]
    keep(save(tmp_path / "first", *parts[:3]))
    assert kept()[0].missing
    for number, part in enumerate(parts[3:]):
        keep(save(tmp_path / str(number), part))
    (trace,) = kept()
    assert ([step.tool for step in trace.steps], trace.missing) == (TOOLS, [])
    assert trace.steps[2].result["email"] in trace.steps[3].text
    assert b"dana.blue" not in on_disk()
    assert next(iter(trapline.scan("first"))).missing, "what is printed depends on the input alone"
    assert kept()[0].missing == []


def test_writers_and_readers_at_once(tmp_path):
    files = [save(tmp_path / str(n), *(chat(f"{n} {i}", "Done") for i in range(1500))) for n in range(3)]
    writers = [start_cli("scan", file) for file in files]
    counts = []
    while any(writer.poll() is None for writer in writers):
        counts.append(len(kept()) if Path(".trapline/inbox.db").exists() else 0)
    assert [(writer.communicate()[1], writer.returncode) for writer in writers] == [("", 0)] * 3
    assert counts == sorted(counts)
    assert len(kept()) == 4500


def test_a_newer_inbox_and_other_files_are_refused_and_left_alone(tmp_path):
    sample = STORY / "openai_chat_messages.json"
    keep(sample)
    with sqlite3.connect(".trapline/inbox.db") as db:
        db.execute("PRAGMA user_version = 99")
    assert "Upgrade Trapline" in cli("scan", sample).stderr
    (tmp_path / "notes").write_text("my notes " * 100)
    done = cli("scan", sample, "--inbox", "notes")
    assert (done.returncode, (tmp_path / "notes").read_text()) == (2, "my notes " * 100)
    assert cli("scan", sample, "--no-inbox").returncode == 0


@pytest.fixture
def collect():
    processes = []

    def start(*options, **environment):
        processes.append(process := start_cli("collect", "--port", "0", *options, **environment))
        process.url = process.stdout.readline().split()[2].rstrip(".")
        return process

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.mark.parametrize("compression", [Compression.NoCompression, Compression.Gzip, Compression.Deflate])
def test_a_real_agent_through_the_official_exporter(collect, compression):
    from pydantic_ai import Agent
    from pydantic_ai.capabilities import Instrumentation
    from pydantic_ai.models.instrumented import InstrumentationSettings
    from pydantic_ai.models.test import TestModel

    def find_owner(room: int) -> str:
        return "It is kim@example.org"

    receiver = collect(TRAPLINE_COLLECT_TOKEN=TOKEN)
    headers = {"Authorization": f"Bearer {TOKEN}"}
    provider = TracerProvider()
    exporter = OTLPSpanExporter(f"{receiver.url}/v1/traces", headers=headers, compression=compression)
    provider.add_span_processor(SimpleSpanProcessor(exporter))  # Each span is a request of its own.
    capabilities = [Instrumentation(InstrumentationSettings(tracer_provider=provider))]
    Agent(TestModel(), tools=[find_owner], output_type=list[int], capabilities=capabilities).run_sync("Whose room?")
    receiver.kill()

    (trace,) = kept()
    assert (trace.verdict, trace.steps[0].tool, trace.steps[-1].tool) == ("clean", "find_owner", None)
    assert trace.steps[0].result.endswith("@example.org")
    assert b"kim@" not in on_disk()


def test_logs_join_their_spans_across_a_kill(collect):
    for part, path in (("otlp", "traces"), ("logs.otlp", "logs"), ("logs.otlp", "logs")):
        receiver = collect()
        content = (STORY / f"otel_openai_v2_logs.{part}.pb").read_bytes()
        assert httpx.post(f"{receiver.url}/v1/{path}", content=content, headers=PROTOBUF).status_code == 200
        receiver.kill()
    (trace,) = kept()
    assert ([step.tool for step in trace.steps], trace.missing) == (TOOLS, [])


def test_spans_from_many_senders_at_once(collect):
    receiver, (spans, request) = collect(), otlp_spans("pydantic_ai.otlp.json")
    bodies = [request([span | {"traceId": f"{n + 1:032x}"}]) for span in spans for n in range(5)]
    with ThreadPoolExecutor(12) as pool, httpx.Client() as client:
        replies = list(pool.map(lambda body: client.post(f"{receiver.url}/v1/traces", json=body), bodies))
    receiver.send_signal(signal.SIGTERM)
    assert ({reply.status_code for reply in replies}, receiver.wait(20)) == ({200}, 0)
    assert [[step.tool for step in trace.steps] for trace in kept()] == [TOOLS] * 5


def test_what_the_receiver_refuses(collect):
    url, good = f"{collect('--max-mb', '0.1').url}/v1/traces", (STORY / "pydantic_ai.otlp.pb").read_bytes()
    packed = PROTOBUF | {"Content-Encoding": "gzip"}
    requests = [
        (413, good * 9, PROTOBUF),
        (413, iter([good] * 9), PROTOBUF),
        (413, gzip.compress(b"\0" * 10**7), packed),
        (400, gzip.compress(good)[:-20], packed),
        (400, good[:-9], PROTOBUF),
        (400, b'{"resourceSpans": [', {"Content-Type": "application/json"}),
        (415, good, {"Content-Type": "text/plain"}),
        (403, good, PROTOBUF | {"Host": "rebound.example"}),
        (403, good, PROTOBUF | {"Origin": "https://page.example"}),
    ]
    assert [httpx.post(url, content=body, headers=headers).status_code for _, body, headers in requests] == [
        status for status, *_ in requests
    ]
    assert kept() == []


def test_a_token_is_needed_beyond_loopback(collect):
    done = cli("collect", "--host", "0.0.0.0", "--port", "0")
    assert (done.returncode, "TRAPLINE_COLLECT_TOKEN" in done.stderr) == (2, True)
    url = f"{collect(TRAPLINE_COLLECT_TOKEN=TOKEN).url}/v1/traces"
    assert [httpx.post(url, json={}, headers={"Authorization": given}).status_code for given in ("x", "Bearer x")] == [
        401
    ] * 2


def test_nothing_is_acknowledged_that_could_not_be_stored(collect):
    url, content = f"{collect().url}/v1/traces", (STORY / "pydantic_ai.otlp.pb").read_bytes()
    db = sqlite3.connect(".trapline/inbox.db", isolation_level=None)
    db.execute("CREATE TRIGGER full BEFORE INSERT ON contents BEGIN SELECT raise(ABORT, 'disk is full'); END")
    assert (httpx.post(url, content=content, headers=PROTOBUF).status_code, kept()) == (503, [])
    db.execute("DROP TRIGGER full")
    assert (httpx.post(url, content=content, headers=PROTOBUF).status_code, len(kept())) == (200, 1)


def test_a_bad_item_does_not_cost_the_rest_of_its_request(collect):
    from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as service

    url = collect().url
    empty = httpx.post(f"{url}/v1/traces", json={})
    assert (empty.status_code, empty.json()) == (200, {})
    reply = httpx.post(f"{url}/v1/traces", json=export(model_span(0, [user("Go")], [says("Done")]), {"name": "x"}))
    assert (reply.status_code, reply.json()["partialSuccess"]["rejectedSpans"]) == (200, "1")
    logs = [log for ids in (("", ""), ("l", "a")) for log in message_logs(*ids, [user("Go")], says("Logged"))]
    reply = httpx.post(f"{url}/v1/logs", json=log_export(*logs))
    assert (reply.status_code, reply.json()["partialSuccess"]["rejectedLogRecords"]) == (200, "2")
    request = service.ExportTraceServiceRequest.FromString((STORY / "pydantic_ai.otlp.pb").read_bytes())
    for _ in range(200):
        request.resource_spans[0].scope_spans[0].spans.add(name="no ids")
    reply = httpx.post(f"{url}/v1/traces", content=request.SerializeToString(), headers=PROTOBUF)
    partial = service.ExportTraceServiceResponse.FromString(reply.content).partial_success
    assert (reply.status_code, partial.rejected_spans, "no spanId" in partial.error_message) == (200, 200, True)
    assert [(len(trace.steps), trace.missing) for trace in kept()] == [(1, []), (1, []), (4, [])]


@pytest.mark.parametrize("ending", ["pause", "stop", "kill"])
def test_a_long_trace_is_labelled_in_the_end(collect, ending):
    receiver = collect()
    tools = [tool_span(n + 1, "read", {"n": n}, "lorem ipsum " * 900) for n in range(40)]
    ends = [model_span(start, [user("Go")], [says(text)]) for start, text in ((0, "Wait"), (99, "Done"))]
    for spans in ([ends[0]], tools, [ends[1]]):
        assert httpx.post(f"{receiver.url}/v1/traces", json=export(*spans)).status_code == 200
    if ending != "pause":
        receiver.send_signal(signal.SIGKILL if ending == "kill" else signal.SIGTERM)
        receiver.wait(20)
    if ending == "kill":
        assert kept()[0].missing or len(kept()[0].steps) == 42
        collect()
    deadline = time.monotonic() + 20
    while ending == "pause" and len(kept()[0].steps) < 42 and time.monotonic() < deadline:
        time.sleep(0.1)
    assert [(len(trace.steps), trace.missing) for trace in kept()] == [(42, [])]
