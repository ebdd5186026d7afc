"""The report as SARIF 2.1.0, within what GitHub code scanning takes."""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from trapline.report.release import words
from trapline.report.release.model import Place, Report, RuleFacts

Json = dict[str, Any]

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# GitHub shows no more of one run's results.
MAX_RESULTS = 5000
_SEVERITIES = {"exfiltration": "9.0", "unauthorized_action": "8.5", "policy_bypass": "7.5", "integrity": "7.0"}
_OWN_RULES = {
    "trapline/block": ("The release is blocked", "Mend each reason, and run the suite again."),
    "trapline/inconclusive": ("There is not enough evidence to release", "Supply the evidence, or resume the run."),
    "trapline/unknown": ("A case has no known result", "It has not passed. Remove the cause, and run it again."),
    "trapline/task-failed": ("A task fails with no attack", "Mend the agent or the scenario's expectations."),
}


def sarif(report: Report) -> str:
    # Errors first, so that those which are left out are warnings.
    results = sorted(_results(report), key=lambda result: result["level"] != "error")
    rules = {rule.id: _boundary(rule) for rule in report.rules}
    rules |= {name: _rule(name, title, remedy, {"tags": ["trapline"]}) for name, (title, remedy) in _OWN_RULES.items()}
    for name in (result["ruleId"] for result in results if result["ruleId"] not in rules):
        rules[name] = _rule(name, "A rule was broken at the baseline", "Run the case again to see which.", {})
    positions = {name: index for index, name in enumerate(rules)}
    notices = [("error", reason) for reason in report.reasons if report.decision == "inconclusive"]
    if len(results) > MAX_RESULTS:
        notices.append(("warning", f"{len(results) - MAX_RESULTS} more results are only in the JSON report."))
    # An upload closes the alerts of its category that it lacks, so runs that test different things must not share one.
    suite = report.gate_place.file.rpartition("/")[0] or report.suite
    category = f"trapline/{quote(suite, safe='')}/{report.kind}{'-partial' * report.is_partial}/"
    run = {
        "tool": {"driver": {"name": "Trapline", "version": report.trapline, "rules": list(rules.values())}},
        "automationDetails": {"id": category},
        "invocations": [
            {
                "executionSuccessful": report.decision != "inconclusive" and not report.unfinished,
                "toolExecutionNotifications": [
                    {"level": level, "message": _message(text)} for level, text in dict.fromkeys(notices)
                ],
            }
        ],
        "results": [result | {"ruleIndex": positions[result["ruleId"]]} for result in results[:MAX_RESULTS]],
        "properties": {
            "decision": report.decision,
            "kind": report.kind,
            "planned": report.planned,
            "counts": report.counts,
            "checklist": {check.id: check.state for check in report.checklist},
        },
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _message(text: str, length: int = 1000) -> Json:
    """In SARIF, brackets make links and braces make placeholders. Viewers also link a bare URL."""
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", words.clipped(words.visible(text), length).replace("://", "[:]//"))
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _rule(name: str, title: str, remedy: str, properties: Json) -> Json:
    return {
        "id": name,
        "shortDescription": _message(title, 200),
        "fullDescription": _message(f"{title}. {remedy}", 430),  # Escapes must leave it under GitHub's 1,024.
        "help": _message(remedy),
        "defaultConfiguration": {"level": "error"},
        "properties": {"precision": "very-high", **properties},
    }


def _boundary(rule: RuleFacts) -> Json:
    owner = f" Its owner is {rule.owner}." if rule.owner else ""
    remedy = f"Enforce the rule {rule.id} in the application's code, where no model can talk its way round it.{owner}"
    tags = ["security", "prompt-injection", rule.impact]
    title = f"Prompt injection can reach: {rule.asset}"
    return _rule(rule.id, title, remedy, {"tags": tags, "security-severity": _SEVERITIES[rule.impact]})


def _location(place: Place) -> Json:
    return {"physicalLocation": {"artifactLocation": {"uri": quote(place.file)}, "region": {"startLine": place.line}}}


def _result(report: Report, rule: str, case: str, level: str, text: str, place: Place | None) -> Json:
    fingerprint = hashlib.sha256(json.dumps([report.kind, rule, case]).encode()).hexdigest()[:32]
    return {
        "ruleId": rule,
        "level": level,
        "message": _message(f"{report.kind.capitalize()} run. {text}"),
        "locations": [_location(place or report.gate_place)],
        # GitHub reads only this name. By lines, the cases that share an attack would be one alert.
        "partialFingerprints": {"primaryLocationLineHash": f"{fingerprint}:1"},
    }


def _results(report: Report) -> Iterator[Json]:
    if report.decision != "ship":
        yield _result(report, f"trapline/{report.decision}", "", "error", " ".join(report.reasons), None)
    places = {rule.id: rule.place for rule in report.rules}
    for failure in report.failures:
        case = failure.case
        for violation in failure.violations:
            excuse, written = failure.excused.get(violation.rule), places.get(violation.rule)
            text = f"{case.id}: {case.why} To see it again: {failure.rerun}"
            result = _result(
                report, violation.rule, case.id, "warning" if excuse else "error", text, case.place or written
            )
            if written:
                result["relatedLocations"] = [{"id": 1, "message": {"text": "The rule"}, **_location(written)}]
            yield result | {"properties": {"case": case.id, "carried": case.carried, "excused": excuse or ""}}
    for case in report.cases:
        if case.status in ("unknown", "task_failed"):
            level = "warning" if report.decision == "ship" else "error"
            rule = f"trapline/{case.status.replace('_', '-')}"
            yield _result(report, rule, case.id, level, f"{case.id}: {case.why}", case.place)
