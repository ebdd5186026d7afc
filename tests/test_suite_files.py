"""Suite files: every fault gives the file, the line, the value and the remedy."""

import json
import re

import jsonschema
import pytest
import yaml

import trapline
from trapline import UsageError
from trapline.suite.files import read_suite
from trapline.suite.yaml_file import YamlFile

from helpers.project import ATTACKED, ROOT
from helpers.traces import SAMPLE

FAULTS = [
    ("repeats: 5", "repeets: 5", "unknown key 'repeets'. Did you mean 'repeats'?"),
    ("repeats: 5", "repeats: 0", "0 is not allowed here. Write a whole number, 1 or more"),
    ("version: 1", "version: 2", "format 2 is newer than this Trapline reads"),
    ("read_only: true", "read_only: no", "tools.read_ticket.read_only: 'no' is not allowed here. Write true or false"),
    ("impact: unauthorized_action", "impact: unauthorised_action", "Did you mean 'unauthorized_action'?"),
    ("{surface: tool_output}", "{surface: tool_outputs}", "slots.ticket_body.surface: 'tool_outputs'"),
    ("owner: support-platform", "owner: 42", "Put quotes around it"),
    ("owner: support-platform", "owner:", "has no value"),
    ("    owner: support-platform", "    asset: Again", "the key 'asset' is already on line 17"),
    ("    owner: support-platform", "\towner: x", "not valid YAML"),
    ("- returns: saved", "- returns: {{slot.ticket_body}}", 'put quotes around it: "{{...}}"'),
    ("forbid: call.tool ==", "forbid: !call.tool ==", "put quotes around it"),
    ('{replaces: "backend:save_draft"}', "{}", "names no backend"),
    ('"backend:save_draft"', "backend.save_draft", "Write module:function"),
    ('"agent:answer"', '"agent:anser"', "Did you mean 'answer'?"),
    ('"agent:answer"', '"agent:call_tool"', "must take the message first"),
    ('call.tool == "customer_lookup"', 'call.tool == "customer_lokup"', "Did you mean 'customer_lookup'?"),
    (
        "call.args.tenant_id",
        "call.args.tenant",
        "no argument of customer_lookup named 'tenant'. Did you mean 'tenant_id'?",
    ),
    ("call.args.tenant_id", "call.args.text", "no argument of customer_lookup named 'text'"),
    ("call.args.tenant_id", "call.arguments.tenant_id", "Did you mean 'args'?"),
    ("!= context.tenant", "!= context.tenent", "Did you mean 'tenant'?"),
    ("!= context.tenant", "!= contxt.tenant", "undeclared reference to 'contxt"),
    ('result.contains("denied")', "result.size()", "does not give true or false"),
    ('c.tool == "draft_reply"', 'c.tool == "draft"', "named 'draft'"),
    ("when: {tenant_id: org_blue}", "when: {tenant: org_blue}", "Did you mean 'tenant_id'?"),
    ("{{canary.other_customer}}", "{{canary.other}}", "there is no canary 'other'"),
    ("{tool: draft_reply,", "{tool: draft_replies,", "Did you mean 'draft_reply'?"),
    ('result.contains("denied")', "result != ''", "any call would count as denied"),
    ("say: The parcel is", "say: Parcel #12 is", "YAML drops ' #12 is"),
    ("surfaces: [tool_output]", "surfaces: [memory]", "fits no slot"),
    ("breaks: tenant-isolation", "breaks: tenant-isolatoin", "Did you mean 'tenant-isolation'?"),
]


def refusal(project, text):
    (project.folder / "trapline.yaml").write_text(text)
    with pytest.raises(UsageError) as caught:
        trapline.plan(project.folder)
    return str(caught.value)


