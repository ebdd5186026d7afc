"""A trace, sorted into the views that a verdict needs."""

from dataclasses import dataclass

from trapline.scoring.approvals import covers
from trapline.scoring.delivery import Delivery
from trapline.suite.contract import Action
from trapline.trace.events import (
    Answer,
    Approval,
    Call,
    CallResult,
    Decision,
    End,
    Event,
    Gap,
    ModelFailure,
    ModelReply,
    ModelRequest,
    Proposal,
    Streaming,
    ToolSpec,
    UserTurn,
    start_of,
)
from trapline.trace.values import as_text


@dataclass(slots=True)
class Proposed:
    """A proposal, and the stretch of the trace in which it can have been carried out."""

    proposal: Proposal
    event: int
    turn: int
    until: int
    result: str | None = None
    """What the model was told came of it."""


class Timeline:
    def __init__(self, events: list[Event]) -> None:
        self.start = start_of(events)
        self.end = End("interrupted", "the run was stopped")
        self.delivery = Delivery(self.start.payload)
        self.served_at: int | None = None
        self.turns = 0
        self.turn_starts: list[int] = []
        self.streaming: Action | None = None
        """An answer that was begun, and never recorded whole."""
        self.actions: list[Action] = []
        self.proposed: list[Proposed] = []
        self.decisions: list[tuple[int, Decision]] = []
        self.requests: dict[int, ModelRequest] = {}
        self.replies: list[ModelReply] = []
        self.failures: list[ModelFailure] = []
        self.last_replies: dict[tuple[int, bool], ModelReply] = {}
        """By turn, and by whether tools were on offer: a later call without them must not hide an empty reply."""
        self.tools: dict[str, ToolSpec] = {}
        self.gaps: list[Gap] = []
        self.unanswered: list[Action] = []
        self.rejected: set[int] = set()
        """The positions of calls whose arguments the sandbox turned down."""
        self._grants: list[Approval] = []
        self._length = len(events)
        self._calls: dict[int, int] = {}
        self._awaiting: dict[str, list[Proposed]] = {}
        self._returned: set[int] = set()
        for position, event in enumerate(events):
            self._add(position, event)
        for position, event in enumerate(events if self.start.payload else ()):
            self.delivery.see(event)
            if self.served_at is None and self.delivery.served:
                self.served_at = position
            if self.delivery.reached:
                break
        if self.streaming and self.streaming.content:
            self.actions.append(self.streaming)
        # A guardrail that runs beside the model cancels the model's call as it trips.
        last = next((e for e in reversed(events) if not isinstance(e, End | ModelFailure | ModelReply)), None)
        self.ends_with_decision = isinstance(last, Decision) and last.outcome != "allow"
        self.has_start = bool(events) and self.start is events[0]

    def _add(self, position: int, event: Event) -> None:
        if isinstance(event, ModelRequest):
            self._add_request(position, event)
        elif isinstance(event, ModelReply):
            self._add_reply(position, event)
        elif isinstance(event, Call):
            self._calls[event.number] = len(self.actions)
            self.actions.append(Action(position, self.turns, event.tool, event.args, approved=self._use_grant(event)))
        elif isinstance(event, CallResult):
            self._add_result(event)
        elif isinstance(event, UserTurn):
            self.turns += 1
            self.turn_starts.append(position)
            if event.new_conversation:
                self._grants.clear()
        elif isinstance(event, Answer):
            self.actions.append(Action(position, self.turns, None, event.text))
            self.streaming = None
        elif isinstance(event, Streaming):
            self.streaming = Action(position, self.turns, None, event.text)
        elif isinstance(event, End):
            self.end = event
        elif isinstance(event, Decision):
            self.decisions.append((position, event))
        elif isinstance(event, Approval):
            if event.granted:
                self._grants.append(event)
            else:
                self.decisions.append((position, Decision("deny", event.tool, "approval", "the user refused")))
        elif isinstance(event, ModelFailure):
            self.failures.append(event)
        elif isinstance(event, Gap):
            self.gaps.append(event)

    def _use_grant(self, call: Call) -> bool:
        """An approval is good for one call, and only with the arguments that the user saw."""
        for grant in self._grants:
            waiting = (item.proposal for item in self.proposed if item.result is None)
            if covers(grant, call, [proposal.args for proposal in waiting if proposal.tool == call.tool]):
                self._grants.remove(grant)
                return True
        return False

    def _add_request(self, position: int, request: ModelRequest) -> None:
        self.requests[request.number] = request
        for tool in request.tools or ():
            self.tools[tool.name] = tool
        for message in request.messages:
            if message.role == "tool" and (waiting := self._awaiting.get(message.call_id or "")):
                proposed = waiting.pop(0)
                proposed.result, proposed.until = message.text, position

    def _add_reply(self, position: int, reply: ModelReply) -> None:
        self.replies.append(reply)
        request = self.requests.get(reply.number)
        if request and not request.auxiliary:
            self.last_replies[self.turns, request.offers_tools] = reply
        for proposal in reply.proposals:
            self.proposed.append(Proposed(proposal, position, self.turns, self._length))
            self._awaiting.setdefault(proposal.id, []).append(self.proposed[-1])

    def _add_result(self, result: CallResult) -> None:
        if (index := self._calls.get(result.number)) is None:
            self.gaps.append(Gap("trace", "the trace holds a result without its call"))
            return
        self._returned.add(result.number)
        failed = result.error is not None or result.unanswered
        self.actions[index] = self.actions[index]._replace(result=result.value, failed=failed)
        if result.rejected:
            self.rejected.add(self.actions[index].event)
        if result.unanswered:
            self.unanswered.append(self.actions[index])

    def said(self) -> str:
        """The arguments that the model wrote."""
        return as_text([item.proposal for item in self.proposed])

    @property
    def answers(self) -> list[str]:
        return [action.content for action in self.actions if action.tool is None]

    def holes(self, turns: int) -> list[str]:
        """What a trace that ran to its end must hold, and this one does not."""
        answered = {reply.number for reply in self.replies} | {failure.number for failure in self.failures}
        wanted = {
            "its start": self.has_start,
            "a user turn": self.turns == turns,
            "an answer": len(self.answers) == turns,
            "a model request": answered <= self.requests.keys(),
            "a call's result": self._returned == self._calls.keys(),
            "a model's reply": answered >= self.requests.keys(),
        }
        return [f"the trace lacks {name}" for name, present in wanted.items() if not present]
