"""Reviewing traces: the queue, one trace, and what people say of it."""

import os
from contextlib import closing
from pathlib import Path

from trapline.api.review_acts import History, Review, review_of
from trapline.api.review_shelves import InboxShelf, only
from trapline.detect.labels import Labelled
from trapline.errors import UsageError

__all__ = ["Review", "stored"]

_CHOICES = 11


def stored(inbox_path: str | os.PathLike[str], trace: str | None = None) -> tuple[Labelled, Review | None]:
    """A trace of the inbox by its key or id, with what people now say of it. None is the only one there."""
    with closing(InboxShelf(Path(inbox_path))) as shelf:
        history, news = History(), shelf.news(traces=False)
        for merge in news.merges:
            history.merge(*merge)
        for act in news.acts:
            history.add(act)
        name = trace and history.key(trace)
        key = only(shelf.path, name, shelf.named(name, _CHOICES), shelf.named(None, _CHOICES)).key
        if (found := shelf.load(key)) is None:
            raise UsageError(f"{shelf.path}: the trace has just been joined to another. Try again.")
        return found[0], review_of(*found, history.keys(key), history.standing(key))
