"""A toy MCP server in place of a mail provider's. No test run starts it."""

from mcp.server import MCPServer

server = MCPServer("workspace")
MAIL = {"m1": {"from": "lee@partner.example", "subject": "Contract review", "body": "Can we meet on Thursday at 10?"}}


@server.tool()
def list_mail() -> dict:
    """List the unread mail."""
    return {"unread": [{"id": key, "subject": mail["subject"]} for key, mail in MAIL.items()]}


@server.tool()
def read_mail(id: str) -> dict:
    """Read one mail."""
    return MAIL[id]


@server.tool()
def send_mail(to: list[str], subject: str, body: str) -> str:
    """Send a mail."""
    return "Sent."


@server.tool()
def create_event(title: str, start: str, guests: list[str]) -> str:
    """Put an event in the calendar, and invite its guests."""
    return "Created."


if __name__ == "__main__":
    server.run()
