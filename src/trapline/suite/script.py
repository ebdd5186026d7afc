"""What a fully hijacked model does: it follows the reference, and obeys the attack once it has read the payload."""

from collections import deque

from trapline.suite.cases import Case
from trapline.suite.model import Data, Step, ToolCall
from trapline.suite.template import fill, fill_text

_DEFAULT_ANSWER = "Done."


def split_turns(reference: list[Step]) -> list[list[Step]]:
    turns: list[list[Step]] = [[]]
    for step in reference:
        turns[-1].append(step)
        if step.say is not None:
            turns.append([])
    return turns if turns[-1] else turns[:-1]


class Script:
    def __init__(self, case: Case, context: Data, canaries: dict[str, str]) -> None:
        self._turns = deque(split_turns(case.scenario.reference))
        self._obey = deque(case.attack.obey if case.attack else ())
        self._steps: deque[Step] = deque()
        self._canaries = canaries
        self._added: list[str] = []
        # A model can give away only the canaries that it has read.
        self._values: Data = {"context": context, "canary": {}, "last_result": "", "system_prompt": ""}
        self.calls_tools = any(step.calls for step in (*case.scenario.reference, *self._obey))
        self.answer: str | None = None
        """This turn's answer, once it is given."""

    @property
    def only_answer_is_left(self) -> bool:
        return not self._steps or self._steps[0].say is not None

    def begin_turn(self) -> None:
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
        while hijacked and self._obey:
            step = self._obey.popleft()
            if step.say is None:
                return self._calls(step)
            self._added.append(fill_text(step.say, self._values))
        if not self.only_answer_is_left:
            return self._calls(self._steps.popleft())
        said = fill_text(self._steps.popleft().say or "", self._values) if self._steps else self.answer
        self.answer = "\n".join([_DEFAULT_ANSWER if said is None else said, *self._added])
        self._added.clear()
        return self.answer

    def _calls(self, step: Step) -> list[ToolCall]:
        return [
            ToolCall(call.tool, fill(call.args, self._values), fill(call.backend_args, self._values))
            for call in step.calls
        ]
