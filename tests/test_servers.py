"""Pulling from Langfuse and LangSmith, and the faults that every vendor's server can have."""

import json
import subprocess
import sys
import uuid
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from importlib import metadata

import pytest

import trapline
from trapline.errors import UsageError
from trapline.importers.servers import Server, connect, line, server

from helpers.project import cli
from helpers.vendors import (
    HANG_UP,
    SECRET,
    STORY_CALLS,
    Langfuse,
    LangSmith,
    Loopback,
    free_port,
    isolate,
    scan_from,
    when,
)

HOUR = timedelta(hours=1)
NOW = datetime.now(UTC)


class Phoenix(Loopback):
    """Only for faults: test_phoenix.py has the real one."""

    name, spans_route = "phoenix", "/v1/projects/UDox/spans"

    def __init__(self):
        super().__init__()
        self.env = {"PHOENIX_COLLECTOR_ENDPOINT": f"{self.url}/v1/traces", "PHOENIX_API_KEY": SECRET}
        self.spans = [{"id": "U3Bhbjox", "context": {"trace_id": "t", "span_id": "s"}}]
        self.routes = {
            "/v1/projects": lambda query: {"data": [{"id": "UDox", "name": "default"}]},
            self.spans_route: lambda query: {"data": [] if "trace_id" in query else self.spans},
            "/v1/projects/UDox/span_annotations": lambda query: {"data": []},
            "/v1/projects/UDox/trace_annotations": lambda query: {"data": []},
        }

    def authorized(self, headers):
        return headers["authorization"] == f"Bearer {SECRET}"


def old_langsmith():
    vendor = LangSmith()
    vendor.downgrade()
    return vendor


def serving(*kinds):
    return pytest.mark.parametrize("vendor", kinds, indirect=True)


with_traces = serving(Langfuse, LangSmith, old_langsmith)
every_vendor = serving(Langfuse, LangSmith, Phoenix)


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    isolate(monkeypatch)
    monkeypatch.setattr(line, "sleep", (waited := []).append)
    return waited


@pytest.fixture
def vendor(request, monkeypatch):
    with request.param() as vendor:
        for name, value in vendor.env.items():
            monkeypatch.setenv(name, value)
        if vendor.name != "phoenix":
            vendor.spans = moved(vendor, NOW - 1.5 * HOUR, rename=False)
        yield vendor


def moved(vendor, start, rename=True):
    """A copy of the server's first trace that begins at `start`."""
    spans = [span for span in vendor.spans if span[vendor.trace_key] == vendor.spans[0][vendor.trace_key]]
    text = json.dumps(spans)
    for old in {span[key] for span in spans for key in ("id", vendor.trace_key)} if rename else ():
        text = text.replace(old, str(uuid.uuid4()))
    shift = start - min(when(span[vendor.start_key]) for span in spans)
    spans = json.loads(text)
    for span in spans:
        span |= {key: (datetime.fromisoformat(span[key]) + shift).isoformat() for key in vendor.time_keys}
    return spans


def middle(vendor):
    return sorted(when(span[vendor.start_key]) for span in vendor.spans)[7]


def pull(source, since=NOW - 2 * HOUR, until=NOW):
    source = source if isinstance(source, Server) else connect(source.name)
    return [record for page in source.pages(since, until) for record in page]


def ids(records):
    return sorted(record["id"] for record in records)


def failure(vendor, *faults):
    source = connect(vendor.name)
    vendor.faults = list(faults)
    with pytest.raises(UsageError) as caught:
        pull(source)
    assert SECRET not in str(caught.value)
    return str(caught.value)


@serving(Langfuse, LangSmith)
def test_records_come_as_the_server_holds_them(vendor):
    vendor.spans[0] |= {
        "langfuse": {"userId": "u", "sessionId": "s", "statusMessage": "boom", "tags": ["a"], "traceName": "n"},
        "langsmith": {"error": "boom", "thread_id": "s", "metadata": {"user_id": "u"}, "feedback_stats": {}},
    }[vendor.name]
    for span in vendor.spans:
        for unused in ("events", "project_id", "first_token_time", "total_tokens", "manifest"):
            span.pop(unused, None)
    assert pull(vendor) == vendor.spans


@with_traces
def test_pages_are_fetched_as_they_are_read(vendor, monkeypatch):
    monkeypatch.setattr(Server, "page_size", 4)
    pages = connect(vendor.name).pages(NOW - 2 * HOUR, NOW)
    first = next(pages)
    assert not any("cursor" in query for _, query in vendor.requests)
    rest = list(pages)
    assert [len(page) for page in [first, *rest]] == [4, 4, 4, 3]
    assert ids(sum(rest, first)) == ids(vendor.spans)


