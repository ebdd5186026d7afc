"""Model calls with no span around them are each a trace. Their histories and ids tell which follows which."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from trapline.importers.spans import Said, Span, merged
from trapline.trace.values import digest

# Shorter ids, such as call_0, are used again in every conversation.
_UNIQUE_ID = 12


class Owner(NamedTuple):
    """Whose a call is. Many conversations begin alike, so those of two owners are never joined."""

    user: str = ""
    conversation: str = ""

    def joined(self, other: "Owner") -> "Owner | None":
        if any(own and given and own != given for own, given in zip(self, other, strict=True)):
            return None
        return Owner(self.user or other.user, self.conversation or other.conversation)


def lone_call(parts: Iterable[Span]) -> Span | None:
    """The model call that is all of a trace, if there is one. It reads no more parts than it must."""
    seen: list[Span] = []
    real: set[str] = set()
    for part in parts:
        seen.append(part)
        # What has no name is no span, but a record about the trace.
        if part.kind or part.name or part.logged:
            real.add(part.id)
            if len(real) > 1 or part.parent:
                return None
    if not real:
        return None
    (name,) = real
    (call,) = merged(replace(part, id=name) for part in seen)
    return call if call.kind == "model" else None


def put_in_order(calls: list[Span]) -> None:
    """A log of calls may have no times."""
    for earlier, later in pairwise(calls):
        later.start = max(later.start, earlier.start + 1e-6)


def links(span: Span) -> tuple[list[str], list[str]]:
    """What a call has in common with the one before it, and with the one after it; the surest first."""
    heard, said = span.heard, span.said
    if span.logged and not heard:
        heard, said = ([log.message for log in span.logged if log.is_reply == wanted] for wanted in (False, True))
    past = max((index + 1 for index, message in enumerate(heard) if message.role == "assistant"), default=0)
    follows = [
        span.previous_reply,
        *(message.call_id for message in heard[past:] if len(message.call_id) >= _UNIQUE_ID),
    ]
    ends = [span.reply_id, *(call.id for message in said for call in message.proposals if len(call.id) >= _UNIQUE_ID)]
    return (
        [digest(link) for link in follows if link] + ([_state(heard[:past])] if past else []),
        [digest(link) for link in ends if link] + ([_state(heard + said)] if said else []),
    )


def _state(messages: list[Said]) -> str:
    told = [message for message in messages if message.role != "system"]
    return digest([(message.text, [(call.tool, call.args) for call in message.proposals]) for message in told])
