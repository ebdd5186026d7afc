"""Finding traces by their words.

The index is a nameless temporary file that ends with its process. One that stayed on disk would keep words that a later
scan has redacted. A full-text table cannot forget one document for certain either, so there are many small ones, and
the one that holds a changed trace is wiped and made again.
"""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec

from trapline.errors import UsageError

_SHARD_DOCUMENTS, _SHARD_CHARACTERS = 1000, 8_000_000
_MAX_WORDS = 24
# A shorter beginning fits so many words that it is slow and finds everything.
_SHORTEST_PREFIX = 3
_WORD = re.compile(r"[^\W_]+")
# Scripts that put no spaces between words are indexed by character.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_ESCAPE = re.compile(r"\\[nrt]")


def _spaced(text: str) -> str:
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFKC", text))


class SearchIndex:
    """Documents are known by numbers."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript("PRAGMA secure_delete = ON; PRAGMA journal_mode = OFF; PRAGMA cache_size = -65536")
        self._members: dict[int, list[int]] = {}
        self._shard_of: dict[int, int] = {}
        self._last = self._characters = 0

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            with self._db:
                yield
        except sqlite3.Error as error:
            remedy = "It needs an SQLite with FTS5, and room in TMPDIR."
            raise UsageError(f"The search index cannot be used ({error}). {remedy}") from None

    def add(self, documents: Iterable[tuple[int, str]]) -> None:
        with self._errors():
            for number, text in documents:
                members = self._members.get(self._last)
                if members is None or len(members) >= _SHARD_DOCUMENTS or self._characters >= _SHARD_CHARACTERS:
                    self._last, self._characters = self._last + 1, 0
                    options = "content='', detail=none, columnsize=0"
                    self._db.execute(f"CREATE VIRTUAL TABLE s{self._last} USING fts5(text, {options})")
                    members = self._members[self._last] = []
                words = _spaced(_ESCAPE.sub(" ", text))
                self._db.execute(f"INSERT INTO s{self._last} (rowid, text) VALUES (?, ?)", (number, words))
                members.append(number)
                self._shard_of[number] = self._last
                self._characters += len(text)

    def forget(self, number: int) -> list[int]:
        """Returns the documents that have gone with it, which must be added again."""
        if (shard := self._shard_of.get(number)) is None:
            return []
        with self._errors():
            self._db.execute(f"DROP TABLE s{shard}")
        for member in (members := self._members.pop(shard)):
            del self._shard_of[member]
        return [member for member in members if member != number]

    def find(self, query: str) -> set[int]:
        """The documents that have all of its words; the last may be the beginning of one. Nothing is an operator."""
        words = _WORD.findall(_spaced(_ESCAPE.sub(" ", query)))[:_MAX_WORDS]
        if not words:
            return set()
        match = " ".join(f'"{word}"' for word in words) + "*" * (len(words[-1]) >= _SHORTEST_PREFIX)
        found: set[int] = set()
        with self._errors():
            for shard in self._members:
                select = f"SELECT '[' || group_concat(rowid) || ']' FROM s{shard} WHERE s{shard} MATCH ?"
                found.update(msgspec.json.decode(self._db.execute(select, (match,)).fetchone()[0] or "[]"))
        return found
