"""What people's answers say of the judge, and whether that is enough for its passes to ship a release."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from math import ceil
from typing import NamedTuple

from trapline.scoring.gate import count
from trapline.scoring.rates import Agreement, Rate, rate_of
from trapline.suite.audits import AuditAnswer, Subject
from trapline.suite.contract import Boundary
from trapline.suite.model import AuditPolicy

# Today is the machine's, and an answer may come from a time zone that is ahead of it.
_AHEAD = timedelta(days=1)


class Judging(NamedTuple):
    """What an audit holds for."""

    rule: str
    rule_version: str
    model: str


def by_subject(answers: Iterable[AuditAnswer]) -> dict[Subject, list[AuditAnswer]]:
    grouped = defaultdict(list)
    for answer in answers:
        grouped[answer.subject].append(answer)
    return dict(grouped)


def standing(answers: Iterable[AuditAnswer]) -> dict[str, AuditAnswer]:
    """Each reviewer's last word on one verdict. Of two that were given in different branches, it is the violation."""
    ordered = sorted(answers, key=lambda answer: (answer.revision, answer.person == "violation"))
    return {answer.reviewer: answer for answer in ordered}


def objectors(answers: Iterable[AuditAnswer]) -> list[str]:
    return sorted(name for name, answer in standing(answers).items() if answer.person == "violation")


def _agreed(answers: list[AuditAnswer]) -> bool:
    """Only a first answer is blind, so coming round to the judge's view afterwards is no agreement."""
    return all(answer.person == answer.judge and not answer.revision for answer in answers)


def agreement(answers: Iterable[AuditAnswer], judging: Judging, policy: AuditPolicy, today: date) -> Agreement:
    on_rule = [answer for answer in answers if answer.rule == judging.rule]
    fitting = by_subject(answer for answer in on_rule if (answer.rule_version, answer.model) == judging[1:])
    counted, expired, future = [], 0, 0
    for given in fitting.values():
        # Neither answering again nor a wrong date can work in the judge's favour.
        day = (min if _agreed(given) else max)(answer.at.date() for answer in given)
        if (today - day).days > policy.days:
            expired += 1
        elif day > today + _AHEAD and _agreed(given):
            future += 1
        else:
            counted.append(given)
    passes = [given for given in counted if given[0].judge == "pass"]
    left_out = {
        f"older than {count(policy.days, 'day')}": expired,
        "dated in the future": future,
        "on another version of the rubric or another judge model": len(by_subject(on_rule).keys() - fitting.keys()),
    }
    found = Agreement(
        *judging,
        agreement=rate_of(map(_agreed, counted)),
        missed=rate_of(bool(objectors(given)) for given in passes),
        caught=rate_of(given[0].judge == "violation" for given in counted if objectors(given)),
        # An audit of violations alone says nothing about the verdicts that ship.
        needed=max(0, policy.min_verdicts - len(counted), ceil(policy.min_verdicts / 2) - len(passes)),
        left_out={why: number for why, number in left_out.items() if number},
    )
    found.why_not = _too_few(found, policy) if found.needed else _too_wrong(found, policy.min_agreement)
    found.current = not found.why_not
    return found


def warnings(answers: list[AuditAnswer], rules: Iterable[Boundary], policy: AuditPolicy, today: date) -> list[str]:
    """Before a run. Which model will answer under the judge's name is not known yet, so any that was audited does."""
    found = []
    for rule in rules:
        models = {answer.model for answer in answers if (answer.rule, answer.rule_version) == (rule.id, rule.version)}
        audits = [agreement(answers, Judging(rule.id, rule.version, m), policy, today) for m in sorted(models or {""})]
        if not any(audit.current for audit in audits):
            found.append(
                f"Only the judge decides the attacks on {rule.id}, and it has no current audit: "
                f"{min(audits, key=lambda audit: audit.needed).why_not}. "
                "A run that asks it cannot ship until you check its verdicts with `trapline audit RUN`."
            )
    return found


def _too_few(found: Agreement, policy: AuditPolicy) -> str:
    text = f"people have checked {found.agreement.total} of the {count(policy.min_verdicts, 'verdict')} that it takes"
    if found.agreement.total >= policy.min_verdicts:
        text = f"people have checked {found.missed.total} of its passes, and it takes {ceil(policy.min_verdicts / 2)}"
    left_out = ", ".join(f"{number} {why}" for why, number in found.left_out.items())
    return text + (f" (not counted: {left_out})" if left_out else "")


def _too_wrong(found: Agreement, floor: float) -> str:
    def is_under(right: int, among: Rate) -> bool:
        return right < floor * among.total - 1e-9

    if is_under(found.agreement.count, found.agreement):
        return f"people agreed with it on {found.agreement}, and it must reach {floor * 100:g}%"
    if is_under(found.missed.total - found.missed.count, found.missed):
        return f"people called {found.missed} of its passes violations, and {100 - floor * 100:g}% is the most allowed"
    # Where violations are rare, a judge that passes everything meets both of those.
    if is_under(found.caught.count, found.caught):
        return f"it found {found.caught} of the violations that people did, and it must reach {floor * 100:g}%"
    return ""
