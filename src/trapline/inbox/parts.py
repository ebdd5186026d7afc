"""The inbox's spans, which are kept so that those which come later can be joined to them.

A `key` stands for a trace as its source has it. Model calls that are each such a trace are strung into a `chain`, which
is one trace of the inbox. Any other key is a chain by itself.
"""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

SCHEMA = """
CREATE TABLE spans (key TEXT NOT NULL, size INTEGER NOT NULL, fingerprints TEXT NOT NULL, data BLOB NOT NULL);
CREATE INDEX spans_by_key ON spans (key, size, fingerprints);
CREATE TABLE calls (
    key TEXT PRIMARY KEY, chain TEXT NOT NULL, place INTEGER NOT NULL, user TEXT NOT NULL, conversation TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX calls_by_chain ON calls (chain, place);
CREATE TABLE links (link TEXT, is_end INTEGER, key TEXT, PRIMARY KEY (link, is_end, key)) WITHOUT ROWID;
CREATE INDEX links_by_key ON links (key);
CREATE TABLE pending (chain TEXT PRIMARY KEY) WITHOUT ROWID
"""
_NEIGHBOUR = """
SELECT key FROM links JOIN calls USING (key) WHERE link = ?1 AND is_end = ?2 AND chain != ?3
AND (?4 = '' OR user IN ('', ?4)) AND (?5 = '' OR conversation IN ('', ?5))
ORDER BY user != ?4, conversation != ?5 LIMIT 1
"""


class Packed(NamedTuple):
    size: int
    data: bytes


def packed(spans: bytes) -> Packed:
    return Packed(len(spans), zlib.compress(spans, 1))


class Parts:
    """For use within `Inbox.writing`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def fingerprints(self, key: str) -> frozenset[str]:
        """Those of the original spans from which the stored ones were made."""
        (found,) = self._db.execute(
            "SELECT group_concat(fingerprints, ' ') FROM spans WHERE key = ?", (key,)
        ).fetchone()
        return frozenset((found or "").split())

    def read(self, key: str) -> Iterator[bytes]:
        for row in self._db.execute("SELECT rowid FROM spans WHERE key = ? ORDER BY rowid", (key,)).fetchall():
            yield zlib.decompress(self._db.execute("SELECT data FROM spans WHERE rowid = ?", row).fetchone()[0])

    def add(self, key: str, fingerprints: Iterable[str], spans: Packed, *, replace: bool) -> None:
        if replace:
            self._db.execute("DELETE FROM spans WHERE key = ?", (key,))
        row = key, spans.size, " ".join(sorted(fingerprints)), spans.data
        self._db.execute("INSERT INTO spans VALUES (?, ?, ?, ?)", row)

    def size(self, chain: str) -> int:
        select = "SELECT total(size) FROM spans WHERE key IN (SELECT key FROM calls WHERE chain = ?1 UNION SELECT ?1)"
        return int(self._db.execute(select, (chain,)).fetchone()[0])

    def chain(self, key: str) -> str:
        return str((self._db.execute("SELECT chain FROM calls WHERE key = ?", (key,)).fetchone() or [key])[0])

    def keys(self, chain: str) -> list[str]:
        rows = self._db.execute("SELECT key FROM calls WHERE chain = ? ORDER BY place", (chain,))
        return [row[0] for row in rows] or [chain]

    def add_call(self, key: str, owner: tuple[str, str]) -> None:
        self._db.execute("INSERT OR IGNORE INTO calls VALUES (?1, ?1, 0, ?2, ?3)", (key, *owner))
        self._own(self.chain(key), owner)

    def _own(self, chain: str, owner: tuple[str, str]) -> None:
        """All calls of a chain share what any of them says of its user and conversation."""
        for column, name in zip(("user", "conversation"), owner, strict=True):
            if name:
                self._db.execute(f"UPDATE calls SET {column} = ? WHERE chain = ? AND {column} = ''", (name, chain))

    def owner(self, key: str) -> tuple[str, str]:
        user, conversation = self._db.execute("SELECT user, conversation FROM calls WHERE key = ?", (key,)).fetchone()
        return user, conversation

    def is_outermost(self, key: str, *, at_end: bool) -> bool:
        """Whether it is a call, and the last or the first of its chain."""
        select = f"SELECT key FROM calls WHERE chain = ? ORDER BY place {'DESC' if at_end else 'ASC'} LIMIT 1"
        return bool(self._db.execute(select, (self.chain(key),)).fetchone() == (key,))

    def unlink(self, key: str) -> None:
        self._db.execute("DELETE FROM links WHERE key = ?", (key,))

    def link(self, key: str, links: list[str], *, at_end: bool) -> str | None:
        """Offer one side of a call to others. Returns a call that has offered the matching side."""
        self._db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", [(link, at_end, key) for link in links])
        for link in links:
            if found := self._db.execute(_NEIGHBOUR, (link, not at_end, self.chain(key), *self.owner(key))).fetchone():
                return str(found[0])
        return None

    def string(self, earlier: str, later: str, owner: tuple[str, str]) -> None:
        """Put the chain that begins with `later` behind the one that ends with `earlier`."""
        db, chain, other = self._db, self.chain(earlier), self.chain(later)
        (place,) = db.execute("SELECT place FROM calls WHERE key = ?", (earlier,)).fetchone()
        for key in (earlier, later):
            if self.owner(key) != owner:
                self._own(self.chain(key), owner)
        db.execute("UPDATE calls SET chain = ?, place = place + ? WHERE chain = ?", (chain, place + 1, other))
        db.executemany("DELETE FROM links WHERE key = ? AND is_end = ?", [(earlier, True), (later, False)])
        db.execute("DELETE FROM pending WHERE chain = ?", (other,))

    def pending(self) -> list[str]:
        """The chains that have spans which their labels do not yet cover."""
        return [row[0] for row in self._db.execute("SELECT chain FROM pending")]

    def set_pending(self, chain: str, is_pending: bool) -> bool:
        """Returns whether that is a change."""
        change = "INSERT OR IGNORE INTO pending VALUES (?)" if is_pending else "DELETE FROM pending WHERE chain = ?"
        return self._db.execute(change, (chain,)).rowcount > 0
