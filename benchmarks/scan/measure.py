"""Times `trapline scan --json`, with its default settings, against unpacking and parsing with the standard library.

    python benchmarks/scan/measure.py FILE.jsonl.gz [--rounds N] [--gigabytes N]

FILE holds `{id, messages}` lines. The other inputs are made from it.
"""

import argparse
import gzip
import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

PARSE = "import gzip, json, sys\nfor line in gzip.open(sys.argv[1]): json.loads(line)"
SCAN = [sys.executable, "-m", "trapline", "scan", "--json"]


def usage(command, lines=()):
    """CPU seconds and peak megabytes. Each run has a new inbox."""
    with tempfile.TemporaryDirectory() as folder:
        process = subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        with process.stdin:
            process.stdin.writelines(lines)
        _, status, used = os.wait4(process.pid, 0)
    assert status == 0, command
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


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


def compare(name, path, count, rounds):
    pairs = [(usage([*SCAN, path]), usage([sys.executable, "-c", PARSE, path])[0]) for _ in range(rounds)]
    scan, parse = statistics.median(pair[0][0] for pair in pairs), statistics.median(pair[1] for pair in pairs)
    print(
        f"{name}: {scan:.2f} s, {scan / parse:.1f}x, {count / scan:,.0f} traces a second, {pairs[0][0][1]:.0f} MB",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("file", type=lambda text: Path(text).resolve())
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--gigabytes", type=float, default=0, help="also pipe in this much, for the peak memory")
    options = parser.parse_args()
    count = sum(1 for _ in records(options.file))
    compare("as it is", options.file, count, options.rounds)
    made = {
        "with no result repeated": (count, lambda: map(unrepeated, records(options.file), itertools.count())),
        "one trace of 250 steps": (1, lambda: [one_long_trace(options.file, 250)]),
        "one trace of 1,000 steps": (1, lambda: [one_long_trace(options.file, 1000)]),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, (size, make) in made.items():
            with gzip.open(path := Path(folder, "made.gz"), "wt", compresslevel=6) as file:
                file.writelines(json.dumps(record) + "\n" for record in make())
            compare(name, path, size, 1)
    if options.gigabytes:
        with gzip.open(options.file) as file:
            copies = round(options.gigabytes * 1e9 / sum(map(len, file)))
        lines = (
            json.dumps(r | {"id": f"{n}-{r['id']}"}).encode() + b"\n"
            for n in range(copies)
            for r in records(options.file)
        )
        seconds, megabytes = usage([*SCAN, "-"], lines)
        print(f"{copies * count:,} traces on standard input: {seconds:.0f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