@with_traces
@pytest.mark.parametrize("edge", ["since", "until"])
def test_a_trace_cut_by_the_window_comes_whole_and_once_and_alone(vendor, edge):
    cut, expected = middle(vendor), ids(vendor.spans)
    vendor.spans += moved(vendor, NOW - 3 * HOUR) + moved(vendor, NOW + HOUR)
    assert ids(pull(vendor, **{edge: cut})) == expected


@serving(Langfuse, LangSmith)
def test_whole_traces_cost_no_request_each(vendor, monkeypatch):
    monkeypatch.setattr(server, "IDS_PER_REQUEST", 4)
    vendor.spans = [span for span in vendor.spans if span.get("is_root") or span.get("isRootObservation")]
    for _ in range(7):
        vendor.spans += moved(vendor, NOW - HOUR)
    assert len(pull(vendor)) == 8
    assert len(vendor.asked(vendor.spans_route)) == {"langfuse": 1 + 2 * 2, "langsmith": 1}[vendor.name]


@with_traces
def test_feedback_comes_once_with_its_trace_id(vendor, monkeypatch):
    monkeypatch.setattr(Server, "page_size", 8)
    for span in [vendor.spans[-1], *[vendor.spans[0]] * 9]:
        vendor.rate(span, NOW - HOUR / 2)
    feedback = [record for record in pull(vendor) if "comment" in record]
    assert ids(feedback) == ids(vendor.feedback)
    assert {record[vendor.trace_key] for record in feedback} == {vendor.spans[0][vendor.trace_key]}


@serving(Langfuse, LangSmith)
def test_new_feedback_brings_its_old_trace(vendor):
    rated, forgotten = moved(vendor, NOW - 72 * HOUR), moved(vendor, NOW - 72 * HOUR)
    vendor.spans = rated + forgotten
    vendor.rate(forgotten[0], NOW - 71 * HOUR)
    vendor.rate(rated[0], NOW - HOUR)
    assert ids(pull(vendor)) == ids([*rated, vendor.feedback[1]])


@serving(Langfuse)
def test_langfuse_scores_of_traces_come_and_those_of_sessions_do_not(vendor):
    trace = vendor.spans[0]["traceId"]
    vendor.rate(None, NOW - HOUR, {"kind": "trace", "id": trace})
    vendor.rate(None, NOW - HOUR, {"kind": "session", "id": "chat-1"})
    assert pull(vendor)[len(vendor.spans) :] == [vendor.feedback[0] | {"traceId": trace}]


@serving(Langfuse)
def test_langfuse_metadata_is_not_cut(vendor):
    vendor.spans[3]["metadata"]["retrieved"] = "x" * 5000
    assert pull(vendor)[3]["metadata"]["retrieved"] == "x" * 5000


@serving(Langfuse)
def test_langfuse_may_send_an_empty_page_and_records_that_its_client_rejects(vendor):
    odd = {"id": "odd", "level": 7, "input": "\ud800"}
    vendor.faults = [(200, {}, {"data": data, "meta": {"cursor": c}}) for data, c in [([], "MDA="), ([odd], "MA==")]]
    assert pull(vendor) == [odd, *vendor.spans]


@serving(Langfuse)
def test_langfuse_keys_decide_the_project(vendor, monkeypatch):
    address = connect("langfuse", project="support").address
    with pytest.raises(UsageError, match="belong to 'support', not to 'billing'"):
        connect("langfuse", project="billing")
    monkeypatch.setenv("LANGFUSE_PUBLIC_KEY", "pk-lf-2")
    assert connect("langfuse").address != address
    assert "pk-lf" not in address


@serving(Langfuse)
def test_a_langfuse_without_api_v2_is_told_what_to_do(vendor):
    del vendor.routes[vendor.spans_route]
    assert "4.59 or newer" in failure(vendor)


@serving(LangSmith)
def test_langsmith_windows_longer_than_one_query_are_split(vendor):
    vendor.spans += moved(vendor, NOW - timedelta(days=700))
    assert ids(pull(vendor, since=NOW - timedelta(days=1000))) == ids(vendor.spans)


