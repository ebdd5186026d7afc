"""Saying in one line what went wrong in the user's code."""

import os
import traceback

from trapline.harness.imports import is_user_file
from trapline.harness.stores import HookFailed
from trapline.trace.values import plain


def describe(error: BaseException) -> str:
    """The error, and the last line of the user's own code that it passed through."""
    if isinstance(error, HookFailed) and error.__cause__:
        return f"{error} {describe(error.__cause__)}"
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    places = [f" at {os.path.relpath(file)}:{line}" for file, line in frames if is_user_file(file)]
    return str(plain(f"{type(error).__name__}{''.join(places[-1:])}: {error!s:.2000}".removesuffix(": ")))
