"""What a pull is, whoever the vendor: a window of spans, the rest of their traces, and the feedback on them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain
from typing import Any

from trapline.errors import UsageError

Record = dict[str, Any]
Pages = Iterator[list[Record]]

# Ids travel in the query string, which proxies commonly limit to 8 kB.
IDS_PER_REQUEST = 50


class Server(ABC):
    address: str
    """Identifies the server and the project, and holds no secret."""

    page_size = 100
    """Spans repeat the whole conversation, so their pages are large. It is also the most that some routes allow."""

    def pages(self, since: datetime, until: datetime) -> Pages:
        """The traces that had a span start in [since, until), whole, and their feedback, as the vendor's records.

        Where the server can list feedback by time, a trace that got some in the window comes too.
        A page holds either spans or feedback, and a trace may be spread over pages that are far apart.
        """
        since, until = since.astimezone(UTC), until.astimezone(UTC)
        if since >= until:
            return
        traces: set[str] = set()
        given: set[str] = set()

        def with_feedback(pages: Pages) -> Pages:
            for spans in filter(None, pages):
                yield spans
                traces.update(self._traces(spans))
                for page in self._feedback(spans):
                    if new := [record for record in page if record.get("id") not in given]:
                        given.update(record["id"] for record in new if "id" in record)
                        yield new

        yield from with_feedback(self._window(since, until))
        traces.update(self._rated(since, until))
        yield from with_feedback(chain.from_iterable(self._rest(ids, since, until) for ids in batches(traces)))

    def _rest(self, traces: list[str], since: datetime, until: datetime) -> Pages:
        for spans in self._outside(traces, since, until):
            # Servers ignore parameters that they do not know, and would send the whole project for every batch.
            if not self._traces(spans) <= set(traces):
                raise UsageError(f"{self.address} cannot select spans by trace. Upgrade the server.")
            yield spans

    def _traces(self, spans: list[Record]) -> set[str]:
        return {trace for span in spans if isinstance(trace := self._trace_id(span), str)}

    @abstractmethod
    def _trace_id(self, span: Record) -> object: ...

    @abstractmethod
    def _window(self, since: datetime, until: datetime) -> Pages:
        """The spans that started in the window."""

    @abstractmethod
    def _outside(self, traces: list[str], since: datetime, until: datetime) -> Pages:
        """The spans of these traces that started before or after the window."""

    @abstractmethod
    def _feedback(self, spans: list[Record]) -> Pages:
        """The feedback on these spans and their traces."""

    def _rated(self, since: datetime, until: datetime) -> Iterable[str]:
        """The traces that got feedback in the window."""
        return ()


def batches(ids: Iterable[str]) -> Iterator[list[str]]:
    ordered = sorted(ids)
    for start in range(0, len(ordered), IDS_PER_REQUEST):
        yield ordered[start : start + IDS_PER_REQUEST]


def dig(value: Any, *path: str) -> Any:
    """The value under these keys, or None."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value
