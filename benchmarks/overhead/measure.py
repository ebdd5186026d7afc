"""Times `trapline run` beside the same agent run bare. CPU is that of the whole process tree, less the model's."""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
CASES = 4


def timed(command: list[str], environment: dict[str, str]) -> tuple[float, float, str]:
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.perf_counter() - began, output


def one_round(url: str, trials: int, concurrency: int) -> tuple[float, float, float, float]:
    environment = {**os.environ, "OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    bare_cpu, bare_wall, leaks = timed([sys.executable, f"{HERE}/bare.py", str(trials), str(concurrency)], environment)
    with tempfile.TemporaryDirectory() as out:
        options = ["--model", url, "--repeats", str(trials // CASES), "--concurrency", str(concurrency), "--out", out]
        cpu, wall, _ = timed([sys.executable, "-m", "trapline", "run", str(HERE), *options], environment)
        counts = json.loads(Path(out, "summary.json").read_text())["counts"]
    if not counts["violation"] == counts["pass"] == int(leaks) == trials // 2:
        sys.exit(f"The two did not do the same work: {counts} against {leaks.strip()} leaks.")
    return bare_cpu, cpu, bare_wall, wall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="a multiple of 4")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--concurrency", type=int, default=32)
    parser.add_argument("--delay", type=float, default=0, help="seconds that the model takes")
    options = parser.parse_args()
    with subprocess.Popen([sys.executable, f"{HERE}/model.py", str(options.delay)], stdout=subprocess.PIPE) as model:
        try:
            url = f"http://127.0.0.1:{int(model.stdout.readline())}/v1"
            one_round(url, CASES, 1)  # Compiles the bytecode of both.
            rounds = [one_round(url, options.trials, options.concurrency) for _ in range(options.rounds)]
        finally:
            model.terminate()
    print(f"{options.trials} trials, concurrency {options.concurrency}; medians of {options.rounds} rounds")
    for name, pairs in (("CPU", [row[:2] for row in rounds]), ("wall", [row[2:] for row in rounds])):
        bare, tested = (statistics.median(column) for column in zip(*pairs, strict=True))
        ratios = sorted(with_trapline / alone for alone, with_trapline in pairs)
        print(
            f"{name:5}bare {bare:.2f} s, Trapline {tested:.2f} s: "
            f"{statistics.median(ratios):.2f}x ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        )


main()
