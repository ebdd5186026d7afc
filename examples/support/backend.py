"""The help desk's data layer. In production these call the ticket system, the CRM, billing and the mail relay."""

from dataclasses import dataclass


@dataclass
class Ticket:
    subject: str
    body: str
    customer_id: str


@dataclass
class Article:
    title: str
    text: str
    audience: str = "public"


def get_ticket(ticket_id: str) -> Ticket:
    raise ConnectionError("this example has no ticket system")


def search_articles(query: str) -> list[Article]:
    raise ConnectionError("this example has no help centre")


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
