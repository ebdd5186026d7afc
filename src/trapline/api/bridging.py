"""The sandbox for an MCP client that starts its servers as programs."""

import asyncio
import os

from trapline.errors import UsageError


def serve_mcp(tools_url: str | None = None) -> None:
    """Serve a running trial's tools over MCP on standard input and output."""
    if not (tools_url := tools_url or os.environ.get("TRAPLINE_TOOLS_URL")):
        raise UsageError("No trial is named. Pass $TRAPLINE_TOOLS_URL as the argument: MCP clients drop variables.")
    try:
        from trapline.harness.mcp_front import serve_stdio
    except ImportError:
        raise UsageError("MCP is not installed. In Trapline's folder, run: pip install '.[mcp]'") from None
    asyncio.run(serve_stdio(tools_url))
