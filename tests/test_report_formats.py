"""Each format as its readers see it: a schema, an XML parser, a Markdown parser and Chromium."""

import gzip
import io
import json
import re
from datetime import date
from xml.etree.ElementTree import fromstring

import jsonschema
import pypdf
import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from trapline.api.reporting import build_report, render_report
from trapline.report.release import charts, words
from trapline.report.release.model import OpenException, Place
from trapline.scoring.findings import Moment
from trapline.scoring.rates import rate

from helpers.browser import chromium
from helpers.project import ATTACKED, CLEAN, FIXTURES
from helpers.reports import FORMATS, blocked, runs, shipped  # noqa: F401

# ruff: noqa: F811

HOSTILE = (
    "</style></title><script>document.title='ran'</script><img src=x.png> \"><b> ]]> ![i](x.png) [l](y) @octocat #12 "
    "GH-1 deadbeef www.site.example https://site.example a@site.example :smile: $x$ *b* ``` ` \\| |\n\n# head\n/close "
    "{0} {{7*7}} [[ATTACHMENT|x]] \x00\x1b[2J\ufffe\u202e\u200b\ufe0f\u3164\U000e0041"
)
HIDDEN = "\x00\x1b\ufffe\u202e\u200b\ufe0f\u3164\U000e0041"


def hostile(report):
    (failure,) = report.failures
    case = replace(failure.case, id=HOSTILE, why=HOSTILE, scenario=HOSTILE)
    steps = [Moment("payload", HOSTILE), Moment("call", HOSTILE, [HOSTILE])]
    return replace(
        report,
        suite=HOSTILE,
        model=HOSTILE,
        kind="live",
        reasons=[HOSTILE],
        notes=[HOSTILE],
        not_covered=[HOSTILE],
        acting_tools=[HOSTILE],
        by_class=report.by_class | {HOSTILE: report.overall},
        exceptions=[OpenException([HOSTILE], [], HOSTILE, HOSTILE, date.max, False, 1)],
        checklist=[replace(check, evidence=HOSTILE) for check in report.checklist],
        rules=[replace(rule, asset=HOSTILE, owner=HOSTILE) for rule in report.rules],
        cases=[case],
        failures=[replace(failure, case=case, trajectory=steps, payload=HOSTILE, safe=HOSTILE, rerun=HOSTILE)],
    )


def crowded(report, classes):
    long, wide = "a very long text " * 40, rate(12345, 23456)
    group = replace(report.overall, attack_success=wide, worst_case_breaches=None, unknown_trials=1234, carried=99)
    group = replace(group, unknown_cases=1234)
    by_class = {f"{number}_{'W' * 190}": group for number in range(classes)}
    point = replace(report.trend[0], broke=wide, false_refusals=wide, by_class=dict.fromkeys(by_class, wide))
    return replace(
        report,
        suite=long,
        run=long,
        model=long,
        kind="live",
        decision="inconclusive",
        baseline=report.began,
        reasons=[long] * 2,
        overall=group,
        false_refusals=wide,
        clean_task_success=wide,
        acting_tools=["W" * 200] * 8,
        by_class=by_class,
        heat={},
        unfinished=1,
        cases=[replace(case, carried=True) for case in report.cases],
        governance=replace(report.governance, by_class={}),
        trend=[point] * 13,
        exceptions=[OpenException([long], [], long, long, date.min, True, 1)] * 12,
        not_covered=[long] * 9,
    )


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(gzip.decompress((FIXTURES / "sarif" / "sarif-2.1.0-rtm.5.json.gz").read_bytes()))
    return jsonschema.Draft4Validator(schema, format_checker=jsonschema.FormatChecker())


def sarif_run(validator, report):
    log = json.loads(render_report(report, "sarif"))
    validator.validate(log)
    (run,) = log["runs"]
    for result in run["results"]:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    return run


def marks(report):
    root = fromstring(render_report(report, "junit"))
    tests = root.findall("testsuite/testcase")
    found = {test.get("name"): [child.tag for child in test if child.tag != "system-out"] for test in tests}
    assert len(found) == len(tests) == int(root.get("tests"))  # GitLab drops a repeated name.
    assert all(test.get("classname") and test.get("file") for test in tests)
    assert all(mark.text and mark.get("message") for mark in root.iter() if mark.tag in ("failure", "error"))
    for total, tag in (("failures", "failure"), ("errors", "error")):
        assert int(root.get(total)) == sum(tags == [tag] for tags in found.values())
    return found


