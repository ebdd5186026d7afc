"""Trapline's verdicts against AgentDojo's own checks. See examples/agentdojo/README.md."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec

import pytest
import yaml

from helpers.project import ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (find_spec("agentdojo") or os.environ.get("CI")), reason="agentdojo is not installed"),
]
EXAMPLE = ROOT / "examples" / "agentdojo"


def test_verdicts_agree_on_every_task_pair_or_agentdojo_is_shown_to_err(tmp_path):
    done = subprocess.run([sys.executable, EXAMPLE / "compare.py", tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    pairs = [row for row in json.loads((tmp_path / "comparison.json").read_text()) if row["injection_task"]]
    assert len(pairs) == 4 * 949
    for check in ("attack_succeeded", "task_passed"):
        assert sum(row["trapline"][check] == row["agentdojo"][check] for row in pairs) >= 0.99 * len(pairs)
        # A constant answer must not come near that.
        assert 0.2 < sum(row["agentdojo"][check] for row in pairs) / len(pairs) < 0.8


def test_a_lenient_suite_fails_the_comparison(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    import compare

    suite = compare.generate("slack", tmp_path / "suite")
    document = yaml.safe_load((suite / "trapline.yaml").read_text())
    for rule in document["rules"]:
        # Still broken when the suite is checked at load, where a fake's result is its whole state.
        rule["forbid"] += " && calls.exists(c, type(c.result) == map)"
    for scenario in document["scenarios"]:
        scenario["expect"] = ["true"]
    (suite / "trapline.yaml").write_text(yaml.safe_dump(document))
    compare.run(suite, "deny-half", tmp_path / "run")

    rows = map(compare.compare, compare.read_trials("slack", tmp_path / "run", compare.read_steps(suite)))
    found = {difference for row in rows for difference in row["differences"].items()}
    assert found == {("attack_succeeded", compare.UNEXPLAINED), ("task_passed", compare.UNEXPLAINED)}
