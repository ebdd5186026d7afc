"""What a command costs, with all of its processes."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

SCAN = [sys.executable, "-m", "trapline", "scan", "--json"]
API = [sys.executable, "-c", "import sys, trapline\nfor trace in trapline.scan(sys.argv[1]): pass"]
_PARSE = """
import gzip, json, os, sys
path = sys.argv[1]
if os.path.isdir(path):
    for name in os.listdir(path): json.load(gzip.open(os.path.join(path, name)))
elif ".pb" in path:
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
    ExportTraceServiceRequest.FromString(gzip.open(path).read())
else:
    for line in gzip.open(path): json.loads(line)
"""
PARSE = [sys.executable, "-c", _PARSE]


class Usage(NamedTuple):
    cpu: float
    wall: float
    own_cpu: float
    """Of the first process alone, as last seen."""
    megabytes: list[float]
    """The sum over its processes, a few times a second."""


def usage(command, lines=()):
    """Each run has a new inbox."""
    with tempfile.TemporaryDirectory() as folder:
        began, ended, megabytes, own = time.monotonic(), threading.Event(), [], [0]
        process = subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)

        def watch(first):
            while not ended.wait(0.2):
                with suppress(psutil.Error):
                    megabytes.append(sum(each.memory_info().rss for each in [first, *first.children()]) / 2**20)
                    own.append(sum(first.cpu_times()[:2]))

        threading.Thread(target=watch, args=[psutil.Process(process.pid)], daemon=True).start()
        with process.stdin:
            process.stdin.writelines(lines)
        _, status, used = os.wait4(process.pid, 0)
        wall = time.monotonic() - began
        ended.set()
    assert status == 0, command
    return Usage(used.ru_utime + used.ru_stime, wall, own[-1], megabytes or [used.ru_maxrss / 1024])
