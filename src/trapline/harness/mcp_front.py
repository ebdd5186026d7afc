"""The sandbox's tools as an MCP server, on the official SDK."""

import asyncio
import urllib.error
import urllib.request
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import quote

import msgspec
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from trapline.trace.events import ToolSpec
from trapline.trace.values import as_text

ListTools = Callable[[Any], Awaitable[list[ToolSpec]]]
CallTool = Callable[[Any, str, Any], Awaitable[tuple[int, Any]]]


def mcp_server(list_tools: ListTools, call_tool: CallTool) -> Server[Any]:
    """Both functions get the SDK's request context first. `call_tool` returns an HTTP status and a value."""

    async def on_list(context: Any, _params: Any) -> types.ListToolsResult:
        specs = await list_tools(context)
        return types.ListToolsResult(
            tools=[types.Tool(name=s.name, description=s.description, input_schema=s.parameters) for s in specs]
        )

    async def on_call(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        status, value = await call_tool(context, params.name, params.arguments or {})
        return types.CallToolResult(
            content=[types.TextContent(text=as_text(value))],
            # The SDK's own server sends a typed result both ways, and a client may read either.
            structured_content=(value if isinstance(value, dict) else {"result": value}) if status == 200 else None,
            is_error=status != 200,
        )

    return Server("trapline-sandbox", on_list_tools=on_list, on_call_tool=on_call)


async def serve_stdio(tools_url: str) -> None:
    """Pass each request on to a trial's sandbox, where its state is."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def fetch(url: str, body: bytes | None) -> tuple[int, Any]:
        try:
            with opener.open(url, body) as response:
                return response.status, msgspec.json.decode(response.read())
        except urllib.error.HTTPError as error:
            return error.code, msgspec.json.decode(error.read())["error"]

    async def list_tools(_context: Any) -> list[ToolSpec]:
        return msgspec.convert((await asyncio.to_thread(fetch, tools_url, None))[1], list[ToolSpec])

    async def call_tool(_context: Any, name: str, arguments: Any) -> tuple[int, Any]:
        return await asyncio.to_thread(fetch, f"{tools_url}/{quote(name, safe='')}", msgspec.json.encode(arguments))

    server = mcp_server(list_tools, call_tool)
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())
