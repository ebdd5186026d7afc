"""Gathering each trace's spans, which come in any order and from any file, in bounded memory."""

import sqlite3
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from trapline.importers.assembly import prepared
from trapline.importers.files import FAULTS, malformed
from trapline.importers.spans import Said, Span, merged
from trapline.trace.values import digest

# Shorter ids, such as call_0, are used again in every conversation.
_UNIQUE_ID = 12
_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Span).decode

_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE traces (number INTEGER PRIMARY KEY, trace TEXT UNIQUE, place TEXT);
CREATE TABLE parts (trace TEXT, span TEXT, data BLOB);
CREATE INDEX parts_by_trace ON parts (trace);
CREATE TABLE calls (number INTEGER PRIMARY KEY, place TEXT, data BLOB, follows TEXT, parent INTEGER);
CREATE UNIQUE INDEX calls_by_parent ON calls (parent);
CREATE TABLE ends (link TEXT, call INTEGER);
CREATE INDEX ends_by_link ON ends (link);
CREATE INDEX ends_by_call ON ends (call);
"""


class Group(NamedTuple):
    """The spans of one trace, prepared."""

    key: str
    place: str
    spans: list[Span]
    follows: list[str] = []  # noqa: RUF012
    """For model calls that share no trace: the links by which the first may continue an earlier call."""
    ends: list[str] = []  # noqa: RUF012
    """The links by which a later call may continue the last."""


class Spool:
    """Its database is a nameless temporary file, which is gone when the process ends."""

    def __init__(self, problem: Callable[[str], None]) -> None:
        self._problem = problem
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def add(self, place: str, spans: list[Span]) -> None:
        traces = dict.fromkeys(span.trace for span in spans)
        self._db.executemany("INSERT OR IGNORE INTO traces VALUES (NULL, ?, ?)", [(trace, place) for trace in traces])
        self._db.executemany("INSERT INTO parts VALUES (?, ?, ?)", [(s.trace, s.id, _encode(s)) for s in spans])

    def groups(self) -> Iterator[Group]:
        """In the order of their first spans, with conversations of single model calls last."""
        self._adopt_strays()
        rows = self._db.execute(
            "SELECT trace, place, data FROM traces CROSS JOIN parts USING (trace) ORDER BY number, parts.rowid"
        )
        for (trace, place), parts in groupby(rows, lambda row: row[:2]):
            try:
                spans = prepared([_decode(part[2]) for part in parts])
            except FAULTS as error:
                self._problem(f"{place}: {malformed(error)}.")
                continue
            # What has no name is no span, but a record about the trace.
            real = [span for span in spans if span.kind or span.name or span.logged]
            if len(real) == 1 and real[0].kind == "model" and not real[0].parent:
                self._add_call(place, merged([*(replace(span, id=real[0].id) for span in spans)])[0])
            else:
                yield Group(trace, place, spans)
        yield from self._conversations()

    def _adopt_strays(self) -> None:
        """A part that does not name its trace belongs where the other parts of its span do."""
        if not (stray := self._db.execute("SELECT place FROM traces WHERE trace = ''").fetchone()):
            return
        self._db.execute("CREATE INDEX parts_by_span ON parts (span, trace)")
        self._db.execute(
            "UPDATE parts SET trace = (SELECT max(trace) FROM parts p WHERE p.span = parts.span) WHERE trace = ''"
        )
        strays = map(_decode, (row[0] for row in self._db.execute("SELECT data FROM parts WHERE trace = ''")))
        # Feedback on a trace that is not among these is no loss.
        if lost := next((span for span in strays if not span.feedback), None):
            self._problem(f"{stray[0]}: parts of the span {lost.id} name no trace. Scan all of the export together.")
        self._db.execute("DELETE FROM traces WHERE trace = ''")

    def _add_call(self, place: str, span: Span) -> None:
        follows, ends = _links(span)
        row = (place, _encode(span), " ".join(follows))
        number = self._db.execute("INSERT INTO calls VALUES (NULL, ?, ?, ?, NULL)", row).lastrowid
        self._db.executemany("INSERT INTO ends VALUES (?, ?)", [(link, number) for link in ends])

    def _conversations(self) -> Iterator[Group]:
        """With no span around them, the calls of one conversation are each a trace. Their histories join them."""
        db = self._db
        for number, follows in db.execute("SELECT number, follows FROM calls WHERE follows != ''"):
            for link in follows.split():
                if parent := db.execute(
                    "SELECT call FROM ends WHERE link = ? AND call != ?", (link, number)
                ).fetchone():
                    db.execute("UPDATE calls SET parent = ? WHERE number = ?", (parent[0], number))
                    db.execute("DELETE FROM ends WHERE call = ?", parent)
                    break
        # The second pass finds only calls that claim to follow one another in a ring.
        for beginning in ("parent IS NULL", "1"):
            select = "SELECT number, place, data FROM calls WHERE "
            while row := db.execute(f"{select}{beginning} ORDER BY number LIMIT 1").fetchone():
                place, spans = row[1], []
                while row:
                    spans.append(_decode(row[2]))
                    db.execute("DELETE FROM calls WHERE number = ?", row[:1])
                    row = db.execute(f"{select}parent = ?", row[:1]).fetchone()
                for earlier, later in pairwise(spans):
                    later.start = max(later.start, earlier.start + 1e-6)
                yield Group(spans[0].trace, place, spans, _links(spans[0])[0], _links(spans[-1])[1])


def _links(span: Span) -> tuple[list[str], list[str]]:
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
