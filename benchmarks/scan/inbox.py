"""What limits a scan with many workers: its own process, the inbox's one writer, and the bytes between them.

python benchmarks/scan/inbox.py FILE|SOURCE [--scheduler ADDRESS]
"""

import argparse
import pickle
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from inputs import SOURCES, export

import trapline
from trapline.api import cluster, processes
from trapline.inbox.store import Inbox

totals = Counter()


def count_bytes(pool):
    submit, result = pool.submit, pool.result

    def weighed(name, value):
        began = time.thread_time()
        totals[name] += len(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
        totals["weighing"] += time.thread_time() - began
        return value

    pool.submit = lambda own, briefing, task: submit(own, briefing, weighed("sent", task))
    pool.result = lambda own, future: weighed("received", result(own, future))


def time_writes():
    writing = Inbox.writing

    @contextmanager
    def timed(inbox):
        began, cpu = time.monotonic(), time.thread_time()
        with writing(inbox):
            yield
        totals["locked"] += time.monotonic() - began
        totals["writing"] += time.thread_time() - cpu

    Inbox.writing = timed


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("input", help=f"a path or URL, or for 3,000 traces one of: {', '.join(SOURCES)}")
    parser.add_argument("--scheduler")
    options = parser.parse_args()
    count_bytes(cluster.Cluster if options.scheduler else processes.Processes)
    time_writes()
    with tempfile.TemporaryDirectory() as folder:
        path = export(options.input, 3000, folder) if options.input in SOURCES else options.input
        inbox, workers = (
            Path(folder, "inbox.db"),
            {"scheduler": options.scheduler} if options.scheduler else {"jobs": 2},
        )
        began = time.process_time()
        count = sum(1 for _ in trapline.scan(path, inbox=inbox, **workers).json_lines())
        own, size = time.process_time() - began - totals["weighing"], inbox.stat().st_size
    print(f"For each of {count:,} traces:")
    print(f"  {own / count * 1e3:.3f} ms of this process's CPU")
    locked, writing = (totals[name] / count * 1e3 for name in ("locked", "writing"))
    print(f"  {locked:.3f} ms with the inbox locked, and {writing:.3f} ms of CPU in that time")
    print(f"  {totals['sent'] / count / 1e3:.1f} kB to the workers, {totals['received'] / count / 1e3:.1f} kB back")
    print(f"  {size / count / 1e3:.1f} kB of inbox")


if __name__ == "__main__":
    main()
