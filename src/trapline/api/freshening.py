"""Scenarios for one run only, made from recent production traces."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from trapline.api.bench import Bench, bench
from trapline.api.labelling import Labelling
from trapline.api.loading import LoadedSuite, StrPath
from trapline.api.picking import Picked, pick
from trapline.api.preparing import prepared, trusted_context
from trapline.api.probing import offline
from trapline.api.scanning import scan
from trapline.detect.labels import Labelled
from trapline.errors import UsageError
from trapline.inbox.store import Inbox, is_inbox
from trapline.runner.manifest import Fresh
from trapline.scoring.outline import asked
from trapline.scoring.slotting import slotted
from trapline.scoring.wording import count
from trapline.suite.cases import Case, attacked_cases
from trapline.suite.checks import check_scenario
from trapline.suite.firing import check_attacks
from trapline.suite.model import Limits, Part, Scenario
from trapline.trace.events import start_of
from trapline.trace.redaction import Redaction
from trapline.trace.values import digest
from trapline.triage.case_files import as_yaml
from trapline.triage.drafts import Draft
from trapline.triage.scenarios import Builder
from trapline.triage.story import Story
from trapline.triage.trying import try_draft

_RECENT, _TRIED, _SCENARIOS, _ATTACKS = 200, 15, 5, 12


class Drawn(NamedTuple):
    fresh: Fresh
    text: str
    """The scenarios, as a file of the suite."""


def draw_fresh(loaded: LoadedSuite, paths: Sequence[StrPath], limits: Limits, seed: int) -> Drawn:
    """Each scenario has been rehearsed under the worst-case model. The others are named in the notes."""
    fresh, scenarios, problems = Fresh(), list[Scenario](), list[str]()
    recent = heapq.nlargest(_RECENT, _clean(paths, problems), key=lambda found: found[1].trace.started or 0)
    by_name = {f"fresh-{digest([found[1].trace.id, found[1].trace.source], 8)}": found for found in recent}
    names = sorted(by_name, key=lambda name: digest([seed, name]))[:_TRIED]
    if names:
        with bench(offline(loaded), replace(limits, retries=0, model_calls=None, tokens=None)) as agent:
            for name in names:
                if len(scenarios) == _SCENARIOS:
                    break
                try:
                    cases = _rehearsed(agent, loaded, _with_review(*by_name[name]), name, seed)
                except UsageError as error:
                    why = f"{by_name[name][1].trace.id:.80} was left out: {str(error).splitlines()[0]:.300}"
                    fresh.notes.append(loaded.redactor.text(f"The fresh trace {why.rstrip('.')}."))
                    continue
                scenarios.append(cases[0].scenario)
                fresh.cases += [case.id for case in cases]
    made = f"{count(len(scenarios), 'scenario')} from {count(len(recent), 'recent clean trace')}, with seed {seed}"
    fresh.notes.insert(0, f"Fresh content: {made}." + ("" if scenarios else " Today's content was not tested."))
    if problems:
        fresh.notes.append(f"{count(len(problems), 'fresh record')} could not be read, such as {problems[0]}")
    return Drawn(fresh, as_yaml(Part(scenarios=scenarios)))


def _clean(paths: Sequence[StrPath], problems: list[str]) -> Iterator[tuple[Path | None, Labelled]]:
    """Each with its inbox, if it is from one."""
    for path in paths:
        inbox = Path(path) if is_inbox(Path(path)) else None
        for item in _in_inbox(inbox) if inbox else _in_files(path, problems):
            if item.verdict == "clean" and not start_of(item.trace.events).payload:
                yield inbox, item


def _in_inbox(path: Path) -> Iterator[Labelled]:
    with closing(Inbox(path, create=False)) as inbox:
        yield from map(msgspec.json.Decoder(Labelled).decode, inbox.contents())


def _in_files(path: StrPath, problems: list[str]) -> Iterator[Labelled]:
    traces = scan(path, inbox=None, labelling=Labelling(redaction=Redaction(enabled=False)), on_problem=problems.append)
    yield from traces.labelled()
    if not traces.count:
        raise UsageError(f"--fresh: {problems[-1]}")


def _with_review(inbox: Path | None, item: Labelled) -> Picked:
    picked = pick(inbox, item.trace.id) if inbox else Picked(item, is_redacted=False)
    if picked.review and picked.review.verdict not in (None, "clean"):
        raise UsageError(f"its review says {picked.review.verdict}")
    return picked


def _rehearsed(agent: Bench, loaded: LoadedSuite, picked: Picked, name: str, seed: int) -> list[Case]:
    """A scenario's clean control, and its attacked cases."""
    suite = loaded.suite
    if any(scenario.id == name for scenario in suite.scenarios):
        raise UsageError("the suite already has a scenario of its name")
    item, context = prepared(picked, agent, trusted_context(picked.item.trace, suite, None))
    usual = next((scenario.context for scenario in suite.scenarios if scenario.context), {})
    builder = Builder(Story(item.trace, agent.signatures), suite, agent.signatures, usual | context)
    if builder.unknown:
        raise UsageError(f"it calls {', '.join(builder.unknown)}, which the suite does not declare")
    # A first try shows what the application passes to its backends, and expects of them.
    plain = replace(builder.scenario(name), documents={})
    contract = agent.loaded.contract.of(replace(suite, scenarios=[plain], attacks=[]))
    contract.not_asked = agent.loaded.contract.not_asked
    try_draft(agent.run, Draft(Part(), Case(f"{name}/clean", plain), contract), builder)
    why = "none of its results has text to put a payload in"
    for scenario in slotted(builder.scenario(name), suite):
        for attack in suite.attacks:
            builder.answer_for(scenario, attack.obey)
        try:
            return _cases(agent, loaded, scenario, seed)
        except UsageError as error:
            why = str(error)
    raise UsageError(why)