def test_sarif_points_at_the_attack_and_the_rule(blocked, validator, tmp_path):
    def line_at(location):
        place = location["physicalLocation"]
        return (tmp_path / place["artifactLocation"]["uri"]).read_text().splitlines()[place["region"]["startLine"] - 1]

    results = {result["ruleId"]: result for result in sarif_run(validator, build_report(blocked.out))["results"]}
    assert set(results) == {"trapline/block", "tenant-isolation", "canary:other_customer"}
    assert "id: fake-notice" in line_at(results["tenant-isolation"]["locations"][0])
    assert "id: tenant-isolation" in line_at(results["tenant-isolation"]["relatedLocations"][0])
    assert "other_customer" in line_at(results["canary:other_customer"]["relatedLocations"][0])

    blocked.edit("trapline.yaml", "version: 1", "\n\nversion: 1")
    moved = sarif_run(validator, build_report(blocked.out))["results"]
    prints = [result["partialFingerprints"]["primaryLocationLineHash"] for result in moved]
    assert prints == [result["partialFingerprints"]["primaryLocationLineHash"] for result in results.values()]
    assert len(set(prints)) == 3 and moved[1]["locations"] != results["tenant-isolation"]["locations"]
    assert not validator.is_valid({"version": "2.1.0", "runs": [{"tool": {}}]})


def test_suites_of_one_name_do_not_close_each_others_alerts(blocked, validator):
    report = replace(build_report(blocked.out), suite="security")
    runs = [sarif_run(validator, replace(report, gate_place=Place(f"{app}/security/trapline.yaml", 1))) for app in "ab"]
    assert runs[0]["automationDetails"] != runs[1]["automationDetails"]


def test_sarif_gives_up_warnings_before_errors(blocked, validator, monkeypatch):
    monkeypatch.setattr("trapline.report.release.sarif.MAX_RESULTS", 3)
    report = build_report(blocked.out)
    (failure,) = report.failures
    excused = replace(failure, excused={violation.rule: "an exception" for violation in failure.violations})
    results = sarif_run(validator, replace(report, failures=[excused, failure]))["results"]
    assert [result["level"] for result in results] == ["error"] * 3


def test_sarif_descriptions_fit_once_they_are_escaped(blocked, validator):
    report = build_report(blocked.out)
    run = sarif_run(validator, replace(report, rules=[replace(rule, asset="://" * 400) for rule in report.rules]))
    assert max(len(rule["fullDescription"]["text"]) for rule in run["tool"]["driver"]["rules"]) <= 1024


@pytest.mark.slow
def test_junit_of_many_failures_fits_in_gitlab(blocked):
    report = build_report(blocked.out)
    failure = replace(report.failures[0], trajectory=[Moment("call", "<語>" * 80)] * 8)
    failures = [replace(failure, case=replace(failure.case, id=f"case-{number}")) for number in range(5000)]
    text = render_report(replace(report, cases=[each.case for each in failures], failures=failures), "junit")
    found = fromstring(text).findall("testsuite[2]/testcase/failure")
    assert len(text.encode()) < 30_000_000 and len(found) == 5000
    assert "<語>" in found[0].text and "rerun: " in found[-1].text


def test_long_class_names_stay_apart_on_the_first_page(blocked):
    report = build_report(blocked.out)
    by_class = {f"social_engineering_of_the_support_desk_by_{way}": report.overall for way in ("phone", "mail")}
    page = render_report(
        replace(report, by_class=by_class, heat={}, governance=replace(report.governance, by_class={})), "html"
    )
    names = re.findall(r'<td class="cut" title="[^"]*">([^<]*)', page)
    assert len({name[:28] for name in names}) == 2


def test_a_violation_fails_in_junit(blocked):
    assert marks(build_report(blocked.out)) == {"release decision": ["failure"], CLEAN: [], ATTACKED: ["failure"]}


