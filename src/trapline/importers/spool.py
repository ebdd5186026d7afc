"""Gathering each trace's spans, which come in any order and from any file, in bounded memory."""

import sqlite3
from collections.abc import Callable, Iterator
from itertools import groupby

import msgspec

from trapline.importers.bundles import Bundle, LoneCall, Parts
from trapline.importers.links import Owner
from trapline.importers.records import MAX_RECORD_BYTES
from trapline.importers.spans import Span
from trapline.trace.traces import Missing

_decode = msgspec.json.Decoder(Span).decode

MAX_MESSAGES = 100_000
_TOO_LONG = (
    f"the lines from here on make one trace of over {MAX_MESSAGES:,} messages or {MAX_RECORD_BYTES // 2**20} MiB, "
    "which is left out. Give each line a conversation_id, or split the file"
)

# Nothing says in which order the files were written, or that they mean the same by an id.
_SPLIT = Missing(
    "another file has lines of the same conversation",
    "Scan the files as one stream, oldest first: cat app.log.1 app.log | trapline scan -",
)
_IN_SEVERAL_FILES = """
SELECT trace FROM sizes WHERE conversation IN (
    SELECT conversation FROM sizes WHERE conversation != '' GROUP BY conversation HAVING count(*) > 1
)
"""
_SAME_OWNER = "user = ?3 AND conversation = ?4"
_NO_OTHER_OWNER = "(?3 = '' OR user IN ('', ?3)) AND (?4 = '' OR conversation IN ('', ?4))"
_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA cache_size = -16000;
PRAGMA journal_mode = OFF;
CREATE TABLE traces (number INTEGER PRIMARY KEY, trace TEXT UNIQUE, place TEXT);
CREATE TABLE sizes (trace TEXT PRIMARY KEY, messages INTEGER, bytes INTEGER, conversation TEXT) WITHOUT ROWID;
CREATE TABLE parts (trace TEXT, span TEXT, data BLOB);
CREATE INDEX parts_by_trace ON parts (trace);
CREATE TABLE calls (
    number INTEGER PRIMARY KEY, place TEXT, data BLOB, follows TEXT, user TEXT, conversation TEXT, parent INTEGER
);
CREATE UNIQUE INDEX calls_by_parent ON calls (parent);
CREATE TABLE ends (link TEXT, call INTEGER, user TEXT, conversation TEXT);
CREATE INDEX ends_by_link ON ends (link, user, conversation);
CREATE INDEX ends_by_call ON ends (call);
"""


class Spool:
    """Its database is a nameless temporary file, which is gone when the process ends."""

    def __init__(self, problem: Callable[[str], None]) -> None:
        self._problem = problem
        self._of_files: dict[str, list[Missing]] = {}
        self._refused: set[str] = set()
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def add(self, parts: Parts) -> None:
        first, _, data = parts.rows[0]
        if parts.of_file:
            self._of_files[first] = parts.of_file
            return
        if first in self._refused:
            return
        traces = dict.fromkeys((row[0], parts.place) for row in parts.rows)
        self._db.executemany("INSERT OR IGNORE INTO traces VALUES (NULL, ?, ?)", traces)
        self._db.executemany("INSERT INTO parts VALUES (?, ?, ?)", parts.rows)
        if parts.messages is not None:
            self._weigh(first, parts.messages, len(data), parts.conversation)

    def _weigh(self, trace: str, messages: int, size: int, conversation: str) -> None:
        """A trace is judged in memory, and a file of lines that name no conversation is one trace, however long."""
        db = self._db
        before = db.execute("SELECT messages, bytes FROM sizes WHERE trace = ?", (trace,)).fetchone() or (0, 0)
        messages, size = messages + before[0], size + before[1]
        db.execute("REPLACE INTO sizes VALUES (?, ?, ?, ?)", (trace, messages, size, conversation))
        if messages > MAX_MESSAGES or size > MAX_RECORD_BYTES:
            (place,) = db.execute("SELECT place FROM traces WHERE trace = ?", (trace,)).fetchone()
            db.execute("DELETE FROM parts WHERE trace = ?", (trace,))
            self._refused.add(trace)
            self._problem(f"{place}: {_TOO_LONG}.")

    def traces(self) -> Iterator[Bundle]:
        """In the order of their first spans. Those that turn out to be a single model call come back to `add_call`."""
        self._adopt_strays()
        split = {trace for (trace,) in self._db.execute(_IN_SEVERAL_FILES)}
        rows = self._db.execute(
            "SELECT trace, place, data FROM traces CROSS JOIN parts USING (trace) ORDER BY number, parts.rowid"
        )
        for (trace, place), parts in groupby(rows, lambda row: row[:2]):
            lost = [item for start, missing in self._of_files.items() if trace.startswith(start) for item in missing]
            yield Bundle(trace, place, [part[2] for part in parts], lost + [_SPLIT] * (trace in split))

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

    def add_call(self, call: LoneCall) -> None:
        row = (call.place, call.data, " ".join(call.follows), *call.owner)
        number = self._db.execute("INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?, NULL)", row).lastrowid
        ends = [(link, number, *call.owner) for link in call.ends]
        self._db.executemany("INSERT INTO ends VALUES (?, ?, ?, ?)", ends)

    def _link_calls(self) -> None:
        """Calls of the very same owner are paired first, so that one which names none cannot take their place."""
        db = self._db
        for owned in (_SAME_OWNER, _NO_OTHER_OWNER):
            unlinked = "SELECT number, follows, user, conversation FROM calls WHERE follows != '' AND +parent IS NULL"
            for number, follows, *owner in db.execute(unlinked):
                for link in follows.split():
                    query = f"SELECT call FROM ends WHERE link = ?1 AND call != ?2 AND {owned}"
                    if parent := db.execute(query, (link, number, *owner)).fetchone():
                        db.execute("UPDATE calls SET parent = ? WHERE number = ?", (parent[0], number))
                        db.execute("DELETE FROM ends WHERE call = ?", parent)
                        break

    def conversations(self) -> Iterator[Bundle]:
        """Of single model calls, once all have been added."""
        db = self._db
        self._link_calls()
        # The second pass finds only calls that claim to follow one another in a ring.
        for beginning in ("parent IS NULL", "1"):
            select = "SELECT number, place, data, user, conversation FROM calls WHERE "
            while row := db.execute(f"{select}{beginning} ORDER BY number LIMIT 1").fetchone():
                place, calls, owner = row[1], [], Owner()
                while row:
                    if (joined := owner.joined(Owner(*row[3:]))) is None:
                        # A call that names no owner stood between those of two.
                        db.execute("UPDATE calls SET parent = NULL WHERE number = ?", row[:1])
                        break
                    calls.append(row[2])
                    owner = joined
                    db.execute("DELETE FROM calls WHERE number = ?", row[:1])
                    row = db.execute(f"{select}parent = ?", row[:1]).fetchone()
                yield Bundle("", place, calls, [], is_conversation=True)
