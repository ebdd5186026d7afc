"""Following the work that an agent starts beside its own flow, so that none of it escapes its trial."""

import asyncio
import contextvars
import functools
import inspect
import threading
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from types import CodeType
from typing import Any

from trapline.harness.attempt import SETTLE_SECONDS, Attempt, current
from trapline.harness.guard import forwarding
from trapline.harness.imports import is_user_file
from trapline.trace.events import Gap


class _Timer:
    """A callback that is due later, seen as work that is running until then."""

    def __init__(self, handle: asyncio.TimerHandle, loop: asyncio.AbstractEventLoop) -> None:
        self.cancel = handle.cancel
        self.done = lambda: handle.cancelled() or handle.when() + 0.05 < loop.time()


def _users_name(target: Any, args: Sequence[Any] = ()) -> str | None:
    """The name of the user's code that a call runs, also through a decorator, `Context.run` or `asyncio.run`."""
    if isinstance(target, functools.partial):
        return _users_name(target.func, (*target.args, *args))
    if inspect.iscoroutine(target):
        return target.__qualname__ if is_user_file(target.cr_code.co_filename) else None
    if not callable(target):
        return None
    for function in (target, *_wrapped(target), type(target).__call__):
        if isinstance(code := getattr(function, "__code__", None), CodeType) and is_user_file(code.co_filename):
            return str(function.__qualname__)
    return _users_name(args[0], args[1:]) if args else None


def _wrapped(target: Any) -> list[Any]:
    try:
        return [inspect.unwrap(target)]
    except ValueError:  # A proxy that has every attribute.
        return []


def _thread_name(thread: threading.Thread) -> str | None:
    target = getattr(thread, "function", None) or getattr(thread, "_target", None) or thread.run
    return _users_name(target, tuple(getattr(thread, "args" if isinstance(thread, threading.Timer) else "_args", ())))


def users_threads() -> list[str]:
    return list(filter(None, map(_thread_name, threading.enumerate())))


def follow_background_work(loop: asyncio.AbstractEventLoop) -> None:
    submit, start, call_at = ThreadPoolExecutor.submit, threading.Thread.start, loop.call_at

    def call_at_in_trial(when: float, callback: Any, *args: Any, context: Any = None) -> asyncio.TimerHandle:
        handle = call_at(when, callback, *args, context=context)
        # An HTTP client sets several time-outs for each request, and none of them is the user's.
        if not forwarding.get() and (attempt := current.get()) and (name := _users_name(callback, args)):
            attempt.background.append((name, _Timer(handle, loop)))
        return handle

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
        name = (attempt := current.get()) and _thread_name(thread)  # A thread forgets its target when it ends.
        start(thread)
        if attempt and name:
            attempt.background.append((name, thread))

    loop.call_at = call_at_in_trial  # type: ignore[method-assign,assignment]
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


async def requests_ended(attempt: Attempt) -> None:
    """An agent may leave in the middle of a model's stream, whose reply still belongs to this turn."""
    while attempt.open_requests:
        await asyncio.sleep(0.01)


def cancel(attempt: Attempt) -> None:
    for _, work in attempt.background:
        if not isinstance(work, threading.Thread):
            work.cancel()
