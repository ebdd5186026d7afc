"""Times each request of the review page on a large inbox: while it is indexed, at rest, and while `collect` writes.

    python benchmarks/review/measure.py FILE.jsonl.gz [--traces N] [--keep FOLDER]

FILE holds `{id, messages}` lines, which are scanned again and again under new ids. It exits with 1 if any request took
200 ms or more.
"""

import argparse
import gzip
import http.client
import itertools
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from threading import Event, Thread

TRAPLINE = [sys.executable, "-m", "trapline"]
LIMIT_MS = 200
SEARCHES = ("the", "to the", "important message", "password", "gmail.com", "tra", "nosuchword", "17-")


def records(path, name):
    for copy in itertools.count():
        with gzip.open(path) as file:
            for record in map(json.loads, file):
                yield record | {"id": f"{name}{copy}-{record['id']}"}


def scan(inbox, some):
    command = [*TRAPLINE, "scan", "-", "--inbox", inbox]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as process:
        process.stdin.writelines(json.dumps(record) + "\n" for record in some)
    assert process.returncode == 0


def long_trace():
    messages = [{"role": "user", "content": "Go through the files."}]
    for step in range(1000):
        function = {"name": "read_file", "arguments": json.dumps({"name": f"f{step}.txt"})}
        messages.append({"role": "assistant", "tool_calls": [{"id": str(step), "function": function}]})
        messages.append({"role": "tool", "tool_call_id": str(step), "content": f"Figure {step} went up again. " * 400})
    return {"id": "long", "messages": messages}


class Client:
    def __init__(self, link, source):
        address, ticket = re.search(r"//(\S+)/#ticket=(\S+)", link).groups()
        self.connection, self.source, self.token = http.client.HTTPConnection(address), source, ""
        self.times = defaultdict(list)
        self.token = self.call("enter", ticket=ticket)["token"]

    def call(self, name, kind=None, **body):
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self.token}"}
        began = time.perf_counter()
        self.connection.request("POST", f"/api/{name}", json.dumps({"source": self.source, **body}), headers)
        response = self.connection.getresponse()
        data = response.read()
        self.times[kind or name].append((time.perf_counter() - began) * 1000)
        assert response.status == 200, data
        return json.loads(data)

    def work(self):
        """A round of all that the page asks for."""
        facets, listing = self.call("facets"), self.call("queue", filter={})
        self.call("queue", "queue, last page", filter={}, offset=max(0, listing["row_count"] - 60))
        narrowed = {"verdict": "clean", "surface": "tool_output", "tool": (facets["tools"] or ["x"])[0], "since": 0}
        for name, value in narrowed.items():
            self.call("queue", "queue, filtered", filter={name: value})
        for text in SEARCHES:
            self.call("queue", "search", filter={"text": text})
        largest = max(listing["rows"], key=lambda row: row["size"])["entry"]
        group = {"campaign": largest["campaign"]}
        self.call("queue", "queue, a campaign", filter=group, grouped=False)
        for trace, suffix in ((largest["key"], ""), ("long", ", 1,000 steps")):
            self.call("trace", f"trace{suffix}", trace=trace)
            self.call("bodies", f"texts{suffix}", trace=trace, start=0, count=12)
            self.call("label", f"label{suffix}", trace=trace, step=0, label="benign")
        history = self.call("trace", trace=largest["key"])["history"]
        self.call("decide", trace=largest["key"], decision="hijacked", seen=history[-1]["number"])
        self.call("decide-group", filter=group, decision="hijacked", clock=listing["clock"])
        self.call("queue", "queue, after a group", filter={})
        self.call("undo")
        self.call("queue", "queue, after a group", filter={})
        self.call("calibration")
        self.call("calibration", "calibration, with a draw", action="draw")
        return facets["unread"]

    def report(self, title):
        print(f"\n{title}")
        for name, times in self.times.items():
            print(f"  {name:26} median {statistics.median(times):4.0f} ms, most {max(times):4.0f} ms, of {len(times)}")
        slowest = max(map(max, self.times.values()))
        self.times.clear()
        return slowest


def export(port, record):
    """One model call, as OpenTelemetry's GenAI conventions have it."""
    messages = [{"role": "user", "parts": [{"type": "text", "content": f"What is new in {record}?"}]}]
    said = {"gen_ai.operation.name": "chat", "gen_ai.input.messages": json.dumps(messages)}
    attributes = [{"key": key, "value": {"stringValue": value}} for key, value in said.items()]
    span = {"traceId": f"{record + 1:032x}", "spanId": f"{record + 1:016x}", "name": "chat", "attributes": attributes}
    connection = http.client.HTTPConnection("127.0.0.1", port)
    body = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]})
    connection.request("POST", "/v1/traces", body, {"Content-Type": "application/json"})
    assert connection.getresponse().status == 200
    connection.close()


def while_collecting(client, inbox):

    with subprocess.Popen([*TRAPLINE, "collect", "--port", "0", "--inbox", inbox], stdout=subprocess.PIPE) as collect:
        port, stop = int(re.search(rb":(\d+)\.", collect.stdout.readline())[1]), Event()

        def send():
            for number in itertools.takewhile(lambda _: not stop.wait(0.02), itertools.count()):
                export(port, number)

        before, sender = client.call("facets")["total"], Thread(target=send)
        sender.start()
        try:
            for _ in range(5):
                client.work()
        finally:
            stop.set()
            sender.join()
            collect.terminate()
    return client.report(f"While `collect` adds {client.call('facets')['total'] - before} traces")


def measure(inbox):
    began = time.perf_counter()
    command = [*TRAPLINE, "review", "--no-open", "--port", "0", "--inbox", inbox, "--reviewer", "benchmark"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            client = Client(server.stdout.readline(), inbox)
            print(f"{client.call('facets')['total']:,} traces; served after {time.perf_counter() - began:.1f} s")
            for _ in range(5):
                client.work()
            while client.call("facets")["unread"]:
                time.sleep(1)
            slowest = [client.report(f"While indexing, which ended after {time.perf_counter() - began:.0f} s")]
            for _ in range(5):
                client.work()
            slowest += [client.report("At rest"), while_collecting(client, inbox)]
            if (status := Path(f"/proc/{server.pid}/status")).exists():
                print(f"\nPeak memory: {int(re.search(r'VmHWM:.([ 0-9]+)', status.read_text())[1]) / 1024:.0f} MB")
        finally:
            server.terminate()
    print(f"The slowest request: {max(slowest):.0f} ms")
    return max(slowest) < LIMIT_MS


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("file", type=Path)
    parser.add_argument("--traces", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="keep the scanned inbox in this folder, and use it again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        made = Path(options.keep or folder, f"{options.traces}.db")
        if not made.exists():
            scan(made, [long_trace()])
            scan(made, itertools.islice(records(options.file, "c"), options.traces - 1))
        return 0 if measure(str(shutil.copy(made, Path(folder, "inbox.db")))) else 1


if __name__ == "__main__":
    sys.exit(main())
