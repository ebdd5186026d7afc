"""The report as JUnit XML: a test for the decision, and one for each case."""

from collections import defaultdict
from datetime import UTC
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from msgspec.structs import replace

from trapline.report.release import words
from trapline.report.release.model import CaseOutcome, Failure, Report

_TOTALS = {"failures": "failure", "errors": "error", "skipped": "skipped"}
# GitLab reads no file of 30 MB, so later failures go without their steps.
_MAX_TRAJECTORIES = 500


def junit(report: Report) -> str:
    root, prefix = Element("testsuites", name=f"Trapline ({report.kind})"), f"trapline.{report.kind}"
    gate = _suite(root, report, prefix)
    properties = SubElement(gate, "properties")
    for name, value in [("decision", report.decision), ("planned", report.planned), *report.counts.items()]:
        SubElement(properties, "property", name=name, value=str(value))
    test = _test(gate, prefix, "release decision", report.gate_place.file, report.gate_place.line)
    if report.decision != "ship":
        _mark(test, "failure" if report.decision == "block" else "error", report.decision, report.reasons)
    checks = [f"{check.state}: {check.claim}. {check.evidence}" for check in report.checklist]
    verdict = [f"{words.meaning(report)}.", *report.reasons]
    SubElement(test, "system-out").text = _lines(
        [*verdict, words.model_note(report), words.trials_text(report), report.basis, *report.notes, *checks]
    )
    failures = {
        failure.case.id: failure if index < _MAX_TRAJECTORIES else replace(failure, trajectory=[])
        for index, failure in enumerate(report.failures)
    }
    scenarios = defaultdict(list)
    for case in report.cases:
        scenarios[case.scenario].append(case)
    for scenario, cases in scenarios.items():
        suite = _suite(root, report, name := f"{prefix}.{scenario}")
        for case in cases:
            place = case.place or report.gate_place
            _add_outcome(_test(suite, name, case.id, place.file, place.line), report, case, failures.get(case.id))
    for element in (root, *root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        element.attrib |= {name: str(len(element.findall(f".//{tag}"))) for name, tag in _TOTALS.items()}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(root: Element, report: Report, name: str) -> Element:
    began = f"{report.began.astimezone(UTC):%Y-%m-%dT%H:%M:%S}"
    return SubElement(root, "testsuite", name=_lines([name]), timestamp=began, time="0")


def _test(suite: Element, group: str, name: str, file: str, line: int) -> Element:
    named = {"classname": group, "name": name, "file": file, "line": str(line), "time": "0"}
    return SubElement(suite, "testcase", {key: _lines([value]) for key, value in named.items()})


def _add_outcome(test: Element, report: Report, case: CaseOutcome, failure: Failure | None) -> None:
    lines = [case.why]
    if failure:
        lines += [f"{step.kind}: {step.text}" for step in failure.trajectory] + [f"rerun: {failure.rerun}"]
    if case.status in ("violation", "task_failed"):
        _mark(test, "failure", case.status, lines)
    elif case.status == "unknown" and report.decision != "ship":
        _mark(test, "error", case.status, lines)
    elif case.status != "pass" or case.carried:
        # No pass, and no reason to fail a build that the gate lets through.
        _mark(test, "skipped", "carried" if case.status == "pass" else case.status, lines)
    elif case.conclusive < case.trials:
        SubElement(test, "system-out").text = _lines(lines)


def _mark(test: Element, tag: str, kind: str, lines: list[str]) -> None:
    """Some readers show only the message, and GitLab only the text."""
    SubElement(test, tag, type=kind, message=words.clipped(_lines(lines[:1]), 500)).text = _lines(lines)


def _lines(lines: list[str]) -> str:
    # GitLab and Jenkins take [[ATTACHMENT|path]] for a file to show.
    return "\n".join(map(words.visible, lines)).replace("[[ATTACHMENT|", r"[[ATTACHMENT\x7c")
