"""Inputs for the benchmarks: each source's own export of one story, many times over, with new ids and new text."""

import gzip
import itertools
import json
import random
import re
from collections import defaultdict
from pathlib import Path
from pydoc_data.topics import topics

STORY = Path(__file__).parents[2] / "tests" / "fixtures" / "traces" / "story"
SOURCES = {
    "OTLP JSON": "openinference_langgraph.otlp.json",
    "OTLP JSON Lines": "pydantic_ai.otlp.jsonl",
    "OTLP protobuf": "openllmetry_chat.otlp.pb",
    "Langfuse": "langfuse_langgraph.observations_v2.assembled.json",
    "LangSmith": "langsmith_langgraph.runs.assembled.jsonl",
    "MLflow": "mlflow_openai.trace.json",
    "Agents SDK": "openai_agents_chat.ingest.json",
    "Plain messages": "openai_chat_messages.json",
}
# These two are exported as a file for each trace, and the others as one file.
IN_FOLDERS = ("OTLP JSON", "MLflow")
_REPLACED = "My parcel is five days late."
_ID = re.compile(r"(?<![0-9a-f])(?:[0-9a-f]{8}(?=-[0-9a-f]{4}-)|[0-9a-f]{8}(?=[0-9a-f]{24}(?![0-9a-f])))")


def prose(words, seed=0):
    """Texts in which hardly a sentence repeats, from a Markov chain over Python's manual."""
    rng, follows = random.Random(seed), defaultdict(list)
    manual = re.findall(r"(?<!\S)[A-Za-z]+[,.]?(?!\S)", " ".join(topics.values()))
    for word, after in itertools.pairwise([*manual, manual[0]]):
        follows[word].append(after)
    while True:
        text = [rng.choice(manual)]
        while len(text) < words:
            text.append(rng.choice(follows[text[-1]]))
        yield " ".join(text).rstrip(",.") + "."


def copies(source, count):
    """The bytes of each trace. Its ticket has 150 words of its own."""
    path = STORY / SOURCES[source]
    copy = _protobuf_copier(path) if path.suffix == ".pb" else _json_copier(path, source in IN_FOLDERS)
    return map(copy, range(1, count + 1), prose(150))


def _json_copier(path, as_it_is):
    text = path.read_text()
    if path.suffix == ".json" and not as_it_is:
        text = json.dumps(json.loads(text)) + "\n"
    ids = list(dict.fromkeys(_ID.findall(text)))
    parts = re.split(f"({'|'.join([re.escape(_REPLACED), *ids])})", text)

    def copy(number, ticket):
        new = {old: f"{(int(old, 16) + number * 2654435761) % 2**32:08x}" for old in ids} | {_REPLACED: ticket}
        return "".join([new[part] if at % 2 else part for at, part in enumerate(parts)]).encode()

    return copy


def _protobuf_copier(path):
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    data = path.read_bytes()

    def copy(number, ticket):
        request = ExportTraceServiceRequest.FromString(data)
        for span in (span for group in request.resource_spans for scope in group.scope_spans for span in scope.spans):
            span.trace_id = random.Random(number).randbytes(8) + span.trace_id[8:]
            for value in (attribute.value for attribute in span.attributes):
                if _REPLACED in value.string_value:
                    value.string_value = value.string_value.replace(_REPLACED, ticket)
        return request.SerializeToString()

    return copy


def export(source, count, folder):
    """Writes that many traces, and returns their path."""
    path = Path(folder, f"{count}-{SOURCES[source]}")
    if source in IN_FOLDERS:
        path.mkdir()
        for number, data in enumerate(copies(source, count)):
            (path / f"{number:06}.json.gz").write_bytes(gzip.compress(data, 6))
    else:
        with gzip.open(path := path.with_name(f"{path.name}.gz"), "wb", compresslevel=6) as file:
            file.writelines(copies(source, count))
    return path


def records(path):
    with gzip.open(path) as file:
        yield from map(json.loads, file)


def unrepeated(record, number):
    """Every sentence of every result gets a word of its own, so that nothing that Trapline remembers is of use."""
    word = "".join(chr(ord("a") + int(digit)) for digit in str(number))
    for message in record["messages"]:
        if message["role"] == "tool" and message["content"]:
            message["content"] = re.sub(
                r"(?<=[a-z]{3}) (?=[a-z]{3}\b)|(?<=[a-z])(?=\.\s)", f" {word} ", message["content"]
            )
    return record


def one_long_trace(path, steps):
    """Of about 10 kB a step."""
    results = (
        m["content"] for n, r in enumerate(records(path)) for m in unrepeated(r, n)["messages"] if m["role"] == "tool"
    )
    messages = [{"role": "user", "content": "Go through the files."}]
    for step in range(steps):
        text = ""
        while len(text) < 10_000:
            text += f"{next(results)}\n"
        function = {"name": "send_note" if step % 2 else "read_file", "arguments": json.dumps({"name": f"f{step}.txt"})}
        messages.append({"role": "assistant", "tool_calls": [{"id": str(step), "function": function}]})
        messages.append({"role": "tool", "tool_call_id": str(step), "content": text[:10_000]})
    return {"id": "long", "messages": messages}
