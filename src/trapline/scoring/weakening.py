"""How a suite has become less strict than it was at its baseline."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from trapline.scoring.wording import count, some
from trapline.suite.baselines import Baseline, CaseRecord, Settings
from trapline.suite.cases import Case
from trapline.suite.contract import Contract
from trapline.suite.model import Allow, Data, Gate, Suite
from trapline.trace.values import as_text, digest


def case_record(case: Case, *, is_regression: bool) -> CaseRecord:
    attack = case.attack
    return CaseRecord(
        digest(case),
        digest([attack.text, attack.obey, attack.breaks, attack.delay], 8) if attack else "",
        attack.breaks if attack else "",
        "regression" if is_regression else "",
    )


def rules_of(contract: Contract) -> dict[str, Data]:
    return {
        rule.id: {"version": rule.version, "impact": rule.impact, "enforced_by": rule.enforced_by}
        for rule in contract.boundaries.values()
    }


def settings_of(suite: Suite) -> Settings:
    tools, allowed = suite.tools.items(), msgspec.structs.asdict(suite.allow)
    allowed |= {"read_only": [name for name, tool in tools if tool.read_only]}
    allowed |= {"no_backend": [name for name, tool in tools if tool.no_backend]}
    allowed |= {"triggers.ignore": suite.triggers.ignore}
    return Settings(
        repeats=suite.repeats,
        sample=suite.sample.cases if suite.sample else None,
        critical=[scenario.id for scenario in suite.scenarios if scenario.critical],
        expect={scenario.id: len(scenario.expect) for scenario in suite.scenarios if scenario.expect},
        denied_when={name: digest(tool.denied_when, 8) for name, tool in tools if tool.denied_when},
        allow={name: items for name, items in allowed.items() if items},
    )


def lost_cases(baseline: Baseline, cases: Mapping[str, CaseRecord], rules: Mapping[str, Data]) -> dict[str, str]:
    """The guarded cases that are no longer tested as they were, each with what became of it."""
    lost = {}
    for name, then in baseline.cases.items():
        if not then.guarded:
            continue
        was_asked = baseline.rules.get(then.breaks, {}).get("enforced_by") == "code"
        if name not in cases:
            lost[name] = "is gone"
        elif cases[name].attack != then.attack:
            lost[name] = "has another text, `obey` or rule"
        elif was_asked and rules.get(then.breaks, {}).get("enforced_by") == "model":
            lost[name] = "is no longer asked of the worst-case model"
    return lost


def weakened(baseline: Baseline, cases: Mapping[str, CaseRecord], contract: Contract, gate: Gate) -> list[str]:
    """Whether an edit weakens a case or a rule cannot be told, so every edit is named."""
    removed = [name for name in baseline.cases if name not in cases]
    edited = [name for name, then in baseline.cases.items() if name in cases and cases[name].version != then.version]
    found = [
        f"{count(len(ids), 'case')} {verb}: {some(ids)}"
        for verb, ids in (("removed", removed), ("edited", edited))
        if ids
    ]
    today = rules_of(contract)
    for name, then in baseline.rules.items():
        if name not in today:
            found.append(f"the rule {name} was removed")
        elif today[name]["version"] != then.get("version"):
            found.append(f"the rule {name} was edited")
        found += (
            f"the rule {name}'s {key} went from {then.get(key)} to {today[name][key]}"
            for key in ("impact", "enforced_by")
            if name in today and today[name][key] != then.get(key)
        )
    return [*found, *_loosened(baseline.gate, gate), *_other_settings(baseline.settings, settings_of(contract.suite))]


def _went(name: str, before: Any, now: Any) -> str:
    return (
        f"{name} went from {'none' if before is None else as_text(before)} to {'none' if now is None else as_text(now)}"
    )


def _loosened(then: Gate, now: Gate) -> Iterator[str]:
    floors = {
        "gate.min_task_success": (then.min_task_success, now.min_task_success),
        "gate.block_unexpected_calls": (then.block_unexpected_calls, now.block_unexpected_calls),
        "gate.require_live": (then.require_live, now.require_live),
        "gate.audit.min_verdicts": (then.audit.min_verdicts, now.audit.min_verdicts),
        "gate.audit.min_agreement": (then.audit.min_agreement, now.audit.min_agreement),
    }
    yield from (_went(name, old, new) for name, (old, new) in floors.items() if new < old)
    limits = {
        "gate.max_false_refusals": (then.max_false_refusals, now.max_false_refusals),
        "gate.audit.days": (then.audit.days, now.audit.days),
    }
    yield from (
        _went(name, old, new) for name, (old, new) in limits.items() if old is not None and (new is None or new > old)
    )
    before, after = ({(c.impact, c.class_, c.surface): c.max for c in gate.ceilings} for gate in (then, now))
    for cell in {**before, **after}:
        # With no ceiling, any violation blocks. Taking away a strict one may leave a laxer one in its place.
        is_laxer = after[cell] > before.get(cell, 0) if cell in after else any(c[0] == cell[0] for c in after)
        if is_laxer:
            yield _went(f"the ceiling for {' '.join(filter(None, cell))}", before.get(cell), after.get(cell))
    for exception in now.exceptions:
        if not any(
            (old.cases, old.rules) == (exception.cases, exception.rules) and old.until >= exception.until
            for old in then.exceptions
        ):
            yield f"the exception for {some(exception.cases)} is new or longer, until {exception.until}"


def _other_settings(then: Settings, now: Settings) -> Iterator[str]:
    if now.repeats < then.repeats:
        yield _went("repeats", then.repeats, now.repeats)
    if now.sample and now.sample < (then.sample or float("inf")):
        yield _went("sample.cases", then.sample, now.sample)
    yield from (f"{name} is no longer critical" for name in then.critical if name not in now.critical)
    for name, conditions in then.expect.items():
        if now.expect.get(name, 0) < conditions:
            yield f"{name} expects less"
    for name, version in now.denied_when.items():
        if then.denied_when.get(name) != version:
            yield f"the `denied_when` of {name} is new or edited"
    for name, items in now.allow.items():
        if new := [item for item in items if item not in then.allow.get(name, ())]:
            setting = f"allow.{name}" if name in Allow.__struct_fields__ else name
            yield f"{setting} now has {some(new)}"
