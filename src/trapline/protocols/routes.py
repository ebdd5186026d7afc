"""Telling model calls by their URLs, and sending them somewhere else."""

import re
import time
from collections.abc import Mapping
from urllib.parse import quote, urlsplit

from trapline.protocols import WIRES
from trapline.protocols.wire import Route
from trapline.trace.values import parse_json

_DURATION = re.compile(r"(\d+(?:\.\d+)?)s")
_OTHER_PATHS = (
    "/embeddings",
    "/moderations",
    "/messages/count_tokens",
    "/responses/input_tokens",
    "/conversations",
    "/models",
    ":embedContent",
    ":batchEmbedContents",
    ":countTokens",
)


def find_route(path: str) -> Route | None:
    """For the path of a URL, still percent-encoded. The route has no wire if the call is no conversation."""
    for wire in WIRES:
        if route := wire.route(path):
            return route
    return next((Route(None, other) for other in _OTHER_PATHS if path.endswith(other)), None)


def api_base(url: str) -> str:
    """The URL that paths such as /chat/completions are added to."""
    parts = urlsplit(url)
    path = parts.path.rstrip("/")
    for wire in WIRES:
        path = path.removesuffix(wire.path)
    return parts._replace(path=path or "/v1").geturl()


def retarget(url: str, route: Route, model_url: str | None, model_name: str | None) -> str:
    """Where a request for `url` goes, given --model and --model-name."""
    parts = urlsplit(url)
    if model_url:
        base = urlsplit(api_base(model_url))
        if route.path.startswith(":"):
            path = parts.path
        elif route.model:
            path = base.path.removesuffix("/v1").removesuffix("/v1beta") + route.path
        else:
            path = base.path + route.path
        parts = base._replace(path=path, query="&".join(filter(None, (base.query, parts.query))))
    if model_name and route.model:
        before, _, after = parts.path.rpartition(route.model)
        parts = parts._replace(path=before + quote(model_name, safe="") + after)
    return parts.geturl()


def retry_after(headers: Mapping[str, str], content: bytes = b"") -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    for name, scale in (("retry-after-ms", 1000), ("retry-after", 1), ("x-amz-retry-after", 1000)):
        value = headers.get(name, "").strip()
        if value.replace(".", "", 1).isdecimal():
            return float(value) / scale
        if moment := parsedate_tz(value):
            return max(0, mktime_tz(moment) - time.time())
    match parse_json(content):
        case {"error": {"details": [*details]}}:  # Google says it in the body.
            for detail in details:
                if isinstance(detail, dict) and (delay := _DURATION.fullmatch(str(detail.get("retryDelay")))):
                    return float(delay[1])
    return None
