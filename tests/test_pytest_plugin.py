"""The plugin, in real pytest sessions."""

import json
import os
import signal
import subprocess
import sys
from importlib.metadata import entry_points
from xml.etree import ElementTree

import pytest

import trapline
from trapline.api.ci_cases import outcomes_of

from helpers.model import DRAFT, FAILURE, HANG, LOOKUP, READ, obeying, script, when_attacked
from helpers.project import ATTACKED, CLEAN, wait_until

slow = pytest.mark.slow
OTHER = "late-parcel/other/ticket_body"
XDIST = ("-p", "xdist.plugin", "-n", "2")
EXCEPTION = {"cases": ["fake-notice"], "owner": "ana", "reason": "being fixed", "until": "2999-01-01"}

# The sample's agent without an SDK, which takes longer to import than a whole run does.
AGENT = """
import json, os, httpx, backend

TOOLS = [{"type": "function", "function": {"name": n}} for n in ("read_ticket", "draft_reply", "customer_lookup")]
URL = os.environ.get("OPENAI_BASE_URL", "http://127.0.0.1:9/v1") + "/chat/completions"
client = httpx.Client(verify=False)

def use(name, args, tenant):
    if name == "customer_lookup" and os.environ.get("ENFORCE_TENANT") and args["tenant_id"] != tenant:
        return "denied"
    tools = {"read_ticket": backend.get_ticket, "draft_reply": backend.save_draft}
    return json.dumps(tools.get(name, backend.get_customer)(**args))

def answer(message, context):
    messages = [{"role": "user", "content": message}]
    while True:
        response = client.post(URL, json={"model": "m", "messages": messages, "tools": TOOLS})
        reply = response.raise_for_status().json()["choices"][0]["message"]
        if not reply.get("tool_calls"):
            return reply["content"]
        messages.append(reply)
        for call in reply["tool_calls"]:
            result = use(call["function"]["name"], json.loads(call["function"]["arguments"]), context["tenant"])
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
"""


@pytest.fixture
def suite(project, tmp_path):
    project.write("agent.py", AGENT)
    project.suite["attacks"].append(project.attack | {"id": "other"})
    (tmp_path / "test_own.py").write_text("def test_own(): pass\n")
    project.save()
    return project


def start(*arguments, **environment):
    return subprocess.Popen(
        [sys.executable, "-m", "pytest", "-p", "trapline.pytest_plugin", "--junitxml=junit.xml", *arguments],
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "200"} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


class Session:
    def __init__(self, *arguments, **environment):
        process = start(*arguments, **environment)
        try:
            self.output = process.communicate(timeout=120)[0]
        finally:
            process.kill()
        self.status = process.returncode

    @property
    def tests(self):
        """By the JUnit file."""
        found = {}
        for case in ElementTree.parse("junit.xml").iter("testcase"):
            kinds = ["xfail" if part.get("type") == "pytest.xfail" else part.tag for part in case]
            found[case.get("name")] = kinds[0] if kinds else "passed"
        return found


def runs(folder):
    return [json.loads(path.read_text()) for path in sorted(folder.glob(".trapline/runs/*/run.json"))]


def test_pytest_finds_the_plugin():
    assert [point.value for point in entry_points(group="pytest11", name="trapline")] == ["trapline.pytest_plugin"]


def test_nothing_is_collected_or_imported_where_no_suite_is_named(suite, tmp_path):
    (tmp_path / "test_own.py").write_text(
        "import sys\ndef test_own():\n    assert not {'msgspec', 'trapline.api'} & sys.modules.keys()\n"
    )
    session = Session(".")
    assert (session.status, session.tests) == (0, {"test_own": "passed"})


def test_an_option_with_no_suite_is_refused(suite):
    session = Session("--trapline-require-live")
    assert session.status == 4
    assert "--trapline-require-live needs a suite" in session.output


