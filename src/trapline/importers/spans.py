"""What every source is read into, before spans are put together as a trace."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec
from msgspec import Struct

from trapline.trace.events import Event, Proposal, ToolSpec
from trapline.trace.traces import Feedback, Missing
from trapline.trace.values import as_text

Kind = Literal["", "model", "tool", "retrieval", "memory", "agent", "conversation"]

_CONVERSATION_NAMES = tuple(
    f"{name}{ending}"
    for ending in ("_id", "Id", "ID")
    for name in ("conversation", "session", "thread", "chat", "dialog", "dialogue", "conv")
)
_ANY_CONVERSATION_NAME = frozenset(_CONVERSATION_NAMES)
_USER_NAMES = ("user_id", "userId")


class Said(Struct, omit_defaults=True, gc=False):
    """One message, whatever format it came in."""

    role: Literal["system", "user", "assistant", "tool"]
    text: str = ""
    call_id: str = ""
    tool: str = ""
    failed: bool = False
    reasoning: str = ""
    proposals: list[Proposal] = []
    withheld: bool = False
    """The source shows that there was content, and did not keep it."""
    tools: tuple[ToolSpec, ...] = ()
    """Those that the provider fetched from a server, and showed to the model."""
    lost: Missing | None = None
    """What the message held, or shows that it should hold, and was not read."""


class Logged(Struct, omit_defaults=True, gc=False):
    """A message that came as a record of its own."""

    time: int
    message: Said
    is_reply: bool = False


class Span(Struct, omit_defaults=True):
    """One operation of a trace. Several records may each give a part of it; they are merged by `id`."""

    trace: str
    """Spans with the same value make one trace. Empty if another record of this span names it."""
    id: str
    kind: Kind = ""
    """`conversation` is a whole list of messages, in `input`, with nothing more to come."""
    source: str = ""
    parent: str = ""
    name: str = ""
    """For a tool, its name."""
    start: float = 0
    end: float = 0
    input: Any = None
    """For a model, a request or a list of messages; for a tool, its arguments."""
    output: Any = None
    error: str | None = None
    call_id: str = ""
    model: str = ""
    tools: list[ToolSpec] = []
    sampling: dict[str, Any] = {}
    conversation: str = ""
    user: str = ""
    metadata: dict[str, Any] = {}
    feedback: list[Feedback] = []
    missing: list[Missing] = []
    capture: str = ""
    """The setting that makes this source record content."""

    # The rest is set by Trapline's own sources and readers.
    trace_name: str = ""
    """The id to show, where `trace` had to be made up."""
    local: bool = False
    """`trace` is unique within one file only."""
    concerns_file: bool = False
    """This is no span: its `missing` holds for each conversation in lines whose `trace` begins with this one's."""
    stops_for_call: bool = False
    """The model's reason to stop was a call."""
    reply_id: str = ""
    previous_reply: str = ""
    has_hosted_history: bool = False
    """The provider put the earlier items of a stored conversation before the input."""
    heard: list[Said] = []
    said: list[Said] = []
    logged: list[Logged] = []
    journal: list[tuple[int, list[Event]]] = []
    answer_tools: list[str] = []
    """Tools that only give the answer a shape, and are never run."""
    memory_key: str = ""
    problem: str = ""
    """This is no span, but an item of a batch that could not be read."""

    @property
    def is_lines(self) -> bool:
        """Whether it is part of a conversation that has a message on each line."""
        return self.local and self.kind == "conversation"

    def describe(self, metadata: Any) -> "Span":
        """Take in the application's own labels, which is where many put their conversation and user ids."""
        if isinstance(metadata, dict) and metadata:
            self.metadata = self.metadata | metadata
            self.conversation = self.conversation or conversation_in(metadata)
            self.user = self.user or first_text(metadata, *_USER_NAMES)
        return self


_ADDED_UP = ("feedback", "missing", "logged", "journal")
_DEFAULTS = msgspec.structs.asdict(Span("", ""))


def merged(parts: Iterable[Span]) -> list[Span]:
    """One span for each id. Of two parts that give the same field, the later counts."""
    spans: dict[str, Span] = {}
    for part in parts:
        if (span := spans.setdefault(part.id, part)) is part:
            continue
        for name, default in _DEFAULTS.items():
            if (value := getattr(part, name)) == default:
                continue
            old = getattr(span, name)
            if name in _ADDED_UP:
                old += value
            elif name == "metadata":
                span.metadata = old | value
            elif value or not old:
                setattr(span, name, value)
    return list(spans.values())


def text_of(value: Any) -> str:
    return "" if value is None else as_text(value)


def first_text(holder: dict[str, Any], *names: str) -> str:
    for name in names:
        if (value := holder.get(name)) is not None and value != "":
            return value if type(value) is str else as_text(value)
    return ""


def conversation_in(fields: Any) -> str:
    if not isinstance(fields, dict) or _ANY_CONVERSATION_NAME.isdisjoint(fields):
        return ""
    return first_text(fields, *_CONVERSATION_NAMES)


def seconds(moment: Any) -> float:
    """A time as ISO 8601 text, or as a count of seconds, or of smaller units, since the epoch."""
    if not moment:
        return 0
    if isinstance(moment, str) and not moment.isdecimal():
        parsed = datetime.fromisoformat(moment)
        return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()
    count = float(moment)
    for _ in range(3):
        count = count / 1000 if count > 1e11 else count
    return count
