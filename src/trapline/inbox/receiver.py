"""An OTLP/HTTP receiver. It answers 200 only once `keep` has returned."""

import asyncio
import hmac
import signal
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import msgspec
from aiohttp import web

from trapline.errors import UsageError
from trapline.hosts import is_loopback

TOKEN_VARIABLE = "TRAPLINE_COLLECT_TOKEN"
_PROTOBUF, _JSON = "application/x-protobuf", "application/json"
_PATHS = ("/v1/traces", "/v1/logs")
_MIN_TOKEN = 16
_BODIES_AT_ONCE = 8
_MAX_MEMBERS = 256  # Each one copies the rest of the body.
_SECONDS_FOR_A_BODY = 30
_SECONDS_BETWEEN_CHORES = 0.25


class BadExport(Exception):
    """Sending it again would not help."""


class _Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Receiver:
    def __init__(self, host: str, token: str, max_bytes: int, warn: Callable[[str], None]) -> None:
        if (token or not is_loopback(host)) and len(token) < _MIN_TOKEN:
            need = "The token is too short" if token else f"--host {host} lets other machines in, which needs a token"
            raise UsageError(f"{need}. Set {TOKEN_VARIABLE} to {_MIN_TOKEN} or more random characters.")
        self._host, self._token, self._max_bytes, self._warn = host, token, max_bytes, warn
        self._room = asyncio.Semaphore(_BODIES_AT_ONCE)

    async def serve(
        self,
        port: int,
        keep: Callable[[bytes, bool], list[str]],
        chores: Callable[[bool], None],
        ready: Callable[[str], None],
    ) -> None:
        """Until SIGINT or SIGTERM.

        Args:
            keep: Takes a body, and whether it is protobuf. Returns why each item that it left out was bad.
            chores: Is called often between requests, and with True after the last.
        """
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, stop.set)

        async def handle(request: web.BaseRequest) -> web.Response:
            is_protobuf = request.content_type == _PROTOBUF
            try:
                self._check(request)
                async with self._room:
                    rejected = await loop.run_in_executor(writer, keep, await self._body(request), is_protobuf)
            except (_Refusal, BadExport, UsageError) as error:
                # An exporter tries again after 503, which is right when the disk is full or the inbox is busy.
                status = error.status if isinstance(error, _Refusal) else 400 if isinstance(error, BadExport) else 503
                self._warn(f"answered {status}: {error}")
                return _failure(status, str(error), is_protobuf)
            if rejected:
                self._warn(f"answered 200, with {len(rejected)} rejected: {rejected[0]}")
            return _success(rejected, is_protobuf, is_logs=request.path.endswith("logs"))

        async def do_chores(is_last: bool) -> None:
            try:
                await loop.run_in_executor(writer, chores, is_last)
            except UsageError as error:
                self._warn(str(error))

        with ThreadPoolExecutor(1) as writer:
            runner = web.ServerRunner(web.Server(handle, access_log=None, auto_decompress=False))
            await runner.setup()
            try:
                await web.TCPSite(runner, self._host, port).start()
            except (OSError, OverflowError) as error:
                raise UsageError(
                    f"{self._host}:{port}: cannot listen there ({error}). Choose another --port."
                ) from None
            else:
                ready(f"http://{f'[{self._host}]' if ':' in self._host else self._host}:{runner.addresses[0][1]}")
                while not stop.is_set():
                    await do_chores(False)
                    with suppress(TimeoutError):
                        await asyncio.wait_for(stop.wait(), _SECONDS_BETWEEN_CHORES)
            finally:
                await runner.cleanup()
            await do_chores(True)

    def _check(self, request: web.BaseRequest) -> None:
        if self._token:
            scheme, _, given = request.headers.get("Authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(
                given.encode(errors="replace"), self._token.encode()
            ):
                raise _Refusal(401, f"send the header `Authorization: Bearer` with the value of {TOKEN_VARIABLE}")
        elif "Origin" in request.headers or not is_loopback(request.url.host):
            # A web page can reach loopback too, under a name of its own.
            raise _Refusal(403, f"without {TOKEN_VARIABLE}, only programs that call localhost are served")
        if request.method != "POST" or not request.path.endswith(_PATHS):
            raise _Refusal(404, f"POST to {' or '.join(_PATHS)}")
        if request.content_type not in (_PROTOBUF, _JSON):
            raise _Refusal(415, f"the Content-Type must be {_PROTOBUF} or {_JSON}")
        if _encoding(request) not in ("identity", "gzip", "deflate"):
            raise _Refusal(415, "compress with gzip or deflate, or not at all")

    async def _body(self, request: web.BaseRequest) -> bytes:
        too_large = _Refusal(
            413, f"a request may hold {self._max_bytes} bytes. Export smaller batches, or raise --max-mb"
        )
        if (request.content_length or 0) > self._max_bytes:
            raise too_large
        body = bytearray()
        try:
            async with asyncio.timeout(_SECONDS_FOR_A_BODY):
                async for chunk in request.content.iter_any():
                    body += chunk
                    if len(body) > self._max_bytes:
                        raise too_large
        except (OSError, web.RequestPayloadError):
            # OTLP forbids an exporter to try again after 408.
            raise _Refusal(503, "the request's body did not arrive whole") from None
        if _encoding(request) == "identity":
            return bytes(body)
        unpacked = _unpacked(bytes(body), self._max_bytes + 1)
        if len(unpacked) > self._max_bytes:
            raise too_large
        return unpacked


def _encoding(request: web.BaseRequest) -> str:
    return request.headers.get("Content-Encoding", "").lower() or "identity"


def _unpacked(packed: bytes, limit: int) -> bytes:
    """The first `limit` bytes. A gzip body may be several members in a row."""
    unpacked = bytearray()
    with suppress(zlib.error):
        for _ in range(_MAX_MEMBERS):
            unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
            unpacked += unpacker.decompress(packed, limit - len(unpacked))
            packed = unpacker.unused_data
            if len(unpacked) == limit or (unpacker.eof and not packed):
                return bytes(unpacked)
            if not unpacker.eof:
                break
    raise _Refusal(400, "the body is not packed as its Content-Encoding says")


def _success(rejected: list[str], is_protobuf: bool, *, is_logs: bool) -> web.Response:
    """OTLP's `partial_success` is field 1. Within it, field 1 is the count and field 2 the message."""
    if is_protobuf:
        body = _field(1, b"\x08" + _varint(len(rejected)) + _field(2, rejected[0].encode())) if rejected else b""
    elif rejected:
        count = {"rejectedLogRecords" if is_logs else "rejectedSpans": str(len(rejected))}
        body = msgspec.json.encode({"partialSuccess": count | {"errorMessage": rejected[0]}})
    else:
        body = b"{}"
    return web.Response(body=body, content_type=_PROTOBUF if is_protobuf else _JSON)


def _failure(status: int, message: str, is_protobuf: bool) -> web.Response:
    """OTLP wants a google.rpc.Status, whose field 2 is the message."""
    body = _field(2, message.encode(errors="replace")) if is_protobuf else msgspec.json.encode({"message": message})
    return web.Response(status=status, body=body, content_type=_PROTOBUF if is_protobuf else _JSON)


def _field(number: int, data: bytes) -> bytes:
    return bytes([number << 3 | 2]) + _varint(len(data)) + data


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