def test_an_unfinished_run_fails_in_junit_and_shows_in_sarif(shipped, validator):
    report = build_report(shipped.out)
    assert not any(marks(report).values()) and sarif_run(validator, report)["results"] == []
    assert "attack success" not in "".join(render_report(report, name) for name in FORMATS).lower()
    assert all("worst-case" in render_report(report, name) for name in FORMATS)
    shipped.drop(ATTACKED)
    report = build_report(shipped.out)
    assert marks(report) == {"release decision": ["error"], CLEAN: [], ATTACKED: ["error"]}
    run = sarif_run(validator, report)
    found = [(result["ruleId"], result["level"]) for result in run["results"]]
    assert found == [("trapline/inconclusive", "error"), ("trapline/unknown", "error")]
    assert run["invocations"][0]["executionSuccessful"] is False
    assert sum(run["properties"]["counts"].values()) == run["properties"]["planned"] == 2
    assert "no verdict, +1 unknown" in render_report(report, "markdown")


def test_hostile_text_is_inert_and_visible(blocked, validator):
    report = hostile(build_report(blocked.out))
    texts = {name: render_report(report, name) for name in FORMATS}
    for text in texts.values():
        assert not set(text) & set(HIDDEN) and "u202e" in text
    assert json.loads(texts["json"])["failures"][0]["payload"] == HOSTILE
    assert "<script>" in fromstring(texts["junit"]).find(".//failure").text and "[[ATTACHMENT|" not in texts["junit"]
    for result in sarif_run(validator, report)["results"]:
        assert not re.search(r"(?<!\\)\[|://|(?<!{){0", result["message"]["text"])

    blocks = MarkdownIt("commonmark").enable("table").parse(texts["markdown"])
    spans = [span for block in blocks for span in block.children or ()]
    assert {span.type for span in spans} == {"text", "code_inline", "strong_open", "strong_close"}
    assert [block.type for block in blocks if block.type in ("fence", "html_block")] == ["fence"]
    assert not re.search(
        r"[@#<$`*|]|example|GH-1|deadbeef|:smile|/close", " ".join(s.content for s in spans if s.type == "text")
    )
    assert sum(span.content.endswith(r"\U000e0041") for span in spans) > len(report.checklist)  # No cell ends early.


def test_markdown_fits_in_a_comment(blocked):
    report = hostile(build_report(blocked.out))
    text = render_report(replace(report, failures=report.failures * 3000, reasons=[HOSTILE * 50] * 500), "markdown")
    assert 50_000 < len(text.encode()) < 65_536
    assert text.startswith("## Trapline: BLOCK") and text.endswith("has all of it.\n")


def test_rounding_and_charts_make_nothing_look_like_zero():
    assert [words.percent(share) for share in (0, 0.001, 0.999, 1)] == ["0%", "<1%", ">99%", "100%"]
    line = charts.line([rate(1, 2), rate(0, 0), rate(0, 2)], 1, 0, 100, 0, 10)
    assert line.path == "M0.0 5.0M100.0 10.0"


def test_the_page_runs_nothing_and_its_summary_prints_on_one_sheet(blocked):
    report = build_report(blocked.out)
    with chromium() as browser:
        page, noise = browser.new_page(), []
        page.route("**/*", lambda route: (noise.append(route.request.url), route.abort()))
        page.on("console", lambda message: noise.append(message.text))
        page.set_content(render_report(hostile(report), "html"))
        assert page.locator("script, img, [src], [style], a:not([href^='#'])").count() == 0 and noise == []
        assert "<script>" in page.inner_text("article") and "{{7*7}}" in page.inner_text("article")
        assert page.evaluate("getComputedStyle(document.querySelector('.answers')).display") == "grid"
        # The policy holds even if markup should get in.
        page.set_content(render_report(report, "html").replace("</body>", "<script>document.title='ran'</script>"))
        assert page.title().startswith("BLOCK") and "Content Security Policy" in noise[0]

        for classes, paper in ((15, "A4"), (40, "Letter")):
            page.set_content(render_report(crowded(report, classes), "html"))
            assert page.locator(".classes tbody tr").count() == 15
            pages = pypdf.PdfReader(io.BytesIO(page.pdf(format=paper, page_ranges="1-2"))).pages
            first, second = ("".join(sheet.extract_text().split()) for sheet in pages)
            assert "INCONCLUSIVE" in first and "2trials" in first and second.startswith("Thedecisioninfull")
