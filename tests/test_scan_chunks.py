"""Wherever a stream is cut into chunks, they give the records that the whole stream does."""

import gzip
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from trapline.importers import chunks, records

from helpers.scans import STORY, chat

LINES = [
    b'{"a": 1}', b'[{"a": 1}]', b"{", b"}", b"[", b"]", b"},", b'{"a": 1},', b'{"a":', b'  "a": [1]', b"", b"  ",
    b'{"a": "cut', b'\xef\xbb\xbf{"a": 1}', b'[INFO] {"messages": []}', b'{"a": 1} {"b": 2}', b"prose", b"\xff}",
    b'{"a": "' + b"long " * 30 + b'"}', b'{"a": 1}' + b" " * 90,
]  # fmt: skip


@settings(max_examples=400, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(LINES), max_size=14), st.sampled_from([b"\n", b"\r\n"]), st.integers(1, 40))
def test_cuts_change_no_record(monkeypatch, lines, ending, size):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", size)
    monkeypatch.setattr(records, "MAX_RECORD_BYTES", 120)
    monkeypatch.setattr(chunks, "_STEP", 16)
    data = ending.join(lines)
    assert list(chunks.records(io.BytesIO(data))) == list(records.json_records(io.BytesIO(data), 0))


@pytest.mark.parametrize("layout", ["lines", "spaced", "pretty", "protobuf"])
def test_each_layout_is_cut(monkeypatch, layout):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 2**17)
    text = json.dumps(chat("Hi " * 3000, "Hello"), indent=2 if layout == "pretty" else None)
    one = (text + "\n" * (1 + (layout == "spaced"))).encode()
    one = (STORY / "openllmetry_chat.otlp.pb").read_bytes() if layout == "protobuf" else one
    found = list(chunks.chunks(io.BytesIO(one * 100)))
    assert max(chunk.size for chunk in found) < 2**18
    assert [chunk.is_last for chunk in found] == [False] * (len(found) - 1) + [True]
    assert len({record.line for chunk in found for record in chunks.records_in(chunk)}) == 100


def test_gzip_that_is_cut_off_keeps_the_whole_lines_before(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1000)
    packed = gzip.compress(b"".join(b'{"n": %d}\n' % (n * 7919) for n in range(5000)))
    *whole, last = chunks.records(io.BytesIO(packed[: len(packed) // 2]))
    assert len(whole) > 2000 and [record.value["n"] for record in whole] == [n * 7919 for n in range(len(whole))]
    assert last.line == len(whole) + 1 and "damaged or cut off" in last.problem
