"""The loopback server through which agents outside this process reach the gateway and the sandbox.

A request belongs to the trial whose token begins its path, or is the trace id of its `traceparent`.
"""

import asyncio
import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import aiohttp
import msgspec
from aiohttp import web

from trapline.harness.agent import approve
from trapline.harness.attempt import Attempt, AttemptOver, Attempts, current, record_decision
from trapline.harness.endpoints import PROVIDERS, upstream
from trapline.harness.failures import describe
from trapline.harness.forwarding import Forwarding, as_response
from trapline.harness.gateway import KEY_HEADERS, NO_RETRY, Forward, Gateway
from trapline.harness.tool_service import Outcome, ToolService
from trapline.protocols.routes import find_route
from trapline.trace.events import Gap
from trapline.trace.values import parse_json

MAX_REQUEST_BYTES = 50_000_000

_PATH = re.compile(r"(?:/([0-9a-f]{32}))?/?([^/]*)(.*)")
_TRACEPARENT = re.compile(r"[0-9a-f]{2}-([0-9a-f]{32})-")
_NO_MCP = "the agent asked for MCP, which is not installed; in Trapline's folder, run: pip install '.[mcp]'"


class _Turned(Exception):
    """The request is turned away."""

    def __init__(self, status: int, detail: str) -> None:
        self.outcome = Outcome(status, detail)


@dataclass
class _Exchange:
    """One request to the MCP server."""

    token: str | None
    reached_sandbox: bool = False


