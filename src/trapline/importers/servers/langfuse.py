"""Langfuse: observations (API v2) and scores (API v3)."""

import json
import weakref
from base64 import b64encode
from collections.abc import Iterator
from datetime import datetime
from hashlib import sha256
from typing import Any

import httpx
from langfuse.api import LangfuseAPI  # The bare REST client; `Langfuse` would start an exporter and its threads.
from langfuse.api.core import RequestOptions

from trapline.errors import UsageError
from trapline.importers.servers.line import Line
from trapline.importers.servers.server import Pages, Record, Server, batches, dig
from trapline.importers.servers.settings import base_url, key

FIELDS = "core,basic,time,io,metadata,model,usage,prompt,trace_context"
METADATA_CUT_AT = 200
# The keys to expand travel in the query string, beside a batch of trace ids.
LONGEST_EXPANSION = 2000
_ONCE: RequestOptions = {"max_retries": 0}
_NEEDS = (
    "A self-hosted server must be Langfuse 4.59 or newer; from an older one, "
    "save what /api/public/traces/ID returns and scan the files."
)


class Project(Server):
    def __init__(self, url: str | None, project: str | None) -> None:
        url = base_url("Langfuse", url, "LANGFUSE_BASE_URL", "LANGFUSE_HOST")
        public, secret = key("LANGFUSE_PUBLIC_KEY"), key("LANGFUSE_SECRET_KEY")
        self.address = f"{url} (Langfuse, key digest {sha256(public.encode()).hexdigest()[:16]})"
        self._line = Line(
            "Langfuse",
            url,
            keys="LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY",
            secrets=[public, secret, b64encode(f"{public}:{secret}".encode()).decode()],
            needs=_NEEDS,
        )
        http = httpx.Client(**self._line.http_options())
        weakref.finalize(self, http.close)
        self._api = LangfuseAPI(base_url=url, username=public, password=secret, httpx_client=http)
        self._expanded: list[str] = []
        if project:
            self._check_project(project)

    def _check_project(self, project: str) -> None:
        body = self._line.ask(lambda: self._api.projects.get(request_options=_ONCE))
        found = self._line.records(dig(body, "data"))
        if not any(project in (each.get("name"), each.get("id")) for each in found):
            names = ", ".join(repr(each.get("name")) for each in found) or "no project"
            raise UsageError(
                f"The keys for {self._line.name} belong to {names}, not to {project!r}. "
                "Set LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY to that project's keys."
            )

    def _trace_id(self, span: Record) -> object:
        return span.get("traceId")

    def _window(self, since: datetime, until: datetime) -> Pages:
        return self._observations(from_start_time=since, to_start_time=until)

    def _outside(self, traces: list[str], since: datetime, until: datetime) -> Pages:
        among = json.dumps([{"type": "stringOptions", "column": "traceId", "operator": "any of", "value": traces}])
        yield from self._observations(filter=among, to_start_time=since)
        yield from self._observations(filter=among, from_start_time=until)

    def _feedback(self, spans: list[Record]) -> Pages:
        for traces in batches(self._traces(spans)):
            for page in self._scores(trace_id=",".join(traces), fields="details,subject,annotation"):
                yield [score | {"traceId": trace} for score in page if (trace := _scored_trace(score))]

    def _rated(self, since: datetime, until: datetime) -> Iterator[str]:
        for page in self._scores(from_timestamp=since, to_timestamp=until, fields="subject"):
            yield from filter(None, map(_scored_trace, page))

    def _observations(self, **query: Any) -> Pages:
        def fetch(cursor: str | None) -> Any:
            while True:
                body = self._line.ask(
                    lambda: self._api.observations.get_many(
                        fields=FIELDS,
                        expand_metadata=",".join(self._expanded) or None,
                        limit=self.page_size,
                        cursor=cursor,
                        request_options=_ONCE,
                        **query,
                    )
                )
                if not self._expand(self._line.records(dig(body, "data"))):
                    return body

        return self._line.pages(fetch, "data", "meta", "cursor")

    def _expand(self, observations: list[Record]) -> bool:
        """Notes metadata that may have been cut, and says if any was new. Only keys that are named come in full."""
        known = len(self._expanded)
        for observation in observations:
            metadata = observation.get("metadata")
            for name, value in metadata.items() if isinstance(metadata, dict) else ():
                cut = name not in self._expanded and len(str(value)) >= METADATA_CUT_AT
                if cut and len(",".join([*self._expanded, name])) <= LONGEST_EXPANSION:
                    self._expanded.append(name)
        return len(self._expanded) > known

    def _scores(self, **query: Any) -> Pages:
        def fetch(cursor: str | None) -> Any:
            return self._line.ask(
                lambda: self._api.scores.get_many(limit=self.page_size, cursor=cursor, request_options=_ONCE, **query)
            )

        return self._line.pages(fetch, "data", "meta", "cursor")


def _scored_trace(score: Record) -> str | None:
    """Scores of a session or an experiment have none."""
    trace = dig(score, "subject", "id" if dig(score, "subject", "kind") == "trace" else "traceId")
    return trace if isinstance(trace, str) else None
