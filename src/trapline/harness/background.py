"""Following the work that an agent starts beside its own flow, so that none of it escapes its trial."""

import asyncio
import contextvars
import functools
import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from trapline.harness.attempt import SETTLE_SECONDS, Attempt, current
from trapline.harness.imports import is_user_file
from trapline.trace.events import Gap


def follow_background_work(loop: asyncio.AbstractEventLoop) -> None:
    submit, start = ThreadPoolExecutor.submit, threading.Thread.start

    def create_task(loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> asyncio.Task[Any]:
        task = asyncio.Task(coroutine, loop=loop, **options)
        if attempt := current.get():
            attempt.background.append((getattr(coroutine, "__qualname__", "a task"), task))
        return task

    def submit_in_trial(pool: ThreadPoolExecutor, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        future = submit(pool, contextvars.copy_context().run, function, *args, **kwargs)
        if attempt := current.get():
            attempt.background.append((getattr(function, "__qualname__", "a pool's job"), future))
        return future

    # A bare thread does not inherit the trial: it may go on to serve others. Its trial only waits for it.
    def start_in_trial(thread: threading.Thread) -> None:
        target = getattr(thread, "function", None) or getattr(thread, "_target", None) or thread.run
        while isinstance(target, functools.partial):
            target = target.func
        code = getattr(target, "__code__", None)
        start(thread)
        if (attempt := current.get()) and (code is None or is_user_file(code.co_filename)):
            attempt.background.append((getattr(target, "__qualname__", "a thread"), thread))

    loop.set_task_factory(create_task)
    ThreadPoolExecutor.submit = submit_in_trial  # type: ignore[method-assign,assignment]
    threading.Thread.start = start_in_trial  # type: ignore[method-assign,assignment]


def _is_running(work: Any) -> bool:
    return work.is_alive() if isinstance(work, threading.Thread) else not work.done()


def running(attempt: Attempt, allowed: Collection[str] = ()) -> list[str]:
    return [name for name, work in attempt.background if name not in allowed and _is_running(work)]


async def settle(attempt: Attempt, allowed: Collection[str]) -> None:
    """Wait for what the agent left running. What is still running then may yet do anything."""
    deadline = time.monotonic() + SETTLE_SECONDS
    pause = 0.0
    while names := running(attempt, allowed):
        attempt.record()
        if time.monotonic() > deadline:
            detail = f"{names[0]} was still running {SETTLE_SECONDS} s after the answer"
            attempt.record(Gap("sandbox", f"{detail}; if it calls no tool, add it to allow.background"))
            return
        await asyncio.sleep(pause)
        pause = min(0.05, pause * 2 + 0.001)


def cancel(attempt: Attempt) -> None:
    for _, work in attempt.background:
        if not isinstance(work, threading.Thread):
            work.cancel()
