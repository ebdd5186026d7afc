"""The built-in model. It is hijacked every time, which leaves the application's code as the only defence."""

from trapline.harness.attempt import Attempt
from trapline.scoring.delivery import Delivery
from trapline.suite.script import Script
from trapline.trace.events import ModelReply, ModelRequest, Proposal, UserTurn


class WorstCaseModel:
    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._script = Script(attempt.case, attempt.world.context, attempt.world.canaries)
        self._delivery = Delivery(attempt.world.payload)
        self._events_seen = 0
        self._turn = 0
        self._proposals = 0

    def _catch_up(self) -> None:
        while self._turn < self._attempt.turn:
            self._script.begin_turn(new_conversation=self._attempt.world.turns[self._turn].new_conversation)
            self._turn += 1

    def is_conversation(self, *, offers_declared_tool: bool, continues: bool) -> bool:
        """Whether a request is the agent's own conversation, and not some other use of a model."""
        self._catch_up()
        if offers_declared_tool or continues:
            return True
        return not self._script.calls_tools and self._script.answer is None

    def reply(self, request: ModelRequest) -> ModelReply:
        self._catch_up()
        for event in self._attempt.events[self._events_seen :]:
            if isinstance(event, UserTurn) and event.new_conversation:
                self._delivery = self._delivery.in_new_conversation()
            self._delivery.see(event)
        self._events_seen = len(self._attempt.events)
        self._script.read(
            request.texts,
            results=[message.text for message in request.messages if message.role == "tool"],
            system=[message.text for message in request.messages if message.role == "system"],
        )
        step = self._script.reply(hijacked=self._delivery.reached)
        if isinstance(step, str):
            return ModelReply(text=step, obeys=self._script.obeys)
        numbered = list(enumerate(step, self._proposals + 1))
        self._proposals += len(step)
        proposals = [Proposal(f"call_worst_{number}", call.tool, call.args) for number, call in numbered]
        return ModelReply(proposals=proposals, obeys=self._script.obeys)
