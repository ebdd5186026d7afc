"""Finding the values of named fields in text: JSON, Python's repr, YAML and query strings."""

from collections.abc import Iterator

from trapline.trace.json_strings import Span
from trapline.trace.spelling import pattern

# The backslashes before a quote show how deep it is nested, so a string ends at a quote with just as many.
_STRING = r"""(?<!\\)(?P<quote>\\*+["'])(?P<text>(?s:.*?))(?:(?<!\\)(?P=quote)(?!')|\Z)"""
_TOKEN = rf"""(?:{_STRING}|(?P<word>[\w.+-]++))(?P<key>\s*+[:=(])?|(?P<open>[\[{{(])|[\]}})]"""
_YAML_LINE = r"""[ \t]*+(?:- )*+(?:[\w-]++:(?: |$))?(?P<text>.*)"""
_NOTHING = ("", "null", "true", "false", "None", "True", "False")


def field_spans(text: str, names: str) -> Iterator[Span]:
    """`names` is a regular expression."""
    key = pattern(rf"""(?i)(?<![A-Za-z0-9_])(?:{names})(?P<quoted>\\*+["'])?[ \t]*+(?P<sign>[:=])[ \t]*+""")
    at = 0
    while match := key.search(text, at):
        spans: list[Span] = []
        at = match.end()
        if string := pattern(_STRING).match(text, at):
            spans, at = [string.span("text")], string.end()
        elif text[at : at + 1] in ("[", "{", "("):
            at = _bracketed(text, at, spans)
        elif match["quoted"] or match["sign"] == "=":
            word = pattern(r"""[^\s,;&)\]}"'\\]*""").match(text, at)
            assert word
            spans, at = [word.span()], word.end()
        else:
            at = _yaml(text, match.start(), at, spans)
        yield from ((start, end) for start, end in spans if text[start:end].strip() not in _NOTHING)


def _bracketed(text: str, at: int, spans: list[Span]) -> int:
    depth = 0
    for token in pattern(_TOKEN).finditer(text, at):
        if token["quote"] or token["word"]:
            depth += (token["key"] or "").endswith("(")
            spans += [] if token["key"] else [token.span("word" if token["word"] else "text")]
        elif (depth := depth + (1 if token["open"] else -1)) == 0:
            return token.end()
    return len(text)


def _yaml(text: str, key: int, at: int, spans: list[Span]) -> int:
    """The rest of the line, and the lines that are indented under it."""
    column = key - text.rfind("\n", 0, key) - 1
    end = _line_end(text, at)
    spans.append((at, end))
    # The items of a list may begin in the column of their key.
    under = pattern(rf"\n+ {{{min(column, 200)}}}(?: {'|- ' if at == end else ''})")
    while (indent := under.match(text, end)) and (line := pattern(f"(?m){_YAML_LINE}").match(text, indent.end())):
        spans.append(line.span("text"))
        end = line.end()
    return end


def _line_end(text: str, at: int) -> int:
    return end if (end := text.find("\n", at)) >= 0 else len(text)
