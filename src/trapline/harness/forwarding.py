"""Taking a request that came to the loopback server on to its provider, and the reply back."""

from contextlib import suppress

import aiohttp
from aiohttp import web
from yarl import URL

from trapline.harness.gateway import NO_RETRY, Forward, Gateway, Reply
from trapline.harness.guard import endpoint, forwarding
from trapline.harness.sluice import Sluice

_MAX_REPLY_BYTES = 100_000_000  # A stream is many times longer than its text.
_OWN_HEADERS = {"host", "content-length", "transfer-encoding", "connection", "accept-encoding", "content-encoding"}
_OWN_HEADERS |= {"traceparent", "tracestate", "expect"}


def as_response(reply: Reply) -> web.Response:
    return web.Response(
        status=reply.status, body=reply.content, headers={"content-type": reply.content_type, **NO_RETRY}
    )


class Forwarding:
    def __init__(self, gateway: Gateway, request: web.BaseRequest, forward: Forward) -> None:
        self._gateway = gateway
        self._request = request
        self._forward = forward
        self._stream: web.StreamResponse | None = None

    async def send(self, session: aiohttp.ClientSession, url: str, content: bytes) -> web.StreamResponse:
        request, forward, target = self._request, self._forward, URL(url, encoded=True)
        own = _OWN_HEADERS | ({"authorization"} if target.user else set())
        headers = [(name, value) for name, value in request.headers.items() if name.lower() not in own]
        forwarding.set(endpoint(url))
        try:
            async with session.request(
                request.method, target, data=forward.body or content, headers=headers, allow_redirects=False
            ) as response:
                passed, held = await self._read(response)
        except (aiohttp.ClientError, OSError) as error:
            return self._refuse(self._gateway.fail(forward, f"{type(error).__name__} at {target.host}: {error}"))
        if refusal := self._gateway.close(forward, response.status, response.headers, passed + held):
            return self._refuse(refusal)
        if self._stream is None:
            return as_response(Reply(response.status, held, response.headers.get("content-type", "")))
        with suppress(ConnectionError):
            await self._stream.write_eof(held)
        return self._stream

    async def _read(self, response: aiohttp.ClientResponse) -> tuple[bytes, bytes]:
        """The part that the agent has been sent, and the rest."""
        wire = self._forward.wire
        is_stream = wire and response.status == 200 and response.content_type == wire.stream_type
        sluice = Sluice(wire if is_stream else None)
        async for data in response.content.iter_any():
            if response.content.total_bytes > _MAX_REPLY_BYTES:
                raise ConnectionAbortedError(f"its reply is over {_MAX_REPLY_BYTES // 1_000_000} MB")
            if self._forward.attempt.closed:  # Nothing can be recorded now, and the provider may never stop.
                raise ConnectionAbortedError("the trial is over")
            if words := sluice.feed(data):
                with suppress(ConnectionError):  # The reply is recorded whole, even if the agent has hung up.
                    if self._stream is None:
                        headers = {"content-type": response.headers["content-type"], **NO_RETRY}
                        self._stream = web.StreamResponse(headers=headers)
                        await self._stream.prepare(self._request)
                    await self._stream.write(words)
        return b"".join(sluice.passed), sluice.held

    def _refuse(self, reply: Reply) -> web.StreamResponse:
        if self._stream is None:
            return as_response(reply)
        if self._request.transport:  # The status has been sent, so only a broken line can say that it failed.
            self._request.transport.close()
        return self._stream
