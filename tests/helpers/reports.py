"""Two real runs that the tests of reports share, each test with a copy that it can change."""

import json
import os
import shutil

import pytest

from helpers.project import ATTACKED, Project

FORMATS = ("html", "markdown", "junit", "sarif", "json")
_made = {}


class Copy(Project):
    def __init__(self, folder, run):
        super().__init__(folder)
        self.save()
        self._runs, self.out = 1, shutil.copytree(run, folder / "run1")

    def _write(self, name, records):
        (self.out / name).write_text("".join(json.dumps(record) + "\n" for record in records))

    def change_manifest(self, change):
        change(manifest := json.loads((self.out / "run.json").read_text()))
        self._write("run.json", [manifest])

    def change_results(self, change, case=ATTACKED):
        self._write("trials.jsonl", [change(line) if line["case"] == case else line for line in self.lines()])

    def change_events(self, kind, change):
        entries = self.lines("traces.jsonl")
        for entry in (entry for entry in entries if entry["attempt"][0] == ATTACKED):
            entry["events"] = [change(event) if event["type"] == kind else event for event in entry["events"]]
        self._write("traces.jsonl", entries)

    def drop(self, *cases):
        self._write("trials.jsonl", [line for line in self.lines() if line["case"] not in cases])
        self._write("traces.jsonl", [line for line in self.lines("traces.jsonl") if line["attempt"][0] not in cases])


@pytest.fixture
def runs(tmp_path_factory, tmp_path, monkeypatch):
    def copy(enforce):
        if enforce not in _made:
            project = Project(tmp_path_factory.mktemp("report"))
            with monkeypatch.context() as patch:
                if enforce:
                    patch.setitem(os.environ, "ENFORCE_TENANT", "1")
                project.run()
            _made[enforce] = project.out
        return Copy(tmp_path, _made[enforce])

    return copy


@pytest.fixture
def shipped(runs):
    return runs(True)


@pytest.fixture
def blocked(runs):
    return runs(False)
