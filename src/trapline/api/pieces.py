"""A trace's spans as the inbox takes them, worked out before it is locked."""

from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from trapline.api.owners import OwnerHiding
from trapline.importers.links import Owner, links, lone_call
from trapline.importers.spans import Span
from trapline.inbox.parts import Packed, packed
from trapline.trace.redaction import Seen
from trapline.trace.values import digest

_encode = msgspec.json.Encoder().encode
decode_spans = msgspec.json.Decoder(list[Span]).decode


class Piece(NamedTuple):
    """What one input holds of one of the source's traces."""

    key: str
    fingerprints: frozenset[str]
    originals: bytes


class Offer(NamedTuple):
    """What a model call that is all of its trace can be joined by."""

    owner: Owner
    links: tuple[list[str], list[str]] | None
    """None while more of its history is on the way."""


class Kept(NamedTuple):
    """A piece, redacted."""

    spans: Packed
    offer: Offer | None


def pieces_of(spans: list[Span]) -> list[Piece]:
    by_trace: dict[str, list[Span]] = {}
    for span in spans:
        by_trace.setdefault(span.trace, []).append(span)
    # A call's start may be made up from its place in the input.
    return [
        Piece(digest(trace, 32), frozenset(digest(replace(span, start=0)) for span in own), _encode(own))
        for trace, own in by_trace.items()
    ]


def kept_of(pieces: list[Piece], hiding: OwnerHiding, seen: Seen) -> list[Kept]:
    lists = hiding.redacted([decode_spans(piece.originals) for piece in pieces], seen)
    return [Kept(packed(_encode(spans)), offer_of(lone_call(spans))) for spans in lists]


def offer_of(call: Span | None) -> Offer | None:
    """Links are made from the redacted text, which is all that there is of calls that came long ago."""
    if call is None:
        return None
    is_begun = call.logged and call.error is None and not any(log.is_reply for log in call.logged)
    return Offer(Owner(call.user, call.conversation), None if is_begun else links(call))
