"""The lines of traces.jsonl in a run folder."""

from typing import Any

import msgspec

from trapline.importers.spans import Span
from trapline.trace.events import Event


def read(record: dict[str, Any]) -> list[Span] | None:
    if "attempt" not in record or "events" not in record:
        return None
    if record["attempt"] is None:
        return []
    name = "{}#{}.{}".format(*record["attempt"])
    journal = [(int(record["at"]), msgspec.convert(record["events"], list[Event]))]
    return [Span(name, "journal", source="trapline", trace_name=name, local=True, journal=journal)]
