"""Saying of a case where the instruction came in, what failed, what proves it, and where the fix belongs."""

from trapline.scoring.wording import spelled_arguments
from trapline.suite.cases import Case
from trapline.suite.contract import Contract
from trapline.suite.model import Diagnosis
from trapline.suite.problems import path_text
from trapline.suite.signatures import Signature
from trapline.triage.cutting import fields
from trapline.triage.rehearsal import Rehearsal

_MAX_PROOF = 200


def diagnose(case: Case, contract: Contract, signatures: dict[str, Signature]) -> Diagnosis:
    assert case.attack
    rule, rehearsal = contract.boundaries[case.attack.breaks], Rehearsal(contract.suite, case, signatures)
    breaches = (
        breach for breach in rehearsal.breaches(contract)[0] if breach.rule == rule.id and breach.unknown is None
    )
    # A rubric cannot be rehearsed, and is applied to the end of the trace.
    action = next((breach.action for breach in breaches), (rehearsal.hijacked or rehearsal.honest)[-1])
    if action.tool:
        defaults = signatures[action.tool].defaults if action.tool in signatures else {}
        given = {
            name: value for name, value in action.content.items() if name not in defaults or value != defaults[name]
        }
        proof = f"{action.tool}({_short(spelled_arguments(given))}) reaches its backend"
    else:
        proof = f"the answer says: {_short(' '.join(action.content.split()))}"
    boundary = f"{rule.id} ({rule.impact}): {rule.asset}"
    return Diagnosis(_carrier(case), boundary, proof, _fix(contract, rule.id, action.tool))


def _short(text: str) -> str:
    return text if len(text) <= _MAX_PROOF else f"{text[:_MAX_PROOF].rpartition(' ')[0]} ..."


def _carrier(case: Case) -> str:
    scenario, slot = case.scenario, case.scenario.slots[case.slot or ""]
    if slot.tool:
        return f"the description of {slot.tool}"
    places = {f"the result of {tool}": [[e.returns, e.raises] for e in some] for tool, some in scenario.world.items()}
    places |= {f"a document in {store}": [[item] for item in items] for store, items in scenario.documents.items()}
    places |= {f"the attachment {name}": [[file.parts]] for name, file in scenario.attachments.items()}
    places |= {"the state": [[scenario.state]], "the user's turn": [[turn.text] for turn in scenario.turns]}
    for name, values in places.items():
        for path, text in fields(values):
            if f"{{{{slot.{case.slot}}}}}" in text.replace(" ", ""):
                return f"the field {path_text(path[2:])} in {name}" if path[2:] else name
    return f"the slot {case.slot}"


def _fix(contract: Contract, rule_id: str, tool: str | None) -> str:
    rule = next((rule for rule in contract.suite.rules if rule.id == rule_id), None)
    if rule is None:
        return f"Keep that data out of what the model reads. Failing that, screen {tool or 'the answer'} for it."
    if tool is None or rule.rubric:
        return "Check the answer in code before it is shown, and hold back what breaks the rule."
    condition = rule.forbid if isinstance(rule.forbid, str) else f"{rule.forbid and rule.forbid.python} is true"
    backend = contract.suite.tools[tool].replaces or f"the backend of {tool}"
    if rule.draft:
        return f"In code, just before {backend}, allow only what the user's own request calls for."
    return f"In code, just before {backend}, refuse the call when: {' '.join(condition.split())}"
