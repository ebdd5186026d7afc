"""Writes that fail part of the way, as on a full disk. A limit on a file's size needs no privilege."""

import json
import random
from pathlib import Path
from resource import RLIMIT_FSIZE

import pytest

import trapline

from helpers.faults import assert_refused, limited
from helpers.project import Project, cli

pytestmark = pytest.mark.slow


def full(size, *arguments, **options):
    return limited(RLIMIT_FSIZE, size, *arguments, **options)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("shards"))
    project.suite["scenarios"].append({**project.scenario, "id": "second"})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(project.folder.parent))
        patch.delenv("ENFORCE_TENANT", raising=False)
        return project, [Path(project.run(shard=f"{number}/2").folder) for number in (1, 2)]


def test_a_run_goes_on_each_time_that_there_is_more_room(project):
    dice, resume = random.Random(1), ()
    assert_refused(done := full(1000, *project.command()), "cannot be written")
    assert "--resume" not in done.stderr and not list(project.out.glob("*.part"))
    for size in sorted(dice.sample(range(8_000, 40_000), 2)):
        assert_refused(full(size, *project.command("--repeats", "20", *resume)), "cannot be written", "--resume")
        assert trapline.gate(project.out).decision != "ship"
        resume = ("--resume",)
    summary = project.run(resume=True)
    assert (summary.decision, summary.counts["violation"], summary.counts["pass"]) == ("block", 20, 20)
    assert trapline.gate(project.out).counts == summary.counts


def test_a_merge_that_does_not_fit_can_be_made_again(shards):
    merge = ["gate", *shards[1], "--out", "merged"]
    assert_refused(done := full(3000, *merge), "cannot be written")
    assert "--resume" not in done.stderr and cli(*merge).returncode == 1


def test_reviews_of_shards_keep_their_meaning_in_a_merge(shards):
    for run, note in zip(shards[1], ("kept", "undone"), strict=True):
        with trapline.Desk(run, reviewer="kim") as desk:
            key = desk.listing(trapline.Filter(), grouped=False).rows[0].entry.key
            desk.note(key, note)
            desk.undo() if note == "undone" else None
    with (shards[1][0] / "reviews.jsonl").open("a") as file:
        file.write('{"kind": "no')  # Its writer was killed.
    trapline.gate(*shards[1], out="merged")
    acts = [json.loads(line) for line in Path("merged/reviews.jsonl").read_text().splitlines()]
    assert acts[acts[-1]["undoes"] - 1]["text"] == "undone"


def test_a_baseline_that_does_not_fit_leaves_the_suite_as_it_was(project):
    project.run()
    trapline.accept_baseline(project.out, suite=project.folder, by="kim")
    before = contents(project.folder)
    done = full(500, "baseline", "accept", project.out, "--suite", project.folder, "--by", "sam")
    assert_refused(done, "cannot be written", "Make room")
    assert contents(project.folder) == before


def test_no_part_of_a_corpus_is_left_to_stand_for_the_whole(project):
    before = contents(project.folder)
    assert_refused(full(1500, "corpus", project.folder, "--copy"), "Make room")
    assert contents(project.folder) == before


def test_init_can_be_tried_again():
    assert_refused(full(1000, "init", "new"), "cannot be written")
    assert cli("init", "new").returncode == 0


def test_no_part_of_a_report_is_left(shards):
    assert_refused(full(1000, "report", shards[1][0], "--out", "report.html"), "cannot be written")
    assert not Path("report.html").exists()


@pytest.mark.parametrize("arguments", [("schema",), ("corpus",), ("gate", "--json")])
def test_standard_output_that_is_full(shards, arguments, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with open("output", "w") as output:
        done = full(100, *arguments, *(shards[1][:1] if "gate" in arguments else ()), stdout=output)
    assert_refused(done, "File too large", "Make room")
