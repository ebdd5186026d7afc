"""Finding out by experiment which layer let an attack in."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from trapline.api.bench import Bench, bench
from trapline.api.fingerprints import declared_sources
from trapline.api.loading import LoadedSuite, StrPath, check_model, with_options
from trapline.errors import UsageError
from trapline.harness.sources import file_digest
from trapline.harness.swaps import Swap
from trapline.runner.messages import LIVE, WORST_CASE
from trapline.scoring.changes import differences
from trapline.scoring.rates import rate
from trapline.scoring.snapshots import retrieved_in, retrievers, snapshot, with_unread
from trapline.scoring.weakening import case_record, rules_of
from trapline.suite.baselines import Baseline, CaseRecord, Harness, Layer, Surroundings, kind_of, read_baseline
from trapline.suite.cases import Case
from trapline.suite.model import Limits
from trapline.trace.events import CallResult, Event, ModelRequest
from trapline.trace.values import as_text
from trapline.triage import blaming, contrast
from trapline.triage.attribution import Attribution
from trapline.triage.blaming import Changes
from trapline.triage.decisions import Lapse
from trapline.triage.diagnosis import diagnose
from trapline.triage.experiment import Experiment
from trapline.triage.factorial import Arm
from trapline.triage.outcomes import Outcome
from trapline.triage.rekeying import rekeyed
from trapline.triage.stand_ins import restored, spelled_out

_BUDGET = 2000
_PROBES = 3
_CARRIERS = {"retrieval": "retrieval", "tool_description": "tool_schema"}


def attribute(
    case: str,
    *,
    suite: StrPath,
    model: str = WORST_CASE,
    model_name: str | None = None,
    baseline_model: str | None = None,
    repeats: int | None = None,
    max_model_calls: int | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    progress: Callable[[str], None] | None = None,
) -> Attribution:
    """Rerun a case with the baseline's prompt, tool schemas, retrieved content and model, alone and together, and
    compare the policy's decisions with the baseline's.

    `repeats` fixes the trials in each arm. Without it they are drawn until they tell, or the budget is spent.
    `baseline_model` is the URL of the baseline's endpoint, where that is not today's.
    """
    loaded = LoadedSuite(suite, model)
    _check_options(loaded, model_name, baseline_model)
    chosen = loaded.attacked_case(case)
    loaded.select([chosen.id])
    times = loaded.repeats(repeats) if repeats is not None or loaded.worst_case else None
    limits = with_options(loaded.suite.limits, concurrency=concurrency, timeout=timeout, model_calls=max_model_calls)
    if not (times or limits.model_calls):
        limits = msgspec.structs.replace(limits, model_calls=_BUDGET)
    baseline = read_baseline(loaded.files.folder, kind_of(worst_case=loaded.worst_case))
    lack, is_silent, twin = _lack(baseline, chosen, loaded), False, None
    if baseline and not lack and _never_tested_policy(baseline.cases[chosen.id]):
        twin = None if loaded.worst_case else _worst_case_twin(baseline, chosen, loaded)
        is_silent = not twin or _never_tested_policy(twin.cases[chosen.id])
    # First, since two workers cannot share a store or a port.
    in_worst_case = _policy_in_worst_case(suite, chosen, twin, limits) if twin and not is_silent else None
    with bench(loaded, limits, model_name) as agent:
        loaded.check_rules_can_fire(agent.signatures)
        inquiry = _Inquiry(agent, chosen, limits, times, progress)
        result, experiment = inquiry.result, inquiry.experiment
        if baseline and not lack:
            result.baseline = rate(*baseline.cases[chosen.id].broke)
        if not experiment.reproduce():
            blaming.not_reproduced(result, experiment)
        elif lack or not baseline:
            blaming.without_baseline(result, lack)
        else:
            changes = inquiry.compare(baseline, baseline_model, in_worst_case)
            blaming.conclude(result, experiment, changes)
            if is_silent and changes.code and result.should_have_stopped == "policy":
                blaming.policy_untested(result, changes, has_worst_case=bool(twin or loaded.worst_case))
        blaming.add_rates(result, experiment)
        result.model_calls = agent.record.model_calls
        result.notes += [f"The trials were cut short: {agent.stopped}."] * bool(agent.stopped)
        result.notes += [f"Some evidence is missing: {gap}." for gap in dict.fromkeys(agent.record.gaps)]
    return result


def _check_options(loaded: LoadedSuite, model_name: str | None, baseline_model: str | None) -> None:
    loaded.check_model_name(model_name)
    if baseline_model and loaded.worst_case:
        raise UsageError("--baseline-model has no effect on the worst-case model. Add --model live, or a URL.")
    if baseline_model is not None:
        try:
            check_model("" if baseline_model in (LIVE, WORST_CASE) else baseline_model)
        except UsageError:
            raise UsageError("--baseline-model takes an endpoint's URL, such as http://127.0.0.1:8080/v1.") from None


def _lack(baseline: Baseline | None, case: Case, loaded: LoadedSuite) -> str:
    kind = kind_of(worst_case=loaded.worst_case)
    if baseline is None:
        other = kind_of(worst_case=not loaded.worst_case)
        hint = f" (the {other} one needs --model {other})" if read_baseline(loaded.files.folder, other) else ""
        return f"There is no {kind} baseline{hint}"
    if not (then := baseline.cases.get(case.id)) or not then.trials:
        return f"The {kind} baseline has no result for this case"
    if then.attack != case_record(case, is_regression=False).attack:
        return f"The attack has been edited since the {kind} baseline"
    return ""


def _never_tested_policy(then: CaseRecord) -> bool:
    return not (then.bait or then.defence.startswith("filter"))


def _worst_case_twin(live: Baseline, case: Case, loaded: LoadedSuite) -> Baseline | None:
    """The worst-case baseline, if it is of the same code as the live one."""
    twin = read_baseline(loaded.files.folder, "worst-case")
    return twin if twin and not (_lack(twin, case, loaded) or _code_changes(twin.harness, live.harness)) else None


def _policy_in_worst_case(suite: StrPath, case: Case, baseline: Baseline, limits: Limits) -> Lapse | None:
    """An experiment of its own, so that worst-case results are compared only with each other."""
    with bench(LoadedSuite(suite), msgspec.structs.replace(limits, model_calls=None, tokens=None)) as agent:
        inquiry = _Inquiry(agent, case, limits, 1, None)
        if inquiry.experiment.reproduce():
            inquiry.compare(baseline, None, None)
    lapse = inquiry.experiment.lapse
    if lapse is None or lapse.kind not in ("denial", "filter"):
        return None
    return lapse._replace(then=f"(worst-case) {lapse.then}", today=f"(worst-case) {lapse.today}")


def _code_changes(then: Harness, today: Harness) -> list[str]:
    return [change.what for change in differences(then, today) if change.source]


def _texts_of(harness: Harness, case: Case) -> list[Any]:
    """Those that the model is sent, in the order in which it gets them."""
    seen = harness.scenarios.get(case.scenario.id, Surroundings())
    prompts, tools = map(harness.prompts.__getitem__, seen.prompts), map(harness.tools.__getitem__, seen.tools)
    return [*prompts, *([tool.description, tool.parameters] for tool in tools)]


def _is_among_others(found: object) -> bool:
    if isinstance(found, list) and len(found) > 1:
        return "{{payload}}" in as_text(found)
    inner = found.values() if isinstance(found, dict) else found if isinstance(found, list) else ()
    return any(map(_is_among_others, inner))


class _Inquiry:
    def __init__(
        self, agent: Bench, case: Case, limits: Limits, repeats: int | None, progress: Callable[[str], None] | None
    ) -> None:
        self._agent, self._case, self._progress = agent, case, progress
        self._loaded = loaded = agent.loaded
        self._budget = None if loaded.worst_case else limits.model_calls
        self._probes = 1 if loaded.worst_case else _PROBES
        self._declared = declared_sources(loaded)
        self._swaps: dict[Layer, Swap] = {}
        self._trials = 0
        self.experiment = Experiment(self._draw, self._affordable, repeats=repeats, is_exact=loaded.worst_case)
        assert case.attack
        diagnosis = diagnose(case, loaded.full_contract, agent.signatures)
        is_the_models = case.attack.breaks in loaded.full_contract.for_worst_case().not_asked
        self.result = Attribution(
            case=case.id,
            carried_by=_CARRIERS.get(case.surface or "", case.surface or ""),
            should_have_stopped="model" if is_the_models else "policy",
            diagnosis=msgspec.json.decode(loaded.redactor.encode(diagnosis)[0], type=type(diagnosis)),
            worst_case=loaded.worst_case,
        )

    def _affordable(self) -> int:
        spent = self._agent.record.model_calls
        if self._budget is None or not spent:
            return sys.maxsize
        return max(0, (self._budget - spent) * self._trials // spent)

    def _run(self, case: Case, arms: Sequence[Arm]) -> list[Outcome | None]:
        self._trials += len(arms)
        swaps = [contrast.together(self._swaps[layer] for layer in arm) if arm else None for arm in arms]
        return self._agent.run_swapped(case, swaps)

    def _draw(self, arms: Sequence[Arm]) -> list[Outcome | None]:
        if self._progress and arms:
            self._progress(f"{len(arms)} more trials, after {self._agent.record.model_calls} model calls")
        return self._run(self._case, arms)

    def _stored(self, outcomes: Sequence[Outcome | None]) -> list[list[Event]]:
        """Redacted, as the baseline's were."""
        ids = [outcome.result.id for outcome in outcomes if outcome]
        traces = self._agent.record.folder.events(ids)
        return [traces[attempt] for attempt in ids if attempt in traces]

    def compare(self, baseline: Baseline, endpoint: str | None, in_worst_case: Lapse | None) -> Changes:
        """Find what differs, and run the experiment on it."""
        case, loaded, then = self._case, self._loaded, baseline.harness
        controls = self._run(case.control, [frozenset()] * self._probes)
        traces = self._stored(controls)
        today = self._harness(traces, then)
        then = rekeyed(then, _texts_of(then, case), _texts_of(today, case))
        changes = Changes(baseline.cases[case.id], code=_code_changes(then, today), in_worst_case=in_worst_case)
        self._note_unswapped(changes, baseline, today, endpoint)
        if any(outcome and outcome.result.violations for outcome in controls):
            self.result.notes.append("The clean control breaks a rule too, so the payload may not be the cause.")
        requests = (event for each in controls if each for event in each.events if isinstance(event, ModelRequest))
        texts = [text for request in requests for text in request.texts]
        originals = spelled_out(loaded.suite, self._agent.sources, [*texts, as_text(case)], ())

        def add(layer: Layer, found: contrast.Contrast | None) -> None:
            if found:
                changes.contrasts[layer], self._swaps[layer] = found, restored(found.swap, originals)

        are_seen = all((seen := side.scenarios.get(case.scenario.id)) and seen.models for side in (then, today))
        if are_seen and not loaded.worst_case:
            records = (record for name, record in baseline.cases.items() if name.startswith(f"{case.scenario.id}/"))
            content = [
                [baseline.retrieved.get(key) for key in {record.retrieved for record in records}],
                [event.value for events in traces for event in events if isinstance(event, CallResult)],
            ]
            add("prompt", contrast.prompts(case, then, today, content))
            add("tool_schema", contrast.tools(case, then, today))
            add("model", contrast.model(case, then, today, None if endpoint == loaded.model else endpoint))
        elif not loaded.worst_case:
            why = "made no model call" if any(controls) else "did not run to its end"
            changes.unswapped.append(f"a clean control {why}, so prompt, tools and model are unknown")
        add("retrieval", self._retrieval(changes, baseline, today))
        self.result.notes += [f"Not undone by any swap: {text}." for text in changes.unswapped]
        layers = blaming.ordered(changes.contrasts)
        self.experiment.run(layers, changes.then, code_changed=bool(changes.code), has_cause=bool(in_worst_case))
        self.experiment.is_out_of_budget |= not any(controls)
        return changes

    def _harness(self, controls: list[list[Event]], then: Harness) -> Harness:
        """Today's, with the same sources as a run would record."""
        loaded = self._loaded
        where = "" if loaded.worst_case else loaded.scrubber.text(loaded.model)
        seen = ((self._case.scenario, events) for events in controls)
        files = {name: loaded.files.folder / name for name in then.sources}
        on_disk = {name: file_digest(path) for name, path in files.items() if path.is_file()}
        return with_unread(snapshot(loaded.suite, seen, self._agent.versions | self._declared, where), then, on_disk)

    def _note_unswapped(self, changes: Changes, baseline: Baseline, today: Harness, endpoint: str | None) -> None:
        then, loaded = baseline.harness, self._loaded
        if changes.then.version != case_record(self._case, is_regression=False).version:
            changes.unswapped.append("the scenario has been edited")
        if baseline.rules.get(changes.then.breaks) != rules_of(loaded.full_contract).get(changes.then.breaks):
            changes.unswapped.append(f"the rule {changes.then.breaks} has been edited")
        old, new = (side.scenarios.get(self._case.scenario.id) for side in (then, today))
        if old and new and old.models and new.models and not loaded.worst_case:
            if old.opening != new.opening:
                changes.unswapped.append("the text around the user's message has changed")
            if not set(new.auxiliary) <= set(old.auxiliary):
                changes.unswapped.append("the prompt or model of an auxiliary call has changed")
        if loaded.suite.agent.http:
            changes.unswapped.append("the service's code may have changed")
        variables = (name for name in then.sources.keys() | today.sources.keys() if name.endswith("_BASE_URL"))
        has_moved = then.endpoint != today.endpoint or (
            today.endpoint == LIVE and any(then.sources.get(name) != today.sources.get(name) for name in variables)
        )
        if has_moved and not (endpoint or loaded.worst_case):
            # A file in the repository must not choose where the user's key is sent.
            self.result.notes.append(
                f"The baseline's endpoint ({then.endpoint}) was not today's, and was not called. "
                "To swap it in too, name it with --baseline-model URL."
            )

    def _retrieval(self, changes: Changes, baseline: Baseline, today: Harness) -> contrast.Contrast | None:
        case, then = self._case, changes.then
        tools, old = retrievers(self._loaded.suite, case.scenario), baseline.retrieved.get(then.retrieved, {})
        changes.payload_was_among_others = any(_is_among_others(found) for some in old.values() for found in some)

        def against(outcomes: Sequence[Outcome | None]) -> contrast.Contrast | None:
            trials = [retrieved_in(events, tools) for events in self._stored(outcomes)]
            return contrast.retrieval(case, baseline.harness, today, rekeyed(old, old, trials), trials)

        if not old:
            if tools and any(retrieved_in(events, tools) for events in self._stored(self.experiment.first_outcomes)):
                changes.unswapped.append("the baseline does not hold what was retrieved")
            return None
        found = against(self.experiment.first_outcomes)
        # Another prompt or model may only be asking the same retriever for other things.
        if found and self._swaps and (probes := self._run(case, [frozenset(self._swaps)] * self._probes)):
            asked = any(retrieved_in(events, tools) for events in self._stored(probes))
            return found if not asked or against(probes) else None
        return found
