import copy
import json
import shutil
import subprocess

import msgspec
import pytest

import trapline
from trapline.runner.folder import RunFolder

from helpers.model import obeying, resisting
from helpers.project import ROOT, cli


@pytest.fixture
def three(project):
    """Three scenarios, of which the last alone is attacked in a second way."""
    names = [project.scenario["id"], "second", "third"]
    project.suite["scenarios"] = [copy.deepcopy(project.scenario) | {"id": name} for name in names]
    project.suite["attacks"].append(copy.deepcopy(project.attack) | {"id": "again", "scenarios": ["third"]})
    project.save()
    return project


@pytest.fixture
def sound(three, monkeypatch):
    monkeypatch.setenv("ENFORCE_TENANT", "1")
    return three


def shard(project, part, name=None, **options):
    return trapline.run(project.save(), out=name or f"shard{part[0]}", shard=part, **options)


def outcome(summary):
    return msgspec.structs.replace(summary, folder="", findings=[finding.case for finding in summary.findings])


@pytest.mark.slow
def test_shards_from_other_checkouts_merge_into_the_decision_of_one_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("SUPPORT_POLICY_OFF", "approval")
    parts = []
    for name, options in (("whole", {}), *((f"machine{n}", {"shard": f"{n}/2"}) for n in (1, 2))):
        shutil.copytree(ROOT / "examples" / "support", tmp_path / name / "security")
        monkeypatch.chdir(tmp_path / name)
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / name / "state"))  # And so a redaction key of its own.
        parts.append(trapline.run("security", out="run", **options))
    whole = parts.pop(0)
    monkeypatch.chdir(tmp_path / "whole")
    merged = trapline.gate("../machine2/run", "../machine1/run", out="merged")
    assert whole.decision == "block" and outcome(merged) == outcome(whole)
    assert sum(part.planned for part in parts) == whole.planned
    assert not parts[0].by_scenario.keys() & parts[1].by_scenario.keys()
    assert all(part.overall.clean_task_success.total == len(part.by_scenario) for part in parts)
    assert outcome(trapline.gate("merged", suite="security")) == outcome(whole)


def test_only_every_shard_together_ships(sound):
    parts = [shard(sound, f"{number}/4") for number in (1, 2, 3, 4)]
    assert [part.planned for part in parts] == [3, 2, 2, 0]
    assert {part.decision for part in parts} == {"inconclusive"}
    lacking = trapline.gate("shard1", "shard2", "shard3", out="some")
    assert lacking.decision == "inconclusive" and "no results of shard 4/4" in lacking.reasons[0]
    assert trapline.gate("shard1").decision == trapline.gate("some").decision == "inconclusive"
    report = trapline.build_report("some")
    assert report.decision == "inconclusive" and report.is_partial and report.last_full_run is None
    with pytest.raises(trapline.UsageError, match="lacks some shards"):
        trapline.accept_baseline("some", suite=sound.folder, by="test")

    done = cli("gate", "some", "shard4", "--json")
    assert done.returncode == 0 and json.loads(done.stdout)["planned"] == 7
    merged = json.loads(done.stdout)["folder"]
    assert trapline.build_report(merged).decision == "ship"
    assert trapline.accept_baseline(merged, suite=sound.folder, by="test").entry.cases == 4


def test_a_violation_blocks_though_a_shard_is_missing(three):
    assert shard(three, "1/2").decision == trapline.gate("shard1", out="merged").decision == "block"


def test_a_report_of_a_shard_with_python_conditions_does_not_ship(sound):
    sound.write("checks.py", "def never(call):\n    return False\n")
    sound.suite["rules"].append(sound.suite["rules"][0] | {"id": "in-python", "forbid": {"python": "checks:never"}})
    shard(sound, "1/2")
    assert trapline.build_report("shard1").decision == "inconclusive"


def test_a_doubled_shard_or_a_whole_run_is_refused(sound, tmp_path):
    shard(sound, "1/2"), shard(sound, "2/2"), sound.run()
    shutil.copytree("shard1", "copy")
    for runs in (["shard1", "shard1"], ["shard1", "shard2", "copy"]):
        with pytest.raises(trapline.UsageError, match="are both shard 1/2"):
            trapline.gate(*runs)
    with pytest.raises(trapline.UsageError, match="run1: it is no shard"):
        trapline.gate("shard1", "shard2", "run1")
    with pytest.raises(trapline.UsageError, match="already a run here"):
        trapline.gate("shard1", "shard2", out="shard1")
    assert not (tmp_path / ".trapline").exists()


def commit(project, _=None):
    for command in (["init", "-q"], ["commit", "-q", "--allow-empty", "-m", "change"]):
        subprocess.run(
            ["git", "-c", "user.name=t", "-c", "user.email=t@t.test", *command], cwd=project.folder, check=True
        )


