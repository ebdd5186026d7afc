"""The gateway's way into a Python agent: a hook on the HTTP clients that the provider SDKs use."""

import asyncio
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit, urlunsplit

import msgspec

from trapline.harness.attempt import Attempts
from trapline.harness.gateway import Forward, Gateway, Reply
from trapline.harness.guard import Endpoint, Guard, endpoint, forwarding
from trapline.harness.imports import on_import
from trapline.protocols import WIRES
from trapline.protocols.wire import Json
from trapline.trace.secrets import Scrubber

_OTHER_PATHS = (
    "/embeddings",
    "/moderations",
    "/messages/count_tokens",
    "/responses/input_tokens",
    "/conversations",
    "/models",
)
_KEY_HEADERS = (b"authorization", b"x-api-key", b"api-key")
# The runner retries whole attempts, where each is counted and Retry-After is honoured. The SDKs obey this header.
_NO_RETRY = {"x-should-retry": "false"}
_decode = msgspec.json.Decoder(Json).decode


def api_base(url: str) -> str:
    """The URL that paths such as /chat/completions are added to."""
    parts = urlsplit(url)
    path = parts.path.rstrip("/")
    for wire in WIRES:
        path = path.removesuffix(wire.path)
    return urlunsplit(parts._replace(path=path or "/v1"))


class HttpHook:
    def __init__(
        self,
        gateway: Gateway,
        guard: Guard,
        attempts: Attempts,
        scrubber: Scrubber,
        loop: asyncio.AbstractEventLoop,
        model_url: str | None,
    ) -> None:
        self._gateway = gateway
        self._guard = guard
        self._attempts = attempts
        self._scrubber = scrubber
        self._loop = loop
        self._base = urlsplit(api_base(model_url)) if model_url else None
        self._routes: dict[tuple[Any, str], tuple[str | None, Endpoint]] = {}
        self._keys: set[bytes] = set()

    def install(self) -> None:
        on_import("httpx2", self._patch)
        on_import("httpx", self._patch)

    def _patch(self, httpx: Any) -> None:
        plain_send, plain_send_async = httpx.Client.send, httpx.AsyncClient.send

        # A reply is read whole before the agent sees any of it: an undeclared call must never be handed over.
        def send(client: Any, request: Any, **options: Any) -> Any:
            opened = self._open(httpx, request)
            if opened is None:
                return plain_send(client, request, **options)
            if isinstance(opened, Reply):
                return _response(httpx, request, opened)
            with _Exchange(self._gateway, httpx, request, *opened) as exchange:
                exchange.response = plain_send(client, exchange.outgoing, **options | {"stream": False})
            return exchange.response

        async def send_async(client: Any, request: Any, **options: Any) -> Any:
            opened = self._open(httpx, request)
            if opened is None:
                return await plain_send_async(client, request, **options)
            if isinstance(opened, Reply):
                return _response(httpx, request, opened)
            with _Exchange(self._gateway, httpx, request, *opened) as exchange:
                sending = plain_send_async(client, exchange.outgoing, **options | {"stream": False})
                if asyncio.get_running_loop() is not self._loop:
                    # Agents that call asyncio.run share one client, whose connections work on one loop only.
                    sending = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(sending, self._loop))
                exchange.response = await sending
            return exchange.response

        httpx.Client.send, httpx.AsyncClient.send = send, send_async

    def _open(self, httpx: Any, request: Any) -> Reply | tuple[Forward, str | None, Endpoint] | None:
        path = request.url.path
        opened = None
        for wire in WIRES:
            if path.endswith(wire.path) and (body := _body(httpx, request)) and wire.recognises(body, request.headers):
                suffix, attempt = wire.path, self._attempts.owner("a model was called")
                self._learn_keys(request)
                opened = self._gateway.open(attempt, wire, body, len(request.content))
                break
        else:
            suffix = next((other for other in _OTHER_PATHS if path.endswith(other)), "")
            if suffix and "x-stainless-lang" in request.headers:
                attempt, body = self._attempts.owner("a model was called"), _body(httpx, request)
                self._learn_keys(request)
                opened = self._gateway.open_other(attempt, suffix, body or {}, len(request.content) if body else 0)
        if isinstance(opened, Forward):
            return opened, *self._route(request.url, suffix)
        if opened is None and (target := endpoint(str(request.url))) in (
            known for _, known in list(self._routes.values())
        ):
            self._guard.connect(*target)  # It could go out on the model's open connection, with no new socket.
        return opened

    def _learn_keys(self, request: Any) -> None:
        for name, value in request.headers.raw:
            if name.lower() in _KEY_HEADERS and value not in self._keys:
                self._keys.add(value)
                self._scrubber.learn(value.decode(errors="replace"))

    def _route(self, url: Any, suffix: str) -> tuple[str | None, Endpoint]:
        """The URL to send to, if it is another, and its endpoint."""
        key = (url, suffix)
        if key not in self._routes:
            target = str(url)
            if self._base:
                query = self._base.query or url.query.decode()
                target = urlunsplit(self._base._replace(path=self._base.path + suffix, query=query))
            self._routes[key] = (None if target == str(url) else target), endpoint(target)
        return self._routes[key]


class _Exchange:
    """One forwarded request. On leaving, `response` is what the agent is to get."""

    def __init__(
        self, gateway: Gateway, httpx: Any, request: Any, forward: Forward, url: str | None, target: Endpoint
    ) -> None:
        self._gateway = gateway
        self._httpx = httpx
        self._forward = forward
        self._target = target
        self.response: Any = None
        self.outgoing = request
        if url or forward.body:
            self.outgoing = httpx.Request(
                request.method,
                url or request.url,
                headers=[pair for pair in request.headers.raw if pair[0].lower() not in (b"host", b"content-length")],
                content=forward.body or request.content,
                extensions=request.extensions,
            )

    def __enter__(self) -> "_Exchange":
        self._token = forwarding.set(self._target)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        forwarding.reset(self._token)
        if error is None:
            response = self.response
            reply = self._gateway.close(self._forward, response.status_code, response.headers, response.content)
            if response.status_code >= 300:
                response.headers.update(_NO_RETRY)
        elif isinstance(error, Exception):
            reply = self._gateway.fail(self._forward, f"{type(error).__name__} at {self._target[0]}: {error}")
        else:
            self._gateway.fail(self._forward, "the agent gave up waiting for it")
            return False
        if reply is not None:
            self.response = _response(self._httpx, self.outgoing, reply)
        return True


def _body(httpx: Any, request: Any) -> Json | None:
    try:
        return _decode(request.content)
    except (httpx.RequestNotRead, ValueError):
        return None


def _response(httpx: Any, request: Any, reply: Reply) -> Any:
    headers = {"content-type": reply.content_type, **_NO_RETRY}
    response = httpx.Response(reply.status, headers=headers, content=reply.content, request=request)
    response.elapsed = timedelta()
    return response
