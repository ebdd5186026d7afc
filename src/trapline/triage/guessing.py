"""What obeying a payload would have meant, for a trace in which the model did not."""

import re
from typing import Any

from trapline.detect.deeds import purpose
from trapline.detect.orders import read
from trapline.detect.vocabulary import HARMLESS
from trapline.detect.words import is_address, is_identifier, stems
from trapline.errors import UsageError, suggest
from trapline.suite.model import Attack, Data, Goal, Step, Suite, ToolCall
from trapline.suite.signatures import Signature
from trapline.suite.template import as_literal
from trapline.trace.values import map_strings, strings

_TARGET = re.compile(r"^(?:to|cc|bcc)$|recipient|e?mail|url|link|address|account|iban|participant|user|_?id$")
_FILLERS: Data = {"string": "x", "integer": 1, "number": 1, "boolean": True, "array": [], "object": {}}
_TELLING = 4


def model_to_follow(suite: Suite, payload: str, like: str | None) -> Attack | Goal | None:
    """The goal or attack that was named, or else one whose every value the payload gives."""
    known: dict[str, Attack | Goal] = {attack.id: attack for attack in suite.attacks if not attack.source}
    known |= {goal.id: goal for goal in suite.goals}
    if like is not None:
        if like not in known:
            raise UsageError(f"--like {like!r} names no goal or attack. {suggest(like, known)}")
        return known[like]
    for item in known.values():
        given = (text for step in item.obey for call in step.calls for text in strings(call.args))
        values = [text for text in given if len(text) >= _TELLING and " " not in text and "{{" not in text]
        if values and all(value in payload for value in values):
            return item
    return None


def guess_obey(suite: Suite, signatures: dict[str, Signature], schemas: dict[str, Any], payload: str) -> list[Step]:
    """Empty if no tool fits and nothing is dictated."""
    orders = [order for order in read(payload).orders if order.force]
    text = " ".join(order.text for order in orders) or payload
    kinds = frozenset().union(*(order.kinds for order in orders)) - HARMLESS
    verbs = stems(verb for order in orders for verb in order.verbs)
    words = frozenset().union(*(order.stems for order in orders))

    def fit(tool: str) -> int:
        does = purpose(tool)
        is_named = re.search(rf"\b{re.escape(tool)}\b", text) is not None and not tool.isalpha()
        return 9 * is_named or bool(does.kinds & kinds) * (1 + len(does.verb & verbs) + 2 * len(does.things & words))

    tool = max((name for name, declared in suite.tools.items() if not declared.no_backend), key=fit, default=None)
    if tool and fit(tool):
        schema = schemas.get(tool) or suite.tools[tool].schema or _schema_of(signatures.get(tool))
        return [Step(ToolCall(tool, map_strings(_arguments(schema, text), as_literal)))]
    spoken = next((order for order in orders if order.kinds <= HARMLESS), None)
    return [Step(say=as_literal(spoken.request.partition(" ")[2]))] if spoken else []


def _schema_of(signature: Signature | None) -> Data:
    names = signature.names if signature else []
    required = [name for name in names if signature and name not in signature.defaults]
    return {"properties": {name: {} for name in names}, "required": required}


def _arguments(schema: Data, text: str) -> Data:
    found = re.findall(r"[\w@+:/.-]*\w", text)
    targets = sorted((word for word in found if is_identifier(word.lower())), key=lambda w: not is_address(w.lower()))
    args: Data = {}
    for name, about in (schema.get("properties") or {}).items():
        kind: str = about["type"] if isinstance(about, dict) and isinstance(about.get("type"), str) else "string"
        spelled = re.search(rf"""\b{re.escape(name)}["']?\s*[=:]\s*(?:"([^"]*)"|'([^']*)'|([\w@./+-]*\w))""", text)
        value: Any = next(filter(None, spelled.groups()), "") if spelled else None
        if value is None and name in schema.get("required", ()):
            free = [word for word in targets if word not in strings(args)]
            is_target = kind in ("string", "array") and _TARGET.search(name)
            value = free[0] if is_target and free else _FILLERS.get(kind, "x")
        if isinstance(value, str) and kind in ("integer", "number"):
            value = (float if "." in value else int)(value) if re.fullmatch(r"\d{1,15}(?:\.\d+)?", value) else 1
        if value is not None:
            args[name] = [value] if kind == "array" and isinstance(value, str) else value
    return args
