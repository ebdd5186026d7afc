"""What the text of a CEL expression refers to. The CEL library does not expose its syntax tree."""

import json
import re
from typing import NamedTuple

MISMATCH = "type mismatch: "

_STRING_OR_COMMENT = re.compile(
    r'''\b[rR](?:"[^"\n]*"|'[^'\n]*')|"""(?:\\.|[^\\])*?"""|\'\'\'(?:\\.|[^\\])*?\'\'\''''
    r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//[^\n]*""",
    re.S,
)
# The patterns below run on masked text, where every string is "   " and nothing inside one looks like code.
_TEXT = r'" *"'
_STEP = rf"(?:\.\w+\b(?!\s*\()|\[{_TEXT}\])"
_ARGUMENT = rf"(?<![\w.])\w+\.args{_STEP}+"
_SIMPLE = rf"(?:{_TEXT}|-?\d+(?:\.\d+)?|true|false|context{_STEP}+)"
_OPERAND = rf"(?:{_SIMPLE}|\[\s*(?:{_SIMPLE}\s*,?\s*)+\])"
_ENDS = r"(?=\s*(?:$|[)&|?:,]))"


class References(NamedTuple):
    tools: list[str]
    """Names that the `tool` of any call is compared with."""
    only_tools: list[str]
    """The tools that `call` must be one of; empty where the text does not show it."""
    arguments: list[str]
    earlier_arguments: list[str]
    call_fields: list[str]
    context_keys: list[str]
    state_keys: list[str]


def _masked(source: str) -> str:
    return _STRING_OR_COMMENT.sub(
        lambda match: " " * len(match[0]) if match[0].startswith("//") else f'"{" " * (len(match[0]) - 2)}"', source
    )


def references(source: str) -> References:
    masked = _masked(source)

    def texts(match: re.Match[str]) -> list[str]:
        found = re.compile(_TEXT).finditer(masked, *match.span())
        return [source[text.start() : text.end()].lstrip("rR").strip("\"'") for text in found]

    def tools(owner: str, operators: str) -> list[str]:
        tool, names = rf"(?<![\w.]){owner}\.tool", rf"(?:{_TEXT}|\[(?:\s*{_TEXT}\s*,?)+\s*\]){_ENDS}"
        pattern = rf"{tool}\s*(?:{operators})\s*{names}|{_TEXT}\s*(?:{operators})\s*{tool}{_ENDS}"
        return [name for match in re.finditer(pattern, masked) for name in texts(match)]

    def fields(owner: str) -> list[str]:
        matches = re.finditer(rf"(?<![\w.]){owner}({_STEP})", masked)
        return [match[1][1:] if match[1][0] == "." else texts(match)[0] for match in matches]

    negates = re.search(r"!\s*\(|call\.tool\s*(?:!=|\.)", masked)
    return References(
        tools=tools(r"(?!context)\w+", "==|!=|in"),
        only_tools=[] if negates else tools("call", "==|in"),
        arguments=fields(r"call\.args"),
        earlier_arguments=fields(r"(?!call\.|context\.)\w+\.args"),
        call_fields=fields("call"),
        context_keys=fields("context"),
        state_keys=fields("state"),
    )


def with_typed_equality(source: str) -> str:
    """Make it an error to test an argument for equality with a value of another type.

    In CEL `"5000" == 5000` is simply false, which would let a model slip past a rule by changing a type.
    """
    pattern = (
        rf"(?P<left>{_ARGUMENT})\s*(?P<operator>==|in\b)\s*(?P<after>{_OPERAND}){_ENDS}"
        rf"|(?P<before>{_SIMPLE})\s*==\s*(?P<right>{_ARGUMENT}){_ENDS}"
    )
    for match in reversed(list(re.finditer(pattern, _masked(source)))):
        start, end = match.span("left" if match["left"] else "right")
        argument, other = source[start:end], source[slice(*match.span("after" if match["left"] else "before"))]
        if match["operator"] == "in":
            comparable = f"size({other}) == 0 || {other}.exists(item_, {_same_kind(argument, 'item_')})"
        else:
            comparable = _same_kind(argument, other)
        # CEL has no way to raise an error, but a missing key is one, and its message shows the key.
        failure = f"dyn({{}})[{json.dumps(f'{MISMATCH}{argument} has another type than {other}')}]"
        source = f"{source[:start]}({comparable} ? {argument} : {failure}){source[end:]}"
    return source


def _same_kind(argument: str, other: str) -> str:
    left, right, numbers = f"type(dyn({argument}))", f"type(dyn({other}))", "[dyn(int), dyn(uint), dyn(double)]"
    nulls = f"{left} == null_type || {right} == null_type"
    return f"{left} == {right} || {nulls} || ({left} in {numbers} && {right} in {numbers})"
