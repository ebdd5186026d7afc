"""OTLP/HTTP and its JSON, as the specification has them."""

import asyncio
import gzip

import aiohttp
import pytest
from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

from trapline.importers.sources import otlp, otlp_protobuf
from trapline.inbox import receiver

TOKEN = "0123456789abcdefghij"
HEADERS = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}


def tool_span(result, **fields):
    values = {"gen_ai.operation.name": {"stringValue": "execute_tool"}, "gen_ai.tool.call.result": result}
    attributes = [{"key": key, "value": value} for key, value in values.items()]
    span = {"traceId": "ab" * 16, "spanId": "cd" * 8, "attributes": attributes, **fields}
    return list(otlp.read({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}))


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ({"newField": 1, "stringValue": "Send it"}, {"stringValue": "Send it"}),
        ({"boolValue": None, "intValue": None, "stringValue": "Send it"}, {"stringValue": "Send it"}),
        ({"bytesValue": "U2VuZCBpdD8-Pw"}, {"stringValue": "Send it?>?"}),
        ({"intValue": "1e3"}, {"intValue": 1000}),
        ({"doubleValue": "0.5"}, {"doubleValue": 0.5}),
    ],
)
def test_each_spelling_of_a_value(given, meant):
    def within(value):
        return tool_span({"arrayValue": {"values": [value]}})

    assert within(given) == within(meant) != within({})


def test_parent_of_zeros_is_no_parent():
    data = TracesData()
    spans = data.resource_spans.add().scope_spans.add().spans
    spans.add(trace_id=b"t" * 16, span_id=b"s" * 8, parent_span_id=bytes(8))
    found = [*otlp_protobuf.read(data.SerializeToString()), *otlp.read(MessageToDict(data))]
    assert [span.parent for span in found] == ["", ""]


def served(ask):
    """What `ask` makes of a receiver's port, and the bodies that were kept."""
    kept = []

    async def run():
        ready = asyncio.get_running_loop().create_future()
        server = receiver.Receiver("127.0.0.1", TOKEN, 1000, lambda _: None)
        serving = asyncio.create_task(
            server.serve(0, lambda body, _: kept.append(body) or [], lambda _: None, ready.set_result)
        )
        try:
            return await ask(await ready)
        finally:
            serving.cancel()
            await asyncio.wait([serving])

    return asyncio.run(run()), kept


def posted(body, headers):
    async def ask(url):
        async with aiohttp.request("POST", f"{url}/v1/traces", data=body, headers=HEADERS | headers) as reply:
            return reply.status

    return served(ask)


def test_gzip_of_several_members():
    packed = {"Content-Encoding": "gzip"}
    assert posted(gzip.compress(b"{") + gzip.compress(b"}"), packed) == (200, [b"{}"])
    assert posted(gzip.compress(b" " * 600) * 2, packed) == (413, [])
    assert posted(gzip.compress(b"{}") + b"rest", packed) == (400, [])


def test_names_of_codings_and_schemes_have_no_case():
    assert posted(gzip.compress(b"{}"), {"Content-Encoding": "GZip"}) == (200, [b"{}"])
    assert posted(b"{}", {"Authorization": f"bearer {TOKEN}"}) == (200, [b"{}"])
    assert posted(b"{}", {"Authorization": f"Bearer {TOKEN.upper()}"}) == (401, [])


def test_body_that_stalls_gets_a_status_that_exporters_retry(monkeypatch):
    monkeypatch.setattr(receiver, "_SECONDS_FOR_A_BODY", 0.01)

    async def ask(url):
        reader, writer = await asyncio.open_connection("127.0.0.1", int(url.rpartition(":")[2]))
        head = "".join(f"{name}: {value}\r\n" for name, value in HEADERS.items())
        writer.write(f"POST /v1/traces HTTP/1.1\r\nHost: localhost\r\n{head}Content-Length: 9\r\n\r\n{{".encode())
        status = (await reader.readline()).split()[1]
        writer.close()
        return int(status)

    assert served(ask) == (503, [])