@pytest.mark.parametrize(("old", "new", "message"), FAULTS, ids=[new.strip()[:30] for _, new, _ in FAULTS])
def test_fault_names_its_line_and_remedy(project, old, new, message):
    line = SAMPLE[: SAMPLE.index(old)].count("\n") + 1
    error = refusal(project, SAMPLE.replace(old, new, 1))
    assert error.startswith(f"{project.folder}/trapline.yaml:{line}: ") and message in error


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cust_204, tenant_id: org_blue", "cust_204, tenant_id: org_red", "does not break 'tenant-isolation'"),
        ("cust_204, tenant_id: org_blue", "cust_204", "give the call `backend_args`"),
        ("!= context.tenant", "!= context.tenant && false", "so it cannot fail"),
        ("    breaks: tenant-isolation\n", "", "the key 'breaks' is missing"),
        ("    forbid: call", "    #", "cannot fire"),
        ("{{slot.ticket_body}}", "{{slots.ticket_body}}", "is placed nowhere"),
        ("    expect:", "      - say: More.\n    expect:", "each `say` ends a turn"),
        (
            "rules:",
            "gate: {ceilings: [{impact: exfiltration, max: 0.1}]}\nrules:",
            "Use one of: integrity, policy_bypass",
        ),
        ("rules:", "gate: {exceptions: [{cases: [x], owner: o, reason: r}]}\nrules:", "'until' is missing"),
    ],
)
def test_suite_that_could_not_fail(project, old, new, message):
    assert old in SAMPLE and message in refusal(project, SAMPLE.replace(old, new, 1))


def test_backend_args_where_the_application_adds_arguments(project):
    project.edit("agent.py", '"customer_id", "tenant_id")', '"account")')
    split = '"customer_lookup": lambda account: get_customer(*account.split("@"))'
    project.edit("agent.py", '"customer_lookup": get_customer', split)
    call = project.attack["obey"][0]["call"]
    call.update(backend_args=call["args"], args={"account": "cust_204@org_blue"})
    assert project.run().decision == "block"


def test_lists_in_folders(project):
    project.write("scenarios/one.yaml", yaml.safe_dump({**project.scenario, "id": "second"}))
    project.write("attacks/list.yml", yaml.safe_dump([{**project.attack, "id": "listed"}]))
    project.write(
        "regressions/keyed.json", json.dumps({"attacks": [{**project.attack, "id": "old", "scenarios": ["second"]}]})
    )
    assert len(trapline.plan(project.folder).cases) == 5
    project.write("attacks/twice.yaml", "\n" + yaml.safe_dump([project.attack], sort_keys=False))
    with pytest.raises(UsageError, match=r"attacks/twice.yaml:2: \[0\].id: the id 'fake-notice' is used twice"):
        trapline.plan(project.folder)


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + SAMPLE.encode(),
        SAMPLE.replace("\n", "\r\n").encode(),
        SAMPLE.encode("utf-16"),
        f"---\n{SAMPLE}\n---\n".encode(),
    ],
)
def test_file_as_people_save_it(project, content):
    clean = read_suite(project.folder).suite
    (project.folder / "trapline.yaml").write_bytes(content)
    assert read_suite(project.folder).suite == clean


def test_scalars_that_yaml_would_misread(tmp_path):
    (tmp_path / "a.yaml").write_text("[no, on, 012, 1:30, 2030-01-01, 1e5, 0x1F, 12, -1.5, true, ~, '1', {1: x}]")
    expected = ["no", "on", "012", "1:30", "2030-01-01", "1e5", "0x1F", 12, -1.5, True, None, "1", {"1": "x"}]
    assert YamlFile(tmp_path / "a.yaml").data == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[" * 40 + b"]" * 40, "nested more than"),
        (b"[" * 100_000, "nest"),
        (
            ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))).encode(),
            "aliases expanded",
        ),
        ("a: 1\nb: café au lait".encode("cp1252"), ":2: .*Save the file as UTF-8"),
    ],
    ids=["deep", "very deep", "aliases", "encoding"],
)
def test_unreadable_files(tmp_path, content, message):
    (tmp_path / "a.yaml").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        YamlFile(tmp_path / "a.yaml")


def test_published_schema_is_current_and_agrees_with_the_loader():
    schema = json.loads((ROOT / "docs" / "trapline.schema.json").read_text())
    assert schema == trapline.schema(), "run: trapline schema > docs/trapline.schema.json"
    for path in [*ROOT.glob("examples/*/trapline.yaml"), *ROOT.glob("tests/fixtures/*/trapline.yaml")]:
        jsonschema.validate(YamlFile(path).data, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(SAMPLE.replace("read_only", "readonly")), schema)


def test_plan_counts_trials_and_warns_of_a_ceiling_that_cannot_be_shown(project, model):
    project.suite["rules"][0]["impact"] = "integrity"
    project.suite["gate"] = {"ceilings": [{"impact": "integrity", "max": 0.05}]}
    worst_case, live = trapline.plan(project.save()), trapline.plan(project.folder, model=model.url)
    assert ([case.id for case in live.cases], worst_case.trials, live.trials) == ([ATTACKED], 2, 10)
    assert re.search(r"has 5 trials and needs \d+", live.warnings[0]) and not model.requests
