"""The workflows that `init --ci` writes. The slow tests need the tools that .ci/run installs."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

import trapline
from trapline.api import ci_installing

from helpers.model import obeying
from helpers.project import ROOT, cli

SERVICES = ["github", "gitlab"]
ODD = '-a b/it\'s $(touch pwned) #1: "é"'
_REAL_HOME = os.environ.get("HOME", "")  # Where pip and uv have their settings.


@pytest.fixture(autouse=True)
def repository(tmp_path):
    (tmp_path / ".git").mkdir()


def written(folder, service):
    path = trapline.init(folder, ci=service)[-1]
    return yaml.safe_load(path.read_text())


def bash(script, **environment):
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 600}
    return subprocess.run(command, env=os.environ | environment, **options)


def job(workflow, name, *, event="push", install=False, **environment):
    """Runs a job's shell as its service would, and gives its status, its log and the folder that is uploaded."""
    here = Path.cwd()
    environment.setdefault("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    if "jobs" not in workflow:
        environment |= {"CI_PIPELINE_SOURCE": event, "CI_JOB_ID": "1", "TMPDIR": str(here)}
        if event == "pull_request":
            environment |= {"CI_MERGE_REQUEST_SOURCE_PROJECT_ID": "2", "CI_MERGE_REQUEST_PROJECT_ID": "1"}
        lines = workflow[".trapline"]["before_script"] * install + workflow[f"trapline-{name}"]["script"]
        done = bash("\n".join(lines), **environment)
        return done.returncode, done.stdout, here / "trapline-out"
    environment |= {"GITHUB_EVENT_NAME": event, "RUNNER_TEMP": str(here / "temp")}
    environment |= {"GITHUB_PATH": str(here / "path"), "GITHUB_STEP_SUMMARY": str(here / "summary")}
    status, log = 0, ""
    for step in workflow["jobs"][name]["steps"]:
        if "run" in step and (install or step["name"] != "Install") and (not status or "if" in step):
            done = bash(step["run"], **environment)
            status, log = status or done.returncode, log + done.stdout
            if (here / "path").exists():
                environment["PATH"] = f"{(here / 'path').read_text().strip()}{os.pathsep}{environment['PATH']}"
    return status, log, here / "temp/trapline"


@pytest.fixture
def recorded(tmp_path):
    """A PATH whose `trapline` notes its arguments in `calls`. Its runs end with $STATUS."""
    program = tmp_path / "bin/trapline"
    program.parent.mkdir()
    program.write_text(
        '#!/bin/bash\n(IFS="|"; echo "$*") >> calls\nout="${*: -1}"\n'
        'if [ "$1" = run ]; then mkdir -p "$out"; touch "$out/run.json"; exit "${STATUS:-0}"; fi\n'
        'echo report > "$out"\n'
    )
    program.chmod(0o755)
    return os.pathsep.join([str(program.parent), str(Path(sys.executable).parent), os.environ["PATH"]])


@pytest.mark.parametrize("service", SERVICES)
@pytest.mark.parametrize(
    ("name", "event", "options", "status"),
    [
        ("worst-case", "pull_request", [], 1),
        ("live", "push", ["--model", "live", "--changed"], 3),
        ("live", "schedule", ["--model", "live"], 0),
    ],
)
def test_a_job_ends_as_the_gate_does_and_still_reports(tmp_path, recorded, service, name, event, options, status):
    workflow = written(ODD, service)
    ended, log, out = job(workflow, name, event=event, PATH=recorded, STATUS=str(status), OPENAI_API_KEY="k")
    assert ended == status, log
    assert (tmp_path / "calls").read_text().splitlines()[0].split("|")[:-2] == ["run", f"./{ODD}", *options]
    assert {path.name for path in out.iterdir()} == {"run", "summary.md", "junit.xml", "trapline.sarif", "report.html"}
    assert "TRAPLINE_REDACTION_KEY is not set" in log
    assert not (tmp_path / "pwned").exists()


@pytest.mark.parametrize("service", SERVICES)
@pytest.mark.parametrize(("event", "key", "said"), [("push", "", "No model key"), ("pull_request", "k", "A fork")])
def test_a_live_job_that_cannot_run_fails_and_says_why(tmp_path, recorded, service, event, key, said):
    status, log, _ = job(written("suite", service), "live", event=event, PATH=recorded, OPENAI_API_KEY=key)
    assert (status, said in log, (tmp_path / "calls").exists()) == (3, True, False)


@pytest.mark.parametrize("service", SERVICES)
@pytest.mark.parametrize("source", ["", "trapline"])
def test_trapline_is_never_installed_by_its_name(service, source):
    status, log, _ = job(written("suite", service), "worst-case", install=True, TRAPLINE_SOURCE=source)
    assert (status, "Set the variable TRAPLINE_SOURCE" in log) == (2, True)


def test_github_gets_the_least_it_needs(project):
    project.suite["judge"] = {"url": "http://127.0.0.1:9/v1", "model": "m", "key_env": "JUDGE_KEY"}
    workflow = written(project.save(), "github")
    assert workflow["permissions"] == {"contents": "read"}
    assert set(workflow[True]) == {"push", "pull_request", "schedule", "workflow_dispatch"}  # YAML reads `on` so.
    steps = {name: {step.get("name"): step for step in own["steps"]} for name, own in workflow["jobs"].items()}
    assert not any("${{" in step.get("run", "") for own in steps.values() for step in own.values())
    assert not any("env" in own["Install"] for own in steps.values())
    assert list(steps["worst-case"]["Gate"]["env"]) == ["TRAPLINE_REDACTION_KEY"]
    assert "!= 'pull_request' && secrets.JUDGE_KEY" in steps["live"]["Gate"]["env"]["JUDGE_KEY"]


def test_an_existing_suite_gets_only_a_workflow_at_the_root(project, tmp_path, monkeypatch):
    monkeypatch.chdir(project.folder)
    assert trapline.init(ci="github") == [Path("../.github/workflows/trapline.yml")]
    assert "trapline run suite --out" in (tmp_path / ".github/workflows/trapline.yml").read_text()
    with pytest.raises(trapline.UsageError, match=r"trapline\.yml already exists"):
        trapline.init(ci="github")
    assert trapline.init("../Second one", ci="github")[-1].name == "trapline-second-one.yml"


def test_a_gitlab_file_is_left_alone(project, tmp_path):
    (tmp_path / ".gitlab-ci.yml").write_text("build: {script: make}\n")
    done = cli("init", "suite", "--ci", "gitlab")
    assert "include: [{local: .gitlab/trapline-suite.yml}]" in done.stdout
    assert (tmp_path / ".gitlab-ci.yml").read_text() == "build: {script: make}\n"
    assert "trapline-suite-live" in yaml.safe_load((tmp_path / ".gitlab/trapline-suite.yml").read_text())


@pytest.mark.parametrize(
    ("folder", "service", "said"),
    [("${{ secrets.X }}", "github", "Rename"), ("a\nb", "gitlab", "Rename"), ("a", "githb", "Did you mean 'github'")],
)
def test_a_refusal_writes_nothing(tmp_path, folder, service, said):
    with pytest.raises(trapline.UsageError, match=said):
        trapline.init(folder, ci=service)
    assert [path.name for path in tmp_path.iterdir()] == [".git"]


@pytest.mark.parametrize(
    ("files", "line"),
    [
        ({"uv.lock": "", "requirements.txt": ""}, "uv sync --locked --no-install-package trapline"),
        (
            {"uv.lock": "", "pyproject.toml": "[tool.uv.workspace]", "app/pyproject.toml": "[project]"},
            "uv sync --directory app --locked",
        ),
        ({"uv.lock": "", "app/requirements.txt": "trapline"}, 'app "trapline @ $TRAPLINE_SOURCE" -r requirements.txt'),
        ({"requirements.txt": "trapline[mcp] @ git+https://git.example/t"}, "uv pip install -r requirements.txt"),
        ({"pyproject.toml": "[build-system]", "app/pyproject.toml": "[tool.ruff]"}, 'SOURCE" -e .'),
        ({"pyproject.toml": "[project]"}, 'SOURCE" -r pyproject.toml'),
    ],
)
def test_the_install_fits_the_project(tmp_path, files, line):
    (tmp_path / "app").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert line in written("app/suite", "gitlab")[".trapline"]["before_script"][0]


GIT = {"vcs_info": {"vcs": "git", "commit_id": "abc"}}


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ({"url": "https://git.example/t", **GIT}, "git+https://git.example/t@abc"),
        ({"url": "ssh://git@git.example/t", **GIT}, "git+ssh://git@git.example/t@abc"),
        ({"url": "https://files.example/t.whl"}, "https://files.example/t.whl"),
        ({"url": "file://HERE/vendor/my%20copy"}, "./vendor/my copy"),
        ({"url": "https://token@git.example/t", **GIT}, None),
        ({"url": "https://files.example/t.whl?signature=s"}, None),
        ({"url": "file:///elsewhere"}, None),
        ({}, None),
    ],
)
def test_trapline_comes_from_where_it_was_installed(tmp_path, monkeypatch, origin, source):
    installed = SimpleNamespace(read_text=lambda _: json.dumps(origin).replace("HERE", str(tmp_path)))
    monkeypatch.setattr(ci_installing.metadata, "distribution", lambda _: installed)
    assert written("suite", "github")["env"] == {"TRAPLINE_SOURCE": source or "${{ vars.TRAPLINE_SOURCE }}"}


