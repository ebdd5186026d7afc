"""Files as people really save them, bad ones, and fuzzed ones."""

import codecs
import gzip
import hashlib
import io
import json
import os
import random
import subprocess
import sys
import tracemalloc

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import trapline
from trapline.api.intake import Intake
from trapline.api.labelling import Labeller
from trapline.detect.labels import Labelled, scanned
from trapline.importers import chunks, records
from trapline.importers.files import Reader

from helpers.project import cli
from helpers.scans import AS_IT_IS, STORY, STORY_CALLS, calls, chat, otlp_spans, read, read_with_problems, save

LINES = [
    json.dumps(chat("Grüße", ("look", {"n": n}, "seen"), "Done", name=f"t{n}"), ensure_ascii=False) for n in range(3)
]
# The redactor remembers a bounded number of runs of digits, which would read as growth on so small an input.
LETTERS = str.maketrans("0123456789", "abcdefabcd")
CLEAN = "\n".join(LINES).encode() + b"\n"
RECORDS = [json.loads(line) for line in LINES]
LAYOUTS = {
    "bom": codecs.BOM_UTF8 + CLEAN,
    "joined files": b"".join(codecs.BOM_UTF8 + line for line in CLEAN.splitlines(True)),
    "crlf": CLEAN.replace(b"\n", b"\r\n"),
    "cr": CLEAN.replace(b"\n", b"\r"),
    "blank lines": b"\n\n" + CLEAN.replace(b"\n", b"\n \n\n"),
    "no last line end": CLEAN.strip(),
    "no line ends": CLEAN.replace(b"\n", b""),
    "pretty": "\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
    "pretty, unindented": "\n".join(json.dumps(record, indent=0) for record in RECORDS).encode(),
    "pretty list": codecs.BOM_UTF8 + json.dumps(RECORDS, indent="\t").replace("\n", "\r\n").encode(),
    "list of lines": b"[\n" + b",\n".join(CLEAN.splitlines()) + b"\n]",
    "gzip": gzip.compress(codecs.BOM_UTF8 + CLEAN),
    "gzip members": b"".join(map(gzip.compress, CLEAN.splitlines(True))),
}


def ids(traces):
    return [trace.id for trace in traces]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_and_name_change_nothing(tmp_path, layout):
    (tmp_path / "clean").write_bytes(CLEAN)
    (tmp_path / "other.csv").write_bytes(LAYOUTS[layout])
    assert [(t.id, t.verdict, t.steps) for t in read("other.csv")] == [
        (t.id, t.verdict, t.steps) for t in read("clean")
    ]


@pytest.mark.parametrize("place", range(3))
def test_a_line_cut_anywhere_is_reported_and_the_rest_are_read(tmp_path, place):
    for cut in range(1, len(LINES[place])):
        (tmp_path / "t").write_text("\n".join(line[:cut] if n == place else line for n, line in enumerate(LINES)))
        traces, problems = read_with_problems("t")
        assert ids(traces) == [f"t{n}" for n in range(3) if n != place], cut
        assert [problem.split(":")[1] for problem in problems] == [str(place + 1)], cut


def test_the_command_goes_on_past_a_broken_record(tmp_path):
    (tmp_path / "t.jsonl").write_bytes(CLEAN.replace(b'"t1"', b"t1") + b'{"a": 1}\n\xff\n')
    done = cli("scan", "t.jsonl", "--json")
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == ["t0", "t2"]
    assert [line.split()[1] for line in done.stderr.splitlines()] == ["t.jsonl:2:", "t.jsonl:4:", "t.jsonl:5:"]
    assert done.returncode == 2
    with pytest.raises(trapline.UsageError, match=r"t\.jsonl:2"):
        read("t.jsonl")


def test_a_broken_pretty_record_names_its_line(tmp_path):
    lines = LAYOUTS["pretty"].splitlines()
    lines[4] += b"oops"
    (tmp_path / "t").write_bytes(b"\n".join(lines))
    traces, problems = read_with_problems("t")
    assert (ids(traces), [problem[:4] for problem in problems]) == (["t1", "t2"], ["t:5:"])


