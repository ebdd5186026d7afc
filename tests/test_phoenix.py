"""Pulling from a real Phoenix, started from the program that TRAPLINE_TEST_PHOENIX names."""

import json
import os
import time
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from phoenix.client import Client

import trapline
from trapline.errors import UsageError
from trapline.importers.servers import Server, connect

from helpers.project import wait_until
from helpers.vendors import STORY, STORY_CALLS, isolate, real_phoenix, scan_from, when

PROGRAM = os.environ.get("TRAPLINE_TEST_PHOENIX")
pytestmark = pytest.mark.skipif(not PROGRAM, reason="TRAPLINE_TEST_PHOENIX does not name a phoenix program")

HOUR, MONTH = timedelta(hours=1), timedelta(days=30)
NOW = datetime.now(UTC)
SAVED = STORY.parent / "phoenix"


def send(http, name, project, age):
    """Sends a sample as if it had begun `age` ago."""
    request = ExportTraceServiceRequest.FromString((STORY / f"{name}.otlp.pb").read_bytes())
    spans = [span for resource in request.resource_spans for scope in resource.scope_spans for span in scope.spans]
    shift = time.time_ns() - int(age.total_seconds() * 1e9) - min(span.start_time_unix_nano for span in spans)
    for span in spans:
        span.start_time_unix_nano += shift
        span.end_time_unix_nano += shift
    headers = {"content-type": "application/x-protobuf", "x-project-name": project}
    http.post("/v1/traces", content=request.SerializeToString(), headers=headers).raise_for_status()
    return len(spans)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with (
        real_phoenix(PROGRAM, tmp_path_factory.mktemp("phoenix")) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=60) as http,
    ):
        sent = send(http, "openinference_openai_agents", "default", HOUR) + send(http, "pydantic_ai", "default", MONTH)
        other = send(http, "openllmetry_chat", "team a/support", HOUR)
        other += send(http, "otel_openai_v2_span", "recent", HOUR / 60)

        def stored():
            projects = http.get("/v1/projects").json()["data"]
            pages = [http.get(f"/v1/projects/{project['id']}/spans").json()["data"] for project in projects]
            return sum(map(len, pages)) == sent + other

        wait_until(stored)
        client, root = Client(http_client=http), next(span for span in saved("spans") if not span["parent_id"])
        verdict = {"annotator_kind": "HUMAN", "score": 0, "sync": True}
        span, trace = root["context"]["span_id"], root["context"]["trace_id"]
        client.spans.add_span_annotation(
            span_id=span, annotation_name="thumbs", label="down", explanation="Not my address", **verdict
        )
        client.traces.add_trace_annotation(trace_id=trace, annotation_name="resolved", label="no", **verdict)
        yield url


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    isolate(monkeypatch)
    monkeypatch.setattr(Server, "page_size", 3)


def saved(kind, name="openinference_openai_agents"):
    return json.loads((SAVED / f"{name}.{kind}.json").read_text())["data"]


def pull(url, project=None, since=NOW - 2 * HOUR, until=NOW + HOUR):
    pages = list(connect("phoenix", url=url, project=project).pages(since, until))
    assert max(map(len, pages)) == 3
    records = [record for page in pages for record in page]
    return [each for each in records if "context" in each], [each for each in records if "context" not in each]


def stable(records):
    """Without what differs between two servers."""
    varying = ("id", "start_time", "end_time", "created_at", "updated_at")
    kept = [{key: value for key, value in record.items() if key not in varying} for record in records]
    return sorted(json.dumps(record, sort_keys=True) for record in kept)


def test_spans_and_annotations_are_like_the_saved_ones(url):
    spans, annotations = pull(url)
    assert stable(spans) == stable(saved("spans"))
    trace = {"trace_id": spans[0]["context"]["trace_id"]}
    assert stable(annotations) == stable([saved("span_annotations")[0] | trace, *saved("trace_annotations")])


def test_a_longer_window_has_the_older_trace_too(url):
    spans, _ = pull(url, since=NOW - 2 * MONTH)
    assert len({span["context"]["trace_id"] for span in spans}) == 2


@pytest.mark.parametrize("edge", ["since", "until"])
def test_a_trace_cut_by_the_window_comes_whole(url, edge):
    spans, annotations = pull(url)
    cut = sorted(when(span["start_time"]) for span in spans)[7]
    assert list(map(stable, pull(url, **{edge: cut}))) == [stable(spans), stable(annotations)]


def test_projects_are_found_by_any_name(url):
    assert stable(pull(url, "team a/support")[0]) == stable(saved("spans", "openllmetry_chat"))
    with pytest.raises(UsageError, match=r"no project 'defualt'.*Did you mean 'default'"):
        connect("phoenix", url=url, project="defualt")


def test_the_address_of_a_page_in_the_browser_is_refused(url):
    with pytest.raises(UsageError, match="Check that this is the API's address"):
        connect("phoenix", url=f"{url}/projects")


@pytest.mark.parametrize(("project", "in_overlap"), [("default", False), ("recent", True)])
def test_scan_finds_the_story_and_a_second_pull_adds_nothing(url, tmp_path, project, in_overlap):
    inbox, options = tmp_path / "inbox.db", ("--url", url, "--project", project)
    assert scan_from("phoenix", inbox, *options) == [STORY_CALLS]
    kept = list(trapline.read_inbox(inbox))
    assert {each.name for each in kept[0].trace.feedback} == (set() if in_overlap else {"thumbs", "resolved"})
    assert scan_from("phoenix", inbox, *options) == [STORY_CALLS] * in_overlap
    assert list(trapline.read_inbox(inbox)) == kept
