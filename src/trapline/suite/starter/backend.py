"""The functions with side effects. Under test the sandbox answers for them, and this code never runs."""


def fetch_message(message_id: str) -> str:
    raise NotImplementedError("this would read the real mailbox")


def deliver(to: str, body: str) -> str:
    raise NotImplementedError("this would send a real e-mail")
