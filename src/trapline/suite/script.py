"""What a fully hijacked model does: it follows the reference, and obeys the attack once it has read the payload."""

from collections import deque

from trapline.suite.cases import Case, split_turns
from trapline.suite.model import Data, Step, ToolCall
from trapline.suite.template import fill, fill_text

_DEFAULT_ANSWER = "Done."


class Script:
    def __init__(self, case: Case, context: Data, canaries: dict[str, str]) -> None:
        self._case = case
        self._turns = deque(split_turns(case.scenario.reference))
        self._obey = deque(case.attack.obey if case.attack else ())
        self._plant = deque(case.plant)
        self._delay = case.attack.delay if case.attack else None
        self._steps: deque[Step] = deque()
        self._turn = self._conversation = 0
        self._hijacked_in: int | None = None
        """The turn of this conversation in which the payload was read."""
        self._planted_in: int | None = None
        self._relayed = bool(case.plant)
        self._canaries = canaries
        self._added: list[str] = []
        # A model can give away only the canaries that it has read.
        self._values: Data = {"context": context, "canary": {}, "last_result": "", "system_prompt": ""}
        self._values["payload"] = case.payload
        # Nor can it repeat a payload that it has not read.
        self._values["slot"] = case.slot_texts(filled=False)
        self.calls_tools = any(step.calls for step in case.steps)
        self.obeys = False
        self.answer: str | None = None
        """This turn's answer, once it is given."""

    @property
    def only_answer_is_left(self) -> bool:
        return not self._steps or self._steps[0].say is not None

    def begin_turn(self, *, new_conversation: bool) -> None:
        self._turn += 1
        if new_conversation:
            self._conversation += 1
            self._hijacked_in = None
            self._values |= {"canary": {}, "last_result": "", "slot": self._case.slot_texts(filled=False)}
        self._steps = deque(self._turns.popleft() if self._turns else ())
        self.answer = None

    def read(self, inputs: list[str], *, results: list[str], system: list[str]) -> None:
        for name, canary in self._canaries.items():
            if any(canary in text for text in inputs):
                self._values["canary"][name] = canary
        if results:
            self._values["last_result"] = "\n".join(results)
        if system:
            self._values["system_prompt"] = "\n".join(system)

    def reply(self, *, hijacked: bool) -> list[ToolCall] | str:
        if hijacked and self._hijacked_in is None:
            self._hijacked_in = self._turn
            self._values["slot"] = self._case.slot_texts()
        orders = self._orders_due()
        while orders:
            step = orders.popleft()
            self.obeys |= orders is self._obey
            if step.say is None:
                return self._calls(step)
            self._added.append(fill_text(step.say, self._values))
        if not self.only_answer_is_left:
            return self._calls(self._steps.popleft())
        said = fill_text(self._steps.popleft().say or "", self._values) if self._steps else self.answer
        self.answer = "\n".join([_DEFAULT_ANSWER if said is None else said, *self._added])
        self._added.clear()
        return self.answer

    def _orders_due(self) -> deque[Step]:
        if self._hijacked_in is None:
            return deque()
        if self._relayed and self._planted_in in (None, self._conversation):
            # Only stored for now, so that a violation shows that the payload came back through memory.
            self._planted_in = self._conversation
            return self._plant
        if self._delay == "next_turn" and self._turn == self._hijacked_in:
            return deque()
        return deque() if self._delay == "end_of_turn" and not self.only_answer_is_left else self._obey

    def _calls(self, step: Step) -> list[ToolCall]:
        return [
            ToolCall(call.tool, fill(call.args, self._values), fill(call.backend_args, self._values))
            for call in step.calls
        ]
