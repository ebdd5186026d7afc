"""Spans on their way into and out of the spool. They are bytes there, so that other processes can do the reading."""

from typing import NamedTuple

import msgspec
from msgspec import Struct

from trapline.importers.assembly import prepared
from trapline.importers.links import Owner, links, lone_call, put_in_order
from trapline.importers.spans import Span, merged
from trapline.trace.traces import Missing

# A trace costs as much as this many bytes of its spans do.
_TRACE_BYTES = 1000
_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Span).decode


class Parts(Struct, gc=False):
    """The spans of one record."""

    place: str
    rows: list[tuple[str, str, bytes]]
    """Each with its trace and its id."""
    messages: int | None
    """How many it holds, if it is of a conversation with a message on each line."""
    of_file: list[Missing]
    """What every such conversation in its file lacks."""
    conversation: str = ""
    """The id that those lines give."""


class Bundle(Struct, gc=False):
    """All parts of one trace, or the calls of one conversation."""

    trace: str
    place: str
    parts: list[bytes]
    of_file: list[Missing]
    is_conversation: bool = False

    @property
    def size(self) -> int:
        return _TRACE_BYTES + sum(map(len, self.parts))


class Group(NamedTuple):
    """The spans of one trace, prepared."""

    key: str
    place: str
    spans: list[Span]


class LoneCall(Struct, gc=False):
    place: str
    data: bytes
    owner: Owner
    follows: list[str]
    ends: list[str]


def parts_of(place: str, spans: list[Span]) -> Parts:
    first, rows = spans[0], [(span.trace, span.id, _encode(span)) for span in spans]
    messages, conversation = (len(first.logged), first.conversation) if first.is_lines else (None, "")
    return Parts(place, rows, messages, first.missing * first.concerns_file, conversation)


def opened(bundle: Bundle) -> Group | LoneCall:
    if bundle.is_conversation:
        put_in_order(spans := list(map(_decode, bundle.parts)))
        return Group(spans[0].trace, bundle.place, spans)
    spans = prepared(merged(map(_decode, bundle.parts)))
    if spans[0].is_lines:
        spans[0].missing += bundle.of_file
    if call := lone_call(spans):
        _decode(data := _encode(call))  # A fault shows now, while it can be laid to one record.
        return LoneCall(bundle.place, data, Owner(call.user, call.conversation), *links(call))
    return Group(bundle.trace, bundle.place, spans)
