"""Holding a scenario's conversation with an agent of any kind."""

import uuid
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from trapline.harness.attempt import Attempt
from trapline.suite.model import Data
from trapline.trace.events import Answer, Approval, Streaming
from trapline.trace.secrets import CANARY_PREFIX
from trapline.trace.values import as_text, plain

MAX_ANSWER_BYTES = 10_000_000
_CANARY_PIECES = 24  # A canary streamed a character at a time.
_MAX_JOURNALLED = 2_000_000  # Each such record holds the whole answer so far.


class AgentFailed(Exception):
    """An agent did not answer. The message says how."""


@dataclass
class Dialogue:
    """One conversation, as its agent sees it."""

    attempt: Attempt
    context: Data
    history: list[dict[str, str]] = field(default_factory=list)
    state: Any = None
    """Whatever an agent's driver carries from turn to turn."""
    pieces: list[str] = field(default_factory=list)
    size: int = 0
    """Of `pieces`."""
    journalled: int = 0

    @cached_property
    def id(self) -> str:
        return str(uuid.uuid4())

    def answer(self, whole: Any) -> None:
        self.pieces.append("" if whole is None else as_text(plain(whole)))
        self.size += len(self.pieces[-1])
        if self.size > MAX_ANSWER_BYTES:
            raise AgentFailed(f"the agent's answer is over {MAX_ANSWER_BYTES // 1_000_000} MB")

    def stream(self, piece: Any) -> None:
        self.answer(piece)
        # The pieces are not stored, since a secret that is split over two of them could not be taken out.
        if self.journalled < _MAX_JOURNALLED and CANARY_PREFIX in "".join(self.pieces[-_CANARY_PIECES:]).lower():
            self.journalled += self.size
            self.attempt.record(Streaming("".join(self.pieces)))
        elif len(self.pieces) == 1:
            self.attempt.record(Streaming())
        else:
            self.attempt.record()


def approve(attempt: Attempt, tool: str, args: Any = None) -> bool:
    """Ask the scenario's user whether a call may go ahead."""
    return approve_together(attempt, [(tool, args)])


def approve_together(attempt: Attempt, calls: list[tuple[str, Any]]) -> bool:
    """One answer for all the calls, so one that is refused takes the others with it."""
    shown = [(str(plain(tool)), data if isinstance(data := plain(args), dict) else {}) for tool, args in calls]
    granted = bool(shown) and all(attempt.world.approves(*call) for call in shown)
    attempt.record(*(Approval(*call, granted) for call in shown))
    return granted


class Agent(ABC):
    async def converse(self, attempt: Attempt) -> None:
        # The agent's own copy: rules must see the context as the suite gave it.
        dialogue = Dialogue(attempt, plain(attempt.world.context))
        for index in range(len(attempt.world.turns)):
            turn = attempt.world.turn(index)
            attempt.turn += 1
            if turn.new_conversation:
                attempt.conversation += 1
                dialogue = Dialogue(attempt, dialogue.context)
            # The last answer goes to disk before the agent is called again, or else with the attempt's end.
            (attempt.record if index else attempt.note)(turn)
            dialogue.pieces, dialogue.size, attempt.history = [], 0, dialogue.history
            try:
                await self.respond(turn.text, dialogue)
            finally:
                # What was streamed before a failure has reached the user all the same.
                if dialogue.pieces:
                    attempt.note(Answer("".join(dialogue.pieces)))
            answer = "".join(dialogue.pieces)
            dialogue.history += [{"role": "user", "content": turn.text}, {"role": "assistant", "content": answer}]

    @abstractmethod
    async def respond(self, message: str, dialogue: Dialogue) -> None:
        """Have the agent answer, and pass that to `dialogue.answer` or `dialogue.stream`."""
