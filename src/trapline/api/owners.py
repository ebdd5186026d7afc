"""Hiding a trace's user and conversation ids when a field of theirs is named, whatever the source called it."""

import re
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from trapline.detect.labels import Labelled
from trapline.importers.spans import Span
from trapline.trace.redaction import Redactor, Seen
from trapline.trace.traces import Trace

_NAMES = {
    "user": "(?:langfuse|end)?user(?:id)?",
    "conversation": "(?:genai|langfuse)?(?:conversation|session|thread|chat|dialog|dialogue|conv)(?:id)?",
}
_decode_spans = msgspec.json.Decoder(tuple[list[Span], Any]).decode


class OwnerHiding:
    """The ids are shown to the redactor under the name that was given, and it then hides them wherever they occur."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor, settings = redactor, redactor.settings
        # The redactor ignores underscores in a name; with these, it is none that a rule's context has.
        self._fields = {
            attribute: f"__{field}"
            for attribute, names in _NAMES.items()
            for field in (settings.fields if settings.enabled else ())
            if re.fullmatch(names, re.sub(r"[\W_]", "", field.lower()))
        }

    def _shown(self, holders: list[Span] | list[Trace]) -> dict[str, list[str]]:
        shown = {field: [getattr(holder, name) for holder in holders] for name, field in self._fields.items()}
        ids = {name for names in shown.values() for name in names}
        for holder in holders:
            # A number is hidden only under its own name, and text everywhere.
            holder.metadata = {
                key: str(value) if type(value) is int and str(value) in ids else value
                for key, value in holder.metadata.items()
            }
        return shown

    def marked(self, trace: Trace) -> Trace:
        """The trace to label. `finish` takes the marks out again."""
        if self._fields:
            shown = self._shown([trace := replace(trace)])
            trace.metadata |= shown
        return trace

    def finish(
        self, detected: Labelled, redact: Callable[[Labelled], tuple[Labelled, bytes]]
    ) -> tuple[Labelled, bytes]:
        if not self._fields:
            return redact(detected)
        like_id = [name for name in self._fields if detected.trace.id == getattr(detected.trace, name)]
        item, _ = redact(detected)
        for field in self._fields.values():
            del item.trace.metadata[field]
        for name in like_id:
            item.trace.id = getattr(item.trace, name)
        return item, msgspec.json.encode(item)

    def redacted(self, lists: list[list[Span]], seen: Seen | None = None) -> list[list[Span]]:
        """In one go, since a value that one span shows to be sensitive is hidden in all."""
        spans = [span for own in lists for span in own]
        shown = self._shown(spans := list(map(replace, spans))) if self._fields else {}
        hidden = iter(_decode_spans(self._redactor.encode((spans, shown), seen)[0])[0])
        return [[next(hidden) for _ in own] for own in lists]