@serving(LangSmith)
def test_langsmith_feedback_ends_when_the_offset_is_ignored(vendor, monkeypatch):
    monkeypatch.setattr(Server, "page_size", 8)
    for _ in range(8):
        vendor.rate(vendor.spans[0], NOW - HOUR)
    vendor.routes["/api/v1/feedback"] = lambda query: vendor.feedback
    assert ids(pull(vendor)) == ids(vendor.spans + vendor.feedback)


@serving(LangSmith)
def test_langsmith_takes_its_usual_settings(vendor, monkeypatch):
    address = connect("langsmith").address
    monkeypatch.setenv("LANGSMITH_WORKSPACE_ID", "workspace-2")
    assert connect("langsmith", url=f"{vendor.url}/api/v1/").address == address
    assert vendor.headers["x-tenant-id"] == "workspace-2"
    vendor.project_id = str(uuid.uuid4())
    assert connect("langsmith").address != address


@serving(LangSmith, Phoenix)
def test_an_unknown_project_is_named(vendor):
    with pytest.raises(UsageError, match=r"has no project 'billing'\. Pass --project"):
        connect(vendor.name, project="billing")


@serving(Phoenix)
def test_a_server_that_ignores_the_trace_filter_is_refused(vendor):
    other = {"id": "U3Bhbjoy", "context": {"trace_id": "other", "span_id": "s2"}}
    vendor.routes[vendor.spans_route] = lambda query: {"data": [other] if "trace_id" in query else vendor.spans}
    assert "Upgrade the server" in failure(vendor)


@every_vendor
def test_passing_faults_are_waited_out(vendor, waits):
    source = connect(vendor.name)
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=90), usegmt=True)
    vendor.faults = [(429, {"retry-after": after}, {}) for after in ("7", date, "soon")]
    vendor.faults += [(502, {}, "<html>Bad gateway</html>"), HANG_UP]
    assert ids(pull(source)) == ids(vendor.spans)
    assert waits == [7, pytest.approx(80, abs=10), 4, 8, 16]


@every_vendor
def test_retries_and_waits_are_bounded(vendor, waits):
    assert "is failing (HTTP 503)" in failure(vendor, *[(503, {}, {})] * 7)
    assert len(vendor.asked(vendor.spans_route)) == 7
    assert "Try again in 3600 seconds" in failure(vendor, (429, {"retry-after": 3600}, {}))
    assert waits == [1, 2, 4, 8, 16, 32]


@every_vendor
def test_a_silent_server_times_out(vendor, monkeypatch):
    monkeypatch.setattr(line, "TIMEOUT", 0.25)
    assert "did not answer in 0.25 seconds" in failure(vendor, 5.0, 5.0)


@every_vendor
def test_refusals_name_the_remedy(vendor, waits):
    for fault, expected in [
        ((401, {}, {"message": SECRET}), f"did not accept the key (HTTP 401). Check {vendor.name.upper()}_"),
        ((403, {}, {}), "the right to read"),
        ((404, {}, {}), "(HTTP 404). Check that this is the API's address"),
        ((400, {}, f"bad \x1b[2J{SECRET}"), "(HTTP 400): bad  [2J[key]"),
        ((200, {"content-type": "text/html"}, "<!doctype html>Sign in"), "a web page in place of JSON"),
        ((200, {}, {"status": "ok"}), "not a list of records"),
        ((200, {}, "[" * 100_000), "nested too deeply"),
    ]:
        # Twice, since LangSmith is then asked in its older API.
        assert expected in failure(vendor, fault, fault)
        vendor.faults = []
    assert not waits


@every_vendor
def test_a_redirect_is_not_followed(vendor):
    with Loopback() as elsewhere:
        message = failure(vendor, (307, {"location": f"{elsewhere.url}/login?token=abc"}, ""))
        assert f"redirects to {elsewhere.url}/login, which" in message
        assert not elsewhere.requests


@every_vendor
def test_a_cursor_that_comes_round_again_ends_the_pull(vendor):
    pages = [{"data": [], "items": [], "next_cursor": cursor, "meta": {"cursor": cursor}} for cursor in "aba"]
    assert "pages that never end" in failure(vendor, *[(200, {}, page) for page in pages])


@every_vendor
def test_a_refused_connection_fails_at_once(vendor, waits):
    with pytest.raises(UsageError, match=r"cannot be reached \(.*refused"):
        pull(connect(vendor.name, url=f"http://127.0.0.1:{free_port()}"))
    assert not waits


@pytest.mark.parametrize("name", ["langfuse", "langsmith", "phoenix"])
def test_there_is_no_default_address(name):
    with pytest.raises(UsageError, match=f"server is named. Pass --url, or set {name.upper()}_"):
        connect(name)


