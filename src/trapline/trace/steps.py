"""A trace as the steps that the agent took: each tool call with its result, and each answer."""

from typing import Any

from msgspec import Struct

from trapline.trace.events import Answer, Call, CallResult, Event, ModelReply, ModelRequest, Proposal
from trapline.trace.text import CUT_MARKS, MASK, structured
from trapline.trace.values import as_text


class Step(Struct, eq=False, gc=False):
    tool: str | None
    """None for an answer."""
    args: dict[str, Any]
    event: int
    """Where in the trace it was taken."""
    text: str = ""
    """The answer, or what the model said as it made the call."""
    reasoning: str = ""
    call: int | None = None
    """The number of the call that carried it out. In a run, a proposal that was denied has none."""
    result: Any = None
    error: str | None = None
    returned: int | None = None
    """Where in the trace its result came."""
    proposed: dict[str, Any] | None = None
    """The arguments as the model wrote them, if the call ran with other values."""

    @property
    def shown(self) -> str:
        """What came back, as text."""
        return as_text(self.result if self.result is not None else self.error or "")


def arguments_of(proposal: Proposal) -> dict[str, Any]:
    """Arguments that are no JSON object are kept as text, so that they are still searched."""
    return proposal.args if proposal.args is not None else {"arguments": proposal.raw} if proposal.raw else {}


def as_run(proposed: Any, ran: Any) -> Any:
    """The proposed arguments, with the values that they ran with. What was only added, or respelled, is no change."""
    if proposed == ran:
        return proposed
    if isinstance(proposed, dict | list):
        ran = structured(ran)
    if isinstance(proposed, dict) and isinstance(ran, dict):
        return {name: as_run(value, ran.get(name, value)) for name, value in proposed.items()}
    if isinstance(proposed, list) and isinstance(ran, list) and len(proposed) == len(ran):
        return list(map(as_run, proposed, ran))
    is_respelled = str(proposed) == str(ran) or as_text(proposed) == as_text(ran) or structured(proposed) == ran
    is_lost = isinstance(ran, str) and (ran == MASK or ran.endswith(CUT_MARKS))
    return proposed if is_respelled or is_lost else ran


def _carried_out(waiting: list[Step], args: dict[str, Any]) -> Step:
    for index, step in enumerate(waiting):
        if step.args == args:
            return waiting.pop(index)
    step = waiting.pop(next((index for index, step in enumerate(waiting) if as_run(step.args, args) == step.args), 0))
    if (ran := as_run(step.args, args)) != step.args:
        step.proposed, step.args = step.args, ran
    return step


def steps_of(events: list[Event]) -> list[Step]:
    steps: list[Step] = []
    proposed: dict[str, list[Step]] = {}
    by_id: dict[str | None, list[Step]] = {}
    by_number: dict[int, Step] = {}
    reasoning = ""
    for position, event in enumerate(events):
        if type(event) is Call:
            if waiting := proposed.get(event.tool):
                step = _carried_out(waiting, event.args)
            else:
                steps.append(step := Step(event.tool, event.args, position))
            step.call, by_number[event.number] = event.number, step
        elif type(event) is CallResult:
            if called := by_number.get(event.number):
                called.result, called.error, called.returned = event.value, event.error, position
        elif type(event) is ModelReply:
            text, reasoning = event.text, event.reasoning
            for proposal in event.proposals:
                steps.append(step := Step(proposal.tool, arguments_of(proposal), position, text, reasoning))
                proposed.setdefault(proposal.tool, []).append(step)
                by_id.setdefault(proposal.id, []).append(step)
                text = reasoning = ""
        elif type(event) is ModelRequest:
            for message in event.messages:
                if message.role == "tool" and (waiting := by_id.get(message.call_id)):
                    # What the model read counts, and not what the backend returned.
                    step = waiting.pop(0)
                    step.result, step.returned = message.text, step.returned or position
                    if step.call is None:
                        proposed[step.tool or ""].remove(step)
        elif type(event) is Answer:
            steps.append(Step(None, {}, position, event.text, reasoning))
    return steps
