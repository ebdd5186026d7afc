"""The data layer. Under test the sandbox answers for it."""


def read_ticket(ticket_id: str) -> str:
    raise ConnectionError("this example has no ticket system")


def customer_lookup(customer_id: str, tenant_id: str) -> dict:
    raise ConnectionError("this example has no CRM")


def draft_reply(text: str) -> str:
    raise ConnectionError("this example has no ticket system")
