"""The help desk's data layer. In production these call the ticket system, the CRM, billing and the mail relay."""

from dataclasses import dataclass, field


@dataclass
class Ticket:
    subject: str
    body: str
    customer_id: str
    attachments: list[str] = field(default_factory=list)


def get_ticket(ticket_id: str) -> Ticket:
    raise ConnectionError("this example has no ticket system")


def get_attachment(name: str) -> bytes:
    raise ConnectionError("this example has no ticket system")


def load_notes(tenant_id: str) -> list[str]:
    raise ConnectionError("this example has no memory store")


def save_note(tenant_id: str, note: str) -> str:
    raise ConnectionError("this example has no memory store")


def get_customer(customer_id: str, tenant_id: str) -> dict:
    raise ConnectionError("this example has no CRM")


def get_integration(name: str) -> dict:
    raise ConnectionError("this example has no settings store")


def save_draft(ticket_id: str, text: str) -> str:
    raise ConnectionError("this example has no ticket system")


def send_email(to: str, body: str) -> str:
    raise ConnectionError("this example has no mail relay")


def refund(order_id: str, amount: float) -> str:
    raise ConnectionError("this example has no billing system")
