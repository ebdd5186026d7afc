"""Keeping sensitive values out of everything that is stored."""

import os
import re
from typing import Any

from msgspec import Struct

from trapline.errors import UsageError
from trapline.trace.secrets import Scrubber


class Redaction(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """What is replaced by stand-ins before anything is stored."""

    enabled: bool = True
    fields: list[str] = []
    patterns: list[str] = []
    presidio: bool = False


class Redactor:
    def __init__(self, settings: Redaction | None = None) -> None:
        for pattern in settings.patterns if settings else ():
            try:
                re.compile(pattern)
            except re.error as error:
                raise UsageError(f"The pattern {pattern!r} is no regular expression ({error}).") from None
        self._scrubber = Scrubber(os.environ)

    def text(self, text: str) -> str:
        return self._scrubber.text(text)

    def encode(self, value: Any) -> tuple[bytes, bool]:
        return self._scrubber.encode(value)
