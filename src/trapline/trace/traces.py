"""A trace from production: the events that runs use, and what its source says about them."""

from typing import Any

from msgspec import Struct

from trapline.trace.events import Event


class Missing(Struct, frozen=True, omit_defaults=True, gc=False):
    """Evidence that the source did not keep. A trace that lacks any is never called clean."""

    what: str
    fix: str


class Feedback(Struct, frozen=True, omit_defaults=True, gc=False):
    name: str
    value: Any = None
    comment: str = ""
    by: str = ""
    """Who or what gave it, in the source's words."""


class MemoryUse(Struct, frozen=True, omit_defaults=True, gc=False):
    call: int
    key: str
    writes: bool = False


class Trace(Struct, omit_defaults=True):
    id: str
    source: str
    events: list[Event]
    started: float | None = None
    """In seconds since the epoch."""
    conversation: str = ""
    user: str = ""
    memory: list[MemoryUse] = []
    feedback: list[Feedback] = []
    metadata: dict[str, Any] = {}
    missing: list[Missing] = []