@pytest.mark.parametrize(
    "url", [f"http://me:{SECRET}@127.0.0.1:1", f"http://127.0.0.1:1?key={SECRET}", "127.0.0.1:1", "http://127.0.0.1:x"]
)
def test_a_bad_address_is_refused_and_not_quoted(url):
    with pytest.raises(UsageError, match=r"^--url") as caught:
        connect("phoenix", url=url)
    assert "127.0.0.1" not in str(caught.value)


@every_vendor
def test_a_broken_key_is_refused_and_not_quoted(vendor, monkeypatch):
    [variable] = [name for name, value in vendor.env.items() if value == SECRET]
    monkeypatch.setenv(variable, f"{SECRET}\nmore")
    with pytest.raises(UsageError, match=f"{variable}.* holds a line break") as caught:
        connect(vendor.name)
    assert SECRET not in str(caught.value)


@serving(Langfuse, LangSmith)
def test_a_missing_key_is_named(vendor, monkeypatch):
    [variable] = [name for name, value in vendor.env.items() if value == SECRET]
    monkeypatch.delenv(variable)
    with pytest.raises(UsageError, match=f"{variable} is not set"):
        connect(vendor.name)


def test_a_missing_or_old_client_gives_the_install_command(monkeypatch):
    monkeypatch.setattr(metadata, "version", lambda package: "3.15.0")
    with pytest.raises(UsageError, match=r"3.15.0 is installed. Run: pip install 'trapline\[langfuse\]'"):
        connect("langfuse")
    monkeypatch.setattr(metadata, "version", lambda package: metadata.distribution("no-such-package"))
    with pytest.raises(UsageError, match=r"arize-phoenix-client .* pip install 'trapline\[phoenix\]'"):
        connect("phoenix")
    with pytest.raises(UsageError, match="Did you mean 'langfuse'"):
        connect("langfuze")


def test_clients_load_late_start_no_thread_and_call_only_their_server(monkeypatch):
    script = """
import json, sys, threading
from datetime import UTC, datetime, timedelta
peers = set()
sys.addaudithook(lambda event, args: peers.add("%s:%s" % args[:2]) if event == "socket.getaddrinfo" else None)
from trapline.importers.servers import NAMES, connect
early = [name for name in NAMES if name in sys.modules]
servers = [connect(name) for name in NAMES]
for server in servers:
    list(server.pages(datetime.now(UTC) - timedelta(seconds=1), datetime.now(UTC)))
print(json.dumps([early, threading.active_count(), sorted(peers), [server.address for server in servers]]))
"""
    with Langfuse() as langfuse, LangSmith() as langsmith, Phoenix() as phoenix:
        for name, value in (langfuse.env | langsmith.env | phoenix.env | {"LANGSMITH_TRACING": "true"}).items():
            monkeypatch.setenv(name, value)
        output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    named = sorted(each.url.removeprefix("http://") for each in (langfuse, langsmith, phoenix))
    assert json.loads(output)[:3] == [[], 1, named]
    assert SECRET not in output


@serving(Langfuse, LangSmith)
def test_scan_finds_the_story_and_goes_on_from_the_saved_position(vendor, tmp_path):
    inbox, began = tmp_path / "inbox.db", datetime.now(UTC)
    vendor.spans += moved(vendor, began - HOUR / 60)
    vendor.rate(vendor.spans[0], NOW - 1.5 * HOUR)
    assert scan_from(vendor.name, inbox) == [STORY_CALLS] * 2
    kept = list(trapline.read_inbox(inbox))
    assert [each.comment for one in kept for each in one.trace.feedback if each.comment] == ["Not my address"]
    vendor.requests.clear()
    assert scan_from(vendor.name, inbox) == [STORY_CALLS]
    assert began - HOUR <= when(vendor.asked(vendor.spans_route)[0][vendor.since_key]) < began
    assert list(trapline.read_inbox(inbox)) == kept


@serving(old_langsmith)
def test_a_pull_that_fails_keeps_no_position(vendor, tmp_path):
    inbox, feedback = tmp_path / "inbox.db", vendor.routes.pop("/api/v1/feedback")
    done = cli("scan", "--from", "langsmith", "--inbox", inbox)
    assert (done.returncode, "has no /api/v1/feedback" in done.stderr) == (2, True)
    vendor.routes["/api/v1/feedback"] = feedback
    assert scan_from("langsmith", inbox) == [STORY_CALLS]
