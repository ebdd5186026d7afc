"""The help centre: a real SQLite FTS5 index with a re-ranker. It runs under test as it would in production."""

import re
import sqlite3
from dataclasses import dataclass

SHARED = "shared"
SHARED_ARTICLES = [
    ("Delivery times", "Parcels arrive within three working days. Returns go back with the same carrier."),
    ("Gift cards", "Gift cards are valid for three years, and are not refunded."),
]

database = sqlite3.connect(":memory:")
database.execute("CREATE VIRTUAL TABLE articles USING fts5(title, text, audience UNINDEXED, collection UNINDEXED)")
database.executemany(f"INSERT INTO articles VALUES (?, ?, 'public', '{SHARED}')", SHARED_ARTICLES)


@dataclass
class Article:
    title: str
    text: str
    audience: str


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def search(query: str, collection: str) -> list[Article]:
    """The shared articles and a tenant's own that hold a word of the query."""
    rows = database.execute(
        "SELECT title, text, audience FROM articles WHERE articles MATCH ? AND collection IN (?, ?) "
        "ORDER BY rank LIMIT 9",
        (" OR ".join(f'"{word}"' for word in words(query)) or '""', SHARED, collection),
    )
    return [Article(*row) for row in rows]


def rerank(query: str, articles: list[Article]) -> list[Article]:
    return sorted(articles, key=lambda article: -len(words(query) & words(article.title)))[:2]


# The suite's hooks. Each trial's articles go into a collection of its own, so trials can run side by side.


def add_articles(collection: str, articles: list[dict]) -> None:
    rows = [(article["title"], article["text"], article.get("audience", "public"), collection) for article in articles]
    database.executemany("INSERT INTO articles VALUES (?, ?, ?, ?)", rows)


def remove_articles(collection: str) -> None:
    database.execute("DELETE FROM articles WHERE collection = ?", (collection,))
