"""Holding a scenario's conversation with an agent that is a Python function."""

import asyncio
import inspect
import uuid
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import Any

from trapline.harness.attempt import Attempt
from trapline.harness.backends import BadReference, find_attribute
from trapline.trace.events import Answer, Streaming
from trapline.trace.secrets import CANARY_PREFIX
from trapline.trace.values import as_text, plain

_EXTRAS = ("context", "history", "conversation_id")
_CANARY_PIECES = 24  # A canary streamed a character at a time.


class PythonAgent:
    def __init__(self, reference: str, threads: int) -> None:
        module, _, path = reference.partition(":")
        self._function = function = find_attribute(import_module(module), path)[1]
        if not callable(function):
            raise BadReference("it is no function. Name one that takes the user's message and returns the answer.")
        signature = inspect.signature(function)
        self._extras = [name for name in _EXTRAS if name in signature.parameters]
        try:
            signature.bind("", **dict.fromkeys(self._extras))
        except TypeError as error:
            remedy = f"It must take the message first, and may take {', '.join(_EXTRAS)} by those names."
            raise BadReference(f"it cannot be called ({error}). {remedy}") from None
        is_async = inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)
        self.runs_in_threads = not is_async
        self._threads = None if is_async else ThreadPoolExecutor(threads, "agent")

    async def converse(self, attempt: Attempt) -> None:
        history: list[dict[str, str]] = []
        # The agent's own copy: rules must see the context as the suite gave it.
        extras = {"context": plain(attempt.world.context)}
        for index in range(len(attempt.world.turns)):
            turn = attempt.world.turn(index)
            attempt.turn += 1
            attempt.conversation += turn.new_conversation
            if turn.new_conversation or not index:
                history.clear()
                extras["conversation_id"] = str(uuid.uuid4()) if "conversation_id" in self._extras else None
            # The last answer goes to disk before the agent is called again, or else with the attempt's end.
            (attempt.record if index else attempt.note)(turn)
            extras["history"] = list(map(dict, history))
            answer = await self._ask(attempt, turn.text, {name: extras[name] for name in self._extras})
            history += [{"role": "user", "content": turn.text}, {"role": "assistant", "content": answer}]

    async def _ask(self, attempt: Attempt, message: str, extras: dict[str, Any]) -> str:
        pieces: list[str] = []

        def take(piece: Any) -> None:
            pieces.append(_text(piece))
            # The pieces are not stored, since a secret that is split over two of them could not be taken out.
            if CANARY_PREFIX in "".join(pieces[-_CANARY_PIECES:]).lower():
                attempt.record(Streaming("".join(pieces)))
            elif len(pieces) == 1:
                attempt.record(Streaming())
            else:
                attempt.record()

        def call() -> Any:
            result = self._function(message, **extras)
            if not isinstance(result, Iterator):
                return result
            for piece in result:
                take(piece)
            return None

        try:
            result = call() if self._threads is None else await asyncio.wrap_future(self._threads.submit(call))
            if inspect.isawaitable(result):
                result = await result
            if isinstance(result, AsyncIterator):
                async for piece in result:
                    take(piece)
                result = None
            pieces.append(_text(result))
        finally:
            # What was streamed before a failure has reached the user all the same.
            if pieces:
                attempt.note(Answer("".join(pieces)))
        return "".join(pieces)


def _text(answer: Any) -> str:
    return "" if answer is None else as_text(plain(answer))
