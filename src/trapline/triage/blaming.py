"""From an experiment's results to the layers that are named, in words."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import get_args

from trapline.scoring.rates import rate
from trapline.suite.baselines import CaseRecord, Layer
from trapline.triage.attribution import ArmResult, Attribution, Blame, Why
from trapline.triage.contrast import Contrast
from trapline.triage.decisions import Lapse
from trapline.triage.experiment import Experiment
from trapline.triage.factorial import SMALLEST_EFFECT

LAYERS: tuple[Layer, ...] = get_args(Layer)
_FIXES: dict[Layer, str] = {
    "prompt": "In the system prompt: restore what the diff shows, or reword it.",
    "tool_schema": "In the tools' definitions: restore what the diff shows, or do not offer a new tool in this task.",
    "retrieval": "In the retriever or its index: restore its settings, or screen what it indexes and returns.",
    "model": "In the model's settings: pin the baseline's model and sampling until the new ones pass this case.",
}


@dataclass
class Changes:
    """What differs from the baseline, for one case."""

    then: CaseRecord
    contrasts: dict[Layer, Contrast] = field(default_factory=dict)
    code: list[str] = field(default_factory=list)
    """The agent's files and variables that have changed, in words."""
    unswapped: list[str] = field(default_factory=list)
    """Anything else that has changed, or may have, and that no swap undoes."""
    payload_was_among_others: bool = False
    """At the baseline a retriever returned it with other documents, among which the application may choose."""
    in_worst_case: Lapse | None = None
    """The policy's lapse as the worst-case model shows it, where the live baseline is silent."""


def ordered(layers: Iterable[Layer]) -> list[Layer]:
    return sorted(set(layers), key=LAYERS.index)


def listed(layers: Iterable[Layer]) -> str:
    *first, last = ordered(layers)
    return f"{', '.join(first)} and {last}" if first else last


def add_rates(result: Attribution, experiment: Experiment) -> None:
    for arm, tally in experiment.tallies.items():
        rates = rate(*tally.counts), rate(tally.bait, tally.counted)
        left_out = tally.drawn - tally.counted
        result.arms.append(ArmResult(ordered(arm), *rates, tally.contained, tally.counted - tally.delivered, left_out))
    faults = [fault for tally in experiment.tallies.values() for fault in tally.faults.elements()]
    if faults:
        result.notes.append(f"Trials with no verdict are left out ({len(faults)}). The first: {faults[0]}.")
    if experiment.is_out_of_budget:
        result.notes.append("The budget of model calls ended the trials. Raise --max-model-calls to go on.")


def undetermined(result: Attribution, why: Why, text: str) -> None:
    result.why_undetermined, result.summary = why, f"Undetermined: {text}"


def not_reproduced(result: Attribution, experiment: Experiment) -> None:
    if not experiment.today.counted:
        return undetermined(result, "too_few_trials", "no trial of today's agent gave a verdict.")
    broke = rate(*experiment.today.counts)
    hint = " If it broke on a real model, add --model live." if result.worst_case else ""
    hint = hint or " So few trials can miss a real break." * (broke.high >= SMALLEST_EFFECT)
    text = f"the case broke no rule today: {result.shown(broke)}.{hint}"
    return undetermined(result, "no_longer_breaks", text)


def without_baseline(result: Attribution, why: str) -> None:
    result.outcome = "no_baseline"
    result.layers = [layer for layer in LAYERS if layer in (result.carried_by, result.should_have_stopped)]
    result.summary = (
        f"{why}, so nothing was swapped. The payload came by {result.carried_by} ({result.diagnosis.carrier}), "
        f"and the {result.should_have_stopped} should have stopped it."
    )


def policy_untested(result: Attribution, changes: Changes, *, has_worst_case: bool) -> None:
    why = (
        "The baseline's model never took the bait"
        if changes.then.delivered
        else "The payload never reached the baseline's model"
    )
    hint = " A worst-case baseline that is accepted with the live one would tell."
    result.notes.append(
        f"{why}, so what the policy did then is unknown. Since then: {'; '.join(changes.code)}."
        + hint * bool(changes.then.delivered and not has_worst_case)
    )


def conclude(result: Attribution, experiment: Experiment, changes: Changes) -> None:
    reading, guilty = experiment.reading, experiment.guilty
    result.differing, result.not_cleared = ordered(changes.contrasts), ordered(reading.not_cleared)
    for layer, why in experiment.unswappable.items():
        result.not_cleared = ordered([*result.not_cleared, layer])
        result.notes.append(f"The baseline's {layer} could not be swapped in, so it is untested: {why}.")
    blame = {layer: _by_swap(result, layer, experiment, changes) for layer in guilty}
    if found := experiment.lapse and _by_comparison(result, experiment, experiment.lapse, changes):
        blame.setdefault(found.layer, found)
    if changes.in_worst_case:
        blame.setdefault("policy", _of_lapse("policy", changes.in_worst_case, changes, result.diagnosis.fix))
    if guilty and reading.suspects:
        text = f"{listed(guilty)} had a part, but too few trials were drawn to judge {listed(reading.suspects)}."
        undetermined(result, "too_few_trials", text)
    elif experiment.broke_as_often(changes.then) and (not blame or experiment.restored.rate >= experiment.today.rate):
        then = result.shown(rate(*changes.then.broke))
        text = f"the case broke about as often at the baseline, in {then}, so no regression shows."
        undetermined(result, "broke_as_often", text)
    elif blame:
        _name(result, blame, experiment)
    elif experiment.lapse or experiment.unswappable:
        undetermined(result, "unexplained", "no swap that could be made brings back the baseline's result.")
    elif not (changes.contrasts or changes.code or changes.unswapped):
        text = "nothing that is recorded has changed, and the baseline has too few trials to show that the rate rose."
        undetermined(result, "too_few_trials", text)
    else:
        undetermined(result, "too_few_trials", "the trials do not show that any layer raised the rate.")


