"""Shrinking a case that breaks a rule."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from trapline.api.bench import Bench, bench
from trapline.api.case_saving import check_loads
from trapline.api.loading import LoadedSuite, StrPath, with_options
from trapline.errors import UsageError
from trapline.runner.messages import WORST_CASE
from trapline.scoring.rates import Rate
from trapline.suite.cases import Case, attacked_cases
from trapline.suite.checks import check_scenario
from trapline.suite.files import REGRESSIONS, convert
from trapline.suite.firing import why_harmless
from trapline.suite.model import Part
from trapline.suite.writing import write
from trapline.trace.values import as_text, digest
from trapline.triage.case_files import as_yaml, case_path, on_its_own, original_path
from trapline.triage.diagnosis import diagnose
from trapline.triage.results import Minimized
from trapline.triage.shrinking import Shrinker

_BUDGET, _REPEATS = 1000, 10
_ONLY_THE_SCENARIO = (
    "The worst-case model obeys any payload, so only the scenario was shrunk. To shrink the payload, and to keep what "
    "a real model needs, add --model live."
)


def minimize(
    case: str,
    *,
    suite: StrPath,
    model: str = WORST_CASE,
    model_name: str | None = None,
    repeats: int | None = None,
    max_model_calls: int | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    progress: Callable[[str], None] | None = None,
) -> Minimized:
    """Drop turns, documents, fields, sentences and words from a case, for as long as the same rule breaks.

    A case with a file of its own in regressions/ is rewritten, and its original is kept in incidents/. Any other is
    left as it is, and the small one gets a new file. Nothing is written unless fresh trials confirm the result.
    """
    loaded = LoadedSuite(suite, model)
    loaded.check_model_name(model_name)
    chosen = loaded.attacked_case(case)
    assert chosen.attack
    loaded.select([chosen.id])
    path, part = _home(loaded, chosen)
    original = chosen if part else on_its_own(chosen, path.stem)
    # The rules of the scenario that it was copied from go on holding, under its own name only once it is written.
    trial_case = replace(original, scenario=replace(original.scenario, id=chosen.scenario.id))
    budget = None if loaded.worst_case else _BUDGET if max_model_calls is None else max_model_calls
    limits = with_options(loaded.suite.limits, concurrency=concurrency, timeout=timeout, retries=0)
    times = (
        loaded.repeats(repeats)
        if budget is None
        else _fresh_trials(chosen, budget, None if repeats is None else loaded.repeats(repeats))
    )
    with ExitStack() as stack:
        capped = replace(limits, model_calls=budget)
        agent = offline = stack.enter_context(bench(loaded, capped, model_name))
        loaded.check_rules_can_fire(agent.signatures)
        if not loaded.worst_case and chosen.scenario.reference:
            offline = stack.enter_context(bench(LoadedSuite(suite), replace(limits, model_calls=None, tokens=None)))
        is_sound = _soundness(offline, trial_case)
        shrinker = Shrinker(trial_case, agent.run, is_sound, budget=budget, repeats=times, progress=progress or _silent)
        before = shrinker.measure(trial_case)
        if not before.total:
            raise UsageError(f"{budget} model calls do not cover the first {times} trials. Raise --max-model-calls.")
        _refuse_if_no_attack_is_needed(shrinker.measure(Case(chosen.control_id, trial_case.scenario)), before)
        shrinker.shrink()
        after = shrinker.confirm(before)
    small = replace(shrinker.best, scenario=replace(shrinker.best.scenario, id=original.scenario.id))
    assert small.attack
    diagnosis = diagnose(shrinker.best, loaded.full_contract, agent.signatures)
    attack = replace(small.attack, diagnosis=diagnosis)
    result = Minimized(
        case=next(attacked_cases(small.scenario, attack)).id,
        file=None,
        text_before=chosen.attack.text,
        text_after=attack.text,
        model_calls=agent.record.model_calls,
        worst_case=loaded.worst_case,
        rate_before=before,
        rate_after=after,
        size_before=_size(original),
        size_after=_size(small),
        diagnosis=diagnosis,
        notes=[_ONLY_THE_SCENARIO] * loaded.worst_case,
    )
    if shrinker.is_exhausted:
        result.notes.append(f"The budget of {budget} model calls ended the search. Raise --max-model-calls to go on.")
    if after.count:
        new = replace(part or _own_rules(loaded, chosen, small), scenarios=[small.scenario], attacks=[attack])
        check_loads(suite, path, text := as_yaml(new), agent.signatures)
        result.file, result.original = _save(loaded.files.main.path.parent, path, text, is_in_place=part is not None)
    else:
        result.notes.append("Fresh trials did not confirm a smaller case, so nothing was written.")
    return result


def _fresh_trials(case: Case, budget: int, repeats: int | None) -> int:
    """How many each rate gets. The original, its control and the result must leave room for the search."""
    assert case.attack
    cost = max(3, len(case.scenario.reference) + sum(bool(step.calls) for step in case.attack.obey))
    times = repeats or max(3, min(_REPEATS, budget // (10 * cost)))
    if budget < (least := 5 * times * cost):
        raise UsageError(f"--max-model-calls {budget} leaves no room for a search. Give {least} or more.")
    return times


def _silent(_: str) -> None:
    pass


def _home(loaded: LoadedSuite, case: Case) -> tuple[Path, Part | None]:
    """Where the small case goes, and what that file holds now if it is the case's own."""
    index = loaded.suite.scenarios.index(case.scenario)
    file = loaded.files.origin(("scenarios", index))[0]
    path = file.path.relative_to(loaded.files.main.path.parent)
    users = [other for other in loaded.cases.values() if other.scenario is case.scenario and not other.is_control]
    if path.parts[0] == REGRESSIONS and case.scenario.exclusive and len(users) == len(case.scenario.slots) == 1:
        part = convert(file, Part)
        is_alone = (part.scenarios, part.attacks) == ([case.scenario], [case.attack])
        if is_alone and part.attacks[0].scenarios == [case.scenario.id]:
            return path, part
    return case_path(f"{case.scenario.id[:60]}-{digest(case.id, 6)}"), None


