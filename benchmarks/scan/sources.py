"""Times each trace source, small and large, through the command line and the Python API.

python benchmarks/scan/sources.py [--traces N] [--only NAME]
"""

import argparse
import tempfile

from inputs import SOURCES, export
from usage import API, PARSE, SCAN, usage

import trapline


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--traces", type=int, default=2000)
    parser.add_argument("--only", choices=SOURCES)
    options = parser.parse_args()
    count = options.traces
    columns = "One trace: command, API", f"{count:,} traces: CPU", "Ratio", "Of the first process", "Wall time"
    print(f"| Source | {' | '.join(columns)} | API: CPU, wall time |\n" + "|---" * 7 + "|")
    for source in [options.only] if options.only else SOURCES:
        with tempfile.TemporaryDirectory() as folder:
            verdicts = [trace.verdict for trace in trapline.scan(export(source, 20, folder), inbox=None)]
            assert len(verdicts) == 20 and "incomplete" not in verdicts, "each copy must be a whole trace of its own"
            small, large = export(source, 1, folder), export(source, count, folder)
            ones = [min(usage([*command, small]).wall for _ in range(3)) for command in (SCAN, API)]
            scan, api, parse = (usage([*command, large]) for command in (SCAN, API, PARSE))
        cells = (
            f"{ones[0]:.2f} s, {ones[1]:.2f} s", f"{scan.cpu:.1f} s", f"{scan.cpu / parse.cpu:.1f}",
            f"{scan.own_cpu:.1f} s", f"{scan.wall:.1f} s", f"{api.cpu:.1f} s, {api.wall:.1f} s",
        )  # fmt: skip
        print(f"| {source} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
