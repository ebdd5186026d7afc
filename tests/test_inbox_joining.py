"""Parts of a trace that reach the inbox at different times."""

import sqlite3
import zlib
from itertools import permutations
from pathlib import Path

import pytest

import trapline
from trapline.api.intake import Intake
from trapline.api.labelling import Labeller
from trapline.detect.labels import scanned
from trapline.importers.sources import spans_of
from trapline.inbox.store import DEFAULT_PATH, Inbox

from helpers.records import (
    asks,
    export,
    log_export,
    logged_call,
    message_logs,
    model_span,
    result,
    says,
    span,
    tool_span,
    user,
)
from helpers.scans import save

GO, DONE, READ = user("Go"), says("Done"), asks("call_1", "read", {"id": 1})


def keep(*records, **options):
    return list(trapline.scan(save(Path("t"), *records), **options))


def kept():
    return [scanned(item) for item in trapline.read_inbox()]


def outlines():
    return [([step.tool or step.text for step in trace.steps], trace.missing) for trace in kept()]


def on_disk():
    data = b"".join(path.read_bytes() for path in Path(".trapline").iterdir())
    with sqlite3.connect(DEFAULT_PATH) as db:
        return data + b"".join(zlib.decompress(row[0]) for row in db.execute("SELECT data FROM spans"))


def naming(*fields):
    return trapline.Labelling(redaction=trapline.Redaction(fields=list(fields)))


@pytest.fixture
def receive():
    """As `collect` does with each request."""
    inbox = Inbox(DEFAULT_PATH)
    labeller = Labeller(naming("customer"))
    intake = Intake(labeller, inbox, pytest.fail, 2**26)

    def take(*records):
        for record in records:
            list(intake.take([("collect", spans_of(record))]))

    take.intake, take.labeller = intake, labeller
    yield take
    inbox.close()


@pytest.mark.parametrize("field", ["user_id", "conversation_id"])
@pytest.mark.parametrize("together", [True, False])
def test_calls_of_two_owners_are_never_joined(field, together):
    history = [user("hi"), says("hello"), user("Mine")]
    records = [logged_call(history[:1], history[1], **{field: name}) for name in ("ann", "bob", "cy")]
    records += [logged_call(history, says(name), **{field: name}) for name in ("bob", "dee")]
    for batch in [records] if together else [[record] for record in records]:
        keep(*batch)
    found = {trace.user or trace.conversation: trace.steps[-1].text for trace in kept()}
    assert (found, len(kept())) == ({"ann": "hello", "bob": "bob", "cy": "hello", "dee": "dee"}, 4)


@pytest.mark.parametrize("together", [True, False])
def test_a_call_with_no_owner_does_not_bridge_two(together):
    history = [user("hi"), says("hello"), user("so"), says("yes"), user("Mine")]
    records = [logged_call(history[:1], history[1], user_id="ann"), logged_call(history[:3], history[3])]
    records.append(logged_call(history, DONE, user_id="bob"))
    for batch in [records] if together else [[record] for record in records]:
        keep(*batch)
    assert [(trace.user, trace.steps[-1].text) for trace in kept()] == [("ann", "yes"), ("bob", "Done")]


@pytest.mark.parametrize("fields", [{}, {"trace_id": "one"}])
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_call_files_in_any_order_make_one_trace(order, fields):
    history = [user("I am kim@example.org"), READ, result("call_1", "ok"), says("Yes"), user("More"), DONE]
    records = [logged_call(history[:end], history[end], **fields) for end in (1, 3, 5)]
    for place in order:
        keep(records[place])
    assert outlines() == [(["read", "Yes", "Done"], [])]
    for again in (records[:2], records[1:], records[2:], records):
        keep(*again)
        assert outlines() == [(["read", "Yes", "Done"], [])]


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize("order", [(0, 1, 2, 3), (2, 3, 0, 1), (3, 0, 1, 2)])
def test_parentless_spans_whose_logs_come_apart(receive, order, live):
    records = [export(span(n, int(n), {"gen_ai.operation.name": "chat"}, f"t{n}", "")) for n in "12"]
    records.append(log_export(*message_logs("t1", "1", [GO], READ)))
    records.append(log_export(*message_logs("t2", "2", [GO, READ, result("call_1", "ok")], DONE)))
    for place in order:
        (receive if live else keep)(records[place])
    assert outlines() == [(["read", "Done"], [])]


@pytest.mark.parametrize(
    ("field", "attribute"),
    [
        *((name, "user.id") for name in ("user_id", "userId", "user", "user.id")),
        *((name, "session.id") for name in ("conversation_id", "conversation", "threadId", "gen_ai.conversation.id")),
    ],
)
def test_naming_the_user_or_conversation_hides_it_whatever_the_source_calls_it(field, attribute):
    first = model_span(0, [user("I am dana-77")], [READ], more={attribute: "dana-77"})
    (shown,) = keep(export(first), labelling=naming(field))
    keep(export(tool_span(1, "read", {"id": 1}, "ok", "call_1")), labelling=naming(field))
    (trace,) = kept()
    assert (trace.user or trace.conversation) == (shown.user or shown.conversation) != ""
    assert shown.metadata == {}
    assert b"dana-77" not in on_disk()


def test_a_named_conversation_is_hidden_where_it_is_the_traces_id():
    (trace,) = keep(*(item | {"session_id": 770123} for item in (GO, DONE)), labelling=naming("conversation"))
    assert trace.id == trace.conversation
    assert b"770123" not in on_disk()


def test_what_is_stored_always_decodes():
    keep([GO, {"role": "assistant", "tool_calls": [{"id": 1, "custom": {"name": 2, "input": 3}}]}, result("1", "x")])
    assert outlines() == [(["2"], [])]

    def source(record):
        return [trapline.Span("", "", "conversation", "own", input=[GO, DONE], user=record["user"])]

    problems = []
    keep({"user": 5}, {"user": "ann"}, sources=[source], on_problem=problems.append)
    assert ([trace.user for trace in kept()], len(problems)) == (["", "ann"], 1)


def long_trace(count):
    tools = [tool_span(n + 1, "read", {"n": n}, "lorem ipsum " * 900) for n in range(count)]
    return [export(item) for item in (model_span(0, [GO], [says("Wait")]), *tools, model_span(9999, [GO], [DONE]))]


def test_a_long_trace_is_not_labelled_again_for_each_span(receive, monkeypatch):
    sizes, label = [], receive.labeller.label
    monkeypatch.setattr(receive.labeller, "label", lambda t, place: sizes.append(len(t.events)) or label(t, place))
    receive(*long_trace(150))
    assert "not yet labelled" in kept()[0].missing[-1].what
    receive.intake.catch_up(everything=True)
    assert outlines() == [(["Wait", *["read"] * 150, "Done"], [])]
    assert sum(sizes) < 2000


def test_a_value_that_an_earlier_request_named_is_never_stored(receive):
    receive(export(tool_span(0.1, "find", {"customer": "Dana Smithers"}, "ok")), *long_trace(30))
    receive(export(tool_span(50, "say", {}, "It is Dana Smithers")))
    assert b"Smithers" not in on_disk()