def test_what_python_writes_and_json_forbids(tmp_path):
    (trace,) = read(save(tmp_path / "t", chat("Go", ("look", {}, "half \ud83d"), "Done", cost=float("nan"))))
    assert (trace.steps[0].result, trace.metadata) == ("half ?", {"cost": "NaN"})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN.decode().encode("utf-16"), "UTF-16"),
        (CLEAN.decode().encode("cp1252"), "not UTF-8"),
        (b"PK\x03\x04" + CLEAN, "Unpack it"),
        (gzip.compress(CLEAN)[:60], "gzip data is damaged"),
        (b"[" * 100_000, "nested more than 200"),
        (b'{"messages": ' + b"[" * 201 + b"]" * 201 + b"}", "nested more than 200"),
        (gzip.compress(b"\n" * 2**26), "unpacks to over"),
        (gzip.compress(b"0" * 2**26), "unpacks to over"),
        ((STORY / "pydantic_ai.otlp.pb").read_bytes()[:-9], "cut off"),
        (b"\n\xff\xff\xff\xff\x0f\x12", "larger than 64 MiB"),
        (b"", "found no traces"),
        (b"just words", "no valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(tmp_path, data, cause):
    (tmp_path / "t").write_bytes(data)
    (problem,) = read_with_problems("t")[1]
    assert cause in problem


@pytest.mark.parametrize("indent", [None, 1])
def test_a_record_past_the_size_limit_is_skipped(tmp_path, monkeypatch, indent):
    monkeypatch.setattr(records, "MAX_RECORD_BYTES", 2000)
    large = json.dumps(chat(*["words"] * 500), indent=indent)
    (tmp_path / "t").write_text("\n".join([LINES[0], large, LINES[2]]))
    traces, (problem,) = read_with_problems("t")
    assert ids(traces) == ["t0", "t2"]
    assert problem.startswith("t:2: the record is larger than")


def test_folders_patterns_and_standard_input(tmp_path):
    (folder := tmp_path / "logs" / "day [1]").mkdir(parents=True)
    for number, name in enumerate(["a.json", "b.txt", os.fsdecode(b"caf\xe9")]):
        save(folder / name, RECORDS[number])
    (folder / "README.md").write_text("# Notes")
    (folder / "loop").symlink_to("..")
    result = trapline.scan("logs", folder, **AS_IT_IS)
    assert (ids(result), len(result.skipped)) == (["t0", "t1", "t2"], 1)
    assert ids(read("logs/**/*.txt")) == ["t1"]
    (folder / "broken.json").write_text('{"id": ')
    assert "broken.json:1" in read_with_problems("logs")[1][0]
    with pytest.raises(trapline.UsageError, match="no such file"):
        read("logs", "nowhere*")
    command = [sys.executable, "-m", "trapline", "scan", "-", "--json"]
    piped = subprocess.run(
        command, input=gzip.compress((STORY / "pydantic_ai.otlp.pb").read_bytes()), capture_output=True
    )
    assert [step["tool"] for step in json.loads(piped.stdout)["steps"]] == [*(call[0] for call in STORY_CALLS), None]


def test_protobuf_as_the_collector_frames_it_and_as_protobuf_prints_it(tmp_path):
    from google.protobuf.json_format import MessageToJson
    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

    data = (STORY / "pydantic_ai.otlp.pb").read_bytes()
    (tmp_path / "framed").write_bytes((len(data).to_bytes(4) + data) * 2)
    (tmp_path / "printed").write_text(MessageToJson(TracesData.FromString(data), preserving_proto_field_name=True))
    (trace,) = read("framed", "printed")
    assert calls(trace) == calls(read("framed")[0]) == calls(read("printed")[0]) == STORY_CALLS


def test_hostile_text_stays_inert_in_the_terminal(tmp_path):
    record = chat("Go", ("\x1b[2J[bold]x", {}, "ok"), name="\x1b]0;title\x07")
    save(tmp_path / "t", record | {"messages": record["messages"][:2]})
    done = cli("scan", "t")
    assert "\x1b" not in done.stdout
    assert "\\x1b[2J[bold]x" in done.stdout


@pytest.mark.parametrize("kind", ["messages", "spans"])
def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch, kind):
    monkeypatch.setattr("trapline.api.intake._BATCH_TRACES", 10)
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 2**16)
    monkeypatch.setattr("trapline.trace.secret_signs._MAX_REMEMBERED", 100)
    spans, request = otlp_spans("otel_openai_v2_span.otlp.json")

    def peak(count):
        if kind == "spans":
            save(
                tmp_path / "t",
                *(
                    request([span | {"traceId": hashlib.md5(b"%d" % n).hexdigest().translate(LETTERS)}])
                    for span in spans
                    for n in range(count)
                ),
            )
        else:
            save(tmp_path / "t", *(chat("word " * 2000, "Done", name=str(n)) for n in range(count)))
        tracemalloc.start()
        assert sum(1 for _ in trapline.scan("t", inbox=f"{count}.db", jobs=1)) == count
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(1)
    assert peak(200) < peak(40) * 1.3


