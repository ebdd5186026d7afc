"""The trace of one attempt of a Trapline run, which needs no translation."""

from trapline.importers.spans import Span
from trapline.trace.events import End, Event, Gap, Start
from trapline.trace.traces import Missing, Trace

_FIX = "Run the case again; `trapline gate` says more about the run."


def journal_trace(span: Span) -> Trace:
    events: list[Event] = []
    lacking = []
    for at, more in sorted(dict(span.journal).items()):
        if at != len(events):
            lacking.append("part of the journal is lost")
        events += more
    lacking += [event.detail for event in events if isinstance(event, Gap)]
    if not (events and isinstance(events[-1], End) and events[-1].ending == "finished"):
        lacking.append("the attempt did not run to its end")
    missing = [Missing(what, _FIX) for what in dict.fromkeys(lacking)]
    context = events[0].context if events and isinstance(events[0], Start) else {}
    return Trace(span.trace_name, span.source, events, metadata=context, missing=missing)
