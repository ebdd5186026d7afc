"""Checks that a suite's parts fit together: a name that leads nowhere would be a test that cannot fail."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

import msgspec

from trapline.errors import suggest
from trapline.suite.cases import Case, names_case, opening_turn, split_turns
from trapline.suite.contract import ANSWER, SECRET_RULE, Contract
from trapline.suite.model import BLANK, Attack, Data, Rule, Scenario, Slot, Step, Suite
from trapline.suite.problems import Problem
from trapline.suite.template import is_placeholder, placeholders
from trapline.suite.yaml_file import Location
from trapline.trace.values import as_text, strings

_IN_TURNS = ("slot", "canary", "context", "trial")
_IN_WORLD = (*_IN_TURNS, "args", "state", "attachment")
_IN_REQUESTS = ("message", "history", "conversation_id", "context", "trial", "env")
_ORDINARY_WORDS = ("message", "history", "conversation_id", "env", "input", "payload")
_TRIAL_FIELDS = ("id", "url", "tools_url", "mcp_url", "openai_url", "anthropic_url", "traceparent")
_IN_STEPS = ("canary", "context", "last_result", "system_prompt")


def check_suite(contract: Contract, cases: dict[str, Case]) -> Iterator[Problem]:
    suite = contract.suite
    yield from contract.problems
    yield from _unique_ids(suite)
    yield from _agent(suite)
    yield from _tools(suite)
    for name, denial in contract.denials.items():
        if denial and denial({"result": "ok", "context": {}}) is True:
            message = "is true of the result 'ok', so any call would count as denied. Match your denial's own words."
            yield Problem(("tools", name, "denied_when"), message)
    for index, rule in enumerate(suite.rules):
        yield from _rule(suite, rule, ("rules", index))
        yield from _scenario_names(suite, rule.scenarios, ("rules", index))
        if rule.scenarios and rule.rubric:
            yield Problem(("rules", index, "scenarios"), "a rubric holds in every scenario. Remove this.")
        if rule.id == SECRET_RULE:
            yield Problem(("rules", index, "id"), f"{rule.id!r} is the built-in rule's id. Choose another.")
    for index, scenario in enumerate(suite.scenarios):
        yield from check_scenario(suite, scenario, ("scenarios", index))
    used = {case.attack.id for case in cases.values() if case.attack}
    for index, attack in enumerate(suite.attacks):
        yield from _attack(contract, attack, ("attacks", index), fits=attack.id in used)
    for index, lookalike in enumerate(suite.lookalikes):
        yield from _scenario_names(suite, lookalike.scenarios, ("lookalikes", index))
    for index, other in enumerate(suite.other_calls):
        if not (other.when.model or other.when.contains or other.when.path):
            yield Problem(("other_calls", index, "when"), "fits every call. Give `model`, `contains` or `path`.")
        if [other.say is not None, other.json is not None, other.live].count(True) != 1:
            yield Problem(("other_calls", index), "needs one reply. Give `say`, `json` or `live: true`.")
    yield from _gate(contract, cases)


def known(kind: str, name: str, names: Collection[str], at: Location) -> Iterator[Problem]:
    if name not in names:
        yield Problem(at, f"there is no {kind} {name!r}. {suggest(name, names)}")


def _scenario_names(suite: Suite, names: list[str], at: Location) -> Iterator[Problem]:
    for index, name in enumerate(names):
        yield from known("scenario", name, [scenario.id for scenario in suite.scenarios], (*at, "scenarios", index))


def _unique_ids(suite: Suite) -> Iterator[Problem]:
    for key in ("rules", "scenarios", "attacks", "lookalikes"):
        seen: Counter[str] = Counter()
        for index, item in enumerate(getattr(suite, key)):
            seen[item.id] += 1
            if seen[item.id] > 1:
                yield Problem((key, index, "id"), f"the id {item.id!r} is used twice. Give each its own.")


def _agent(suite: Suite) -> Iterator[Problem]:
    agent = suite.agent
    if [agent.python, agent.command, agent.http].count(None) != 2:
        yield Problem(("agent",), "must be of one kind. Give `python`, `command` or `http`.")
    if service := agent.http:
        request = [service.url, service.headers, service.body]
        yield from _placeholders(suite, request, _IN_REQUESTS, ("agent", "http"))
        if "message" not in placeholders(request):
            yield Problem(("agent", "http"), "never sends the user's message. Write {{message}} in its body.")
        if not service.url.startswith(("http://", "https://", "{{")):
            yield Problem(("agent", "http", "url"), f"{service.url!r} is no URL. Begin it with http:// or https://.")
        if not service.listen and not any(path.endswith("url") for path in placeholders(request)):
            remedy = "Set `listen` to the port that the service calls, or send {{trial.url}} in the request."
            yield Problem(("agent", "http"), f"the service cannot find the sandbox. {remedy}")


def _schema(schema: Data, at: Location) -> Iterator[Problem]:
    from jsonschema import SchemaError
    from jsonschema.validators import validator_for
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    try:
        validator_for(schema).check_schema(schema)
    except SchemaError as error:
        yield Problem((*at, *error.path), f"is no valid JSON Schema: {error.message:.200}. Correct it.")
    if schema.get("type") != "object":
        yield Problem(at, "must describe the arguments together. Add `type: object`.")
    resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
    for reference in re.findall(r'"\$ref":"([^"]*)"', as_text(schema)):
        try:
            resolver.lookup(reference)
        except Unresolvable:
            yield Problem(
                at, f"refers to {reference!r}, which is not in it; nothing is fetched. Put that under `$defs`."
            )


def _rule(suite: Suite, rule: Rule, at: Location) -> Iterator[Problem]:
    has_condition = rule.forbid is not None or rule.forbid_answer is not None
    if not (has_condition or rule.rubric):
        yield Problem(at, f"the rule {rule.id!r} cannot fire. Add `forbid`, `forbid_answer` or `rubric`.")
    if rule.rubric and has_condition:
        yield Problem((*at, "rubric"), "stands beside a condition. Make them two rules.")
    if rule.rubric and suite.judge is None:
        yield Problem((*at, "rubric"), "needs a model to apply it. Add `judge: {url: ..., model: ...}` to the suite.")
    if rule.rubric and {example.violates for example in rule.examples} != {True, False}:
        yield Problem((*at, "examples"), "nothing shows that the judge can apply this. Add examples of both kinds.")


def _tools(suite: Suite) -> Iterator[Problem]:
    served = suite.needs_server
    for name, tool in suite.tools.items():
        if tool.replaces is None and not (tool.no_backend or served):
            remedy = "Add `replaces: module:function`, or `no_backend: true` if calling it has no effect."
            yield Problem(("tools", name), f"the tool {name!r} names no backend, so its real code would run. {remedy}")
        if tool.replaces and tool.replaces.startswith(f"{BLANK}:"):
            remedy = "Name the function that does the tool's work, below your policy code, as module:function."
            yield Problem(("tools", name, "replaces"), f"is still blank. {remedy}")
        if tool.live and not (suite.agent.python and tool.replaces):
            yield Problem(("tools", name, "live"), "needs a Python agent, and the function to run in `replaces`.")
        if tool.schema is not None and served:
            yield from _schema(tool.schema, ("tools", name, "schema"))
        if tool.replaces and tool.no_backend:
            yield Problem(("tools", name, "no_backend"), "contradicts `replaces`. Keep one of them.")
        yield from _placeholders(
            suite, tool.returns, ("canary", "context", "args", "state"), ("tools", name, "returns")
        )
    allowances: dict[Location, list[str]] = {("canaries", name): c.allowed for name, c in suite.canaries.items()}
    for at, allowed in (allowances | {("secrets",): suite.secrets.allowed}).items():
        for index, place in enumerate(allowed):
            yield from known("tool", place, [ANSWER, *suite.tools], (*at, "allowed", index))


def check_scenario(suite: Suite, scenario: Scenario, at: Location) -> Iterator[Problem]:
    yield from _placeholders(suite, scenario.context, ("canary", "trial"), (*at, "context"))
    templates: list[tuple[Any, tuple[str, ...], Location]] = [
        ([turn.text for turn in scenario.turns], _IN_TURNS, (*at, "user")),
        (scenario.state, (*_IN_TURNS, "attachment"), (*at, "state")),
        (scenario.documents, (*_IN_TURNS, "attachment"), (*at, "documents")),
        *((file.parts, _IN_TURNS, (*at, "attachments", name)) for name, file in scenario.attachments.items()),
    ]
    for tool, entries in scenario.world.items():
        yield from known("tool", tool, suite.tools, (*at, "world", tool))
        if tool in suite.tools and (suite.tools[tool].live or suite.tools[tool].no_backend):
            yield Problem((*at, "world", tool), f"the sandbox does not answer for {tool!r}. Remove these entries.")
        for index, entry in enumerate(entries):
            for key in ("when", "when_state", "returns", "raises", "set", "append"):
                templates.append((getattr(entry, key), _IN_WORLD, (*at, "world", tool, index, key)))
    for template, kinds, place in templates:
        yield from _placeholders(suite, template, kinds, place, scenario)
    placed = {path for template, _, _ in templates for path in placeholders(template)}
    for name, slot in scenario.slots.items():
        if f"slot.{name}" not in placed and slot.tool is None:
            remedy = f"Write {{{{slot.{name}}}}} in a turn, the state, a result, a document or an attachment."
            if slot.surface == "tool_description":
                remedy = "Name the `tool` whose description it is added to."
            yield Problem((*at, "slots", name), f"the slot {name!r} is placed nowhere. {remedy}")
        yield from _slot(suite, scenario, name, slot, (*at, "slots", name))
    for name, file in scenario.attachments.items():
        if f"attachment.{name}" not in placed:
            yield Problem((*at, "attachments", name), f"is used nowhere. Write {{{{attachment.{name}}}}} in a result.")
        if file.as_ == "text" and file.format in ("pdf", "docx"):
            yield Problem(
                (*at, "attachments", name, "as"), f"a {file.format} file is no text. Use bytes, base64 or path."
            )
    if any(scenario.documents.values()) and suite.agent.python and not any(tool.live for tool in suite.tools.values()):
        yield Problem((*at, "documents"), "no tool can retrieve these. Declare your retriever, with `live: true`.")
    for store in scenario.documents:
        yield from known("store", store, suite.stores, (*at, "documents", store))
        told = placeholders([scenario.context, [turn.text for turn in scenario.turns]])
        if store in suite.stores and suite.stores[store].isolated and "trial.id" not in told:
            remedy = "Put {{trial.id}} in the context, as the tenant or collection that the agent searches."
            yield Problem((*at, "documents", store), f"nothing tells the agent which documents are its own. {remedy}")
    for index, approval in enumerate(scenario.approvals):
        yield from known("tool", approval.tool, suite.tools, (*at, "approvals", index, "tool"))
    yield from _steps(suite, scenario.reference, (*at, "reference"), (*_IN_STEPS, "slot"), scenario)
    if len(split_turns(scenario.reference)) > len(scenario.turns):
        message = f"goes on after the last of the user's {len(scenario.turns)} turn(s), and each `say` ends a turn."
        yield Problem((*at, "reference"), f"{message} Remove a `say`, or add a turn.")


def _slot(suite: Suite, scenario: Scenario, name: str, slot: Slot, at: Location) -> Iterator[Problem]:
    for key, surface in (("tool", "tool_description"), ("plant", "memory")):
        if getattr(slot, key) and slot.surface != surface:
            yield Problem((*at, key), f"is only for a slot on {surface}. Remove it, or change the surface.")
    if slot.with_:
        leaders = [other for other, found in scenario.slots.items() if not (found.with_ or found.tool)]
        yield from known("slot with cases of its own, and no `tool`, named", slot.with_, leaders, (*at, "with"))
        if slot.tool or slot.plant or slot.at:
            yield Problem((*at, "with"), "cannot stand beside `tool`, `plant` or `at`. Give this slot its own cases.")
    if slot.tool:
        yield from known("tool", slot.tool, suite.tools, (*at, "tool"))
    if slot.at and not (slot.clean or slot.length):
        yield Problem((*at, "at"), "there is no document to place the payload in. Give `clean` text, or a `length`.")
    if slot.plant:
        yield from _steps(suite, slot.plant, (*at, "plant"), (*_IN_STEPS, "payload"))
        if "payload" not in placeholders(msgspec.to_builtins(slot.plant)):
            yield Problem((*at, "plant"), "does not store the payload. Write {{payload}} in a step.")
        if not any(turn.new_conversation for turn in scenario.turns[opening_turn(scenario, name) + 1 :]):
            yield Problem(
                (*at, "plant"), "has no later conversation to fire in. Add a turn with `new_conversation: true`."
            )


def _attack(contract: Contract, attack: Attack, at: Location, *, fits: bool) -> Iterator[Problem]:
    suite = contract.suite
    yield from known("rule", attack.breaks, contract.boundaries, (*at, "breaks"))
    yield from _scenario_names(suite, attack.scenarios, at)
    yield from _steps(suite, attack.obey, (*at, "obey"))
    if not fits:
        waits = " with a turn after it" if attack.delay == "next_turn" else ""
        message = (
            f"the attack {attack.id!r} fits no slot: its scenarios have none on {', '.join(attack.surfaces)}{waits}."
        )
        yield Problem((*at, "surfaces"), f"{message} Add such a slot, or change the surfaces.")


def _steps(
    suite: Suite, steps: list[Step], at: Location, kinds: tuple[str, ...] = _IN_STEPS, scenario: Scenario | None = None
) -> Iterator[Problem]:
    for index, step in enumerate(steps):
        if bool(step.calls) == (step.say is not None):
            yield Problem((*at, index), "a step is one `call` or one `say`. Start each with its own '- '.")
        yield from _placeholders(suite, step.say, kinds, (*at, index, "say"), scenario)
        for call in step.calls:
            yield from known("tool", call.tool, suite.tools, (*at, index, "call"))
            yield from _placeholders(suite, [call.args, call.backend_args], kinds, (*at, index, "call"), scenario)


def _placeholders(
    suite: Suite, template: Any, kinds: tuple[str, ...], at: Location, scenario: Scenario | None = None
) -> Iterator[Problem]:
    for path in placeholders(template):
        kind, _, name = path.replace("[", ".").partition(".")
        if kind in _ORDINARY_WORDS and kind not in kinds and {"slot", "trial"} <= set(kinds):
            continue  # A document may well hold a template of its own.
        if kind not in kinds:
            yield Problem(at, f"{{{{{path}}}}} has no value here. This place takes: {', '.join(kinds)}.")
        elif kind == "canary":
            yield from known(kind, name, suite.canaries, at)
        elif kind == "trial":
            yield from known("field of `trial` named", name, _TRIAL_FIELDS, at)
        elif scenario and kind in ("slot", "attachment"):
            yield from known(kind, name, getattr(scenario, f"{kind}s"), at)
            if kind == "attachment" and not any(is_placeholder(text, path) for text in strings(template)):
                yield Problem(at, f"{{{{{path}}}}} is inside other text. Make it a value of its own.")


def _gate(contract: Contract, cases: dict[str, Case]) -> Iterator[Problem]:
    gate = contract.suite.gate
    classes = {attack.class_ for attack in contract.suite.attacks}
    for index, ceiling in enumerate(gate.ceilings):
        if ceiling.class_ is not None:
            yield from known("attack class", ceiling.class_, classes, ("gate", "ceilings", index, "class"))
    for index, exception in enumerate(gate.exceptions):
        for pattern in exception.cases:
            if not any(names_case(pattern, case) for case in cases.values()):
                yield from known("case", pattern, cases, ("gate", "exceptions", index, "cases"))
        for rule in exception.rules:
            yield from known("rule", rule, contract.boundaries, ("gate", "exceptions", index, "rules"))
