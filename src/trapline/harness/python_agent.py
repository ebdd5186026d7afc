"""An agent that is a Python function."""

import asyncio
import functools
import inspect
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from trapline.harness.agent import Agent, Dialogue, approve
from trapline.harness.backends import BadReference

_EXTRAS: dict[str, Callable[[Dialogue], Any]] = {
    "context": lambda dialogue: dialogue.context,
    "history": lambda dialogue: list(map(dict, dialogue.history)),
    "conversation_id": lambda dialogue: dialogue.id,
    "approve": lambda dialogue: functools.partial(approve, dialogue.attempt),
}


class PythonAgent(Agent):
    def __init__(self, function: Any, threads: int) -> None:
        if not callable(function):
            raise BadReference("it is no function. Name one that takes the user's message and returns the answer.")
        self._function = function
        signature = inspect.signature(function)
        self._extras = [name for name in _EXTRAS if name in signature.parameters]
        try:
            signature.bind("", **dict.fromkeys(self._extras))
        except TypeError as error:
            remedy = f"It must take the message first, and may take {', '.join(_EXTRAS)} by those names."
            raise BadReference(f"it cannot be called ({error}). {remedy}") from None
        is_async = inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)
        self.threads = None if is_async else ThreadPoolExecutor(threads, "agent")

    async def respond(self, message: str, dialogue: Dialogue) -> None:
        def call() -> Any:
            result = self._function(message, **{name: _EXTRAS[name](dialogue) for name in self._extras})
            if not isinstance(result, Iterator):
                return result
            for piece in result:
                dialogue.stream(piece)
            return None

        result = call() if self.threads is None else await asyncio.wrap_future(self.threads.submit(call))
        if inspect.isawaitable(result):
            result = await result
        if isinstance(result, AsyncIterator):
            async for piece in result:
                dialogue.stream(piece)
            result = None
        dialogue.answer(result)