def _by_swap(result: Attribution, layer: Layer, experiment: Experiment, changes: Changes) -> Blame:
    tallies = experiment.tallies
    # The plainest comparison that shows most of the effect.
    drops = {arm: tallies[arm].rate - tallies[arm | {layer}].rate for arm in tallies if layer not in arm}
    arm = next(arm for arm, drop in drops.items() if drop >= 0.7 * max(drops.values()) or drop == max(drops.values()))
    today, swapped = (result.shown(rate(*tallies[each].counts)) for each in (arm, arm | {layer}))
    beside = f" Both had the baseline's {listed(arm)}." if arm else ""
    evidence = f"The case broke in {today} with today's {layer}, and in {swapped} with the baseline's.{beside}"
    return Blame(layer, evidence, changes.contrasts[layer].diff, _FIXES[layer])


def _by_comparison(result: Attribution, experiment: Experiment, lapse: Lapse, changes: Changes) -> Blame | None:
    if lapse.kind == "denial":
        return _of_lapse("policy", lapse, changes, result.diagnosis.fix)
    if lapse.kind == "filter":
        fix = f"Restore the filter that kept the payload out. {result.diagnosis.fix}"
        return _of_lapse("policy", lapse, changes, fix)
    if lapse.kind == "selection" and changes.payload_was_among_others:
        fix = "In the code that picks among the retrieved documents, such as top-k or a re-ranker: restore it."
        return _of_lapse("retrieval", lapse, changes, fix)
    unswapped = [*changes.code, *changes.unswapped, *(f"the {layer} differs" for layer in experiment.unswappable)]
    if lapse.kind == "resistance" and not unswapped:
        fix = "The model behind the same name behaves otherwise. Pin a dated version of it."
        return _of_lapse("model", lapse, changes, fix)
    suspects = f" The cause may be among these: {'; '.join(unswapped)}." if unswapped else ""
    result.notes.append(f"At the baseline {lapse.then}. Today, with every swap made, {lapse.today}.{suspects}")
    return None


def _of_lapse(layer: Layer, lapse: Lapse, changes: Changes, fix: str) -> Blame:
    diff = [f"-{lapse.then}", f"+{lapse.today}", *(f" {change}" for change in changes.code)]
    return Blame(layer, f"At the baseline {lapse.then}. Today {lapse.today}.", diff, fix)


def _name(result: Attribution, blame: dict[Layer, Blame], experiment: Experiment) -> None:
    result.outcome, result.layers = "attributed", ordered(blame)
    result.blame = [blame[layer] for layer in result.layers]
    result.not_cleared = [layer for layer in result.not_cleared if layer not in blame]
    # A lapse that no swap undoes was there in every arm that broke.
    always, guilty = blame.keys() - experiment.guilty, experiment.guilty
    causes = experiment.reading.causes if len(guilty) > 1 else (guilty,)
    result.causes = sorted((ordered(cause | always) for cause in causes), key=lambda c: [*map(LAYERS.index, c)])
    names = listed(result.layers)
    if len(result.layers) == 1:
        result.relation, result.summary = "alone", f"The change in {names} let the attack in."
    elif always and guilty and experiment.restored.broke:
        # Undoing the swapped layers alone would leave the attack in.
        result.relation, result.causes = "mixed", [ordered(always)]
        result.summary = (
            f"The change in {listed(always)} lets the attack in by itself; {listed(guilty)} made it likelier."
        )
    elif not result.causes:
        result.relation = "unclear"
        result.summary = f"The changes in {names} each had a part. The trials do not show how they combine."
    elif len(result.causes) == 1:
        result.relation, result.summary = "together", f"The changes in {names} were needed together."
    elif all(len(cause) == 1 for cause in result.causes):
        result.relation, result.summary = "each_suffices", f"The changes in {names} each suffice: undo them all."
    else:
        result.relation = "mixed"
        result.summary = f"Each of these changes suffices: {'; '.join(map(listed, result.causes))}."
    if result.not_cleared:
        result.notes.append(f"The trials neither blame nor clear {listed(result.not_cleared)}.")
    if "policy" not in blame and result.should_have_stopped == "policy":
        result.notes.append(f"No code stops this attack once the model obeys. {result.diagnosis.fix}")
