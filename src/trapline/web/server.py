"""The page's HTTP server. Its files are public; all data is behind `POST /api/NAME` and a token."""

import asyncio
import os
import signal
import threading
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from importlib.resources import files
from typing import Any

import msgspec
from aiohttp import web

from trapline.api.review_room import Room
from trapline.errors import Lacking, UsageError
from trapline.hosts import is_loopback
from trapline.web import calls
from trapline.web.access import HEADERS, Access, is_everywhere

DEFAULT_PORT = 4319
_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
_MAX_BODY = 2**20
# A request waits for the slice of indexing that is under way.
_SLICE_SECONDS, _IDLE_SECONDS = 0.01, 1


class _Ticket(msgspec.Struct):
    ticket: str


def _answer(status: int, value: Any) -> web.Response:
    body = msgspec.json.encode(value, enc_hook=os.fspath)
    return web.Response(status=status, body=body, content_type="application/json", headers=HEADERS)


class Server:
    """Desks are used from one thread, so requests and indexing take turns."""

    def __init__(
        self, room: Room, host: str, on_link: Callable[[str, bool], None], on_problem: Callable[[str], None]
    ) -> None:
        self._room, self._host, self._access = room, host, Access(host)
        self._on_link, self._on_problem = on_link, on_problem
        self._files = {f"/{file.name}": file.read_bytes() for file in (files("trapline.web") / "static").iterdir()}
        self._clerk, self._promoter = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._url, self._waiting = "", 0

    async def serve(self, port: int | None, stop: asyncio.Event) -> None:
        runner = web.ServerRunner(web.Server(self._handle, access_log=None), shutdown_timeout=1)
        await runner.setup()
        try:
            await self._listen(runner, port)
            name = "127.0.0.1" if is_everywhere(self._host) else f"[{self._host}]" if ":" in self._host else self._host
            self._url = f"http://{name}:{runner.addresses[0][1]}/"
            self._offer_link(True)
            await self._index(stop)
        finally:
            await runner.cleanup()
            self._promoter.shutdown()
            self._clerk.shutdown()

    async def _listen(self, runner: web.ServerRunner, port: int | None) -> None:
        for candidate in (DEFAULT_PORT, 0) if port is None else (port,):
            try:
                return await web.TCPSite(runner, self._host, candidate).start()
            except (OSError, OverflowError) as error:
                cause = error
        raise UsageError(f"{self._host}:{candidate}: cannot listen there ({cause}). Choose another --port or --host.")

    def _offer_link(self, is_first: bool) -> None:
        self._on_link(f"{self._url}#ticket={self._access.ticket}", is_first)

    async def _index(self, stop: asyncio.Event) -> None:
        told = ""
        while not stop.is_set():
            pause = 0.002
            if not self._waiting:
                try:
                    pause = 0 if await self._at_desk(self._room.index, _SLICE_SECONDS) else _IDLE_SECONDS
                except UsageError as error:
                    if str(error) != told:
                        told = str(error)
                        self._on_problem(told)
                    pause = _IDLE_SECONDS
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), pause)

    async def _at_desk(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return await asyncio.get_running_loop().run_in_executor(self._clerk, function, *arguments)

    async def _handle(self, request: web.BaseRequest) -> web.Response:
        host = request.headers.get("Host", "")
        if not self._access.knows_host(host):
            return _answer(403, {"error": "This server does not go by that name. Use the link that it printed."})
        if not self._access.knows_origin(request.headers.get("Origin"), host):
            return _answer(403, {"error": "Requests from other sites are refused."})
        path = "/index.html" if request.path == "/" else request.path
        if request.method in ("GET", "HEAD") and path in self._files:
            kind = _TYPES.get(path.rpartition(".")[2], "text/plain")
            return web.Response(body=self._files[path], content_type=kind, charset="utf-8", headers=HEADERS)
        if request.method != "POST" or not path.startswith("/api/"):
            return _answer(404, {"error": "There is nothing here."})
        if path != "/api/enter" and not self._access.admits(request.headers.get("Authorization", "")):
            return _answer(401, {"error": "Open the link that `trapline review` printed."})
        if request.content_type != "application/json":
            return _answer(415, {"error": "The Content-Type must be application/json."})
        self._waiting += 1
        try:
            return await self._call(path.removeprefix("/api/"), await request.clone(client_max_size=_MAX_BODY).read())
        except web.HTTPRequestEntityTooLarge:
            return _answer(413, {"error": f"A request may hold {_MAX_BODY} bytes."})
        except Lacking as error:
            return _answer(422, {"error": str(error), "needs": error.needs})
        except UsageError as error:
            return _answer(400, {"error": str(error)})
        except Exception:
            for line in traceback.format_exc().splitlines():
                self._on_problem(line)
            return _answer(
                500, {"error": "This is a fault in Trapline. The terminal has the details; please report it."}
            )
        finally:
            self._waiting -= 1

    async def _call(self, name: str, body: bytes) -> web.Response:
        if (kind := _Ticket if name == "enter" else calls.BY_NAME.get(name)) is None:
            return _answer(404, {"error": "There is no such call."})
        try:
            call = msgspec.json.decode(body, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise UsageError(f"The request is not as it should be: {error}.") from None
        if isinstance(call, _Ticket):
            if (token := self._access.redeem(call.ticket)) is None:
                return _answer(401, {"error": "That link has been used. Each works once."})
            self._offer_link(False)
            return _answer(200, {"token": token})
        assert isinstance(call, calls.Call)
        result = await self._at_desk(call.answer, self._room)
        if isinstance(call, calls.Promote):
            # It runs the agent, and the page stays usable meanwhile.
            result = await asyncio.get_running_loop().run_in_executor(self._promoter, result)
            if not call.dry_run:
                await self._at_desk(call.record, self._room, result.case)
        return _answer(200, result)


def review(
    *runs: str | os.PathLike[str],
    inbox: str | os.PathLike[str] | None = None,
    suite: str | os.PathLike[str] | None = None,
    host: str = "127.0.0.1",
    port: int | None = None,
    reviewer: str | None = None,
    on_link: Callable[[str, bool], None] = lambda link, _: print(link),
    on_problem: Callable[[str], None] = print,
) -> None:
    """Serve the review page until SIGINT or SIGTERM.

    Args:
        runs: Run folders. With none, those in .trapline/runs are offered.
        suite: Where promoted cases go.
        port: By default 4319, or any other if that is taken.
        on_link: Is given a link that works once, and whether it is the first. Each use brings a new one.
    """
    if threading.current_thread() is not threading.main_thread():
        raise UsageError("`review` waits for a signal. Call it from the main thread.")
    with closing(Room(runs, inbox=inbox, suite=suite, reviewer=reviewer)) as room:
        if not is_loopback(host):
            on_problem(f"--host {host} lets other machines in over plain HTTP. Prefer an SSH tunnel, or add TLS.")
        asyncio.run(_until_signal(Server(room, host, on_link, on_problem), port, (signal.SIGINT, signal.SIGTERM)))


async def _until_signal(server: Server, port: int | None, numbers: Sequence[int]) -> None:
    stop = asyncio.Event()
    for number in numbers:
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await server.serve(port, stop)
