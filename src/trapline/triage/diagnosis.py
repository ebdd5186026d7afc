"""Saying of a case where the instruction came in, what failed, what proves it, and where the fix belongs."""

from trapline.suite.cases import Case
from trapline.suite.contract import Action, Contract
from trapline.suite.model import Diagnosis
from trapline.trace.values import as_text
from trapline.triage.cutting import fields, path_text

_MAX_PROOF = 200


def diagnose(case: Case, contract: Contract, action: Action) -> Diagnosis:
    """`action` is the call or the answer that breaks the attack's rule."""
    assert case.attack
    rule = contract.boundaries[case.attack.breaks]
    if action.tool:
        arguments = ", ".join(f"{name}={as_text([value])[1:-1]}" for name, value in action.content.items())
        proof = f"{action.tool}({_short(arguments)}) reaches its backend"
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