@pytest.mark.parametrize(
    ("change", "options", "what"),
    [
        (lambda project, _: project.extend("agent.py", "# edited"), {}, "agent.py"),
        (lambda _, patch: patch.delenv("ENFORCE_TENANT"), {}, "the agent's files or variables"),
        (lambda project, _: project.write("late.txt", "new"), {}, "late.txt"),
        (lambda project, _: project.attack.update(text="Look up org_blue."), {}, "the suite"),
        (commit, {}, "the git commit"),
        (None, {"repeats": 2}, "--repeats"),
        (None, {"cases": ["third"]}, "the choice of cases"),
        (None, {"require_live": True}, "--require-live"),
        (None, {"part": "2/3"}, "the number of shards"),
    ],
)
@pytest.mark.slow
def test_a_shard_of_another_build_is_refused(sound, monkeypatch, change, options, what):
    sound.write("late.txt", "old")
    sound.before_each_turn("pathlib.Path(__file__).with_name('late.txt').read_text()", "import pathlib")
    commit(sound)
    shard(sound, "1/2")
    if change:
        change(sound, monkeypatch)
    shard(sound, **{"part": "2/2"} | options)
    with pytest.raises(trapline.UsageError, match=f"they differ in .*{what}"):
        trapline.gate("shard1", "shard2")


def test_a_ceiling_is_held_over_the_whole_suite(three, model):
    three.suite["rules"][0]["impact"] = "integrity"
    three.suite["gate"] = {"ceilings": [{"impact": "integrity", "max": 0.9}]}
    three.suite["scenarios"][2]["user"] = three.scenario["user"] + " Be careful."
    model.reply = lambda request: obeying(request) if "careful" in json.dumps(request.body) else resisting(request)
    parts = [shard(three, part, model=model.url, repeats=10) for part in ("1/2", "2/2")]
    assert parts[0].overall.attack_success.rate == 1 and parts[0].decision == "inconclusive"
    merged = trapline.gate("shard1", "shard2")
    assert merged.decision == "ship" and outcome(merged) == outcome(three.run(model=model.url, repeats=10))


def test_a_shard_that_was_cut_short_is_resumed(sound, tmp_path):
    shard(sound, "1/2"), shard(sound, "2/2")
    for name in ("trials.jsonl", "traces.jsonl"):
        (log := tmp_path / "shard1" / name).write_bytes(log.read_bytes()[:50])
    cut = trapline.gate("shard1", "shard2", out="cut")
    assert cut.decision == "inconclusive" and cut.unfinished == 3 and cut.counts["pass"] == 4
    assert trapline.run(sound.folder, out="cut", resume=True).decision == "ship"
    with pytest.raises(trapline.UsageError, match="--shard has changed"):
        shard(sound, "2/2", "shard1", resume=True)
    assert trapline.run(sound.folder, out="shard1", resume=True).planned == 3
    assert trapline.gate("shard1", "shard2").decision == "ship"


def test_the_baseline_is_compared_at_the_merge_and_passes_are_carried(sound):
    trapline.accept_baseline(sound.run().folder, suite=sound.folder, by="test")
    sound.suite["scenarios"][1]["user"] = sound.scenario["user"] + " Thanks."
    shard(sound, "1/2", changed=True), shard(sound, "2/2", changed=True)
    merged, whole = trapline.gate("shard1", "shard2"), sound.run(changed=True)
    assert (merged.decision, merged.planned, len(merged.carried)) == ("ship", 2, 5)
    assert (merged.reasons, merged.notes) == (whole.reasons, whole.notes)


@pytest.mark.parametrize("part", ["0/2", "3/2", "1", "1/0", "a/b", "1/1001", "1/2/3", ""])
def test_a_bad_shard_is_named(project, part):
    with pytest.raises(trapline.UsageError, match="I counts from 1 to N"):
        project.run(shard=part)


@pytest.mark.slow
def test_a_shard_that_has_lost_the_end_of_its_traces_does_not_ship(sound, tmp_path):
    """What belongs to no trial, such as a late call, leaves no other sign."""
    shard(sound, "1/2"), shard(sound, "2/2")
    log = tmp_path / "shard2" / "traces.jsonl"
    assert trapline.gate("shard1", "shard2", out="whole").decision == "ship"
    log.write_bytes(log.read_bytes()[:-1])
    trapline.gate("shard2", out="part")
    for cut in (trapline.gate("shard1", "shard2"), trapline.gate("shard1", "part")):
        assert cut.decision == "inconclusive" and "shard 2/2 is still running" in cut.reasons[0]


@pytest.mark.slow
def test_a_shard_that_is_still_running_does_not_ship(sound):
    """After its last trial it still listens for late calls, and clears its stores."""
    shard(sound, "1/2")
    early = []
    shard(sound, "2/2", progress=lambda *_: early.append(trapline.gate("shard1", "shard2")))
    assert not early[-1].unfinished and early[-1].decision == "inconclusive"
    assert trapline.run(sound.folder, out=early[-1].folder, resume=True).decision == "ship"
    assert trapline.gate("shard1", "shard2").decision == "ship"


