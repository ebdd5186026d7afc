"""The inbox: one SQLite file. It is given redacted data only."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from trapline.errors import UsageError
from trapline.inbox import parts, reviews

FORMAT_VERSION = 1
DEFAULT_PATH = Path(".trapline", "inbox.db")
_APPLICATION_ID = 0x54524150
_WAIT_SECONDS = 60

_SCHEMA = """
CREATE TABLE traces (
    number INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, id TEXT NOT NULL, source TEXT NOT NULL, started REAL,
    conversation TEXT NOT NULL, user TEXT NOT NULL, verdict TEXT NOT NULL, score REAL NOT NULL,
    rank REAL NOT NULL, campaign TEXT NOT NULL, surfaces TEXT NOT NULL, opinion TEXT NOT NULL, received REAL NOT NULL,
    changed INTEGER NOT NULL, -- the clock when anything of it last changed
    revision INTEGER NOT NULL -- the clock when its events did
);
CREATE TABLE clock (now INTEGER NOT NULL);
INSERT INTO clock VALUES (0);
CREATE INDEX traces_by_id ON traces (id);
CREATE INDEX traces_by_change ON traces (changed);
CREATE INDEX traces_by_conversation ON traces (conversation) WHERE conversation != '';
CREATE TABLE contents (trace INTEGER PRIMARY KEY REFERENCES traces, data BLOB NOT NULL);
CREATE TABLE memory (
    trace INTEGER NOT NULL REFERENCES traces, key TEXT NOT NULL, writes INTEGER NOT NULL,
    PRIMARY KEY (trace, key, writes)
) WITHOUT ROWID;
CREATE INDEX memory_by_key ON memory (key);
CREATE TABLE notes (kind TEXT, name TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, name)) WITHOUT ROWID;
CREATE TABLE positions (address TEXT PRIMARY KEY, since REAL NOT NULL, until REAL NOT NULL)
"""
_UPDATE = """
UPDATE traces SET (id, source, started, conversation, user, verdict, score, rank, campaign, surfaces, opinion, changed,
revision) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE number = ?
"""
_NAMED = "WHERE key = ?1 OR id = ?1 OR (length(?1) >= 6 AND substr(id, 1, length(?1)) = ?1) ORDER BY id != ?1"
_LISTED = """
SELECT key, id, source, coalesce(started, received), verdict, score, rank, campaign, surfaces, opinion, changed,
revision FROM traces
"""


class Row(NamedTuple):
    key: str
    id: str
    source: str
    started: float | None
    conversation: str
    user: str
    verdict: str
    score: float
    rank: float
    campaign: str
    surfaces: str
    """With spaces between them."""
    opinion: str
    memory: list[tuple[str, bool]]
    data: bytes


class _Trace(msgspec.Struct):
    events: msgspec.Raw


class _Content(msgspec.Struct):
    trace: _Trace


def _events(data: bytes) -> msgspec.Raw:
    return msgspec.json.decode(data, type=_Content).trace.events


class Inbox:
    """Readers never wait for the writer, and writers take turns. A commit is on disk when it returns."""

    def __init__(self, path: Path, *, create: bool = True) -> None:
        self.path = path
        with self._errors():
            if not path.exists():
                if not create:
                    raise UsageError(
                        f"{path}: there is no inbox here. `trapline scan` or `trapline collect` makes one."
                    )
                _make(path)
            self._db = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
            self._db.execute("PRAGMA synchronous = FULL")
            # A short log is written over in place, which costs less than growing a long one.
            self._db.execute("PRAGMA wal_autocheckpoint = 100")
            # Text is replaced when a later span shows it to be sensitive.
            self._db.execute("PRAGMA secure_delete = ON")
            kind, version = (self._one(f"PRAGMA {name}")[0] for name in ("application_id", "user_version"))
        if kind != _APPLICATION_ID:
            raise UsageError(f"{path}: this file is no inbox. Choose another --inbox.")
        if version > FORMAT_VERSION:
            raise UsageError(f"{path}: format {version} is newer than this Trapline reads. Upgrade Trapline.")
        self.parts, self.reviews = parts.Parts(self._db), reviews.Reviews(self._db)
        self._now = 0

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            raise UsageError(
                f"{self.path}: the inbox cannot be used ({cause}). Mend that, or choose another --inbox."
            ) from None

    def _one(self, query: str, *values: Any) -> Any:
        return self._db.execute(query, values).fetchone()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._errors():
            self._db.execute("BEGIN IMMEDIATE")
            try:
                self._now = began = self.clock()
                yield
                if self._now != began:
                    self._db.execute("UPDATE clock SET now = ?", (self._now,))
                self._db.commit()
            finally:
                self._db.rollback()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """All that is read within it is of one moment."""
        with self._errors():
            self._db.execute("BEGIN")
            try:
                yield
            finally:
                self._db.rollback()

    def clock(self) -> int:
        """It goes up with each change to a trace, so that a reader can ask for what is new."""
        return int(self._one("SELECT now FROM clock")[0])

    def put(self, row: Row) -> bool:
        """Returns whether the trace is new. One that is known keeps its number."""
        db, known = self._db, self._one("SELECT number, revision FROM traces WHERE key = ?", row.key)
        if known:
            number, revision = known
            (before,) = self._one("SELECT data FROM contents WHERE trace = ?", number)
            if before == row.data:
                return False
            self._now += 1
            revision = revision if _events(before) == _events(row.data) else self._now
            db.execute(_UPDATE, (*row[1:12], self._now, revision, number))
            db.execute("UPDATE contents SET data = ? WHERE trace = ?", (row.data, number))
            db.execute("DELETE FROM memory WHERE trace = ?", (number,))
        else:
            self._now += 1
            number = db.execute(
                "INSERT INTO traces VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?14, ?14)",
                (*row[:12], time.time(), self._now),
            ).lastrowid
            db.execute("INSERT INTO contents VALUES (?, ?)", (number, row.data))
        for use in row.memory:
            db.execute("INSERT OR IGNORE INTO memory VALUES (?, ?, ?)", (number, *use))
        return not known

    def merge(self, key: str, other: str) -> None:
        """Two traces have turned out to be one. The row with more to show stands for both, under `key`."""
        select = "SELECT number FROM traces WHERE key IN (?, ?) ORDER BY rank DESC, number"
        rows = self._db.execute(select, (key, other)).fetchall()
        for table, column in (("memory", "trace"), ("contents", "trace"), ("traces", "number")):
            self._db.executemany(f"DELETE FROM {table} WHERE {column} = ?", rows[1:])
        self._now += 1
        self._db.execute("UPDATE traces SET key = ?1, changed = ?3 WHERE key IN (?1, ?2)", (key, other, self._now))
        self.reviews.add_merge(other, key)

    def listed(self, since: int) -> Iterable[Any]:
        """A short row for each trace that has changed since the clock stood there, by rank and then newest first."""
        return self._db.execute(f"{_LISTED} WHERE changed > ? ORDER BY rank DESC, 4 DESC, key", (since,))

    def named(self, name: str | None, limit: int) -> list[Any]:
        """The same rows, for the traces with that key or id. None is any."""
        where, values = ("", ()) if name is None else (_NAMED, (name,))
        return self._db.execute(f"{_LISTED} {where} LIMIT ?", (*values, limit)).fetchall()

    def has(self, key: str) -> bool:
        return self._one("SELECT 1 FROM traces WHERE key = ?", key) is not None

    def contents(self) -> Iterator[bytes]:
        with self._errors():
            yield from (row[0] for row in self._db.execute("SELECT data FROM contents ORDER BY trace"))

    def content(self, key: str) -> bytes | None:
        found = self._one("SELECT data FROM contents JOIN traces ON trace = number WHERE key = ?", key)
        return found[0] if found else None

    def judged(self, key: str) -> bytes | None:
        """A trace's content, if a judge has given an opinion of it."""
        found = self._one("SELECT opinion FROM traces WHERE key = ?", key)
        return self.content(key) if found and found[0] not in ("", "failed") else None

    def revised(self, key: str) -> tuple[bytes, int] | None:
        """A trace's content, with its revision."""
        select = "SELECT data, revision FROM contents JOIN traces ON trace = number WHERE key = ?"
        with self._errors():
            return self._one(select, key)  # type: ignore[no-any-return]

    def notes(self, kind: str) -> dict[str, str]:
        """What the detector has found out, and will want in a later scan."""
        with self._errors():
            return dict(self._db.execute("SELECT name, value FROM notes WHERE kind = ?", (kind,)))

    def add_notes(self, kind: str, notes: Iterable[tuple[str, str]]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO notes VALUES (?, ?, ?)", [(kind, *note) for note in notes])

    def position(self, address: str) -> tuple[float, float] | None:
        """The stretch of time that has been pulled from a server."""
        with self._errors():
            return self._one("SELECT since, until FROM positions WHERE address = ?", address)  # type: ignore[no-any-return]

    def save_position(self, address: str, since: float, until: float) -> None:
        with self.writing():
            self._db.execute("REPLACE INTO positions VALUES (?, ?, ?)", (address, since, until))


def is_inbox(path: Path) -> bool:
    """It asks SQLite, since closing the file in any other way would release this process's locks on it."""
    if not path.is_file():
        return False
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&immutable=1", uri=True)) as db:
            return bool(db.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION_ID)
    except sqlite3.Error:
        return False


def _make(path: Path) -> None:
    """It is built under another name, so that no other process can meet half an inbox."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.parent.name == DEFAULT_PATH.parent.name:
        (path.parent / ".gitignore").write_text("*\n")
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    draft.touch(0o600)
    try:
        db = sqlite3.connect(draft)
        marks = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}"
        schema = f"{_SCHEMA}; {parts.SCHEMA}; {reviews.SCHEMA}"
        db.executescript(f"PRAGMA page_size = 16384; BEGIN; {marks}; {schema}; COMMIT; PRAGMA journal_mode = WAL")
        db.close()
        os.link(draft, path)
    except FileExistsError:
        pass
    finally:
        draft.unlink()