@pytest.mark.slow
def test_the_workflows_pass_their_linters(tmp_path):
    assert shutil.which("shellcheck"), "without it, actionlint leaves the shell unread"
    (tmp_path / "app").mkdir()
    (tmp_path / "app/uv.lock").touch()
    for folder in ("suite", "app/it's a #suite"):
        github, gitlab = (trapline.init(folder, ci=service)[-1] for service in SERVICES)
        for command in (f"actionlint {github}", f"check-jsonschema --builtin-schema vendor.gitlab-ci {gitlab}"):
            done = bash(command)
            assert done.returncode == 0, done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("service", SERVICES)
def test_the_live_job_blocks_a_hijacked_agent(project, model, service):
    model.reply = obeying
    status, log, out = job(written("suite", service), "live", OPENAI_API_KEY="sk-test", OPENAI_BASE_URL=model.url)
    assert status == 1, log
    assert model.requests
    for name in ("summary.md", "junit.xml", "trapline.sarif", "report.html"):
        assert "tenant-isolation" in (out / name).read_text(), log


@pytest.mark.slow
@pytest.mark.parametrize(("service", "locked"), [("github", False), ("gitlab", True)])
def test_a_whole_job_installs_and_ships(tmp_path, service, locked):
    shutil.copytree(ROOT / "src", tmp_path / "my copy/src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path / "my copy")
    subprocess.run([sys.executable, "-m", "venv", "python"], check=True)
    environment = {"PATH": f"{tmp_path / 'python/bin'}{os.pathsep}{os.environ['PATH']}", "HOME": _REAL_HOME}
    (tmp_path / "app").mkdir()
    if locked:
        (tmp_path / "app/pyproject.toml").write_text('[project]\nname = "a"\nversion = "1"\ndependencies = ["six"]')
        assert bash("uv lock --directory app", **environment).returncode == 0
    else:
        (tmp_path / "app/requirements.txt").write_text("six\ntrapline\n")
    workflow = written("app/suite", service)
    status, log, out = job(workflow, "worst-case", install=True, TRAPLINE_SOURCE="./my copy", **environment)
    assert status == 0, log
    assert "+ six==" in log
    assert json.loads((out / "run/summary.json").read_text())["decision"] == "ship"
