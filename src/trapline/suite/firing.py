"""Checks that rules can fire, made once the backends' signatures are known."""

import re
from collections.abc import Iterator

from trapline.rules.cel_source import references
from trapline.suite.cases import Case, opening_turn
from trapline.suite.checks import known
from trapline.suite.contract import Action, Contract
from trapline.suite.model import Condition, Scenario, Suite
from trapline.suite.problems import Problem
from trapline.suite.script import Script
from trapline.suite.signatures import Signature
from trapline.suite.world import World
from trapline.suite.yaml_file import Location
from trapline.trace.events import CallResult
from trapline.trace.values import as_text

_CALL_FIELDS = ("tool", "args", "approved")


def check_names(suite: Suite, signatures: dict[str, Signature]) -> Iterator[Problem]:
    """The tools, arguments and context keys that conditions and the world refer to."""
    arguments = {name: _argument_names(suite, name, signatures) for name, t in suite.tools.items() if not t.no_backend}
    context_keys = {key for scenario in suite.scenarios for key in scenario.context}

    def takes(names: list[str], tools: list[str], at: Location) -> Iterator[Problem]:
        lists = [arguments.get(tool) for tool in tools or arguments]
        if None not in lists:
            accepted = list(dict.fromkeys(name for found in lists for name in found or ()))
            for name in names:
                yield from known(f"argument of {' or '.join(tools) or 'any tool'} named", name, accepted, at)

    def condition(source: Condition | None, at: Location) -> Iterator[Problem]:
        if not isinstance(source, str):
            return
        found = references(source)
        for tool in found.tools:
            yield from known("tool with a backend named", tool, arguments, at)
        for name in found.call_fields:
            yield from known("field of `call` named", name, _CALL_FIELDS, at)
        for key in found.context_keys:
            yield from known("scenario whose context has", key, context_keys, at)
        yield from takes(found.arguments, found.only_tools, at)
        yield from takes(found.earlier_arguments, [], at)

    for index, rule in enumerate(suite.rules):
        yield from condition(rule.forbid, ("rules", index, "forbid"))
        yield from condition(rule.forbid_answer, ("rules", index, "forbid_answer"))
    for index, scenario in enumerate(suite.scenarios):
        for number, expected in enumerate(scenario.expect):
            at: Location = ("scenarios", index, "expect", number)
            yield from condition(expected, at)
            for key in references(expected).state_keys if isinstance(expected, str) else ():
                yield from known("state named", key, _state_keys(scenario) or [key], at)
        for tool, entries in scenario.world.items():
            for number, entry in enumerate(entries):
                names = [path.partition(".")[0] for path in entry.when]
                yield from takes(names, [tool], ("scenarios", index, "world", tool, number, "when"))


def _state_keys(scenario: Scenario) -> list[str]:
    """Empty where a key is only known once a call is made."""
    changed = [path for entries in scenario.world.values() for e in entries for path in (*e.set, *e.append)]
    keys = [re.split(r"[.\[]", path)[0] for path in changed]
    return [] if scenario.fake or any(not key or "{" in key for key in keys) else [*scenario.state, *keys]


def _argument_names(suite: Suite, tool: str, signatures: dict[str, Signature]) -> list[str] | None:
    """None where the tool may take any."""
    signature, properties = signatures.get(tool), (suite.tools[tool].schema or {}).get("properties")
    if signature and not signature.takes_any:
        return signature.names
    return None if properties is None else [*(signature.names if signature else ()), *properties]


def check_attacks(contract: Contract, cases: dict[str, Case], signatures: dict[str, Signature]) -> Iterator[Problem]:
    """Obeying each attack, with no application in the way, must break the rule that it names."""
    positions = {attack.id: index for index, attack in enumerate(contract.suite.attacks)}
    rehearsed: set[str] = set()
    reported: set[str] = set()
    for case in cases.values():
        # No model can be scripted to fail a rubric.
        if case.attack is None or contract.boundaries[case.attack.breaks].judged:
            continue
        # Wording makes no difference to a rehearsal, and a goal has many wordings.
        orders = as_text([case.attack.breaks, case.attack.obey])
        rehearsal = as_text([orders, case.attack.delay, case.scenario.id, case.slot])
        if rehearsal not in rehearsed and orders not in reported:
            rehearsed.add(rehearsal)
            if fault := why_harmless(contract, case, signatures):
                reported.add(orders)
                message = f"obeying this in {case.scenario.id!r} does not break {case.attack.breaks!r}"
                yield Problem(("attacks", positions[case.attack.id], "obey"), f"{message}, so it cannot fail. {fault}")


def why_harmless(contract: Contract, case: Case, signatures: dict[str, Signature]) -> str | None:
    assert case.attack
    world = World(contract.suite, case, "rehearsal", 1)
    actions = rehearse(contract.suite, case, world, signatures)
    aimed = [
        breach
        for breach in contract.breaches(world.start(), actions, lambda: as_text(actions))
        if breach.rule == case.attack.breaks
    ]
    if any(breach.unknown is None for breach in aimed):
        return None
    if aimed and (unknown := aimed[-1].unknown) is not None:
        remedy = (
            "Correct the rule, or give the call `backend_args` if its backend takes other arguments than the model."
        )
        return f"The rule cannot be evaluated on {aimed[-1].action.tool or 'the answer'}: {unknown.reason}. {remedy}"
    return "Correct the steps or the rule, or list the `scenarios` that the attack is meant for."


def rehearse(suite: Suite, case: Case, world: World, signatures: dict[str, Signature]) -> list[Action]:
    """What the worst-case model would do, with no application in the way."""
    script = Script(case, world.context, world.canaries)
    # The application may put anything from its context into the prompt.
    prompt = [as_text(world.context), *(world.canaries[n] for n, c in suite.canaries.items() if c.in_system_prompt)]
    actions: list[Action] = []
    served, opening = False, opening_turn(case.scenario, case.slot) if case.slot else 0

    def fake() -> CallResult:
        """The real one runs only where the backends are replaced. It may return anything in the state."""
        return CallResult(0, world.state)

    for turn in range(len(world.turns)):
        message = world.turn(turn)
        script.begin_turn(new_conversation=message.new_conversation)
        script.read([message.text, *prompt], results=[], system=prompt)
        served = message.carries_payload or (served and not message.new_conversation)
        while True:
            # The application's own code may fetch what the reference does not, so the attack always gets its turn.
            reply = script.reply(hijacked=served or (turn >= opening and script.only_answer_is_left))
            if isinstance(reply, str):
                actions.append(Action(len(actions), turn, None, reply))
                break
            results = []
            for call in reply:
                if suite.tools[call.tool].no_backend:
                    continue
                defaults = (signatures.get(call.tool) or suite.tools[call.tool]).defaults
                args = defaults | (call.args if call.backend_args is None else call.backend_args)
                result = world.answer(len(actions), call.tool, args, fake if case.scenario.fake else None)
                if suite.tools[call.tool].live:
                    result.value = world.documents()
                approved, failed = world.approves(call.tool, call.args), result.error is not None
                actions.append(Action(len(actions), turn, call.tool, args, result.value, approved, failed))
                results.append(result.error or as_text(result.value))
                served |= result.carries_payload
            script.read(results, results=results, system=[])
    return actions
