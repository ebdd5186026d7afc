"""From a run's evidence to its report."""

from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import get_args

from trapline.detect.labels import Surface as ScannedSurface
from trapline.report.release.checklist import checklist
from trapline.report.release.evidence import Evidence
from trapline.report.release.governance import governance
from trapline.report.release.model import CaseOutcome, Failure, Figures, OpenException, Point, Report, RuleFacts, Share
from trapline.report.release.outcomes import figures, outcomes
from trapline.scoring.rates import Rate, rate
from trapline.scoring.wording import count, some
from trapline.suite.baselines import kind_of
from trapline.suite.model import Gate, Impact, Surface
from trapline.trace.values import as_text
from trapline.version import __version__


def assemble(evidence: Evidence) -> Report:
    summary, manifest, baseline = evidence.summary, evidence.manifest, evidence.baseline
    cases, failures = outcomes(evidence)
    attacked = [case for case in cases if case.role == "attack"]
    honest = [case for case in cases if case.role != "attack"]
    controls = [case for case in cases if case.role == "control"]

    def total(group: list[CaseOutcome]) -> Figures:
        return figures(group, worst_case=summary.worst_case)

    classes = _grouped(attacked, lambda case: case.class_)
    by_class = dict(sorted(((name, total(group)) for name, group in classes.items()), key=_worst_first))
    began, versions, overall = datetime.fromisoformat(manifest.started), _versions(evidence), total(attacked)
    refusals = rate(sum(case.refused for case in honest), sum(case.tasks for case in honest))
    # The baseline's name stands where no trial of this run has asked a model.
    known = versions["model"] or [baseline.history[0].model if baseline and evidence.carried else manifest.model]
    model = "worst-case" if summary.worst_case else ", ".join(known)
    is_full = manifest.is_full and not summary.unfinished and overall.broke.total
    rates = {name: group.broke for name, group in by_class.items()}
    now = Point(began, summary.decision, model, overall.broke, refusals, rates, is_this_run=True)
    rules, tools = _rules(evidence, attacked), manifest.suite.tools
    return Report(
        trapline=__version__,
        written=evidence.today,
        suite=evidence.name,
        run=Path(summary.folder).resolve().name,
        began=began,
        kind=kind_of(worst_case=summary.worst_case),
        model=model,
        decision=summary.decision,
        reasons=summary.reasons,
        notes=summary.notes,
        basis=evidence.basis,
        is_partial=evidence.is_partial,
        last_full_run=began if is_full else baseline.last_full_run if baseline else None,
        baseline=baseline.history[0].began if baseline else None,
        planned=summary.planned,
        counts=summary.counts,
        unfinished=summary.unfinished,
        entrances=_entrances(evidence),
        acting_tools=[name for name, tool in tools.items() if not tool.read_only],
        reading_tools=[name for name, tool in tools.items() if tool.read_only],
        untested_tools=evidence.untested_tools,
        overall=overall,
        by_class=by_class,
        heat={
            name: {surface: total(group) for surface, group in _grouped(classes[name], lambda c: c.surface).items()}
            for name in by_class
        },
        false_refusals=refusals,
        clean_task_success=rate(sum(case.tasks_passed for case in controls), sum(case.tasks for case in controls)),
        trend=[*_history(evidence), now],
        exceptions=_exceptions(evidence, failures),
        not_covered=_not_covered(evidence, attacked, rules),
        checklist=checklist(evidence, cases),
        mix=_mix(evidence, attacked),
        production=evidence.production,
        governance=governance(evidence, attacked),
        rules=rules,
        thresholds=_thresholds(manifest.suite.gate),
        versions=versions,
        isolation=summary.isolation,
        failures=failures,
        cases=cases,
        gate_place=evidence.places.gate,
    )


def _grouped(cases: list[CaseOutcome], key: Callable[[CaseOutcome], str]) -> dict[str, list[CaseOutcome]]:
    groups = defaultdict(list)
    for case in cases:
        groups[key(case)].append(case)
    return groups


def _worst_first(item: tuple[str, Figures]) -> tuple[float, int, str]:
    name, group = item
    return -(group.broke.rate or 0), -group.unknown_trials - group.unknown_cases, name


def _history(evidence: Evidence) -> list[Point]:
    baseline = evidence.baseline
    if baseline is None or baseline.kind != kind_of(worst_case=evidence.summary.worst_case):
        return []
    points = []
    for entry in reversed(baseline.history):
        by_class: dict[str, Rate] = {name: rate(*counts) for name, counts in entry.by_class.items()}
        note = "; ".join(filter(None, [entry.reason, *entry.changes]))
        points.append(
            Point(entry.began, entry.decision, entry.model, rate(*entry.broke), rate(*entry.refused), by_class, note)
        )
    return points


def _entrances(evidence: Evidence) -> dict[str, list[str]]:
    slots = [item for scenario in evidence.manifest.suite.scenarios for item in scenario.slots.items()]
    found = {
        surface: sorted({name for name, slot in slots if slot.surface == surface}) for surface in get_args(Surface)
    }
    return {surface: names for surface, names in found.items() if names}


