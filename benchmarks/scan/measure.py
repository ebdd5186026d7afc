"""Times `trapline scan --json`, with its default settings, against unpacking and parsing with the standard library.

    python benchmarks/scan/measure.py FILE.jsonl.gz [--rounds N]

FILE holds `{id, messages}` lines. The other inputs are made from it.
"""

import argparse
import gzip
import itertools
import json
import statistics
import tempfile
from pathlib import Path

from inputs import one_long_trace, records, unrepeated
from usage import PARSE, SCAN, usage


def compare(name, path, count, rounds):
    for options in (["--jobs", "1"], []) if count > 1 else ([],):
        pairs = [(usage([*SCAN, path, *options]), usage([*PARSE, path]).cpu) for _ in range(rounds)]
        cpu, wall, own = (statistics.median(scan[field] for scan, _ in pairs) for field in range(3))
        parse, peak = statistics.median(pair[1] for pair in pairs), max(max(scan.megabytes) for scan, _ in pairs)
        cells = f"{cpu:.1f} s", f"{cpu / parse:.1f}", f"{own:.1f} s", f"{wall:.1f} s", f"{count / wall:,.0f}"
        print(f"| {' '.join([name, *options])} | {' | '.join(cells)} | {peak:.0f} MB |", flush=True)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("file", type=lambda text: Path(text).resolve())
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    count = sum(1 for _ in records(options.file))
    print("| Input | CPU | Ratio | CPU of the first process | Wall time | Traces a second | Peak memory |")
    print("|---" * 7 + "|")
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


if __name__ == "__main__":
    main()