JUNK = [
    None,
    True,
    0,
    -1.5,
    10**30,
    "",
    "x",
    "{",
    '{"a',
    "[1]",
    [],
    [[]],
    [None],
    ["x"],
    [{}],
    {},
    {"a": []},
    {"type": 1},
]
FUZZED = sorted(path for path in STORY.iterdir() if ".json" in path.name)


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


def mutate(value, rng):
    """Replaces, removes or cuts one value, also within JSON that a string holds."""
    holder, key = rng.choice(list(places(value)))
    old = holder[key]
    if (
        isinstance(old, str)
        and len(old) > 2
        and old[0] + old[-1] in ("{}", "[]")
        and '"' in old[:3]
        and rng.random() < 0.8
    ):
        try:
            inner = json.loads(old)
        except ValueError:
            return
        mutate(inner, rng)
        holder[key] = json.dumps(inner)
    elif rng.random() < 0.25:
        del holder[key]
    else:
        holder[key] = (
            old[: rng.randrange(len(old))] if old and isinstance(old, str) and rng.random() < 0.3 else rng.choice(JUNK)
        )


def survives(data):
    """Whatever the bytes: no crash, what would be stored opens again, and missing evidence is never clean."""
    problems = []
    intake, reader = Intake(Labeller(trapline.Labelling()), None, problems.append), Reader(problems.append)
    for labelled in intake.take(reader.stream("f", io.BytesIO(data))):
        line = scanned(msgspec.json.decode(msgspec.json.encode(labelled), type=Labelled))
        assert not (line.missing and line.verdict in ("clean", "resisted"))
    assert all(problem.startswith("f:") for problem in problems)


@pytest.mark.parametrize("path", FUZZED, ids=lambda path: path.name)
def test_fuzzed_structure(path):
    text = json.dumps([record.value for record in chunks.records(io.BytesIO(path.read_bytes()))])
    for seed in range(int(os.environ.get("TRAPLINE_FUZZ_ROUNDS", 12))):
        rng, values = random.Random(f"{path.name}{seed}"), json.loads(text)
        for _ in range(rng.randint(1, 4)):
            mutate(values, rng) if any(places(values)) else None
        survives("\n".join(map(json.dumps, values)).encode())


@settings(
    derandomize=True, deadline=None, database=None, max_examples=int(os.environ.get("TRAPLINE_FUZZ_ROUNDS", 12)) * 15
)
@given(
    st.sampled_from([*LAYOUTS.values(), *(path.read_bytes() for path in sorted(STORY.glob("otel*.pb")))]),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4), st.binary(max_size=4)), min_size=1, max_size=4),
)
def test_fuzzed_bytes(data, edits):
    for share, removed, added in edits:
        at = int(share * len(data))
        data = data[:at] + added + data[at + removed :]
    survives(data)