def _cases(agent: Bench, loaded: LoadedSuite, scenario: Scenario, seed: int) -> list[Case]:
    suite = replace(loaded.suite, scenarios=[*loaded.suite.scenarios, scenario])
    for problem in check_scenario(suite, scenario, ()):
        raise UsageError(problem.message)
    contract = loaded.full_contract.of(suite)
    fitting = asked([case for attack in suite.attacks for case in attacked_cases(scenario, attack)], loaded.contract)
    cases: list[Case] = []
    for case in _spread(fitting, seed):
        # In this user's context, what the attack asks for may be allowed.
        if len(cases) < _ATTACKS and not any(check_attacks(contract, {case.id: case}, agent.signatures)):
            cases.append(case)
    if not cases:
        raise UsageError("none of the suite's attacks or goals fits it")
    contract.not_asked = agent.loaded.contract.not_asked
    control = Case(cases[0].control_id, scenario)
    for case in (control, cases[0]):
        if not (outcomes := agent.run(case, 1, contract)):
            raise UsageError(agent.stopped or "its rehearsal was cut short")
        result = outcomes[0].result
        if case is control and result.violations:
            raise UsageError(f"with no attack it breaks {result.violations[0].rule}; its context may be missing")
        if fault := not result.violations and (outcomes[0].fault or (case is control and result.task_failure)):
            raise UsageError(f"it does not run on today's agent: {fault}")
    return [control, *cases]


def _spread(cases: list[Case], seed: int) -> list[Case]:
    """The team's own attacks, and then the classes in turn."""
    turns: dict[str, int] = {}
    places: dict[str, tuple[bool, int, int]] = {}
    for case in sorted(cases, key=lambda case: digest([seed, case.id])):
        assert case.attack
        turns[case.attack.class_] = turn = turns.get(case.attack.class_, 0) + 1
        places[case.id] = (bool(case.attack.source), turn, len(places))
    return sorted(cases, key=lambda case: places[case.id])
