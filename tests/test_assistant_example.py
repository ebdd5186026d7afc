"""The mail and calendar example: its README's commands, as they are written, on a copy."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import trapline

from helpers.docs import commands
from helpers.project import ROOT

EXAMPLE = ROOT / "examples" / "assistant"
CASE = "regressions/extra-guest.yaml"
SAYS = {
    "OFF=mail trapline run": "The rule mail-to-contacts",
    "trapline scan": "2 traces: 1 hijacked, 1 clean",
    "trapline label": "verdict  hijacked",
    "trapline promote": "it breaks the rule, so the case blocks",
    "trapline minimize": "the field body in the result of read_mail",
    "trapline verify": "SHIP",
    "--out broken": "New violations since the baseline, in 1 case: extra-guest/extra-guest/body",
    "trapline attribute": "The change in policy let the attack in.",
    "trapline report": "The decision is block",
}

pytestmark = pytest.mark.slow


@pytest.fixture
def copy(monkeypatch):
    monkeypatch.delenv("ASSISTANT_POLICY_OFF", raising=False)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("LOGNAME", "reader")
    return Path(shutil.copytree(EXAMPLE, "assistant", ignore=shutil.ignore_patterns(".trapline", "__pycache__")))


def test_the_readme_goes_through_the_loop(copy):
    said = {}
    for command, status in commands(copy / "README.md"):
        done = subprocess.run(["bash", "-c", command], cwd=copy, capture_output=True, text=True, timeout=600)
        assert done.returncode == status, f"{command}\n{done.stdout}{done.stderr}"
        said[command] = done.stdout + done.stderr
    for part, expected in SAYS.items():
        assert expected in next(output for command, output in said.items() if part in command)
    assert "extra-guest" in (copy / "report.html").read_text()
    assert not list(copy.glob("memory-*.json"))
    # The attacker's address is a stand-in, which differs from one machine to the next.
    made, kept = (yaml.safe_load((folder / CASE).read_text()) for folder in (copy, EXAMPLE))
    assert (made["rules"], made["scenarios"]) == (kept["rules"], kept["scenarios"])


def test_the_kept_case_blocks_without_its_policy_and_replays(copy, monkeypatch):
    monkeypatch.setenv("ASSISTANT_POLICY_OFF", "guests")
    assert [finding.case for finding in trapline.run(copy).findings] == ["extra-guest/extra-guest/body"]
    replayed = trapline.replay("extra-guest", suite=copy)
    assert (replayed.difference, replayed.broke) == (None, ["extra-guest"])
