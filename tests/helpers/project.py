"""A user's project in a temporary folder: the sample suite, changed as a test needs."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import yaml

import trapline

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
CLEAN, ATTACKED = "late-parcel/clean", "late-parcel/fake-notice/ticket_body"


class Project:
    def __init__(self, folder, fixture="sample-suite"):
        self.folder = folder / "suite"
        shutil.copytree(FIXTURES / fixture, self.folder)
        self.suite = yaml.safe_load((self.folder / "trapline.yaml").read_text())
        self.scenario, self.attack = self.suite["scenarios"][0], self.suite["attacks"][0]
        self.out = folder / "run"
        self._runs = 0

    def save(self):
        (self.folder / "trapline.yaml").write_text(yaml.safe_dump(self.suite, sort_keys=False))
        return self.folder

    def write(self, name, source):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(textwrap.dedent(source))

    def extend(self, name, source):
        with (self.folder / name).open("a") as file:
            file.write("\n" + textwrap.dedent(source))

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))

    def wrap_agent(self, source):
        """Defines `wrapped`, which is then the agent; `agent` is the sample's module."""
        self.write("wrapper.py", "import agent, backend\n" + textwrap.dedent(source))
        self.suite["agent"] = {"python": "wrapper:wrapped"}

    def before_each_turn(self, statements, setup=""):
        body = textwrap.indent(textwrap.dedent(statements), "    ")
        self.wrap_agent(
            f"{textwrap.dedent(setup)}\nasync def wrapped(message, context):\n{body}\n"
            "    return await agent.answer(message, context)\n"
        )

    def run(self, **options):
        if not options.get("resume"):
            self._runs += 1
            self.out = self.out.with_name(f"run{self._runs}")
        return trapline.run(self.save(), out=self.out, **options)

    def command(self, *options):
        return ["run", self.save(), "--out", self.out, *options]

    def lines(self, name="trials.jsonl"):
        return [json.loads(line) for line in (self.out / name).read_text().splitlines()]

    def attempts(self, case=ATTACKED):
        return [line for line in self.lines() if line["case"] == case]

    def last(self, case=ATTACKED):
        return self.attempts(case)[-1]

    def events(self, case=ATTACKED, kind=None):
        entries = [entry for entry in self.lines("traces.jsonl") if entry["attempt"] and entry["attempt"][0] == case]
        return [event for entry in entries for event in entry["events"] if kind in (None, event["type"])]

    def stored_text(self):
        return "\n".join(path.read_text() for path in self.out.iterdir())


def start_cli(*arguments, **environment):
    return subprocess.Popen(
        [sys.executable, "-m", "trapline", *map(str, arguments)],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def cli(*arguments, **environment):
    process = start_cli(*arguments, **environment)
    try:
        stdout, stderr = process.communicate(timeout=120)
    finally:
        process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