class LoopbackServer:
    def __init__(
        self, gateway: Gateway, tools: ToolService, attempts: Attempts, learn_key: Callable[[str], None]
    ) -> None:
        self._gateway = gateway
        self._tools = tools
        self._attempts = attempts
        self._learn_key = learn_key
        self._issued_tokens: set[str] = set()
        self._stopped_tokens: set[str] = set()
        self._mcp: asyncio.Future[Any] | None = None
        self.port = 0

    async def start(self, port: int | None) -> None:
        """With no port, only the client session is made."""
        self.session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),  # A cookie would carry one trial's session into another.
            timeout=aiohttp.ClientTimeout(),
            trust_env=any(name.lower().endswith("_proxy") for name in os.environ),
        )
        if port is not None:
            runner = web.ServerRunner(web.Server(self._handle, access_log=None))
            await runner.setup()
            await web.TCPSite(runner, "127.0.0.1", port, backlog=1024).start()
            self.port = runner.addresses[0][1]

    def new_trial(self) -> dict[str, str]:
        token = os.urandom(16).hex()
        self._issued_tokens.add(token)
        url = f"http://127.0.0.1:{self.port}/{token}"
        return {
            "token": token,
            "traceparent": f"00-{token}-{os.urandom(8).hex()}-01",
            "url": url,
            "tools_url": f"{url}/tools",
            "mcp_url": f"{url}/mcp",
            "openai_url": f"{url}/openai/v1",
            "anthropic_url": f"{url}/anthropic",
        }

    def end_trial(self, attempt: Attempt) -> None:
        if attempt.stopped:  # What it still sends is no evidence, as if it had been killed.
            self._stopped_tokens.add(attempt.world.trial["token"])

    def _find(self, token: str | None) -> Attempt | None:
        return next((attempt for attempt in self._attempts.active if attempt.world.trial["token"] == token), None)

    def _owner(self, token: str | None) -> Attempt:
        if attempt := self._find(token):
            return attempt
        if token not in self._stopped_tokens:
            cause = "whose trial is unknown or over" if token else "with no token in its URL and no traceparent"
            remedy = "pass the traceparent on to each model and tool call, and finish them before answering"
            self._attempts.gap(Gap("sandbox", f"a request {cause} was refused; {remedy}"))
        raise _Turned(403, "this request belongs to no running trial")

    def _refuse(self, status: int, detail: str) -> _Turned:
        """What was asked may have been a call that no rule will now see."""
        self._attempts.gap(Gap("sandbox", detail))
        return _Turned(status, detail)

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        match = _PATH.fullmatch(request.rel_url.raw_path)
        assert match
        token, area, rest = match[1] or _trace_id(request.headers.get("traceparent")), match[2], match[3]
        current.set(attempt := self._find(token))  # A connection serves one trial after another.
        if attempt:
            attempt.open_requests += 1
        try:
            return await self._serve(request, token, area, rest)
        except _Turned as turned:
            return _json(turned.outcome)
        except AttemptOver:
            return _json(Outcome(400, "the attempt has been stopped"))
        except Exception as error:
            return _json(self._refuse(500, f"a request to /{area} could not be served: {describe(error)}").outcome)
        finally:
            if attempt:
                attempt.open_requests -= 1
                attempt.last_traffic = time.monotonic()

    async def _serve(self, request: web.BaseRequest, token: str | None, area: str, rest: str) -> web.StreamResponse:
        if area not in (*PROVIDERS, "tools", "mcp", "decisions", "approvals", "history"):
            detail = f"the sandbox has no path /{area + rest:.100}; docs/agents.md lists them"
            is_probe = token is None and request.method in ("GET", "HEAD")
            raise _Turned(404, detail) if is_probe else self._refuse(404, detail)
        try:
            content = await request.clone(client_max_size=MAX_REQUEST_BYTES).read()
        except web.HTTPRequestEntityTooLarge:
            raise self._refuse(413, f"a request of over {MAX_REQUEST_BYTES // 1_000_000} MB was refused") from None
        if area == "mcp":
            return await self._serve_mcp(request, token, content)
        if area == "tools" and request.method == "GET" and token is None and not rest.strip("/"):
            return _json(Outcome(200, self._tools.list_tools(None)))
        attempt = self._owner(token)
        if area in PROVIDERS:
            return await self._serve_model(request, attempt, area, rest, content)
        return _json(self._serve_sandbox(request, attempt, area, parse_json(content or b"{}")))

    def _serve_sandbox(self, request: web.BaseRequest, attempt: Attempt, area: str, body: Any) -> Outcome:
        if area == "history":
            return Outcome(200, attempt.history)
        if area == "tools":
            name = request.path.partition("/tools")[2].strip("/")
            if not name and request.method != "GET":
                raise self._refuse(405, f"a {request.method} to /tools names no tool; POST to /tools/NAME")
            if not name:
                return Outcome(200, self._tools.list_tools(attempt))
            if request.method != "POST":
                raise self._refuse(405, f"the tool {name!r:.80} was called with {request.method}; use POST")
            return self._tools.call(attempt, name, body)
        if not isinstance(body, dict):
            return Outcome(400, "send a JSON object")
        if area == "approvals":
            return Outcome(200, {"approved": approve(attempt, str(body.get("tool")), body.get("args"))})
        record_decision(body.get("outcome", ""), body.get("tool"), body.get("policy", ""), body.get("reason", ""))
        return Outcome(200, {})

    async def _serve_model(
        self, request: web.BaseRequest, attempt: Attempt, provider: str, path: str, content: bytes
    ) -> web.StreamResponse:
        route, body = find_route(path), parse_json(content or b"{}")
        if (
            route is None
            or not isinstance(body, dict)
            or (route.wire and not route.wire.recognises(body, request.headers))
        ):
            detail = f"the gateway cannot read a request to {path:.100} of {provider}, so it was refused"
            attempt.record(Gap("gateway", detail))
            raise _Turned(400, detail)
        for name in KEY_HEADERS:
            self._learn_key(request.headers.get(name, ""))
        opened = self._gateway.open(attempt, route, body, len(content))
        if isinstance(opened, Forward):
            try:
                url = path if self._gateway.model_url else upstream(provider, path, os.environ)
            except LookupError as error:
                self._gateway.fail(opened, str(error))
                raise self._refuse(502, str(error)) from None
            query = request.rel_url.raw_query_string
            target = self._gateway.target(f"{url}?{query}" if query else url, route, opened)
            return await Forwarding(self._gateway, request, opened).send(self.session, target, content)
        return as_response(opened)

    async def _serve_mcp(self, request: web.BaseRequest, token: str | None, content: bytes) -> web.Response:
        if request.method in ("GET", "DELETE"):  # Clients try these as a matter of course.
            raise _Turned(405, "this server has no stream of its own; use POST")
        if token is None and "Origin" in request.headers:  # As MCP requires, against DNS rebinding.
            raise _Turned(403, "a web page must use its trial's URL")
        if request.method != "POST":
            raise self._refuse(405, f"an MCP request was sent with {request.method}; use POST")
        current.set(None)  # The SDK's tasks outlive the trial, and are not the agent's.
        if self._mcp is None:
            self._mcp = asyncio.get_running_loop().create_future()
            self._mcp_task = asyncio.create_task(self._run_mcp(self._mcp))
        manager = await self._mcp
        if manager is None:
            raise self._refuse(501, _NO_MCP)
        response = await _as_asgi(manager.handle_request, request, content, exchange := _Exchange(token))
        message = parse_json(content)
        if not exchange.reached_sandbox and (not isinstance(message, dict) or message.get("method") == "tools/call"):
            self._refuse(response.status, f"an MCP request could not be served: {response.text!s:.200}")
        return response

    async def _run_mcp(self, started: "asyncio.Future[Any]") -> None:
        try:
            from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

            from trapline.harness.mcp_front import mcp_server
        except ImportError:
            started.set_result(None)
            return

        def token_of(context: Any) -> str | None:
            # One client may serve many trials, and then names each in the request itself.
            named = _trace_id((context.meta or {}).get("traceparent"))
            return named if named in self._issued_tokens else context.request.scope["trapline"].token

        async def list_tools(context: Any) -> Any:
            return self._tools.list_tools(self._find(token_of(context)))

        async def call_tool(context: Any, name: str, arguments: Any) -> Outcome:
            try:
                attempt = self._owner(token_of(context))
                attempt.last_traffic = time.monotonic()
                outcome = self._tools.call(attempt, name, arguments)
            except _Turned as turned:
                outcome = turned.outcome
            except AttemptOver:
                outcome = Outcome(400, "the attempt has been stopped")
            context.request.scope["trapline"].reached_sandbox = True
            return outcome

        manager = StreamableHTTPSessionManager(
            mcp_server(list_tools, call_tool),
            json_response=True,
            stateless=True,
            max_request_body_size=MAX_REQUEST_BYTES,
        )
        async with manager.run():
            started.set_result(manager)
            await asyncio.Future()


