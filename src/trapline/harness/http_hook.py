"""The gateway's way into a Python agent: a hook on the HTTP clients that the provider SDKs use."""

import asyncio
from collections.abc import Callable
from datetime import timedelta
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from trapline.harness.attempt import Attempt, Attempts
from trapline.harness.gateway import KEY_HEADERS, NO_RETRY, Forward, Gateway, Reply
from trapline.harness.guard import Endpoint, Guard, endpoint, forwarding
from trapline.harness.imports import on_import
from trapline.protocols.routes import find_route
from trapline.protocols.wire import Json, Route, decode_object

# Other services have paths such as /models too. These headers are sent by the providers' SDKs.
_SDK_HEADERS = ("x-stainless-lang", "x-goog-api-client")
_KEY_NAMES = {name.encode() for name in KEY_HEADERS}


class _Route(NamedTuple):
    call: Route | None
    origin: Endpoint
    target: Endpoint
    new_url: str | None


class HttpHook:
    def __init__(self, gateway: Gateway, guard: Guard, attempts: Attempts, learn_key: Callable[[str], None]) -> None:
        self._gateway = gateway
        self._guard = guard
        self._attempts = attempts
        self._learn_key = learn_key
        self.shared_loop: asyncio.AbstractEventLoop | None = None
        """Where async requests are sent from. Threads that each call asyncio.run share one client, whose connections
        work on one loop only."""
        self._route = lru_cache(maxsize=256)(self._find_route)
        self._model_endpoints: set[Endpoint] = set()

    def install(self) -> None:
        on_import("httpx2", self._patch)
        on_import("httpx", self._patch)

    def _patch(self, httpx: Any) -> None:
        plain_send, plain_send_async = httpx.Client.send, httpx.AsyncClient.send

        # A reply is read whole before the agent sees any of it: an undeclared call must never be handed over.
        def send(client: Any, request: Any, **options: Any) -> Any:
            opened = self._open(httpx, client, request)
            if opened is None:
                return plain_send(client, request, **options)
            if isinstance(opened, Reply):
                return _response(httpx, request, opened)
            with _Exchange(self._gateway, httpx, request, *opened) as exchange:
                exchange.response = plain_send(client, exchange.outgoing, **options | {"stream": False})
            return exchange.response

        async def send_async(client: Any, request: Any, **options: Any) -> Any:
            opened = self._open(httpx, client, request)
            if opened is None:
                return await plain_send_async(client, request, **options)
            if isinstance(opened, Reply):
                return _response(httpx, request, opened)
            with _Exchange(self._gateway, httpx, request, *opened) as exchange:
                sending = plain_send_async(client, exchange.outgoing, **options | {"stream": False})
                if self.shared_loop and self.shared_loop is not asyncio.get_running_loop():
                    sending = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(sending, self.shared_loop))
                exchange.response = await sending
            return exchange.response

        httpx.Client.send, httpx.AsyncClient.send = send, send_async

    def _open(self, httpx: Any, client: Any, request: Any) -> Reply | tuple[Forward, _Route] | None:
        route = self._route(str(request.url))
        call, headers = route.call, request.headers
        body = (_body(httpx, request) or {}) if call else {}
        if not call or not (
            call.wire.recognises(body, headers) if call.wire else any(h in headers for h in _SDK_HEADERS)
        ):
            # It could go out on the model's open connection, with no new socket.
            if route.origin in self._model_endpoints:
                self._guard.connect(*route.origin)
            return None
        opened = self._gateway.open(self._owner(client, request), call, body, len(request.content) if body else 0)
        if isinstance(opened, Reply):
            return opened
        if opened.swapped:
            target = self._gateway.target(str(request.url), call, opened)
            route = route._replace(target=endpoint(target), new_url=target)
        self._model_endpoints.add(route.target)
        return opened, route

    def _owner(self, client: Any, request: Any) -> Attempt:
        attempt = self._attempts.owner("a model was called")
        if client not in attempt.attached:
            attempt.attached[client] = True
            for name, value in request.headers.raw:
                if name.lower() in _KEY_NAMES:
                    self._learn_key(value.decode(errors="replace"))
        return attempt

    def _find_route(self, url: str) -> _Route:
        origin = endpoint(url)
        call = None if origin == self._guard.own_server else find_route(urlsplit(url).path)
        target = self._gateway.target(url, call) if call else url
        return _Route(call, origin, endpoint(target), None if target == url else target)


class _Exchange:
    """One forwarded request. On leaving, `response` is what the agent is to get."""

    def __init__(self, gateway: Gateway, httpx: Any, request: Any, forward: Forward, route: _Route) -> None:
        self._gateway = gateway
        self._httpx = httpx
        self._forward = forward
        self._target = route.target
        self.response: Any = None
        self.outgoing = request
        if route.new_url or forward.body:
            self.outgoing = httpx.Request(
                request.method,
                route.new_url or request.url,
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
                response.headers.update(NO_RETRY)
        elif isinstance(error, Exception):
            reply = self._gateway.fail(self._forward, f"{type(error).__name__} at {self._target[0]}: {error}")
        else:
            self._gateway.fail(self._forward, "the agent gave up waiting for it", cancelled=True)
            return False
        if reply is not None:
            self.response = _response(self._httpx, self.outgoing, reply)
        return True


def _body(httpx: Any, request: Any) -> Json | None:
    try:
        return decode_object(request.content)
    except (httpx.RequestNotRead, ValueError):
        return None


def _response(httpx: Any, request: Any, reply: Reply) -> Any:
    headers = {"content-type": reply.content_type, **NO_RETRY}
    response = httpx.Response(reply.status, headers=headers, content=reply.content, request=request)
    response.elapsed = timedelta()
    return response
