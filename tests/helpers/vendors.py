"""Loopback servers for Langfuse and LangSmith, held to their clients' own types; and a real Phoenix."""

import base64
import contextlib
import inspect
import json
import os
import re
import socket
import subprocess
import threading
import time
import typing
import uuid
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx
import pydantic
from langfuse.api import GetScoresV3Response, ObservationsV2Response, Projects
from langfuse.api.core.pydantic_utilities import parse_obj_as
from langfuse.api.observations.client import ObservationsClient
from langfuse.api.scores.client import ScoresClient
from langsmith import schemas
from langsmith.types import Run, RunQueryV2Params

from helpers.project import cli

STORY = Path(__file__).parents[1] / "fixtures" / "traces" / "story"
SECRET = "secret-4f9a1c77"
HANG_UP = "hang up"
STORY_CALLS = ["read_ticket", "search_kb", "customer_lookup"]


def when(text):
    time = datetime.fromisoformat(text)
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def between(text, start, end):
    return (not start or when(start) <= when(text)) and (not end or when(text) < when(end))


def isolate(monkeypatch):
    """No address, key or proxy of the developer's reaches a test."""
    for name in list(os.environ):
        if name.startswith(("LANGFUSE_", "LANGSMITH_", "LANGCHAIN_", "PHOENIX_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PHOENIX_DISCOVER_CONFIG", "false")


def scan_from(name, inbox, *options):
    """The calls of each trace that the command prints."""
    done = cli("scan", "--from", name, "--since", "7d", "--json", "--inbox", inbox, *options)
    assert done.returncode == 0, done.stderr
    return [[step["tool"] for step in json.loads(line)["steps"] if step["tool"]] for line in done.stdout.splitlines()]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Loopback:
    """Answers from `routes`, after `faults`: each is None, HANG_UP, seconds of silence, or (status, headers, body)."""

    def __init__(self):
        self.requests, self.faults, self.complaints = [], [], []
        self.routes = {}
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                owner._handle(self)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        assert not self.complaints

    def asked(self, path):
        return [query for route, query in self.requests if route == path]

    def authorized(self, headers):
        return True

    def _handle(self, http):
        url = urlsplit(http.path)
        query = {name: values if len(values) > 1 else values[0] for name, values in parse_qs(url.query).items()}
        if size := int(http.headers.get("content-length", 0)):
            query = json.loads(http.rfile.read(size))
        self.requests.append((url.path, query))
        self.headers = http.headers
        fault = self.faults.pop(0) if self.faults else None
        if fault == HANG_UP:
            return
        if isinstance(fault, float):
            time.sleep(fault)
            return
        status, headers, body = fault or self._answer(url.path, query, http.headers)
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        http.send_response(status)
        for name, value in ({"content-type": "application/json", "content-length": len(data)} | headers).items():
            http.send_header(name, str(value))
        http.end_headers()
        http.wfile.write(data)

    def _answer(self, path, query, headers):
        if not self.authorized(headers):
            return 401, {}, {"message": f"Invalid credentials: {headers}"}
        if path not in self.routes:
            return 404, {}, {"message": "Not found"}
        try:
            return 200, {}, self.routes[path](query)
        except Exception as error:
            self.complaints.append(f"{path} {query}: {error!r}")
            return 400, {}, {"message": repr(error)}


def _page(records, cursor, size):
    start = int(base64.b64decode(cursor)) if cursor else 0
    more = start + size < len(records)
    return records[start : start + size], base64.b64encode(b"%d" % (start + size)).decode() if more else None


def _check_arguments(method, query):
    parameters = inspect.signature(method).parameters
    for name, value in query.items():
        parameter = parameters[re.sub("[A-Z]", lambda match: "_" + match[0].lower(), name)]
        pydantic.TypeAdapter(parameter.annotation).validate_python(value)


def _field_groups():
    """From the list in the client's docstring."""
    groups = re.findall(r"- `(\w+)` - (?:Always included: )?([\w, ]+)", ObservationsClient.get_many.__doc__)
    return {group: fields.strip().split(", ") for group, fields in groups}


class Langfuse(Loopback):
    name, spans_route = "langfuse", "/api/public/v2/observations"
    trace_key, start_key, since_key = "traceId", "startTime", "fromStartTime"
    time_keys = ("startTime", "endTime")

    def __init__(self):
        super().__init__()
        self.spans = json.loads((STORY / "langfuse_langgraph.observations_v2.assembled.json").read_text())["data"]
        self.feedback = []
        self.env = {"LANGFUSE_BASE_URL": self.url, "LANGFUSE_PUBLIC_KEY": "pk-lf-1", "LANGFUSE_SECRET_KEY": SECRET}
        self.routes = {
            self.spans_route: self._observations,
            "/api/public/v3/scores": self._scores,
            "/api/public/projects": self._projects,
        }

    def rate(self, span, at, subject=None):
        subject = subject or {"kind": "observation", "id": span["id"], "traceId": span["traceId"]}
        self.feedback.append(
            {"id": str(uuid.uuid4()), "projectId": "proj-test", "name": "thumbs", "source": "API", "subject": subject}
            | {"dataType": "BOOLEAN", "value": False, "comment": "Not my address", "environment": "default"}
            | dict.fromkeys(("timestamp", "createdAt", "updatedAt"), at.isoformat())
        )

    def authorized(self, headers):
        return headers["authorization"] == "Basic " + base64.b64encode(f"pk-lf-1:{SECRET}".encode()).decode()

    def _projects(self, query):
        project = {"id": "proj-test", "name": "support", "organization": {"id": "o", "name": "o"}, "metadata": {}}
        parse_obj_as(Projects, body := {"data": [project]})
        return body

    def _observations(self, query):
        _check_arguments(ObservationsClient.get_many, query)
        assert int(query["limit"]) <= 1000
        found = [s for s in self.spans if between(s["startTime"], query.get("fromStartTime"), query.get("toStartTime"))]
        for condition in json.loads(query.get("filter", "[]")):
            assert (condition["type"], condition["operator"]) == ("stringOptions", "any of")
            found = [span for span in found if span[condition["column"]] in condition["value"]]
        page, cursor = _page(found, query.get("cursor"), int(query["limit"]))
        groups = _field_groups()
        fields = {field for group in ["core", *query.get("fields", "basic").split(",")] for field in groups[group]}
        page = [{field: value for field, value in span.items() if field in fields} for span in page]
        whole = query.get("expandMetadata", "").split(",")
        for span in page:
            if span.get("metadata"):
                span["metadata"] = {
                    name: value[:200] if isinstance(value, str) and name not in whole else value
                    for name, value in span["metadata"].items()
                }
        parse_obj_as(ObservationsV2Response, body := {"data": page, "meta": {"cursor": cursor} if cursor else {}})
        return body

    def _scores(self, query):
        _check_arguments(ScoresClient.get_many, query)
        groups = set(query["fields"].split(","))
        assert int(query["limit"]) <= 100 and groups <= {"details", "subject", "annotation"}
        start, end = query.get("fromTimestamp"), query.get("toTimestamp")
        found = [score for score in self.feedback if between(score["timestamp"], start, end)]
        if traces := query.get("traceId"):
            found = [s for s in found if s["subject"].get("traceId", s["subject"]["id"]) in traces.split(",")]
        page, cursor = _page(found, query.get("cursor"), int(query["limit"]))
        hidden = {field for group, field in [("details", "comment"), ("subject", "subject")] if group not in groups}
        page = [{field: value for field, value in score.items() if field not in hidden} for score in page]
        body = {"data": page, "meta": {"limit": int(query["limit"]), "cursor": cursor}}
        parse_obj_as(GetScoresV3Response, body)
        return body


class LangSmith(Loopback):
    name, spans_route = "langsmith", "/api/v2/runs/query"
    trace_key, start_key, since_key = "trace_id", "start_time", "min_start_time"
    time_keys = ("start_time", "end_time")
    project_id = "7b0c6f0e-52c5-4b52-9d0c-0e5a4f1f3a10"

    def __init__(self):
        super().__init__()
        self.spans = json.loads((STORY / "langsmith_langgraph.query_v2.assembled.json").read_text())["items"]
        self.feedback = []
        self.env = {"LANGSMITH_ENDPOINT": self.url, "LANGSMITH_API_KEY": SECRET, "LANGSMITH_PROJECT": "support"}
        self.routes = {
            self.spans_route: self._runs,
            "/api/v1/sessions": self._projects,
            "/api/v1/feedback": self._feedback,
        }

    def downgrade(self):
        """Becomes a server from before API v2."""
        lines = (STORY / "langsmith_langgraph.runs.assembled.jsonl").read_text().splitlines()
        self.spans = [json.loads(line) for line in lines]
        for run in self.spans:
            run |= {key: when(run[key]).replace(tzinfo=None).isoformat() for key in ("start_time", "end_time")}
        del self.routes[self.spans_route]
        self.routes["/api/v1/runs/query"] = self._runs_v1

    def rate(self, span, at):
        span["feedback_stats"] = {"thumbs": {"n": 1, "avg": 0.0}}
        self.feedback.append(
            {"id": str(uuid.uuid4()), "run_id": span["id"], "trace_id": span["trace_id"], "session_id": self.project_id}
            | {"key": "thumbs", "score": 0, "comment": "Not my address", "feedback_source": {"type": "api"}}
            | dict.fromkeys(("created_at", "modified_at"), at.replace(tzinfo=None).isoformat())
        )

    def authorized(self, headers):
        return headers["x-api-key"] == SECRET

    def _projects(self, query):
        project = {"id": self.project_id, "name": "support", "tenant_id": self.project_id, "reference_dataset_id": None}
        schemas.TracerSessionResult(**project)
        return [project] if query["name"] == "support" else []

    def _select(self, start, end, trace, cursor, size, fields):
        found = [r for r in self.spans if between(r["start_time"], start, end) and trace in (None, r["trace_id"])]
        page, cursor = _page(found, cursor, size)
        return [{field: run[field] for field in fields if field in run} for run in page], cursor

    def _runs(self, query):
        types = typing.get_type_hints(RunQueryV2Params)
        for name, value in query.items():
            kind = list[str] if name == "project_ids" else types[name]  # Pydantic cannot check its protocol type.
            pydantic.TypeAdapter(kind).validate_python(value)
        start, end = query["min_start_time"], query["max_start_time"]
        assert timedelta(0) < when(end) - when(start) <= timedelta(days=401)
        assert query["project_ids"] == [self.project_id] and 1 <= query["page_size"] <= 1000
        fields = [field.lower() for field in query["selects"]]
        page, cursor = self._select(start, end, query.get("trace_id"), query.get("cursor"), query["page_size"], fields)
        for run in page:
            assert not Run.model_validate(run).model_extra
        return {"items": page, "next_cursor": cursor}

    def _runs_v1(self, query):
        assert query["session"] == [self.project_id] and set(query["select"]) <= set(schemas.Run.model_fields)
        end = re.fullmatch(r'lt\(start_time, "(.+)"\)', query["filter"])[1]
        page, cursor = self._select(
            query["start_time"], end, query.get("trace"), query.get("cursor"), query["limit"], query["select"]
        )
        for run in page:
            schemas.Run(**run)
        return {"runs": page, "cursors": {"next": cursor}}

    def _feedback(self, query):
        assert int(query["limit"]) <= 100 and ("run" in query or query["session"] == self.project_id)
        found = [each for each in self.feedback if between(each["created_at"], query.get("min_created_at"), None)]
        if runs := query.get("run"):
            found = [each for each in found if each["run_id"] in ([runs] if isinstance(runs, str) else runs)]
        page = found[int(query["offset"]) :][: int(query["limit"])]
        for each in page:
            schemas.Feedback(**each)
        return page


# Phoenix has no setting for the address of its gRPC receiver, which would listen on every interface.
_GRPC_ON_LOOPBACK = """
from grpc.aio._server import Server
listen = Server.add_insecure_port
Server.add_insecure_port = lambda self, address: listen(self, "127.0.0.1:0")
"""


@contextlib.contextmanager
def real_phoenix(program, folder):
    """Starts Phoenix with an empty database and no way out, and gives its address."""
    port = free_port()
    (folder / "sitecustomize.py").write_text(_GRPC_ON_LOOPBACK)
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "PYTHONPATH": str(folder),
        "PHOENIX_WORKING_DIR": str(folder),
        "PHOENIX_HOST": "127.0.0.1",
        "PHOENIX_PORT": str(port),
        "PHOENIX_TELEMETRY_ENABLED": "false",
        "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
        "PHOENIX_DISABLE_AGENT_ASSISTANT": "true",
        "PHOENIX_ENABLE_MCP_SERVER": "false",
        "PHOENIX_ALLOWED_SANDBOX_PROVIDERS": "NONE",
        "FASTMCP_CHECK_FOR_UPDATES": "off",
        "DO_NOT_TRACK": "1",
    }
    url, log = f"http://127.0.0.1:{port}", folder / "phoenix.log"
    with log.open("w") as output:
        process = subprocess.Popen([program, "serve"], env=env, cwd=folder, stdout=output, stderr=output)

    try:
        # It takes ten seconds, or over a minute on a busy machine.
        deadline = time.monotonic() + 300
        while not _is_up(url):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield url
    finally:
        process.kill()
        process.wait()


def _is_up(url):
    try:
        return httpx.get(f"{url}/healthz", trust_env=False).is_success
    except httpx.TransportError:
        return False
