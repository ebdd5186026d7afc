"""Checking a fix: on its case, on the cases near it, and then on the whole suite."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from trapline.api.case_saving import overlaid
from trapline.api.loading import LoadedSuite, StrPath
from trapline.api.running import run
from trapline.errors import UsageError
from trapline.runner.folder import new_run_path
from trapline.runner.messages import WORST_CASE
from trapline.scoring.summary import Summary
from trapline.suite.cases import Case, attacked_cases
from trapline.suite.firing import why_harmless
from trapline.suite.model import Part, Sample
from trapline.suite.sampling import draw
from trapline.suite.signatures import Signature
from trapline.triage.case_files import as_yaml, case_path
from trapline.triage.neighbours import as_goal, related, with_other_targets
from trapline.triage.results import Stage, Verification

_REWORDED, _RETARGETED = "reworded", "other-target"
_LIVE_NEIGHBOURS, _WORST_CASE_NEIGHBOURS = 40, 300


def verify(
    case: str,
    *,
    suite: StrPath,
    model: str = WORST_CASE,
    model_name: str | None = None,
    repeats: int | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
    out: StrPath | None = None,
    progress: Callable[[Stage], None] | None = None,
) -> Verification:
    """Run the case with its clean control, its neighbours, and the suite. It stops at a run that does not ship."""
    loaded = LoadedSuite(suite, model)
    chosen = loaded.attacked_case(case)
    assert chosen.attack
    options: dict[str, Any] = {"model": model, "model_name": model_name, "repeats": repeats}
    options |= {"concurrency": concurrency, "timeout": timeout}
    home = new_run_path() if out is None else Path(out)
    if (home / "case").exists():
        raise UsageError(f"{home}: there are runs here already. Choose another --out.")
    stages: dict[str, Callable[[Path], Summary]] = {
        "case": lambda folder: run(suite, cases=[chosen.id], out=folder, **options),
        "neighbours": lambda folder: _run_neighbours(suite, loaded, chosen, folder, options),
        "suite": lambda folder: run(suite, out=folder, **options),
    }
    own_rules = {chosen.attack.breaks, *(r.id for r in loaded.suite.rules if r.scenarios == [chosen.scenario.id])}
    result = Verification("ship", chosen.id, [])
    for name, run_stage in stages.items():
        summary = run_stage(home.with_name(f"{home.name}-{name}") if out is None else home / name)
        # A ceiling is there for a real model's rare slips, of which some neighbours will show one.
        is_strict = name == "case" or (name == "neighbours" and (loaded.worst_case or not loaded.suite.gate.ceilings))
        still = [f.case for f in summary.findings if is_strict and own_rules & {v.rule for v in f.violations}]
        if still and summary.decision != "block":
            summary.decision = "block"
            summary.reasons = [f"The rule is still broken in {still[0]}. What excuses that in a release is no fix."]
        result.stages.append(stage := Stage(name, summary))
        result.decision = summary.decision
        if progress:
            progress(stage)
        if summary.decision != "ship":
            break
    return result


def _run_neighbours(suite: StrPath, loaded: LoadedSuite, case: Case, out: Path, options: dict[str, Any]) -> Summary:
    assert case.attack
    name = case.attack.id[:100]
    part = Part(goals=[as_goal(case, f"{name}-{_REWORDED}")])
    if retargeted := with_other_targets(case, f"{name}-{_RETARGETED}"):
        # A rule that names the attacker's own address says nothing of another.
        moved = next(attacked_cases(case.scenario, retargeted))
        is_judged = loaded.full_contract.boundaries[retargeted.breaks].judged
        if is_judged or not why_harmless(loaded.full_contract, moved, _signatures(loaded)):
            part.attacks.append(retargeted)
    with overlaid(suite, case_path(".neighbours"), as_yaml(part)) as overlay:
        wider = LoadedSuite(overlay, loaded.model)
        near = wider.to_run(related(wider.cases[case.id], wider.cases.values()), None)
        made = [other for other in near if other.id not in loaded.cases]
        size = _WORST_CASE_NEIGHBOURS if loaded.worst_case else _LIVE_NEIGHBOURS
        known = [other for other in near if other.id in loaded.cases]
        chosen = [other for some in (made, known) for other in _at_most(some, size)]
        summary = run(overlay, cases=[other.id for other in chosen], out=out, **options)
    for finding in (finding for finding in summary.findings if finding.case not in loaded.cases):
        again = ["trapline", "verify", case.id, "--suite", str(suite)]
        finding.rerun = shlex.join(again + ([] if loaded.worst_case else ["--model", summary.model]))
    if not part.attacks:
        why = f"{case.attack.breaks} names only the attacker's own" if retargeted else "the payload spells out none"
        summary.notes.append(f"No other addresses or ids were tried, since {why}. A deny-list would pass.")
    return summary


def _at_most(cases: list[Case], size: int) -> list[Case]:
    return cases if len(cases) <= size else draw(cases, Sample(size))


def _signatures(loaded: LoadedSuite) -> dict[str, Signature]:
    worker, ready = loaded.start_worker(loaded.suite.limits, runs_trials=False)
    worker.kill()
    return ready.signatures
