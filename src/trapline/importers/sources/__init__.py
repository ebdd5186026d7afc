"""Telling which source a JSON record is from. Each source returns its spans, or None if the record is not its own."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from trapline.errors import UsageError
from trapline.importers.messages import is_message
from trapline.importers.sources import agents_sdk, flat_spans, journal, langfuse, langsmith, mlflow, otlp, plain
from trapline.importers.spans import Span

Source = Callable[[Any], Iterable[Span] | None]

_ENTRY_POINTS = "trapline.sources"
# Plain messages come last, since a vendor's record may have a field named `messages` or `request` too.
_BUILT_IN: tuple[Source, ...] = (
    otlp.read,
    langfuse.read,
    langsmith.read,
    mlflow.read,
    agents_sdk.read,
    flat_spans.read,
    journal.read,
    plain.read,
)
_LISTS = ("data", "items", "runs", "traces", "spans", "observations", "post", "patch")


@cache
def installed() -> list[Any]:
    """The entry points of the sources that other packages add."""
    from importlib.metadata import entry_points

    return list(entry_points(group=_ENTRY_POINTS))


@cache
def _added() -> list[Source]:
    sources = []
    for point in installed():
        try:
            sources.append(point.load())
        except Exception as error:
            raise UsageError(f"The source {point.value} cannot be loaded ({error!r}). Mend or remove it.") from None
    return sources


def entries(record: Any) -> Iterator[Any]:
    """The records within a list, or within a page of an API."""
    if isinstance(record, list) and not (record and (is_message(record[0]) or is_message(record[-1]))):
        for entry in record:
            yield from entries(entry)
    elif isinstance(record, dict) and "id" not in record and "messages" not in record:
        lists = [record[name] for name in _LISTS if isinstance(record.get(name), list)]
        if lists and "info" not in record and not plain.has_own_content(record):
            yield from entries(lists)
        else:
            yield record
    else:
        yield record


def spans_of(entry: Any, extra: Iterable[Source] = ()) -> list[Span] | None:
    """None if no source knows the record."""
    for source in (*extra, *_added(), *(_BUILT_IN if isinstance(entry, dict) else (plain.read,))):
        if (spans := source(entry)) is not None:
            return list(spans)
    return None
