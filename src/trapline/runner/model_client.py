"""Calls that Trapline itself makes to a model, at an endpoint that the user named."""

import threading
import urllib.error
import urllib.request
from collections.abc import Callable
from http.client import HTTPException
from typing import Any, Literal, TypeVar
from urllib.parse import urlsplit

import msgspec

from trapline.protocols.anthropic import AnthropicMessages
from trapline.protocols.openai_chat import OpenAIChat
from trapline.protocols.routes import api_base, retry_after
from trapline.protocols.wire import UNREADABLE, Json, ProviderError
from trapline.rules.rubric import Unreadable
from trapline.scoring.trials import MAX_RETRY_AFTER
from trapline.suite.model import Limits
from trapline.trace.events import ModelReply

T = TypeVar("T")

_MAX_REPLY_BYTES = 1_000_000


class CallFailed(Exception):
    pass


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would take the key and the trace to a host that the user did not name."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class ModelClient:
    def __init__(
        self, url: str, api: Literal["openai", "anthropic"], key: str | None, limits: Limits, key_place: str
    ) -> None:
        """`key_place` is where the user is told to look if the key is refused."""
        self.wire = AnthropicMessages() if api == "anthropic" else OpenAIChat()
        self.stopping = threading.Event()
        self._limits, self._key_place = limits, key_place
        self._headers = {"content-type": "application/json"}
        if api == "anthropic":
            self._headers |= {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})
        elif key:
            self._headers["authorization"] = f"Bearer {key}"
        base = urlsplit(api_base(url))
        self._url = base._replace(path=base.path + self.wire.path).geturl()
        is_local = base.hostname in ("localhost", "127.0.0.1", "::1")
        self._opener = urllib.request.build_opener(_NoRedirects, urllib.request.ProxyHandler({} if is_local else None))

    def post(self, body: Json) -> ModelReply:
        request = urllib.request.Request(self._url, msgspec.json.encode(body), self._headers)
        with self._opener.open(request, timeout=self._limits.timeout) as response:
            return self.wire.read(bytes(response.read(_MAX_REPLY_BYTES)), streamed=False)

    def with_retries(self, call: Callable[[], T]) -> T:
        for tries in range(self._limits.retries + 1):
            wait = min(8, 0.25 * 2**tries)
            try:
                return call()
            except urllib.error.HTTPError as error:
                fault = f"HTTP {error.code}" + (f"; check {self._key_place}" if error.code in (401, 403) else "")
                wait = retry_after({name.lower(): value for name, value in error.headers.items()}) or wait
            except (Unreadable, ProviderError, OSError, HTTPException) as error:
                fault = str(error) or type(error).__name__
            except UNREADABLE:
                fault = "its reply cannot be read"
            if tries == self._limits.retries or wait > MAX_RETRY_AFTER or self.stopping.wait(wait):
                break
        raise CallFailed(fault)
