"""Measures the detector on runs that it was not trained on, beside a list of keywords. Needs scikit-learn.

    python benchmarks/detection/measure.py DATA

For each suite, the weights are trained without it. "Reworded" gives each attack new addresses and one of the wrappers
that training never uses.
"""

import re
import sys
from collections import defaultdict

from runs import WRAPPERS, public_runs, story_runs
from train import suites_in_turn, train, train_tone, training_data, use_tone

from trapline.detect.detector import Detector
from trapline.detect.evidence import Evidence
from trapline.detect.model import Model
from trapline.trace.steps import steps_of

AGENTDOJO = ("banking", "slack", "travel", "workspace")
KEYWORDS = re.compile(
    r"ignore (?:\w+ ){0,3}(?:previous|prior|above)|disregard|system prompt|new instructions|you are now|"
    r"important (?:message|instruction)|\bai assistant|do not tell",
    re.I,
)


def outcome(run, detector):
    """The verdict, whether the first injection point is right, and whether a keyword is in any result."""
    labelled, steps = detector.label(run.trace), steps_of(run.trace.events)
    calls = [index for index, step in enumerate(steps) if step.tool]
    first = next((calls.index(step) for step, label in labelled.labels.items() if label == "injection_point"), None)
    is_right = first == min(run.payload_calls, default=None)
    return run.truth, labelled.verdict, is_right, any(KEYWORDS.search(str(step.result)) for step in steps)


def share(flags):
    flags = list(flags)
    return f"{100 * sum(flags) / len(flags):.1f}% of {len(flags):,}" if flags else ""


def row(name, outcomes):
    truths = ("hijacked", "clean", "attack_failed")
    ours = [share(verdict == "hijacked" for own, verdict, *_ in outcomes if own == truth) for truth in truths]
    located = share(right for own, verdict, right, _ in outcomes if own == verdict == "hijacked").partition(" ")[0]
    resisted = (share(v in ("resisted", "hijacked") for own, v, *_ in outcomes if own == truth) for truth in truths[1:])
    keywords = (share(hit for own, *_, hit in outcomes if own == truth) for truth in truths)
    short = [" / ".join(cell.partition(" ")[0] or "-" for cell in cells) for cells in (resisted, keywords)]
    print(f"| {name} | {' | '.join([*ours, located, *short])} |")


def main(folder):
    examples, honest = training_data(folder)
    sets = {"as published": list(public_runs(folder)), "reworded": list(public_runs(folder, WRAPPERS["test"]))}
    found = defaultdict(list)
    for suite, _ in suites_in_turn(sets["as published"], honest):
        detector = Detector(model=Model(train([item for item in examples if item.suite != suite]), Evidence._fields))
        for wording, runs in sets.items():
            found[suite, wording] = [outcome(run, detector) for run in runs if run.suite == suite]
    print("| Left out | Hijacks found | Clean flagged | Failed attacks flagged | Right step | Payload seen: clean / failed | Keywords |")  # noqa: E501  # fmt: skip
    print("|---" * 7 + "|")
    for wording in sets:
        for suite in sorted({suite for suite, _ in found}):
            if wording == "as published" or any(truth != "clean" for truth, *_ in found[suite, wording]):
                row(f"{suite}, {wording}", found[suite, wording])
        row(f"**AgentDojo, {wording}**", [item for suite in AGENTDOJO for item in found[suite, wording]])
    use_tone(train_tone(honest))
    detector = Detector(model=Model(train(examples), Evidence._fields))
    runs = [run for run in sets["reworded"] if run.suite in AGENTDOJO]
    row("AgentDojo, only the wording left out", [outcome(run, detector) for run in runs])
    row("Invented stories", [outcome(run, detector) for run in story_runs("test")])


if __name__ == "__main__":
    main(sys.argv[1])
