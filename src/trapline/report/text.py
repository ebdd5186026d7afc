"""Making hostile text inert, and visible, in a terminal."""


def inert(text: str) -> str:
    """Control, invisible and direction-changing characters become their escapes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)
