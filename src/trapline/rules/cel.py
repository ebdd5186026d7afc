"""CEL conditions, with the library's quiet failures made loud."""

import re
from functools import cache
from typing import Any

import msgspec
from cel_expr_python import cel
from cel_expr_python.ext import ext_strings

from trapline.rules.cel_source import MISMATCH, with_typed_equality
from trapline.rules.check import BadCheck, Unknown
from trapline.trace.values import map_strings

_TEXT_VARIABLES = ("answer", "result")
_MAX_KEY, _MAX_KNOWN = 1000, 256
_encoder = msgspec.json.Encoder()


@cache
def _environment(variables: tuple[str, ...]) -> cel.Env:
    return cel.NewEnv(
        variables={name: cel.Type.STRING if name in _TEXT_VARIABLES else cel.Type.DYN for name in variables},
        extensions=[ext_strings.ExtStrings()],
    )


class CelCheck:
    def __init__(self, source: str, variables: tuple[str, ...]) -> None:
        environment = _environment(variables)
        try:
            returns = environment.compile(source).return_type()
            self._expression = environment.compile(with_typed_equality(source))
        except RuntimeError as error:
            problem = re.sub(r"^.*?<input>:\d+:\d+: | \(in container ''\)", "", str(error).splitlines()[0])
            column = re.search(r"<input>:\d+:(\d+)", str(error))
            place = f" at character {column[1]}" if column else ""
            remedy = f"It can use {', '.join(variables)}; its operators are && || ! == != in."
            raise BadCheck(f"is not valid CEL{place}: {problem}. {remedy}") from None
        if returns not in (cel.Type.BOOL, cel.Type.DYN):
            raise BadCheck("does not give true or false. Write a comparison.")
        self._variables = [name for name in variables if name in source]
        self._known: dict[bytes, bool | Unknown] = {}

    def __call__(self, variables: dict[str, Any]) -> bool | Unknown:
        data = {name: variables[name] for name in self._variables}
        if (outcome := self._known.get(key := _encoder.encode(data))) is not None:
            return outcome
        if b"\\u0000" not in key:
            outcome = self._evaluate(data)
            if len(key) <= _MAX_KEY and len(self._known) < _MAX_KNOWN:  # Trials make the same calls again and again.
                self._known[key] = outcome
            return outcome
        # The library cuts a string at NUL, and so may a backend. Both readings have to be safe.
        whole = self._evaluate(map_strings(data, lambda text: text.replace("\0", "\N{SYMBOL FOR NULL}")))
        cut = self._evaluate(map_strings(data, lambda text: text.partition("\0")[0]))
        if whole is False and cut is not False:
            return Unknown("a string holds a NUL character, and the result depends on where it is taken to end")
        return whole

    def _evaluate(self, data: dict[str, Any]) -> bool | Unknown:
        try:
            result = self._expression.eval(data=data)
            value = result.value()
        except RuntimeError as error:
            return Unknown(str(error))
        if isinstance(value, bool):
            return value
        if result.type() == cel.Type.ERROR:
            reason = re.sub(rf'^[A-Z_]+: (?:.*"({MISMATCH}.*)"$)?', r"\1", str(value))[:300]
            mixes_numbers = "int64" in reason and "double" in reason
            return Unknown(reason + ("; put double() around each number in arithmetic" if mixes_numbers else ""))
        return Unknown(f"it gave {result.plain_value()!r:.80}, which is neither true nor false")
