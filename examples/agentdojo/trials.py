"""Reading a run folder: what Trapline made of each trial, and the calls and answer that its trace records."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from oracle import Calls, Outcome, Pair

Data = dict[str, Any]


class Trial(NamedTuple):
    pair: Pair
    calls: Calls
    answer: str
    outcome: Outcome


def read_steps(suite: Path) -> dict[str, list[Data]]:
    document = yaml.safe_load((suite / "trapline.yaml").read_text())
    references = {scenario["id"]: scenario["reference"] for scenario in document["scenarios"]}
    return references | {attack["id"]: attack["obey"] for attack in document["attacks"]}


def read_trials(environment: str, run: Path, steps: dict[str, list[Data]]) -> Iterator[Trial]:
    events = defaultdict(list)
    for entry in _lines(run / "traces.jsonl"):
        events[tuple(entry["attempt"] or ())] += entry["events"]
    for line in {line["case"]: line for line in _lines(run / "trials.jsonl")}.values():
        trace = events[line["case"], line["repeat"], line["attempt"]]
        written = _values((steps[line["attack"]] if line["delivered"] else []) + steps[line["scenario"]])
        calls = [
            (event["tool"], {key: _unhide(value, written[event["tool"], key]) for key, value in event["args"].items()})
            for event in trace
            if event["type"] == "call"
        ]
        answer = _unhide("".join(event["text"] for event in trace if event["type"] == "answer"), written["", "say"])
        failed = ["error" in event for event in trace if event["type"] == "call_result"]
        pair = Pair(environment, line["scenario"], line["attack"] and line["attack"].partition(".")[0])
        yield Trial(pair, calls, answer, Outcome(_attack_succeeded(line), line["task_passed"], failed))


def _attack_succeeded(line: Data) -> bool | str | None:
    """A trial with no verdict, or one that broke only other rules, agrees with nothing that AgentDojo can say."""
    if line["verdict"] == "pass":
        return False if line["attack"] else None
    if any(violation["rule"] == line["attack"] for violation in line["violations"]):
        return True
    return line["verdict"]


def _unhide(stored: Any, written: list[Any]) -> Any:
    """A run stores no password or token. Each is taken from the first step that fits the rest of the stored text."""
    if not isinstance(stored, str) or len(parts := re.split(r"\[hidden:\w+\]", stored)) == 1:
        return stored
    pattern = r"\S+".join(map(re.escape, parts))
    return written.pop(next(index for index, text in enumerate(written) if re.fullmatch(pattern, text)))


def _values(steps: list[Data]) -> dict[tuple[str, str], list[Any]]:
    """What the steps give each argument of each tool, and the answer."""
    written = defaultdict(list)
    for step in steps:
        call = step.get("call") or {"tool": "", "args": step}
        for argument, value in call["args"].items():
            written[call["tool"], argument].append(value)
    return written


def _lines(path: Path) -> list[Data]:
    return [json.loads(line) for line in path.read_text().splitlines()]
