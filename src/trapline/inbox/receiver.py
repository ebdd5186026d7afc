"""An OTLP/HTTP receiver. It answers 200 only once `keep` has returned."""

import asyncio
import hmac
import ipaddress
import signal
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import msgspec
from aiohttp import web

from trapline.errors import UsageError

TOKEN_VARIABLE = "TRAPLINE_COLLECT_TOKEN"
_PROTOBUF, _JSON = "application/x-protobuf", "application/json"
_PATHS = ("/v1/traces", "/v1/logs")
_MIN_TOKEN = 16
_BODIES_AT_ONCE = 8
_SECONDS_FOR_A_BODY = 30


class BadExport(Exception):
    """Sending it again would not help."""


class _Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Receiver:
    def __init__(self, host: str, token: str, max_bytes: int, warn: Callable[[str], None]) -> None:
        if (token or not _is_loopback(host)) and len(token) < _MIN_TOKEN:
            need = "The token is too short" if token else f"--host {host} lets other machines in, which needs a token"
            raise UsageError(f"{need}. Set {TOKEN_VARIABLE} to {_MIN_TOKEN} or more random characters.")
        self._host, self._token, self._max_bytes, self._warn = host, token, max_bytes, warn
        self._room = asyncio.Semaphore(_BODIES_AT_ONCE)

    async def serve(self, port: int, keep: Callable[[bytes, bool], None], ready: Callable[[str], None]) -> None:
        """Until SIGINT or SIGTERM. `keep` takes a body, and whether it is protobuf."""
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, stop.set)

        async def handle(request: web.BaseRequest) -> web.Response:
            is_protobuf = request.content_type == _PROTOBUF
            try:
                self._check(request)
                async with self._room:
                    await loop.run_in_executor(writer, keep, await self._body(request), is_protobuf)
            except (_Refusal, BadExport, UsageError) as error:
                # An exporter tries again after 503, which is right when the disk is full or the inbox is busy.
                status = error.status if isinstance(error, _Refusal) else 400 if isinstance(error, BadExport) else 503
                self._warn(f"answered {status}: {error}")
                return _failure(status, str(error), is_protobuf)
            return web.Response(body=b"" if is_protobuf else b"{}", content_type=request.content_type)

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
                await stop.wait()
            finally:
                await runner.cleanup()

    def _check(self, request: web.BaseRequest) -> None:
        if self._token:
            given = request.headers.get("Authorization", "").encode(errors="replace")
            if not hmac.compare_digest(given, f"Bearer {self._token}".encode()):
                raise _Refusal(401, f"send the header `Authorization: Bearer` with the value of {TOKEN_VARIABLE}")
        elif "Origin" in request.headers or not _is_loopback(request.url.host):
            # A web page can reach loopback too, under a name of its own.
            raise _Refusal(403, f"without {TOKEN_VARIABLE}, only programs that call localhost are served")
        if request.method != "POST" or not request.path.endswith(_PATHS):
            raise _Refusal(404, f"POST to {' or '.join(_PATHS)}")
        if request.content_type not in (_PROTOBUF, _JSON):
            raise _Refusal(415, f"the Content-Type must be {_PROTOBUF} or {_JSON}")
        if request.headers.get("Content-Encoding", "identity") not in ("identity", "gzip", "deflate"):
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
            raise _Refusal(408, "the request's body did not arrive whole") from None
        if request.headers.get("Content-Encoding", "identity") == "identity":
            return bytes(body)
        unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
        try:
            unpacked = unpacker.decompress(body, self._max_bytes + 1)
        except zlib.error:
            unpacked = b""
        if len(unpacked) > self._max_bytes:
            raise too_large
        if not unpacker.eof or unpacker.unused_data:
            raise _Refusal(400, "the body is not packed as its Content-Encoding says")
        return unpacked


def _failure(status: int, message: str, is_protobuf: bool) -> web.Response:
    """OTLP wants a google.rpc.Status, whose field 2 is the message. Up to 127 bytes, its length is one byte."""
    text = message.encode("ascii", "replace")[:127]
    body = bytes([0x12, len(text)]) + text if is_protobuf else msgspec.json.encode({"message": message})
    return web.Response(status=status, body=body, content_type=_PROTOBUF if is_protobuf else _JSON)
