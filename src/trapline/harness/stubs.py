"""Code that takes the place of a function's own, and hands each call to the sandbox."""

import inspect
from collections.abc import Callable
from types import CodeType
from typing import Any

_MARK = "trapline: the sandbox goes here"
_HAS_DOCSTRING = getattr(inspect, "CO_HAS_DOCSTRING", None)


def stub_for(code: CodeType, handle: Callable[[dict[str, Any]], Any]) -> CodeType:
    """Code with the same name, parameters, docstring and closure, which calls `handle` with its arguments by name.

    `handle` returns what the body would: a result, or an awaitable or iterable of them, by the function's kind.
    """
    parameters, names = _parameters(code)
    # The handler is a constant of the code, because the function's globals and closure are the user's.
    call = f"{_MARK!r}.__call__({{{', '.join(f'{name!r}: {name}' for name in names)}}})"
    if code.co_flags & inspect.CO_ASYNC_GENERATOR:
        keyword, body = "async def", f"async for trapline_item in {call}: yield trapline_item"
    elif code.co_flags & inspect.CO_COROUTINE:
        keyword, body = "async def", f"return await {call}"
    elif code.co_flags & inspect.CO_GENERATOR:
        keyword, body = "def", f"return (yield from {call})"
    else:
        keyword, body = "def", f"return {call}"
    lines = [
        f"def outer({', '.join(code.co_freevars)}):",
        f"  {keyword} stub({', '.join(parameters)}):",
        f"    {_docstring(code)!r}",
        f"    nonlocal {', '.join(code.co_freevars)}" if code.co_freevars else "",
        f"    {body}",
    ]
    stub = _inner_code(_inner_code(compile("\n".join(lines), code.co_filename, "exec")))
    return stub.replace(
        co_consts=tuple(handle if constant == _MARK else constant for constant in stub.co_consts),
        co_name=code.co_name,
        co_qualname=code.co_qualname,
        co_firstlineno=code.co_firstlineno,
    )


def _parameters(code: CodeType) -> tuple[list[str], list[str]]:
    names = iter(code.co_varnames)
    positional = [next(names) for _ in range(code.co_argcount)]
    keywords = [next(names) for _ in range(code.co_kwonlyargcount)]
    rest = [f"*{next(names)}"] if code.co_flags & inspect.CO_VARARGS else ["*"] if keywords else []
    extra = [f"**{next(names)}"] if code.co_flags & inspect.CO_VARKEYWORDS else []
    if code.co_posonlyargcount:
        positional.insert(code.co_posonlyargcount, "/")
    parameters = [*positional, *rest, *keywords, *extra]
    return parameters, [parameter.lstrip("*") for parameter in parameters if parameter not in ("/", "*")]


def _docstring(code: CodeType) -> str | None:
    """Frameworks read a tool's description from it."""
    if _HAS_DOCSTRING and not code.co_flags & _HAS_DOCSTRING:
        return None
    return code.co_consts[0] if code.co_consts and isinstance(code.co_consts[0], str) else None


def _inner_code(code: CodeType) -> CodeType:
    return next(constant for constant in code.co_consts if isinstance(constant, CodeType))
