"""Putting a trace's spans together."""

import heapq
from copy import copy
from itertools import groupby
from typing import Any

from trapline.importers import operations
from trapline.importers.exchanges import add_messages, read_exchange
from trapline.importers.gaps import Enclosing, missing_evidence
from trapline.importers.history import History
from trapline.importers.joined import Joined
from trapline.importers.journals import journal_trace
from trapline.importers.messages import is_message
from trapline.importers.spans import Span, merged
from trapline.importers.transcripts import Transcripts
from trapline.trace.events import Answer, Retrieved
from trapline.trace.traces import Trace
from trapline.trace.values import as_text

_FRAMEWORK_KEYS = ("ls_", "lc_", "langgraph_", "checkpoint_")
_OPERATIONS = ("tool", "retrieval", "memory")


def prepared(parts: list[Span]) -> list[Span]:
    """The spans, merged and read, without what no trace needs. Doing it again changes nothing."""
    spans = merged(parts) if len(parts) > 1 else parts
    for span in spans:
        if span.kind in ("model", "conversation"):
            read_exchange(span)
        elif span.kind in _OPERATIONS:
            operations.unwrap_result(span)
        elif span.name:
            _keep_transcript(span)
    return spans


def _keep_transcript(span: Span) -> None:
    """A framework's outermost span often ends with the whole conversation."""
    output = span.output.get("messages") if isinstance(span.output, dict) else span.output
    is_outer = span.kind == "agent" or not span.parent
    span.input = span.output = None
    if is_outer and isinstance(output, list) and output and all(map(is_message, output)):
        missing, span.input = list(span.missing), output
        read_exchange(span)
        span.missing = missing
    elif not is_outer:
        span.metadata = {}


def assemble(spans: list[Span]) -> Trace | None:
    """From `prepared` spans. None if no agent is at work in them, as in the trace of a plain web request."""
    if spans[0].journal:
        return journal_trace(spans[0])
    spans = sorted(spans, key=lambda span: (span.start, span.end, len(span.heard)))
    working = [_with_logs(span) for span in spans if span.kind not in ("", "agent") or span.logged]
    if not working and not any(span.kind == "agent" for span in spans):
        return None
    first = next((span for span in working if span.kind == "model"), (working or spans)[0])
    history = History(first.source)
    trace = Trace(
        next((span.trace_name for span in spans if span.trace_name), first.trace), first.source, history.events
    )
    enclosing = _enclosing_operations(spans) if len(spans) > 1 else {}
    keys = _play(history, working, spans, enclosing)
    for span in spans:
        _describe(trace, span)
    if first.source == "openinference":
        trace.metadata = _of_every_model_call(working) | trace.metadata
    trace.missing = list(dict.fromkeys(missing_evidence(history, working, spans, enclosing)))
    for joined in history.calls.all:
        if joined in keys or operations.is_memory_tool(joined.call.tool):
            trace.memory.append(operations.memory_use(joined.call, keys.get(joined, "")))
    return trace


def _with_logs(span: Span) -> Span:
    if span.logged and not (span.heard or span.said):
        span = copy(span)
        span.kind, span.heard, span.said = span.kind or "model", [], []
        for time, logged in groupby(sorted(span.logged, key=lambda log: log.time), lambda log: log.time):
            # A record that was delivered twice has the same time.
            for log in {as_text(log): log for log in logged}.values() if time else logged:
                add_messages(span.said if log.is_reply else span.heard, [copy(log.message)])
    return span


def _of_every_model_call(working: list[Span]) -> dict[str, Any]:
    """`using_metadata` reaches the spans of an instrumented library, and not the application's own around them."""
    first, *others = [span.metadata for span in working if span.kind == "model"] or [{}]
    own = ((name, value) for name, value in first.items() if not name.startswith(_FRAMEWORK_KEYS))
    return {name: value for name, value in own if all(other.get(name) == value for other in others)}


def _describe(trace: Trace, span: Span) -> None:
    trace.started = trace.started or span.start or None
    trace.conversation, trace.user = trace.conversation or span.conversation, trace.user or span.user
    trace.feedback += [feedback for feedback in span.feedback if feedback not in trace.feedback]
    if span.metadata and (not span.parent or span.kind == "agent"):
        trace.metadata = span.metadata | trace.metadata


def _play(history: History, working: list[Span], spans: list[Span], enclosing: Enclosing) -> dict[Joined, str]:
    """Go through the spans as time did. Returns the calls that are known to use memory, with their keys."""
    models = [span for span in working if span.kind in ("model", "conversation")]
    offers_tools = any(span.tools for span in models)
    running: list[tuple[float, int, Span]] = []
    calls: dict[str, Joined] = {}
    memory: dict[Joined, str] = {}

    def finish_until(moment: float) -> None:
        while running and running[0][0] <= moment:
            _finish(history, span := heapq.heappop(running)[2], calls[span.id], enclosing.get(span.id))

    for place, span in enumerate(working):
        finish_until(span.start)
        outer = enclosing.get(span.id)
        if span.kind not in _OPERATIONS:
            is_alone = all(message.role in ("system", "user") for message in span.heard) and not span.tools
            is_helper = offers_tools and is_alone and span is not models[-1] and not any(m.proposals for m in span.said)
            history.add(span, aside=outer is not None or is_helper)
            continue
        if outer and outer.id in calls and (span.kind != "tool" or span.name == outer.name):
            calls[span.id] = calls[outer.id]  # The retriever behind a tool is no step of its own.
        else:
            args, named = operations.arguments(span)
            calls[span.id] = history.calls.run(span.call_id, span.name, args, named=named)
        if span.kind == "memory":
            memory[calls[span.id]] = span.memory_key
        heapq.heappush(running, (span.end or span.start, place, span))
    finish_until(float("inf"))
    _close(history, models, spans, enclosing)
    history.calls.put_after_proposals()
    return memory


def _finish(history: History, span: Span, joined: Joined, outer: Span | None) -> None:
    output = span.output
    if span.kind == "retrieval" and output is not None:
        output = operations.documents(output)
        history.events.append(Retrieved(joined.call.number, output))
    if outer is None or joined.call.tool == span.name != outer.name:
        is_silent_write = span.kind == "memory" and output is None and span.input is not None
        history.calls.finish(joined, "" if is_silent_write else output, span.error)


def _close(history: History, models: list[Span], spans: list[Span], enclosing: Enclosing) -> None:
    """Add what only the spans around the model calls know."""
    if outer := [span for span in spans if span.kind in ("", "agent") and span.heard]:
        transcripts = Transcripts(history, models or outer)
        for span in outer:
            if not models:
                history.add(span, aside=False)
            transcripts.add(span, aside=enclosing.get(span.id) is not None)
    answer_tools = {name for span in models for name in span.answer_tools}
    for joined in history.calls.all if answer_tools else ():
        if joined.call.tool in answer_tools:
            history.calls.finish(joined, "", None)
            history.events.append(Answer(as_text(joined.call.args)))


def _enclosing_operations(spans: list[Span]) -> Enclosing:
    """For each span, the nearest tool, retriever or store that it ran within."""
    by_id = {span.id: span for span in spans}
    found: Enclosing = {}
    for span in spans:
        path = []
        while span.id not in found:
            found[span.id] = None  # Also ends a loop of parents.
            path.append(span.id)
            if (parent := by_id.get(span.parent)) is None or parent.kind in _OPERATIONS:
                found[span.id] = parent
                break
            span = parent
        found.update(dict.fromkeys(path, found[span.id]))
    return found