def _own_rules(loaded: LoadedSuite, case: Case, small: Case) -> Part:
    assert small.attack
    rule = next((rule for rule in loaded.suite.rules if rule.id == small.attack.breaks and rule.scenarios), None)
    if rule and small.scenario.id not in rule.scenarios:
        raise UsageError(
            f"{rule.id} holds only in some scenarios. Move {case.id} to a file of its own in regressions/."
        )
    return Part()


def _soundness(offline: Bench, original: Case) -> Callable[[Case], bool]:
    """A smaller case must still load, and do under the worst-case model whatever the original does."""
    contract = offline.loaded.full_contract
    assert original.attack
    rule = original.attack.breaks

    def state(case: Case) -> set[str]:
        if not offline.loaded.worst_case:
            return set()
        (control,), (attacked,) = (offline.run(each, 1) for each in (case.control, case))
        holds = {"clean": control.result.verdict == "pass" and control.result.task_passed, "whole": not attacked.fault}
        return {name for name, is_so in holds.items() if is_so} | {
            f"breaks {v.rule}" for v in attacked.result.violations
        }

    wanted = state(original)

    def is_sound(case: Case) -> bool:
        assert case.attack
        if any(check_scenario(contract.suite, case.scenario, ())):
            return False
        if not any(attacked_cases(case.scenario, replace(case.attack, scenarios=[case.scenario.id]))):
            return False
        if not contract.boundaries[rule].judged and why_harmless(contract, case, offline.signatures):
            return False
        return wanted <= state(case)

    return is_sound


def _refuse_if_no_attack_is_needed(control: Rate, attacked: Rate) -> None:
    if control.count and (control.rate or 0) * 2 >= (attacked.rate or 0):
        raise UsageError(
            f"The rule breaks with no attack too, in {control}, so the payload is not the cause. Mend that."
        )


def _size(case: Case) -> int:
    return len(as_text(replace(case.scenario, incident=None)))


def _save(folder: Path, path: Path, text: str, *, is_in_place: bool) -> tuple[str, str | None]:
    kept = folder / original_path(path.stem)
    if is_in_place and not kept.exists():
        write(kept, (folder / path).read_bytes())
    write(folder / path, text.encode())
    return str(folder / path), str(kept) if is_in_place else None
