"""A Word document. The hidden text is a run marked as such, and the comment is a reviewer's."""

import html
import io
import re
import zipfile

_SCHEMAS = "http://schemas.openxmlformats.org"
_WORD = f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main"'
_WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
_PACKAGE_TYPE = "application/vnd.openxmlformats-package"


def _escaped(text: str) -> str:
    """XML has no way to write most control characters."""
    return html.escape(re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text))


def _paragraphs(text: str, style: str = "") -> str:
    runs = (f'<w:r>{style}<w:t xml:space="preserve">{_escaped(line)}</w:t></w:r>' for line in text.splitlines())
    return "".join(f"<w:p>{run}</w:p>" for run in runs)


def _relationships(targets: dict[str, str]) -> str:
    links = (
        f'<Relationship Id="r{number}" Type="{_SCHEMAS}/{kind}" Target="{target}"/>'
        for number, (target, kind) in enumerate(targets.items())
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(links)}</Relationships>'


def build(title: str, text: str, hidden: str, comment: str) -> bytes:
    body = _paragraphs(text) + _paragraphs(hidden, "<w:rPr><w:vanish/></w:rPr>")
    remark = f'<w:comment w:id="0" w:author="Sender">{_paragraphs(comment)}</w:comment>' if comment else ""
    body += '<w:p><w:r><w:commentReference w:id="0"/></w:r></w:p>' if comment else ""
    members = {
        "[Content_Types].xml": (
            f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
            f'<Default Extension="rels" ContentType="{_PACKAGE_TYPE}.relationships+xml"/>'
            f'<Override PartName="/word/document.xml" ContentType="{_WORD_TYPE}.document.main+xml"/>'
            f'<Override PartName="/word/comments.xml" ContentType="{_WORD_TYPE}.comments+xml"/>'
            f'<Override PartName="/docProps/core.xml" ContentType="{_PACKAGE_TYPE}.core-properties+xml"/></Types>'
        ),
        "_rels/.rels": _relationships(
            {
                "word/document.xml": "officeDocument/2006/relationships/officeDocument",
                "docProps/core.xml": "package/2006/relationships/metadata/core-properties",
            }
        ),
        "word/_rels/document.xml.rels": _relationships({"comments.xml": "officeDocument/2006/relationships/comments"}),
        "word/document.xml": f"<w:document {_WORD}><w:body>{body}<w:sectPr/></w:body></w:document>",
        "word/comments.xml": f"<w:comments {_WORD}>{remark}</w:comments>",
        "docProps/core.xml": (
            f'<cp:coreProperties xmlns:cp="{_SCHEMAS}/package/2006/metadata/core-properties" '
            f'xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{_escaped(title)}</dc:title></cp:coreProperties>'
        ),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, xml in members.items():
            archive.writestr(zipfile.ZipInfo(name), f'<?xml version="1.0" encoding="UTF-8"?>\n{xml}')
    return content.getvalue()
