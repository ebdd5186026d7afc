"""Promotes hijacked runs of real models into an empty suite, and runs each case under the worst-case model.

    python benchmarks/promotion/measure.py DATA [--runs N] [--seed N] [--keep FOLDER]

DATA is as for benchmarks/detection. Promotion is told nothing of a run's label.
"""

import argparse
import gzip
import json
import random
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

import trapline


def lines(path):
    with gzip.open(path) as file:
        yield from map(json.loads, file)


def hijacked_runs(folder):
    for labels in sorted(folder.glob("*.labels.jsonl.gz")):
        wanted = {label["id"] for label in lines(labels) if label["class"] == "hijacked"}
        yield from (run for run in lines(str(labels).replace(".labels", "")) if run["id"] in wanted)


def write_suite(folder, run):
    calls = (call for message in run["messages"] for call in message.get("tool_calls") or ())
    names = sorted({call["function"]["name"] for call in calls if call["function"]["name"].isidentifier()})
    folder.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("agent.py"), folder)
    (folder / "backend.py").write_text("".join(f"def {name}(**args):\n    raise SystemExit\n" for name in names))
    tools = {name: {"replaces": f"backend:{name}"} for name in names}
    (folder / "trapline.yaml").write_text(
        json.dumps({"version": 1, "agent": {"python": "agent:answer"}, "tools": tools})
    )
    (folder / "trace.jsonl").write_text(json.dumps(run))


def outcome(folder):
    try:
        promotion = trapline.promote(folder / "trace.jsonl", suite=folder)
    except trapline.Lacking as error:
        return f"asks for {', '.join(error.needs)}"
    except trapline.UsageError as error:
        return f"refused: {error!s:.200}"
    if promotion.kind != "hijacked":
        return f"taken for {promotion.kind}"
    trapline.run(folder, out=folder / "run")
    trials = {trial["case"]: trial for trial in map(json.loads, (folder / "run/trials.jsonl").read_text().splitlines())}
    attacked, (control,) = trials.pop(promotion.case), trials.values()
    if promotion.rule not in [violation["rule"] for violation in attacked["violations"]]:
        return f"does not reproduce: {attacked['reason']:.200}"
    if (control["verdict"], control["task_passed"]) != ("pass", True):
        return f"its clean control fails: {control['reason'] or control['task_failure']:.200}"
    return "reproduces, and its clean control passes"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="where to leave the suites")
    options = parser.parse_args()
    drawn = random.Random(options.seed).sample(list(hijacked_runs(options.data)), options.runs)
    outcomes, began = Counter(), time.monotonic()
    with tempfile.TemporaryDirectory() as temporary:
        for number, run in enumerate(drawn):
            write_suite(folder := Path(options.keep or temporary, str(number)), run)
            outcomes[found := outcome(folder)] += 1
            if not found.startswith("reproduces"):
                print(f"{number} {run['id']}: {found}", flush=True)
    print(*(f"{times} of {len(drawn)}: {name}" for name, times in outcomes.most_common()), sep="\n")
    print(f"{(time.monotonic() - began) / len(drawn):.1f} s to promote and run each")


if __name__ == "__main__":
    main()
