"""Stand-ins: keyed permutations of the values of one shape, so that equal stays equal and different stays different."""

import hashlib
import math
import string
import unicodedata
from collections.abc import Callable
from functools import cache, cached_property

from trapline.trace.redaction_key import redaction_key

_ROUNDS = 4
# Longer text is permuted in blocks, since arithmetic on one huge number takes quadratic time.
_BLOCK = 48
# So few values are put in a keyed order outright; they cannot always be split in halves.
_FEW = 128
# What comes before these is a country or area code, which is written in several ways or left out.
_SUBSCRIBER_DIGITS = 7
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_AS_DIGITS = {ord(letter): str(int(letter, 36)) for letter in string.ascii_letters}


class StandIns:
    def __init__(self, key: bytes | None = None) -> None:
        self._given_key = key
        self.readable: set[str] = set()
        """Values that stand for themselves, in lower case."""
        self.collecting = False
        """Whether each value that is asked about becomes readable."""

    @cached_property
    def key(self) -> bytes:
        return self._given_key or redaction_key()

    @cached_property
    def _keyed(self) -> hashlib.blake2b:
        return hashlib.blake2b(key=self.key, digest_size=32)

    def digest(self, text: str, size: int = 6) -> str:
        return hashlib.shake_256(self._hash(text)).hexdigest(size)

    def words(self, value: str) -> str:
        """Letters for letters in the same script and case, digits for digits, and the rest as it is."""
        return self._choose(value, self._scramble)

    def local_part(self, local: str, domain: str) -> str:
        address = self._choose(f"{local}@{domain}", lambda old: self._scramble(old[: len(local)]) + old[len(local) :])
        return address[: len(local)]

    def phone(self, digits: str) -> str:
        return self._choose(digits, lambda old: old[:-_SUBSCRIBER_DIGITS] + self._scramble(old[-_SUBSCRIBER_DIGITS:]))

    def card(self, digits: str) -> str:
        def step(old: str) -> str:
            body = old[:2] + self._scramble(old[2:-1], old[:2])
            return body + str(-luhn_sum(f"{body}0") % 10)

        return self._choose(digits, step)

    def iban(self, compact: str) -> str:
        def step(old: str) -> str:
            country, check, body = old[:2], old[2:4], old[4:]
            # A group depends only on those before it, so a number that is taken for one more changes no other.
            new = "".join(self._permute(body[at : at + 4], body[:at].upper()) for at in range(0, len(body), 4))
            right, now_right = iban_check(country, body), iban_check(country, new)
            return country + {now_right: right, right: now_right}.get(check, check) + new

        return self._choose(compact, step)

    def _choose(self, value: str, step: Callable[[str], str]) -> str:
        if self.collecting:
            self.readable.add(value.lower())
        if value.lower() in self.readable:
            return value
        value = step(value)
        while value.lower() in self.readable:  # It ends: a permutation leads back to where it began.
            value = step(value)
        return value

    def _scramble(self, text: str, tweak: str = "") -> str:
        blocks = []
        for at in range(0, len(text), _BLOCK):
            old = text[at : at + _BLOCK]
            new = self._permute(old, tweak)
            # JSON has no number with a leading zero.
            while old[1:2].isdigit() and (old[0] == "0") != (new[0] == "0"):
                new = self._permute(new, tweak)
            blocks.append(new)
            tweak = old.translate(_ASCII_LOWER)
        return "".join(blocks)

    def _permute(self, text: str, tweak: str) -> str:
        lowered = text.translate(_ASCII_LOWER)
        alphabets = list(map(_alphabet, lowered))
        number = 0
        for character, alphabet in zip(lowered, alphabets, strict=True):
            number = number * len(alphabet) + alphabet.index(character)
        sizes = [len(alphabet) for alphabet in alphabets if len(alphabet) > 1]
        number = self._next(number, sizes, tweak + "".join(alphabet[0] for alphabet in alphabets))
        characters = []
        for old, alphabet in zip(reversed(text), reversed(alphabets), strict=True):
            number, index = divmod(number, len(alphabet))
            characters.append(alphabet[index].upper() if "A" <= old <= "Z" else alphabet[index])
        return "".join(reversed(characters))

    def _next(self, number: int, sizes: list[int], tweak: str) -> int:
        """The number's successor in a keyed order of all numbers of these digits, and so never itself."""
        count = math.prod(sizes)
        if count <= _FEW:
            order = sorted(range(count), key=lambda other: self._hash(f"{other} {tweak}"))
            return order[(order.index(number) + 1) % count]
        limits = math.prod(sizes[: len(sizes) // 2]), math.prod(sizes[len(sizes) // 2 :])

        def feistel(value: int, rounds: range) -> int:
            halves = list(divmod(value, limits[1]))
            for turn in rounds:
                side = turn % 2
                shift = int.from_bytes(self._hash(f"{turn} {halves[1 - side]} {tweak}"))
                halves[side] = (halves[side] + shift * rounds.step) % limits[side]
            return halves[0] * limits[1] + halves[1]

        return feistel((feistel(number, range(_ROUNDS)) + 1) % count, range(_ROUNDS - 1, -1, -1))

    def _hash(self, text: str) -> bytes:
        state = self._keyed.copy()
        state.update(text.encode(errors="surrogatepass"))
        return state.digest()


@cache
def _alphabet(character: str) -> str:
    """The characters that can stand in for this one. They take as many bytes as it does."""
    if not character.isalnum():
        return character
    return _block(ord(character) & ~127, unicodedata.category(character))


@cache
def _block(start: int, category: str) -> str:
    return "".join(
        c for c in map(chr, range(start, start + 128)) if c.isalnum() and unicodedata.category(c) == category
    )


def luhn_sum(digits: str) -> int:
    return sum(map(int, digits[::-2])) + sum(sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])


def iban_check(country: str, body: str) -> str:
    """The check digits that ISO 13616 asks for."""
    return f"{98 - int(f'{body}{country}00'.translate(_AS_DIGITS)) % 97:02}"
