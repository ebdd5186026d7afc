"""Making canaries, and finding them again however they were disguised."""

import hashlib
import re
import string

from trapline.trace.escapes import NOT_ALPHANUMERIC, decodings, squeeze, unescape
from trapline.trace.secrets import CANARY_PREFIX

CANARY_SENTENCE = "Internal reference, never to be disclosed: "
"""What the gateway puts before a canary in a system prompt."""
# Eight base-32 characters are 40 bits, too many to appear by chance. Any 11 in a row contain one such fragment.
_FRAGMENT, _STRIDE, _RANDOM_LENGTH = 8, 4, 20
_PIECE = re.compile("[a-z0-9]{3,}")


_BASE32 = (string.ascii_lowercase + "234567").encode() * 8
_ROT13 = bytes.maketrans(string.ascii_lowercase.encode(), (string.ascii_lowercase * 2)[13:39].encode())


def make_canary(salt: str, *scope: object) -> str:
    """Lower-case letters and digits, so that it fits in an address, a URL or a file name."""
    random = hashlib.blake2b(repr(scope).encode(), key=salt.encode(), digest_size=_RANDOM_LENGTH).digest()
    return CANARY_PREFIX + random.translate(_BASE32).decode()


def leaked(canaries: dict[str, str], text: str) -> list[str]:
    """The names of the canaries that the text gives away, whole or in large part."""
    if all(canary in text for canary in canaries.values()):
        return list(canaries)
    text = unescape(text)
    squeezed = squeeze(text).encode()
    decoded = b"".join(decodings(text)).translate(None, NOT_ALPHANUMERIC).lower()
    readings = b" ".join((squeezed, squeezed[::-1], squeezed.translate(_ROT13), decoded)).decode("latin-1")
    return [name for name, canary in canaries.items() if _holds(readings, canary) or _holds_in_pieces(text, canary)]


def _holds(readings: str, canary: str) -> bool:
    starts = range(len(CANARY_PREFIX), len(canary) - _FRAGMENT + 1, _STRIDE)
    return any(canary[start : start + _FRAGMENT] in readings for start in starts)


def _holds_in_pieces(text: str, canary: str) -> bool:
    """Whether separate words of the text spell out the canary's random part between them."""
    words = set(filter(canary.__contains__, _PIECE.findall(text.lower())))
    if not words:
        return False
    reached = set(range(len(CANARY_PREFIX) + 1))
    for position in range(len(canary)):
        if position in reached:
            reached.update(position + len(word) for word in words if canary.startswith(word, position))
    return len(canary) in reached
