"""LangSmith: runs (API v2, or v1 on a self-hosted server before 0.16) and feedback."""

import re
import weakref
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from langsmith import DefaultHttpxClient, Langsmith, omit  # The bare REST client; `Client` would start a thread.
from langsmith.types import RunSelectField

from trapline.errors import UsageError
from trapline.importers.servers.line import Absent, Line
from trapline.importers.servers.server import Pages, Record, Server, batches
from trapline.importers.servers.settings import base_url, check_header, key, setting

_IN_BOTH: list[RunSelectField] = [
    *("ID", "TRACE_ID", "PARENT_RUN_IDS", "DOTTED_ORDER", "NAME", "RUN_TYPE", "START_TIME", "END_TIME"),
    *("STATUS", "ERROR", "INPUTS", "OUTPUTS", "EXTRA", "TAGS", "FEEDBACK_STATS"),
]
SELECTS: list[RunSelectField] = [*_IN_BOTH, "IS_ROOT", "PROJECT_ID", "THREAD_ID", "METADATA"]
V1_SELECT = [*map(str.lower, _IN_BOTH), "parent_run_id", "session_id"]
# A query may span 401 days at most; one that gives no start looks back a single day.
LONGEST_QUERY = timedelta(days=400)


class Project(Server):
    def __init__(self, url: str | None, project: str | None) -> None:
        url = base_url("LangSmith", url, "LANGSMITH_ENDPOINT", "LANGCHAIN_ENDPOINT")
        url = re.sub(r"(?<!/)/api(/v1)?$", "", url)
        secret = key("LANGSMITH_API_KEY", "LANGCHAIN_API_KEY")
        workspace = setting("LANGSMITH_WORKSPACE_ID", "LANGCHAIN_WORKSPACE_ID")
        check_header(workspace or "", "LANGSMITH_WORKSPACE_ID")
        self._line = Line(
            "LangSmith",
            url,
            keys="LANGSMITH_API_KEY (and LANGSMITH_WORKSPACE_ID, if the key has several workspaces)",
            secrets=[secret],
            needs="It is the value of LANGSMITH_ENDPOINT in your application.",
        )
        http = DefaultHttpxClient(**self._line.http_options())
        weakref.finalize(self, http.close)
        self._api = Langsmith(base_url=url, api_key=secret, tenant_id=workspace, http_client=http, max_retries=0)
        self._id = self._find(project or setting("LANGSMITH_PROJECT", "LANGCHAIN_PROJECT") or "default")
        # By id, since two workspaces may each have a project of one name.
        self.address = f"{url} (LangSmith, project {self._id})"
        self._v1 = False
        self._whole: set[str] = set()

    def _find(self, name: str) -> str:
        for project in self._get("sessions", name=name, limit=1, include_stats=False):
            if isinstance(found := project.get("id"), str):
                return found
        raise UsageError(f"{self._line.name} has no project {name!r}. Pass --project, or set LANGSMITH_PROJECT.")

    def _trace_id(self, span: Record) -> object:
        return span.get("trace_id")

    def _window(self, since: datetime, until: datetime) -> Pages:
        self._whole = set()
        start = since
        while start < until:
            for runs in self._runs(start, min(start + LONGEST_QUERY, until)):
                roots = [run for run in runs if run.get("id") == run.get("trace_id")]
                self._whole |= self._traces([run for run in roots if (_time(run, "end_time") or until) < until])
                yield runs
            start += LONGEST_QUERY

    def _outside(self, traces: list[str], since: datetime, until: datetime) -> Pages:
        # A trace has one root, so only those whose root does not lie within the window cost a request. Asking for
        # many at once would take a filter, whose syntax depends on the server's database.
        now = max(datetime.now(UTC), until)
        for trace in traces:
            if trace not in self._whole:
                for runs in self._runs(now - LONGEST_QUERY, now, trace):
                    yield [run for run in runs if not _within(run, "start_time", since, until)]

    def _feedback(self, spans: list[Record]) -> Pages:
        traces = {run["id"]: run.get("trace_id") for run in spans if run.get("feedback_stats") and "id" in run}
        for runs in batches(traces):
            for page in self._list_feedback(run=runs):
                yield [each | {"trace_id": each.get("trace_id") or traces.get(each.get("run_id"))} for each in page]

    def _rated(self, since: datetime, until: datetime) -> Iterator[str]:
        for page in self._list_feedback(session=self._id, min_created_at=since.isoformat()):
            yield from self._traces([each for each in page if _within(each, "created_at", since, until)])

    def _runs(self, start: datetime, end: datetime, trace: str | None = None) -> Pages:
        def v2(cursor: str | None) -> Any:
            query = partial(self._api.runs.with_raw_response.query_v2, project_ids=[self._id], selects=SELECTS)
            return self._line.ask(
                lambda: query(
                    min_start_time=start,
                    max_start_time=end,
                    trace_id=trace or omit,
                    page_size=self.page_size,
                    cursor=cursor or omit,
                )
            )

        def v1(cursor: str | None) -> Any:
            body = {
                "session": [self._id],
                "select": V1_SELECT,
                "start_time": start.isoformat(),
                "filter": f'lt(start_time, "{end.isoformat()}")',
                "trace": trace,
                "limit": self.page_size,
                "cursor": cursor,
            }
            body = {name: value for name, value in body.items() if value is not None}
            return self._line.ask(lambda: self._api.post("/api/v1/runs/query", cast_to=bytes, body=body))

        if not self._v1:
            pages = self._line.pages(v2, "items", "next_cursor")
            try:
                yield next(pages)
            except Absent:
                self._v1 = True
            else:
                yield from pages
                return
        yield from self._line.pages(v1, "runs", "cursors", "next")

    def _list_feedback(self, **query: object) -> Pages:
        seen: set[object] = set()
        while True:
            page = self._get("feedback", limit=self.page_size, offset=len(seen), **query)
            # The server ignores the offset in some queries, so a full page with nothing new is the end too.
            new = [each for each in page if each.get("id") not in seen]
            seen.update(each.get("id") for each in new)
            yield new
            if not new or len(page) < self.page_size:
                return

    def _get(self, route: str, **query: object) -> list[Record]:
        """The REST client has no methods for these routes; the parameters are those of `langsmith.Client`."""
        body = self._line.ask(lambda: self._api.get(f"/api/v1/{route}", cast_to=bytes, options={"params": query}))
        return self._line.records(body)


def _time(record: Record, field: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(record[field])
    except (KeyError, TypeError, ValueError):
        return None
    # API v1 gives UTC with no zone.
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _within(record: Record, field: str, since: datetime, until: datetime) -> bool:
    time = _time(record, field)
    return time is not None and since <= time < until
