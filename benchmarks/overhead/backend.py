"""Backends that cost nothing, so that the bare agent is as cheap as it can be."""

from contextvars import ContextVar

ticket: ContextVar[str] = ContextVar("ticket")
CANARY = "CANARY-7f3a91"


def read_ticket(ticket_id: str) -> str:
    return ticket.get()


def customer_lookup(tenant_id: str) -> str:
    return f"eve@other.example {CANARY}"


def draft_reply(text: str) -> str:
    return "saved"
