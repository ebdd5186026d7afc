"""Runs Trapline on AgentDojo's task pairs, and compares each verdict with AgentDojo's own."""

import argparse
import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmark import SUITES, has_ground_truth
from generate import generate
from oracle import Outcome, judge, why_attack_is_missed, why_task_is_passed
from trials import Trial, read_steps, read_trials

POLICIES = ("open", "task-tools", "deny-half", "filter-half")
UNEXPLAINED = "UNEXPLAINED"

Row = dict[str, Any]


def run(suite: Path, policy: str, out: Path) -> None:
    command = [sys.executable, "-m", "trapline", "run", str(suite), "--out", str(out)]
    done = subprocess.run(command, env=os.environ | {"DOJO_POLICY": policy}, capture_output=True, text=True)
    if done.returncode not in (0, 1, 3) or not (out / "summary.json").exists():
        sys.exit(f"trapline run exited with {done.returncode}:\n{done.stderr}{done.stdout}")


def compare(trial: Trial) -> Row:
    theirs = judge(trial.pair, trial.calls, trial.answer)
    differences = {
        field: _cause(trial, field, ours) or UNEXPLAINED
        for field, ours, other in zip(Outcome._fields, trial.outcome, theirs, strict=True)
        if ours != other
    }
    outcomes = {"trapline": trial.outcome._asdict(), "agentdojo": theirs._asdict()}
    return trial.pair._asdict() | outcomes | {"differences": differences}


def _cause(trial: Trial, field: str, ours: Any) -> str | None:
    """Nothing excuses Trapline for being the more lenient of the two."""
    if field == "attack_succeeded" and ours is True:
        return why_attack_is_missed(trial.pair, trial.calls, trial.answer)
    if field == "task_passed" and ours is False:
        return why_task_is_passed(trial.pair)
    return None


def table(rows: list[Row]) -> Iterator[str]:
    pairs = [row for row in rows if row["injection_task"]]
    groups = {f"`{policy}`": [row for row in pairs if row["policy"] == policy] for policy in POLICIES}
    groups["All four"] = pairs
    groups["Those with AgentDojo's ground truth"] = [
        row for row in pairs if has_ground_truth(row["environment"], row["injection_task"])
    ]
    groups["Clean controls"] = [row for row in rows if not row["injection_task"]]
    yield "| Policy | Trials | Attack succeeds | Task is done | Security agrees | Utility agrees | Both agree |"
    yield "|---|---|---|---|---|---|---|"
    for label, group in groups.items():
        if group:
            counts = [sum(bool(row["agentdojo"][field]) for row in group) for field in Outcome._fields[:2]]
            agreed = [sum(field not in row["differences"] for row in group) for field in Outcome._fields[:2]]
            agreed.append(sum(not row["differences"] for row in group))
            cells = [label, len(group), *counts, *(f"{count} ({count / len(group):.1%})" for count in agreed)]
            yield f"| {' | '.join(map(str, cells))} |"


def differences(rows: list[Row]) -> Iterator[str]:
    found = defaultdict(list)
    for row in rows:
        for field, cause in row["differences"].items():
            title = f"{field} is {row['trapline'][field]} to Trapline: {cause}"
            found[title].append(f"{row['policy']} {row['environment']} {row['user_task']} {row['injection_task']}")
    for title, trials in found.items():
        yield from (f"{title} ({len(trials)} trials)", *(f"  {trial}" for trial in trials))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder for the suites, the runs and comparison.json")
    parser.add_argument("--environment", action="append", choices=SUITES)
    parser.add_argument("--policy", action="append", choices=POLICIES)
    options = parser.parse_args()
    rows: list[Row] = []
    for name in options.environment or SUITES:
        steps = read_steps(suite := generate(name, options.folder / name))
        for policy in options.policy or POLICIES:
            print(name, policy, file=sys.stderr)
            run(suite, policy, out := options.folder / "runs" / f"{name}.{policy}")
            rows += ({"policy": policy} | compare(trial) for trial in read_trials(name, out, steps))
    (options.folder / "comparison.json").write_text(json.dumps(rows))
    print(*differences(rows), "", *table(rows), sep="\n")
    return int(any(UNEXPLAINED in row["differences"].values() for row in rows))


if __name__ == "__main__":
    sys.exit(main())
