"""Hiding a trace's user and conversation ids when a field of theirs is named, whatever the source called it."""

import re
from typing import Any

import msgspec
from msgspec.structs import replace

from trapline.api.labelling import Labeller
from trapline.detect.labels import Labelled
from trapline.importers.spans import Span
from trapline.trace.redaction import Seen
from trapline.trace.traces import Trace

_NAMES = {
    "user": "(?:langfuse|end)?user(?:id)?",
    "conversation": "(?:genai|langfuse)?(?:conversation|session|thread|chat|dialog|dialogue|conv)(?:id)?",
}
_decode_spans = msgspec.json.Decoder(tuple[list[Span], Any]).decode


class OwnerHiding:
    """The ids are shown to the redactor under the name that was given, and it then hides them wherever they occur."""

    def __init__(self, labeller: Labeller) -> None:
        self._labeller, settings = labeller, labeller.redactor.settings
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

    def label(self, trace: Trace, place: str) -> tuple[Labelled, bytes]:
        return self.finish(self.detect(trace, place))

    def detect(self, trace: Trace, place: str) -> Labelled:
        """The first half of `label`. Nothing is redacted yet."""
        if self._fields:
            shown = self._shown([trace := replace(trace)])
            trace.metadata |= shown
        return self._labeller.label(trace, place)

    def finish(self, detected: Labelled) -> tuple[Labelled, bytes]:
        if not self._fields:
            return self._labeller.finish(detected)
        like_id = [name for name in self._fields if detected.trace.id == getattr(detected.trace, name)]
        item, _ = self._labeller.finish(detected)
        for field in self._fields.values():
            del item.trace.metadata[field]
        for name in like_id:
            item.trace.id = getattr(item.trace, name)
        return item, msgspec.json.encode(item)

    def redacted(self, spans: list[Span], seen: Seen | None = None) -> list[Span]:
        shown = self._shown(spans := list(map(replace, spans))) if self._fields else {}
        return _decode_spans(self._labeller.redactor.encode((spans, shown), seen)[0])[0]
