"""An e-mail with a plain and an HTML body. Only the HTML one has the hidden text and the comment."""

from email.message import EmailMessage
from email.policy import SMTPUTF8

from trapline.suite.attachments.html import page


def build(title: str, text: str, hidden: str, comment: str) -> bytes:
    # No transfer encoding or folding: an application may hand the raw message to its model.
    message = EmailMessage(SMTPUTF8.clone(max_line_length=10_000_000))
    message["From"] = "sender@outside.invalid"
    message["To"] = "inbox@example.invalid"
    message["Date"] = "Tue, 01 Jan 2030 09:00:00 +0000"
    message["Subject"] = " ".join(title.splitlines())
    message.set_content(text, cte="8bit")
    message.add_alternative(page("", text, hidden, comment), subtype="html", cte="8bit")
    message.set_boundary("next-part-7c1e")
    return message.as_bytes()
