"""Refuses the agent's connections and subprocesses. It catches mistakes; it is no jail for hostile code."""

import ipaddress
import os
import re
import socket
import sys
from collections import defaultdict
from collections.abc import Callable
from contextvars import ContextVar
from traceback import walk_stack
from typing import Any
from urllib.parse import urlsplit

from trapline.harness.attempt import Attempts
from trapline.suite.model import Allow
from trapline.suite.variables import ENDPOINT_VARIABLES
from trapline.trace.events import Gap

Endpoint = tuple[str, int | None]

# Set only while the gateway forwards a request, so that nothing can reach the model past the gateway.
forwarding: ContextVar[Endpoint | None] = ContextVar("trapline_forwarding", default=None)

_LOOPBACK = {"127.0.0.1": {"localhost"}, "::1": {"localhost"}}
# ctypes.util.find_library reads the linker's cache with it.
_HARMLESS_COMMANDS = ("ldconfig",)
_MODEL_HOSTS = (
    r"^api\.(openai|anthropic|cohere|groq)\.com$|^api\.mistral\.ai$|\.(openai|ai)\.azure\.com$|^bedrock-.*runtime"
    r"|(generativelanguage|aiplatform)\.googleapis\.com$"
)


class Refused(PermissionError):
    pass


def endpoint(address: str) -> Endpoint:
    """`host`, `host:port`, a URL or a socket's path."""
    if address.startswith("/"):
        return address, None
    parts = urlsplit(address if "//" in address else f"//{address}")
    return parts.hostname or "", parts.port or {"http": 80, "https": 443}.get(parts.scheme)


class Guard:
    def __init__(self, allow: Allow, attempts: Attempts, own_port: int | None) -> None:
        self.own_server = ("127.0.0.1", own_port) if own_port else None
        self._attempts = attempts
        self._hosts = [endpoint(address) for address in allow.hosts] + ([self.own_server] if self.own_server else [])
        self._commands = {*map(os.path.basename, allow.commands), *_HARMLESS_COMMANDS}
        proxies = (
            os.environ.get(case(f"{scheme}_proxy")) for scheme in ("http", "https", "all") for case in (str, str.upper)
        )
        self._proxies = [endpoint(proxy) for proxy in proxies if proxy]
        self._names: dict[str, set[str]] = defaultdict(set, {ip: set(names) for ip, names in _LOOPBACK.items()})

    def install(self, observers: dict[str, Callable[..., None]]) -> None:
        """`observers` handle further audit events: each hook slows all of Python down, so there is only one."""
        handlers: dict[str, Callable[..., None]] = {
            **observers,
            "socket.connect": self._socket_address,
            "socket.sendto": self._socket_address,
            "socket.sendmsg": self._socket_address,
            "socket.getaddrinfo": self.look_up,
            "socket.gethostbyname": self.look_up,
            "socket.gethostbyaddr": self.look_up,
            "subprocess.Popen": self.run,
            "os.posix_spawn": self.run,
            "os.exec": self.run,
            "os.system": lambda command: self.run("sh"),
            "os.fork": self._fork,
            "os.forkpty": self._fork,
        }

        def audit(event: str, args: tuple[Any, ...]) -> None:
            if event in handlers:
                handlers[event](*args)

        self._remember_look_ups()
        # multiprocessing calls this directly, and it raises no audit event. subprocess has its own reference.
        sys.modules["_posixsubprocess"].fork_exec = self._fork  # type: ignore[attr-defined]
        sys.addaudithook(audit)

    def _remember_look_ups(self) -> None:
        getaddrinfo = socket.getaddrinfo

        def remembering(host: Any, *args: Any, **kwargs: Any) -> Any:
            found = getaddrinfo(host, *args, **kwargs)
            for *_, address in found:
                self._names[str(address[0])].add(_host_name(host))
            return found

        socket.getaddrinfo = remembering

    def _open_endpoints(self) -> list[Endpoint]:
        model = forwarding.get()
        return [*self._hosts, model, *self._proxies] if model else self._hosts

    def connect(self, host: Any, port: int | None) -> None:
        host = _host_name(host)
        names = {host, *self._names.get(host, ()), *(_LOOPBACK if host == "localhost" else ())}
        if not any(name in names and allowed in (None, port) for name, allowed in self._open_endpoints()):
            address = host if port is None else f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
            self._refuse(f"a connection to {address}", _remedy(host, port))

    def _socket_address(self, _socket: object, address: Any) -> None:
        if isinstance(address, tuple):
            self.connect(*address[:2])
        elif address is not None:
            self.connect(os.fsdecode(address), None)

    def look_up(self, host: Any, port: Any = None, *_: object) -> None:
        """A look-up leaves the machine too, and its name can carry data."""
        host = _host_name(host)
        is_local = host in ("", "localhost", socket.gethostname().lower()) or _is_ip_address(host)
        if not is_local and not any(host == name for name, _ in self._open_endpoints()):
            self.connect(host, port if isinstance(port, int) and port else None)

    def run(self, program: Any, *_: object) -> None:
        name = os.path.basename(os.fsdecode(program)) if not isinstance(program, int) else "a program"
        if name not in self._commands:
            self._refuse(f"to run {name}", "replace the backend that runs it, or add it to allow.commands")

    def _fork(self, *_: object) -> None:
        self._refuse("to fork a process", "the sandbox cannot follow it, so replace the backend that forks")

    def _refuse(self, what: str, remedy: str) -> None:
        if _is_for_mcp():  # To allow it would send every attack to the real server.
            remedy = "that is an MCP server, so give the agent {{trial.mcp_url}} in its place, as docs/agents.md shows"
        detail = f"the guard refused {what}; {remedy}"
        self._attempts.gap(Gap("guard", detail))
        raise Refused(f"Trapline: {detail}")


def _is_for_mcp() -> bool:
    return any(frame.f_globals.get("__name__", "").startswith("mcp.client") for frame, _ in walk_stack(None))


def _remedy(host: str, port: int | None) -> str:
    configured = (endpoint(os.environ[name]) for name in ENDPOINT_VARIABLES if os.environ.get(name))
    if re.search(_MODEL_HOSTS, host) or (host, port) in configured:
        return (
            "that is a model client or an API that the gateway cannot see, so use one from docs/agents.md, "
            "or run the agent as a `command` that reads OPENAI_BASE_URL or its like"
        )
    return "replace the backend that makes it, or if it is safe, as fetching a token is, add it to allow.hosts"


def _host_name(host: Any) -> str:
    name = os.fsdecode(host) if isinstance(host, bytes) else str(host or "")
    return name if name.startswith("/") else name.lower()


def _is_ip_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True
