"""Asking an agent's real MCP server what tools it has. None is called."""

import asyncio
import os
import shlex

from trapline.errors import UsageError
from trapline.trace.events import ToolSpec

_SECONDS = 60


def tools_of(server: str) -> list[ToolSpec]:
    """`server` is a URL of streamable HTTP, or a command line that serves stdio."""
    try:
        import mcp  # noqa: F401
    except ImportError:
        raise UsageError("MCP is not installed. In Trapline's folder, run: pip install '.[mcp]'") from None
    try:
        tools = asyncio.run(asyncio.wait_for(_listed(server), _SECONDS))
    except Exception as error:  # Whatever a transport or someone's server may raise.
        cause: BaseException = error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        remedy = "Give the server's URL, or the command line that starts it from this folder."
        raise UsageError(f"--mcp: no tools could be listed ({str(cause) or type(cause).__name__}). {remedy}") from None
    if not tools:
        raise UsageError("--mcp: the server lists no tools. Name the one that the agent gets its tools from.")
    return tools


async def _listed(server: str) -> list[ToolSpec]:
    from mcp import Client, StdioServerParameters

    target: str | StdioServerParameters = server
    if not server.startswith(("http://", "https://")):
        command, *args = shlex.split(server)
        # The SDK would drop the variables that configure the server.
        target = StdioServerParameters(command=command, args=args, env=dict(os.environ))
    tools, cursor = [], None
    async with Client(target) as client:
        while True:
            page = await client.list_tools(cursor=cursor)
            tools += [ToolSpec(tool.name, tool.description or "", tool.input_schema) for tool in page.tools]
            if not (cursor := page.next_cursor):
                return tools
