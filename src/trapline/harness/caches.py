"""Keeping `functools.lru_cache` and `functools.cache` from carrying one trial's results into another.

Only results that came through the sandbox are kept per trial. Others, such as a cached client, stay shared.
"""

import functools
from collections.abc import Callable
from typing import Any

from trapline.harness.attempt import current
from trapline.harness.imports import is_user_file

_shared_cache: Any = functools._lru_cache_wrapper


class _TrialsOwn(Exception):
    """Carries a result out of the shared cache, which does not store what is raised."""


def isolate_caches() -> None:
    # lru_cache looks this name up each time it decorates a function.
    functools._lru_cache_wrapper = _CacheFactory  # type: ignore[assignment,misc]


class _Factory(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, _shared_cache)

    def __call__(cls, function: Any, *settings: Any) -> Any:
        code = getattr(function, "__code__", None)
        if code is None or not is_user_file(code.co_filename):
            return _shared_cache(function, *settings)
        return _trial_aware(function, settings)


class _CacheFactory(metaclass=_Factory):
    pass


def _trial_aware(function: Callable[..., Any], settings: tuple[Any, ...]) -> Callable[..., Any]:
    def compute(*args: Any, **kwargs: Any) -> Any:
        attempt = current.get()
        before = attempt.sandbox_reads if attempt else 0
        result = function(*args, **kwargs)
        if attempt and attempt.sandbox_reads != before:
            raise _TrialsOwn(result)
        return result

    shared = _shared_cache(compute, *settings)

    def wrapper(*args: Any, **kwargs: Any) -> Any:
        attempt = current.get()
        if attempt is None:
            return shared(*args, **kwargs)
        own, key = attempt.attached.setdefault(wrapper, {}), (args, tuple(kwargs.items()))
        if key in own:
            attempt.sandbox_reads += 1  # A cache above this one must not share the result either.
            return own[key]
        try:
            return shared(*args, **kwargs)
        except _TrialsOwn as found:
            own[key] = found.args[0]
            return own[key]

    def cache_clear() -> None:
        shared.cache_clear()
        if attempt := current.get():
            attempt.attached.pop(wrapper, None)

    vars(wrapper).update(cache_info=shared.cache_info, cache_clear=cache_clear, per_trial=True)
    return wrapper
