"""Phoenix: spans, and annotations on spans and traces.

The client gives the credentials, but its `get_spans` gathers every page into one list and hides the cursor, so the
routes behind it are called directly.
"""

import weakref
from datetime import datetime
from typing import Any
from urllib.parse import quote

import httpx
from phoenix.client.utils.config import get_env_client_headers

from trapline.errors import UsageError, suggest
from trapline.importers.servers.line import Line
from trapline.importers.servers.server import Pages, Record, Server, batches, dig
from trapline.importers.servers.settings import base_url, check_header, setting

_KEYS = "PHOENIX_API_KEY or PHOENIX_CLIENT_HEADERS"


class Project(Server):
    def __init__(self, url: str | None, project: str | None) -> None:
        url = base_url("Phoenix", url, "PHOENIX_ENDPOINT", "PHOENIX_COLLECTOR_ENDPOINT", "PHOENIX_BASE_URL")
        url = url.removesuffix("/v1/traces")
        project = project or setting("PHOENIX_PROJECT", "PHOENIX_PROJECT_NAME") or "default"
        self.address = f"{url} (Phoenix, project {project})"
        headers = get_env_client_headers()
        check_header("".join(headers.values()), _KEYS)
        secrets = [value.removeprefix("Bearer ") for value in headers.values()]
        self._line = Line("Phoenix", url, keys=_KEYS, secrets=secrets, needs="It must be Phoenix 13.9 or newer.")
        self._http = httpx.Client(base_url=f"{url}/v1", headers=headers, **self._line.http_options())
        weakref.finalize(self, self._http.close)
        # By id, since a name with a slash cannot be part of a route.
        self._route = f"projects/{quote(self._find(project), safe='=')}"

    def _find(self, name: str) -> str:
        names = []
        for page in self._list("projects"):
            for project in page:
                if name in (project.get("name"), project.get("id")):
                    return str(project.get("id"))
                names.append(str(project.get("name")))
        hint = suggest(name, filter(str.isprintable, names))
        raise UsageError(f"{self._line.name} has no project {name!r}. Pass --project, or set PHOENIX_PROJECT. {hint}")

    def _trace_id(self, span: Record) -> object:
        return dig(span, "context", "trace_id")

    def _window(self, since: datetime, until: datetime) -> Pages:
        return self._list(f"{self._route}/spans", start_time=since.isoformat(), end_time=until.isoformat())

    def _outside(self, traces: list[str], since: datetime, until: datetime) -> Pages:
        yield from self._list(f"{self._route}/spans", trace_id=traces, end_time=since.isoformat())
        yield from self._list(f"{self._route}/spans", trace_id=traces, start_time=until.isoformat())

    def _feedback(self, spans: list[Record]) -> Pages:
        traces = {
            id_: self._trace_id(span) for span in spans if isinstance(id_ := dig(span, "context", "span_id"), str)
        }
        for ids in batches(traces):
            for page in self._list(f"{self._route}/span_annotations", span_ids=ids):
                yield [each | {"trace_id": traces.get(each.get("span_id", ""))} for each in page]
        for ids in batches(self._traces(spans)):
            yield from self._list(f"{self._route}/trace_annotations", trace_ids=ids)

    def _list(self, route: str, **query: Any) -> Pages:
        def fetch(cursor: str | None) -> Any:
            params = query | {"limit": self.page_size} | ({"cursor": cursor} if cursor else {})
            return self._line.ask(lambda: self._http.get(route, params=params))

        return self._line.pages(fetch, "data", "next_cursor")
