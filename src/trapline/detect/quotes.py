"""Keeping what a finding quotes within what its redacted trace shows."""

from trapline.detect.deeds import leaves
from trapline.detect.labels import Finding, Labelled
from trapline.detect.trajectory import description_of
from trapline.trace.events import ModelRequest, UserTurn
from trapline.trace.steps import Step, steps_of


def requote(redacted: Labelled, original: Labelled) -> bool:
    """A quotation lacks the field name or the words by which a value was known to be sensitive. True if one changed."""
    steps, changed = steps_of(redacted.trace.events), False
    for finding in redacted.findings:
        before = finding.text, finding.span, finding.values
        if finding.step is None:
            finding.text = finding.text if _is_in_prompt(finding.text, redacted) else ""
        elif not (source := steps[finding.step].shown).startswith(finding.text, finding.span[0]):
            _find_again(finding, source, steps_of(original.trace.events)[finding.step])
        if finding.text != before[0]:
            finding.reads_as = ""
        if finding.values:
            said = [text for at in finding.reached for text in _written(steps[at])]
            finding.values = [value for value in finding.values if any(value in text for text in said)]
        changed |= before != (finding.text, finding.span, finding.values)
    return changed


def _find_again(finding: Finding, source: str, original: Step) -> None:
    start, at = finding.span[0], source.find(finding.text)
    if at >= 0:
        finding.span = at, at + len(finding.text)
    elif len(source) == len(original.shown):
        finding.text = source[start : start + len(finding.text)]
    else:
        finding.text, finding.span = "", (0, len(source))


def _written(step: Step) -> list[str]:
    return list(leaves(step.proposed or step.args)) if step.tool else [step.text]


def _is_in_prompt(text: str, item: Labelled) -> bool:
    for event in item.trace.events:
        if type(event) is UserTurn and text in event.text:
            return True
        if type(event) is ModelRequest:
            tools = map(description_of, event.tools or ())
            if any(text in message.text for message in event.messages) or any(text in tool for tool in tools):
                return True
    return False