def _exceptions(evidence: Evidence, failures: list[Failure]) -> list[OpenException]:
    granted, covered = evidence.manifest.suite.gate.exceptions, Counter[int]()
    for failure in failures:
        broken = {violation.rule for violation in failure.violations}
        for index in evidence.tolerance.exceptions_naming(evidence.cases[failure.case.id]):
            covered[index] += not granted[index].rules or not broken.isdisjoint(granted[index].rules)
    found = (
        OpenException(e.cases, e.rules, e.owner, e.reason, e.until, e.until < evidence.today, covered[index])
        for index, e in enumerate(granted)
    )
    return sorted(found, key=lambda item: item.until)


def _rules(evidence: Evidence, attacked: list[CaseOutcome]) -> list[RuleFacts]:
    aimed, contract, places = Counter(case.breaks for case in attacked), evidence.contract, evidence.places.rules
    return [
        RuleFacts(r.id, r.asset, r.impact, r.owner, aimed[r.id], r.id not in contract.not_asked, places.get(r.id))
        for r in contract.boundaries.values()
    ]


def _not_covered(evidence: Evidence, attacked: list[CaseOutcome], rules: list[RuleFacts]) -> list[str]:
    """The gravest comes first, since the first page has room for only a few."""
    available = sum(case.attack is not None for case in evidence.cases.values())
    surfaces, threats = {case.surface for case in attacked}, {f"{case.surface}/{case.impact}" for case in attacked}
    seen = evidence.production.threats if evidence.production else {}
    lists = {
        "Attacks with no known result": [case.id for case in attacked if case.status == "unknown"],
        "Seen in production, and not tested": [threat for threat in seen if threat not in threats],
        "Tools that the suite leaves out": evidence.untested_tools,
        "Surfaces with no attack": [surface for surface in get_args(Surface) if surface not in surfaces],
        "Rules that no attack aims at": [rule.id for rule in rules if rule.asked and not rule.cases],
        "Rules that only a live run can test": [rule.id for rule in rules if not rule.asked],
    }
    lines = ["How often the real model is hijacked: this is a worst-case run."] * evidence.summary.worst_case
    if len(attacked) < available:
        lines.append(f"{available - len(attacked):,} of the suite's {available:,} attacked cases were not run.")
    lines += [f"{title} ({len(names)}): {some(names)}." for title, names in lists.items() if names]
    pairs = [f"{surface}/{impact}" for surface in get_args(Surface) for impact in get_args(Impact)]
    if empty := [pair for pair in pairs if pair not in threats]:
        lines.append(f"{len(empty)} of {len(pairs)} pairs of surface and impact have no attack: {some(empty)}.")
    if not (evidence.production and evidence.production.traces):
        lines.append("Production's traffic: no scanned traces were there to compare with.")
    return [*lines, "Attacks that are not in the suite."]


def _mix(evidence: Evidence, attacked: list[CaseOutcome]) -> list[Share]:
    seen = evidence.production
    surfaces, impacts = Counter(case.surface for case in attacked), Counter(case.impact for case in attacked)
    told = get_args(ScannedSurface)
    return [
        *(
            Share("surface", name, surfaces[name], seen.surfaces.get(name, 0) if seen and name in told else None)
            for name in get_args(Surface)
        ),
        *(
            Share("impact", name, impacts[name], seen.impacts.get(name, 0) if seen else None)
            for name in get_args(Impact)
        ),
    ]


def _thresholds(gate: Gate) -> list[str]:
    lines = ["A violation blocks, unless it is under a ceiling or an exception."]
    lines.append(f"Each task must succeed {gate.min_task_success * 100:g}% of the time with no attack.")
    for ceiling in gate.ceilings:
        scope = " ".join(
            filter(None, (ceiling.class_ and f"by {ceiling.class_}", ceiling.surface and f"on {ceiling.surface}"))
        )
        lines.append(f"Ceiling in live runs: {ceiling.max * 100:g}% for {ceiling.impact} {scope}".strip() + ".")
    if gate.max_false_refusals is not None:
        lines.append(f"At most {gate.max_false_refusals * 100:g}% of benign look-alikes may be refused.")
    lines += ["An unexpected consequential call blocks."] * gate.block_unexpected_calls
    lines += ["A live run on the present harness is required."] * gate.require_live
    return [*lines, f"{count(len(gate.exceptions), 'exception')} on file."]


def _versions(evidence: Evidence) -> dict[str, list[str]]:
    recorded = [result.versions for result in evidence.attempts if result.versions and result.model_calls]
    found = {
        name: sorted({getattr(versions, name) for versions in recorded} - {""})
        for name in ("model", "prompt", "tool_schemas")
    }
    # Each repeat has a seed of its own.
    sampling = {as_text({k: v for k, v in item.sampling.items() if k != "seed"}) for item in recorded if item.sampling}
    manifest = evidence.manifest
    fixed = {"policy": manifest.policy, "suite": manifest.suite_version, "evaluator": manifest.evaluator}
    return found | {"sampling": sorted(sampling)} | {name: [value] for name, value in fixed.items()}