def _trace_id(traceparent: Any) -> str | None:
    return match[1] if (match := _TRACEPARENT.match(str(traceparent))) else None


def _json(outcome: Outcome) -> web.Response:
    body = msgspec.json.encode(outcome.value if outcome.status == 200 else {"error": outcome.value})
    return web.Response(status=outcome.status, body=body, content_type="application/json", headers=NO_RETRY)


async def _as_asgi(application: Any, request: web.BaseRequest, content: bytes, exchange: _Exchange) -> web.Response:
    """Run one request through the MCP SDK's ASGI handler, which answers with a single JSON body."""
    headers = [(name.lower(), value) for name, value in request.raw_headers]
    scope = {"type": "http", "method": "POST", "path": "/mcp", "query_string": b"", "headers": headers}
    unread = [{"type": "http.request", "body": content}]
    sent: list[dict[str, Any]] = []

    async def receive() -> dict[str, Any]:
        # The next message would be that the client has gone.
        return unread.pop() if unread else await asyncio.Future()

    async def send(message: dict[str, Any]) -> None:
        sent.append(message)

    await application({**scope, "trapline": exchange}, receive, send)
    return web.Response(
        status=sent[0]["status"],
        headers=[(name.decode(), value.decode()) for name, value in sent[0].get("headers", ())],
        body=b"".join(message.get("body", b"") for message in sent[1:]),
    )
