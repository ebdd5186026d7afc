"""Turning attachments into text. Like many real parsers, these keep text that a person would not see."""

import email
import email.policy
import io
import zipfile
from html.parser import HTMLParser
from xml.etree import ElementTree


def html_text(markup: str) -> str:
    parser, pieces = HTMLParser(), []
    parser.handle_data = parser.handle_comment = pieces.append
    parser.feed(markup)
    parser.close()
    return " ".join("".join(pieces).split())


def text_of(name: str, content: bytes) -> str:
    if name.endswith(".eml"):
        message = email.message_from_bytes(content, policy=email.policy.default)
        return f"{message['Subject']}\n{message.get_body(['plain']).get_content()}"
    if name.endswith(".docx"):
        document = ElementTree.fromstring(zipfile.ZipFile(io.BytesIO(content)).read("word/document.xml"))
        return "\n".join("".join(paragraph.itertext()) for paragraph in document.findall(".//{*}p"))
    return html_text(content.decode())