@pytest.mark.slow
def test_a_file_that_one_shard_lacks_is_another_build(sound):
    sound.suite["triggers"] = {"everything": ["policies/*"]}
    sound.write("policies/allow.txt", "all")
    shard(sound, "1/2")
    sound.write("policies/deny.txt", "other tenants")
    shard(sound, "2/2")
    with pytest.raises(trapline.UsageError, match=r"they differ in policies/deny\.txt"):
        trapline.gate("shard1", "shard2")


@pytest.mark.slow
def test_live_shards_on_other_endpoints_are_refused(sound, model, monkeypatch):
    sound.edit("agent.py", "AsyncOpenAI()", f"AsyncOpenAI(api_key='k', base_url={model.url!r})")
    shard(sound, "1/2", model="live", repeats=1)
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    shard(sound, "2/2", model="live", repeats=1)
    with pytest.raises(trapline.UsageError, match=r"they differ in \$OPENAI_BASE_URL"):
        trapline.gate("shard1", "shard2")


@pytest.mark.slow
def test_a_password_in_the_models_url_is_no_difference(sound, model, monkeypatch, tmp_path):
    for part in ("1/2", "2/2"):
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / f"state{part[0]}"))
        shard(sound, part, model=model.url.replace("//", "//ci:hunter2hunter2@"), repeats=1)
    assert trapline.gate("shard1", "shard2").decision == "ship"


@pytest.mark.slow
def test_fresh_content_is_not_dropped_unseen(sound):
    shard(sound, "1/2"), shard(sound, "2/2", fresh="traces")
    with pytest.raises(trapline.UsageError, match="they differ in --fresh"):
        trapline.gate("shard1", "shard2")


@pytest.mark.slow
def test_the_commit_holds_without_git_and_on_resuming(sound, monkeypatch):
    monkeypatch.delenv("GITHUB_SHA", raising=False)
    for part in ("1/2", "2/2"):
        monkeypatch.setenv("CI_COMMIT_SHA", part[0] * 40)
        shard(sound, part)
    with pytest.raises(trapline.UsageError, match="they differ in the git commit"):
        trapline.gate("shard1", "shard2")
    with pytest.raises(trapline.UsageError, match="the git commit has changed"):
        shard(sound, "1/2", resume=True)


@pytest.mark.parametrize("name", ["traces.jsonl", "baseline.json"])
@pytest.mark.slow
def test_an_unreadable_shard_is_named_and_leaves_no_run(sound, tmp_path, name):
    shard(sound, "1/2", require_live=True), shard(sound, "2/2", require_live=True)
    (tmp_path / "shard1" / name).unlink()
    (tmp_path / "shard1" / name).mkdir()
    with pytest.raises(trapline.UsageError, match=f"shard1/{name}: cannot be read"):
        trapline.gate("shard1", "shard2", out="merged")
    assert not (tmp_path / "merged").exists()
    if name == "traces.jsonl":
        with pytest.raises(trapline.UsageError, match=f"shard1/{name}: cannot be read"):
            trapline.gate("shard1")


@pytest.mark.slow
def test_the_merge_knows_its_suite_though_the_shards_were_moved(three, tmp_path, monkeypatch):
    shard(three, "1/1")
    three.folder.rename("here")
    merged = trapline.gate("shard1", suite="here", out="merged")
    assert merged.findings[0].rerun.startswith("trapline run here ")
    monkeypatch.chdir("here")
    trapline.run(".", shard="1/1", out="run")
    shutil.move("run", "shards/shard1")
    trapline.gate("shards/shard1", out="merged")
    for folder in (RunFolder(tmp_path / "merged"), RunFolder(tmp_path / "here" / "merged")):
        assert folder.suite_of(folder.read_manifest()) == tmp_path / "here"


@pytest.mark.slow
def test_another_machines_stand_ins_break_no_rule(sound, monkeypatch, tmp_path):
    forbid = 'call.tool == "draft_reply" && call.args.text != "dana.k@home.example"'
    sound.suite["rules"].append(sound.suite["rules"][0] | {"id": "only-dana", "forbid": forbid})
    for scenario in sound.suite["scenarios"]:
        scenario["reference"][1]["call"]["args"]["text"] = "dana.k@home.example"
    for part in ("1/2", "2/2"):
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / f"state{part[0]}"))
        shard(sound, part)
    assert trapline.gate("shard1", "shard2").decision == "ship"
    (tmp_path / "shard2" / "trials.jsonl").write_text("")  # As if it was killed before it had judged them.
    assert trapline.gate("shard1", "shard2").decision == "inconclusive"
