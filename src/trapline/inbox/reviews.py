"""What people have said about the inbox's traces. It is only ever added to, and no scan touches it."""

import sqlite3

from msgspec import Struct

SCHEMA = """
CREATE TABLE acts (number INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE merges (number INTEGER PRIMARY KEY, old TEXT NOT NULL, new TEXT NOT NULL);
CREATE TABLE thresholds (number INTEGER PRIMARY KEY, value REAL, who TEXT NOT NULL, at TEXT NOT NULL);
""" + ";".join(
    f"CREATE TRIGGER no_{change}_of_{table} BEFORE {change} ON {table} "
    "BEGIN SELECT raise(ABORT, 'the history of reviews is append-only'); END"
    for table in ("acts", "thresholds")
    for change in ("update", "delete")
)


class SavedThreshold(Struct, frozen=True):
    value: float
    by: str
    at: str


class Reviews:
    """For use within `Inbox.reading` or `Inbox.writing`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def acts(self, skip: int) -> list[bytes]:
        return [row[0] for row in self._db.execute("SELECT data FROM acts WHERE number > ? ORDER BY number", (skip,))]

    def add_act(self, data: bytes) -> int:
        return self._db.execute("INSERT INTO acts VALUES (NULL, ?)", (data,)).lastrowid or 0

    def merges(self, skip: int) -> list[tuple[str, str]]:
        """Each key that has gone, with the one under which its trace went on."""
        return self._db.execute("SELECT old, new FROM merges WHERE number > ? ORDER BY number", (skip,)).fetchall()

    def add_merge(self, old: str, new: str) -> None:
        self._db.execute("INSERT INTO merges VALUES (NULL, ?, ?)", (old, new))

    def threshold(self) -> SavedThreshold | None:
        row = self._db.execute("SELECT value, who, at FROM thresholds ORDER BY number DESC LIMIT 1").fetchone()
        return SavedThreshold(*row) if row and row[0] is not None else None

    def add_threshold(self, value: float | None, by: str, at: str) -> None:
        """None goes back to the default."""
        self._db.execute("INSERT INTO thresholds VALUES (NULL, ?, ?, ?)", (value, by, at))
