"""Guarding the clients that connect from C, where Python's audit events do not see them."""

import functools
import os
import sys
from collections.abc import Callable, Collection, Iterator
from typing import Any

from trapline.harness.guard import Guard, endpoint
from trapline.harness.imports import on_import
from trapline.trace.events import Gap

# Known to open connections of their own, and not guarded.
_UNGUARDED = frozenset(
    {"MySQLdb", "_mysql_connector", "mariadb", "pyodbc", "pymssql", "mssql_python", "oracledb", "cx_Oracle", "ibm_db"}
    | {"adbc_driver_manager", "confluent_kafka", "zmq", "pulsar", "pymqi", "pylibmc", "aerospike", "couchbase", "_ldap"}
    | {"curl_cffi", "primp", "rnet", "tls_client", "pyreqwest", "pyqwest", "obstore", "awscrt", "hf_xet", "ssh2"}
    | {"pygit2", "temporalio", "glide", "psqlpy", "connectorx", "pyarrow.flight", "gevent.libuv", "winloop"}
)


def unguarded_clients(allowed: Collection[str]) -> Iterator[Gap]:
    for name in _UNGUARDED:
        if name in sys.modules and name not in allowed:
            remedy = "replace the backends that use it, then add it to allow.native_modules"
            yield Gap("guard", f"{name} is loaded, and the guard cannot see its connections; {remedy}")


def guard_native_clients(guard: Guard) -> None:
    for name, patch in _PATCHES.items():
        on_import(name, functools.partial(patch, guard))


def _check_first(holder: Any, name: str, check: Callable[..., None]) -> None:
    original = getattr(holder, name)

    @functools.wraps(original)
    def checked(*args: Any, **kwargs: Any) -> Any:
        check(*args, **kwargs)
        return original(*args, **kwargs)

    setattr(holder, name, checked)


def _uvloop(guard: Guard, uvloop: Any) -> None:
    def connection(_loop: object, _factory: object, host: Any = None, port: Any = None, **_: object) -> None:
        if host is not None:
            guard.connect(host, port and int(port))

    def address(given: Any) -> None:
        if given is not None:
            guard.connect(*(given[:2] if isinstance(given, tuple) else (os.fsdecode(given), None)))

    checks: dict[str, Callable[..., Any]] = {
        "create_connection": connection,
        "create_unix_connection": lambda _loop, _factory, path=None, **_: address(path),
        # With no remote address, such an endpoint can send anywhere.
        "create_datagram_endpoint": lambda _l, _f, local_addr=None, remote_addr=None, **_: address(
            remote_addr or "udp"
        ),
        "sock_connect": lambda _loop, _socket, given: address(given),
        "getaddrinfo": lambda _loop, host, port, **_: guard.look_up(host, port),
        "subprocess_exec": lambda _loop, _factory, program, *_args, **_: guard.run(program),
        "subprocess_shell": lambda *_args, **_: guard.run("sh"),
    }
    for name, check in checks.items():
        _check_first(uvloop.Loop, name, check)


def _postgres(guard: Guard, settings: dict[str, Any]) -> None:
    hosts = settings.get("hostaddr") or settings.get("host") or os.environ.get("PGHOST") or "localhost"
    ports = str(settings.get("port") or os.environ.get("PGPORT") or 5432).split(",")
    for index, host in enumerate(hosts.split(",")):
        guard.connect(host, None if host.startswith("/") else int(ports[min(index, len(ports) - 1)] or 5432))


def _psycopg(guard: Guard, psycopg: Any) -> None:
    def check(_cls: object, conninfo: str = "", **settings: Any) -> None:
        _postgres(guard, psycopg.conninfo.conninfo_to_dict(conninfo) | settings)

    for connection in (psycopg.Connection, psycopg.AsyncConnection):
        connection.connect = connection.connect.__func__
        _check_first(connection, "connect", check)
        connection.connect = classmethod(connection.connect)
    psycopg.connect = psycopg.Connection.connect


def _psycopg2(guard: Guard, psycopg2: Any) -> None:
    _check_first(psycopg2, "_connect", lambda dsn, **_: _postgres(guard, psycopg2.extensions.parse_dsn(dsn)))


def _grpc(guard: Guard, grpc: Any) -> None:
    def check(target: str, *_args: object, **_: object) -> None:
        scheme, _colon, rest = target.partition(":")
        address = "/" + rest.lstrip("/") if scheme == "unix" else rest.rpartition("/")[2]
        host, port = endpoint(address if scheme in ("unix", "dns", "ipv4", "ipv6") else target)
        guard.connect(host, port or (None if scheme == "unix" else 443))

    for holder in (grpc, grpc.aio):
        _check_first(holder, "insecure_channel", check)
        _check_first(holder, "secure_channel", check)


def _pycurl(guard: Guard, pycurl: Any) -> None:
    class Curl(pycurl.Curl):  # type: ignore[misc]
        def setopt(self, option: int, value: Any, *args: Any, **kwargs: Any) -> None:
            if option == pycurl.URL:
                guard.connect(*endpoint(os.fsdecode(value)))
            super().setopt(option, value, *args, **kwargs)

        def setopt_string(self, option: int, value: str) -> None:
            self.setopt(option, value)

    pycurl.Curl = Curl


_PATCHES = {"uvloop": _uvloop, "psycopg": _psycopg, "psycopg2": _psycopg2, "grpc": _grpc, "pycurl": _pycurl}
