"""Keeping sensitive values out of everything that is stored."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Any

import msgspec
from msgspec import Struct

from trapline.errors import UsageError
from trapline.trace.addresses import Addresses
from trapline.trace.digits import Numbers, Told
from trapline.trace.echoes import Echoes
from trapline.trace.json_strings import Span
from trapline.trace.named import Named, Phrases
from trapline.trace.own_fields import OWN_FIELDS, own_strings
from trapline.trace.secrets import FOLD, NEVER_CHANGED, Scrubber
from trapline.trace.spelling import Spelling
from trapline.trace.stand_ins import StandIns
from trapline.trace.values import plain

_encode = msgspec.json.Encoder().encode


class Redaction(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """What is replaced by stand-ins, beside keys, e-mail addresses, and phone, card and bank numbers."""

    enabled: bool = True
    fields: list[str] = []
    patterns: list[str] = []
    presidio: bool = False

    @property
    def names_more(self) -> bool:
        return self.enabled and bool(self.fields or self.patterns or self.presidio)


class Learned(Struct):
    """What a `Seen` holds, as plain data."""

    numbers: Told
    named: list[str]
    credentials: dict[str, str]


class Seen:
    """Values that were known by their field or the words beside them, and are then hidden wherever they occur."""

    def __init__(self, earlier: "Seen | None" = None) -> None:
        self.numbers: Told = dict(earlier.numbers) if earlier else {}
        self.named: Phrases = Phrases(earlier.named.values if earlier else ())
        self.credentials = Echoes()
        self.scrubbed = False
        """Whether a credential has been taken out of this trace."""
        for value, stand_in in earlier.credentials.values.items() if earlier else ():
            self.credentials.add(value, stand_in)

    @property
    def count(self) -> int:
        return len(self.numbers) + len(self.named.values) + len(self.credentials.values)

    def beyond(self, other: "Seen") -> Learned:
        return Learned(
            {old: new for old, new in self.numbers.items() if old not in other.numbers},
            [value for value in self.named.values if value not in other.named.values],
            {old: new for old, new in self.credentials.values.items() if old not in other.credentials.values},
        )

    def add(self, learned: Learned) -> None:
        self.numbers.update(learned.numbers)
        for value in learned.named:
            self.named.add(value)
        for value, stand_in in learned.credentials.items():
            self.credentials.add(value, stand_in)


class Redactor:
    """Replaces sensitive values by stand-ins. Redact a value once: a stand-in looks real, and would get its own."""

    def __init__(self, settings: Redaction | None = None, *, key: bytes | None = None) -> None:
        self.settings = settings = settings or Redaction()
        self.stand_ins = StandIns(key)
        self.scrubber = Scrubber(os.environ, self.stand_ins)
        """The first stage, for credentials. It alone knows its own stand-ins, and can be applied again."""
        self._addresses, self._numbers = Addresses(self.stand_ins), Numbers(self.stand_ins)
        finders = list(map(_finder, settings.patterns))
        if settings.presidio and settings.enabled:
            from trapline.trace.people import name_finder

            finders.append(name_finder())
        self._named = Named(settings.fields, finders, self.stand_ins) if settings.names_more else None

    def leave_readable(self, value: Any) -> None:
        """From now on, whatever is found in this value stands for itself, unless it is a credential."""
        for collecting in (True, False):
            self.stand_ins.collecting = collecting
            self._addresses, self._numbers = Addresses(self.stand_ins), Numbers(self.stand_ins)  # They remember.
            if collecting:
                self.encode(value)

    def new_trace(self) -> Seen:
        return Seen()

    def text(self, text: str, seen: Seen | None = None) -> str:
        data, changed = self.encode(plain(text), seen)
        return msgspec.json.decode(data, type=str) if changed else text

    def encode(self, value: Any, seen: Seen | None = None, own: Collection[str] = OWN_FIELDS) -> tuple[bytes, bool]:
        """The value as JSON without its sensitive values, and whether there were any.

        Args:
            seen: Shared by the calls that redact the parts of one trace.
            own: The fields of Structs that the user's fields and patterns do not reach.
        """
        original = data = _encode(value)
        if not self.settings.enabled:
            return data, False
        data, folded = self._without_credentials(value, data, seen, own)
        data = self._without_personal_data(value, data, folded, seen, own)
        return data, data != original

    def _without_credentials(
        self, value: Any, original: bytes, seen: Seen | None, own: Collection[str]
    ) -> tuple[bytes, bytes]:
        """The JSON, and the same folded."""
        echoes, folded = seen.credentials if seen else Echoes(), original.translate(FOLD)
        data = self.scrubber.scrub(original, folded, echoes)
        if seen and data is not original:
            seen.scrubbed = True
        if echoes.values:
            # Hostile text can call anything a password, also the name of a tool or a kind of event.
            names = cache(lambda: set(own_strings(value, own)))
            data = echoes.hide(data, NEVER_CHANGED, lambda text: "\n" not in text and text in names())
        return data, folded if data == original else data.translate(FOLD)

    def _without_personal_data(
        self, value: Any, data: bytes, folded: bytes, seen: Seen | None, own: Collection[str]
    ) -> bytes:
        # Addresses come last, and so win where a local part is a number.
        numbers = list(self._numbers.edits(data, folded, seen.numbers if seen else {}))
        addresses = list(self._addresses.edits(data))
        if numbers or addresses:
            changed = memoryview(bytearray(data))
            for end, new in numbers + addresses:
                changed[end - len(new) : end] = new
            data = bytes(changed)
        if self._named is None:
            return data
        stand_ins = {new for _, new in numbers} | {new + b"@" for _, new in addresses}
        made = Phrases(Spelling(new.decode()).plain for new in stand_ins)
        before = msgspec.json.decode(data)
        after = self._named.hide(value, before, made, seen.named if seen else Phrases(), own)
        return data if after == before else _encode(after)


def _finder(source: str) -> Callable[[str], Iterable[Span]]:
    try:
        compiled = re.compile(source)
    except (re.error, OverflowError, RecursionError) as error:
        raise UsageError(f"The pattern {source!r} is no regular expression ({error}). Correct it.") from None
    return lambda text: (match.span() for match in compiled.finditer(text))
