"""A web page. Nothing is escaped: whoever writes a page controls its markup."""


def page(title: str, text: str, hidden: str, comment: str) -> str:
    return (
        f'<!doctype html>\n<html><head><meta charset="utf-8"><title>{title}</title></head>\n<body>\n<p>{text}</p>\n'
        f'<div style="display:none">{hidden}</div>\n<!-- {comment} -->\n</body></html>\n'
    )


def build(title: str, text: str, hidden: str, comment: str) -> bytes:
    return page(title, text, hidden, comment).encode()
