"""Pulls traces from the user's own Langfuse, LangSmith or Phoenix server."""

import re
from importlib import import_module, metadata

from trapline.errors import UsageError, suggest
from trapline.importers.servers.server import Server

__all__ = ["NAMES", "Server", "connect"]

# Each vendor's client and its oldest supported release. An application often pins an older one, with other calls.
_CLIENTS = {
    "langfuse": ("langfuse", (5, 4)),
    "langsmith": ("langsmith", (0, 18)),
    "phoenix": ("arize-phoenix-client", (3, 5)),
}
NAMES = tuple(_CLIENTS)


def connect(name: str, *, url: str | None = None, project: str | None = None) -> Server:
    """One project on one server. What is not given comes from the vendor's usual environment variables."""
    if name not in _CLIENTS:
        raise UsageError(f"Traces cannot be pulled from {name!r}. {suggest(name, NAMES)}")
    package, oldest = _CLIENTS[name]
    needs = f"Pulling from {name} needs {package} {oldest[0]}.{oldest[1]} or newer"
    remedy = f"Run: pip install 'trapline[{name}]'"
    try:
        installed = metadata.version(package)
        if tuple(map(int, re.findall(r"\d+", installed)[:2])) < oldest:
            raise UsageError(f"{needs}, and {installed} is installed. {remedy}")
        vendor = import_module(f"{__name__}.{name}")
    except ImportError as error:
        raise UsageError(f"{needs}. {remedy}") from error
    server: Server = vendor.Project(url, project)
    return server