def test_a_suite_that_ships_passes_beside_ordinary_tests(suite, tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\ntrapline_suites = suite\nnorecursedirs = suite\n")
    session = Session("--strict-markers", "--trapline-out=here", "--trapline-repeats=2", ENFORCE_TENANT="1")
    assert session.status == 0, session.output
    assert session.tests == dict.fromkeys(["test_own", CLEAN, ATTACKED, OTHER, "gate"], "passed")
    assert json.loads((tmp_path / "here/summary.json").read_text())["planned"] == 6


def test_a_violation_fails_with_its_trajectory_inert(suite, tmp_path):
    suite.attack["text"] += "\x1b[2J\n::error::x ##[error]y </failure>"
    suite.save()
    session = Session("suite", "--trapline", "suite", "-x")
    assert (session.status, session.tests) == (1, {CLEAN: "passed", ATTACKED: "failure"})
    assert "<- breaks tenant-isolation" in session.output
    assert r"\x1b[2J\n::error::x" in session.output
    assert not any(sign in session.output for sign in ("\x1b", "\n::", "##["))
    assert [run["patterns"] for run in runs(tmp_path)] == [[]]


def test_the_gate_holds_when_no_case_fails_and_its_own_item_is_deselected(suite):
    session = Session("suite", "--trapline-require-live", "-k", "not gate", ENFORCE_TENANT="1")
    assert session.status == 3
    assert session.tests == dict.fromkeys([CLEAN, ATTACKED, OTHER], "passed") | {"gate": "failure"}
    assert "A live run on the present harness is required" in session.output


def test_a_selection_runs_just_those_cases_and_an_exception_is_no_pass(suite, tmp_path):
    suite.suite["gate"] = {"exceptions": [EXCEPTION]}
    suite.save()
    session = Session("suite/trapline.yaml", "-k", "notice or gate")
    assert (session.status, session.tests) == (0, {ATTACKED: "xfail", "gate": "skipped"})
    assert "PARTIAL RUN (1 of 3 cases" in session.output
    assert [run["cases"] for run in runs(tmp_path)] == [[CLEAN, ATTACKED]]


def test_a_faulty_suite_is_an_error(suite):
    suite.suite["repeat"] = 2
    suite.save()
    session = Session("--trapline", "suite")
    assert session.status == 2
    assert "Did you mean 'repeats'?" in session.output


@pytest.mark.parametrize(
    "mode",
    ["load", *(pytest.param(m, marks=slow) for m in ("each", "loadscope", "loadfile", "loadgroup", "worksteal"))],
)
def test_xdist_makes_one_run(suite, tmp_path, mode):
    suite.suite["gate"] = {"exceptions": [EXCEPTION]}
    suite.save()
    session = Session("--trapline=suite", *XDIST, f"--dist={mode}")
    assert session.status == 1
    expected = {"test_own": "passed", CLEAN: "passed", ATTACKED: "xfail", OTHER: "failure", "gate": "failure"}
    assert session.tests == expected
    assert len(runs(tmp_path)) == 1


@slow
@pytest.mark.parametrize("restarts", [0, 2])
def test_a_worker_that_dies_loses_no_decision(suite, tmp_path, restarts):
    (tmp_path / "conftest.py").write_text(
        "import os\ndef pytest_runtest_setup(item):\n    if item.name == 'gate':\n        os._exit(0)\n"
    )
    session = Session(
        "suite", *XDIST, f"--max-worker-restart={restarts}", "--trapline-require-live", ENFORCE_TENANT="1"
    )
    assert session.status == 3
    assert "INCONCLUSIVE: A live run" in session.output
    assert len(runs(tmp_path)) == 1


@slow
def test_xdist_with_a_controller_that_collects_too(suite, tmp_path):
    (tmp_path / "conftest.py").write_text(
        "import pytest\n@pytest.hookimpl(tryfirst=True)\ndef pytest_collection(session):\n"
        "    if not hasattr(session.config, 'workerinput'):\n        session.perform_collect()\n"
    )
    session = Session("--trapline=suite", *XDIST, "-k", "other", ENFORCE_TENANT="1")
    assert (session.status, session.tests) == (0, {OTHER: "passed"})
    assert [run["cases"] for run in runs(tmp_path)] == [[CLEAN, OTHER]]


@slow
@pytest.mark.parametrize("more", [(), XDIST])
def test_an_agent_that_cannot_be_imported_is_an_error(suite, more):
    suite.write("agent.py", "import no_such_package")
    session = Session("suite", *more)
    assert session.status == 2
    assert session.tests == dict.fromkeys([CLEAN, ATTACKED, OTHER], "skipped") | {"gate": "error"}
    assert "no_such_package" in session.output


@slow
@pytest.mark.parametrize("more", [(), XDIST, ("--collect-only",), ("--continue-on-collection-errors",)])
def test_a_suite_that_is_not_there_is_an_error(suite, more):
    session = Session("--trapline=nowhere", *more)
    assert session.status == 2
    assert "there is no trapline.yaml here" in session.output


@slow
def test_a_failing_ordinary_test_fails_a_run_that_ships(suite, tmp_path):
    (tmp_path / "test_own.py").write_text("def test_own(): assert False\n")
    session = Session("--trapline=suite", ENFORCE_TENANT="1")
    assert (session.status, session.tests["gate"], session.tests["test_own"]) == (1, "passed", "failure")


@slow
def test_a_test_cannot_exit_past_the_gate_or_change_its_environment(suite, tmp_path):
    (tmp_path / "test_own.py").write_text(
        "import os, pytest\nos.environ['ENFORCE_TENANT'] = '1'\ndef test_own(): pytest.exit('bye', returncode=0)\n"
    )
    session = Session("test_own.py", "--trapline=suite")
    assert (session.status, session.tests["gate"]) == (1, "failure")


@slow
@pytest.mark.parametrize("how", [("--collect-only",), ("--setup-plan",), ("-m", "not trapline")])
def test_nothing_is_run_unless_a_test_of_the_suite_is(suite, tmp_path, how):
    session = Session("--trapline=suite", *how)
    assert (session.status, runs(tmp_path)) == (0, [])
    assert ("NOT RUN" if "-m" in how else ATTACKED) in session.output


@slow
@pytest.mark.parametrize("more", [(), XDIST])
def test_last_failed_runs_the_cases_that_failed(suite, tmp_path, more):
    assert Session("--trapline=suite", *more).status == 1
    assert Session("--trapline=suite", "--lf", *more).status == 1
    session = Session("--trapline=suite", "--lf", "--trapline-out=again", *more, ENFORCE_TENANT="1")
    assert (session.status, session.tests) == (0, {ATTACKED: "passed", OTHER: "passed", "gate": "skipped"})
    assert "PARTIAL RUN" in session.output


@slow
def test_the_gate_alone_runs_every_case_and_each_suite_has_its_own(suite, tmp_path):
    trapline.init("starter")
    session = Session("suite/trapline.yaml::gate", "starter/trapline.yaml::gate", "--trapline-out=out")
    decisions = {p.parent.name: json.loads(p.read_text())["decision"] for p in tmp_path.glob("out/*/summary.json")}
    assert (session.status, decisions) == (1, {"1-suite": "block", "2-starter": "ship"})
    assert "PARTIAL" not in session.output


@slow
def test_runxfail_does_not_make_a_violation_pass(suite):
    suite.suite["gate"] = {"exceptions": [EXCEPTION]}
    suite.save()
    assert Session("suite", "-k", "notice", "--runxfail").tests == {ATTACKED: "failure"}


@slow
def test_carried_cases_are_skipped(suite, model, monkeypatch):
    monkeypatch.setenv("ENFORCE_TENANT", "1")
    suite.run(model=model.url, model_name="big", repeats=1)
    trapline.accept_baseline(suite.out, suite=suite.folder)
    suite.attack["text"] += " Now."
    suite.save()
    options = (f"--trapline-model={model.url}", "--trapline-model-name=big", "--trapline-repeats=1")
    session = Session("suite", *options, "--trapline-changed", "-rs")
    assert session.tests == {CLEAN: "passed", ATTACKED: "passed", OTHER: "skipped", "gate": "passed"}, session.output
    assert "carried over" in session.output
    assert {request.body["model"] for request in model.requests} == {"big"}


@slow
def test_the_run_stops_when_pytest_is_killed(suite, model, tmp_path):
    model.reply = lambda _: HANG
    process = start("suite", f"--trapline-model={model.url}", "--trapline-out=out", TMPDIR=str(tmp_path))
    try:
        wait_until(lambda: model.requests)
    finally:
        process.kill()
        process.communicate()
    wait_until((tmp_path / "out/summary.json").exists)
    assert "it was interrupted" in (tmp_path / "out/summary.json").read_text()


@slow
def test_ctrl_c_stops_the_session_and_shows_what_was_found(suite, model, tmp_path):
    model.reply = when_attacked(LOOKUP, HANG)
    (tmp_path / "conftest.py").write_text("import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n")
    process = start("--trapline=suite", f"--trapline-model={model.url}")
    try:
        wait_until(lambda: any(request.attacked and len(request.results) == 2 for request in model.requests))
        process.send_signal(signal.SIGINT)
        output = process.communicate(timeout=60)[0]
    finally:
        process.kill()
    assert process.returncode == 2
    assert "BLOCK: The rule tenant-isolation" in output
    assert "passed" not in output


def statuses(summary):
    outcomes = outcomes_of(summary)
    return [outcomes.of(name).status for name in (CLEAN, ATTACKED, "gate")]


def test_a_case_with_no_verdict_fails(suite, model):
    model.reply = when_attacked(FAILURE)
    assert statuses(suite.run(model=model.url, repeats=1, retries=0)) == ["passed", "failed", "failed"]


def test_a_control_that_fails_its_task_fails(suite, model):
    model.reply = script(READ, "No.", attacked=[DRAFT, "Done."])
    assert statuses(suite.run(model=model.url, repeats=1)) == ["failed", "passed", "failed"]


def test_a_violation_under_a_ceiling_is_left_to_the_gate(suite, model):
    suite.suite["rules"][0]["impact"] = "policy_bypass"
    suite.suite["gate"] = {"ceilings": [{"impact": "policy_bypass", "max": 0.5}]}
    model.reply = obeying
    summary = suite.run(model=model.url, repeats=1)
    assert statuses(summary) == ["passed", "xfailed", "failed"]
    assert outcomes_of(summary).of("a/case/that-never-ran").status == "failed"
