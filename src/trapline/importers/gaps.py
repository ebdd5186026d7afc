"""Naming the evidence that a trace lacks, and the setting that would keep it."""

from collections.abc import Iterator

from trapline.importers import operations
from trapline.importers.history import History
from trapline.importers.joined import Joined
from trapline.importers.losses import NO_CALL
from trapline.importers.spans import Span
from trapline.trace.events import CallResult, Retrieved
from trapline.trace.text import CUT_MARKS, CUT_OFF, is_cut_result
from trapline.trace.traces import Missing

Enclosing = dict[str, Span | None]

_EXPORT_ALL = "Export every span of the trace once it has ended, and scan all of its files together."
_RECORD_CONTENT = "Switch on the recording of inputs and outputs where the trace is made."
_SCAN_EARLIER = "Scan it together with the conversation's earlier calls, or scan the conversation's whole messages."
_SCAN_ITEMS = "Scan the items of conversations.items.list(order='asc'), as one list of messages."
_RECORD_DOCUMENTS = "Add each document's `content` to gen_ai.retrieval.documents, or retrieve within a tool."


def missing_evidence(
    history: History, working: list[Span], spans: list[Span], enclosing: Enclosing
) -> Iterator[Missing]:
    noted = [missing for span in spans for missing in span.missing]
    models = [span for span in working if span.kind in ("model", "conversation")]
    messages = [message for span in models for message in span.heard + span.said]
    blank = [span for span in models if _is_blank(span) and not span.missing]
    # A reply that is blank lacks its calls for that reason.
    noted += [message.lost for message in messages if message.lost and not (blank and message.lost == NO_CALL)]
    yield from noted
    if blank:
        yield Missing("the content of messages was not recorded", blank[0].capture or _RECORD_CONTENT)
    # One cause is named, and not each of its effects.
    if noted or blank:
        return
    whole = bool(models) and models[0].kind == "conversation"
    if not models and not history.has_user_turn:
        yield Missing("it holds no model call", "Instrument the model's client too. " + _EXPORT_ALL)
    elif not history.has_user_turn and not any(message.role == "system" for message in models[0].heard):
        yield Missing("it holds no message of the user", "Record the conversation from its start.")
    if whole and "assistant" not in [message.role for message in messages]:
        yield Missing("it holds no reply of the model", "Save the conversation once it has ended, with its replies.")
    if any(span.stops_for_call and not any(message.proposals for message in span.said) for span in models):
        yield NO_CALL
    if len(spans) > 1 and _has_lost_parent(working, spans):
        yield Missing("a span that others ran within is not there", _EXPORT_ALL + " Filter none out.")
    if history.calls.is_out_of_order:
        yield Missing("the model call that asked for a tool is not there, so the order of calls is lost", _EXPORT_ALL)
    within = {name for name, outer in enclosing.items() if outer}
    replies = {span.reply_id for span in models}
    if history.has_orphan_result or any(
        span.previous_reply and span.previous_reply not in replies for span in models[1:]
    ):
        yield Missing("a result or a reply refers to a call that it does not hold", _EXPORT_ALL)
    if models and models[0].previous_reply and models[0].previous_reply not in replies:
        yield Missing("it continues a reply that it does not hold", _SCAN_EARLIER)
    if not whole and any(span.has_hosted_history for span in models):
        yield Missing("it continues a conversation whose history the provider holds", _SCAN_ITEMS)
    if history.has_unplaced_turn:
        yield Missing("the agent's transcript has turns that no model call holds", _EXPORT_ALL)
    if [message for message in messages if message.text.endswith(CUT_MARKS)]:
        yield Missing("a message is cut off", CUT_OFF.fix)
    if models and any(joined.id and not joined.proposal for joined in history.calls.all):
        yield Missing("a tool ran, and the reply that asked for it is not there", _EXPORT_ALL)
    fix = "Record each tool's result, and save the conversation once it has ended." if whole else _EXPORT_ALL
    for joined in history.calls.all:
        yield from _missing_of_call(history, joined, fix)
    if any(_lacks_documents(span) for span in working if span.kind == "retrieval" and span.id not in within):
        yield Missing("the text of retrieved documents was not recorded", _RECORD_DOCUMENTS)
    last = next((event for event in reversed(history.events) if not isinstance(event, Retrieved)), None)
    # Only a transcript can show that a tool ended the run, and that the last model call was not lost.
    has_ended = whole or any(
        span.heard and span.heard[-1].role == "tool" for span in spans if span.kind in ("", "agent")
    )
    if isinstance(last, CallResult) and not has_ended:
        yield Missing("it ends before the model's reply to the last result", _EXPORT_ALL)


def _has_lost_parent(working: list[Span], spans: list[Span]) -> bool:
    """The lost span may have been a tool's. With no root, the parent is taken for a caller in another service."""
    if not any(span.name and not span.parent for span in spans):
        return False
    parents = {span.id: span.parent for span in spans}
    seen: set[str] = {""}
    for span in working:
        name = span.parent
        while name not in seen:
            if name not in parents:
                return True
            seen.add(name)
            name = parents[name]
    return False


def _lacks_documents(span: Span) -> bool:
    """Without their text, they cannot be told from the user's words in the prompt that they were pasted into."""
    return span.output is not None and any("text" not in item for item in operations.documents(span.output))


def _is_blank(span: Span) -> bool:
    # A tool's own span may have its result.
    hides = [message for message in span.heard + span.said if message.withheld and message.role != "tool"]
    if span.kind == "conversation":
        return bool(hides)
    return not span.heard or (not span.said and span.error is None) or bool(hides)


def _needs_arguments(history: History, tool: str) -> bool:
    schema = history.tools[tool].parameters if tool in history.tools else None
    return isinstance(schema, dict) and bool(schema.get("required"))


def _missing_of_call(history: History, joined: Joined, fix: str) -> Iterator[Missing]:
    tool = joined.call.tool
    if not tool:
        yield Missing("a call does not name its tool", _RECORD_CONTENT)
    elif joined.result is None:
        yield Missing(f"a call of {tool} has no result", fix)
    elif is_cut_result(joined.result.value):
        yield CUT_OFF
    for value in joined.call.args.values():
        if type(value) is str and value.endswith(CUT_MARKS):
            yield CUT_OFF
    if not joined.has_arguments and joined.call.args:
        yield Missing(f"the arguments of a call of {tool} are cut off, or are no JSON object", CUT_OFF.fix)
    elif not joined.has_arguments and joined.proposal:
        yield Missing(f"a call of {tool} has no arguments", _RECORD_CONTENT)
    elif not joined.call.args and _needs_arguments(history, tool) and not (joined.result and joined.result.error):
        yield Missing(f"a call of {tool} has none of its arguments", "Upgrade the instrumentation of streams.")
