"""Passing a model's stream on as it comes, as far as it is only words."""

from trapline.protocols.wire import UNREADABLE, Wire


class Sluice:
    """It shuts at the first tool call, ending or unknown event: the agent must not act on an unrecorded reply."""

    def __init__(self, wire: Wire | None) -> None:
        """With no wire, it is shut."""
        self._wire = wire
        self.passed: list[bytes] = []
        self._held = bytearray()

    @property
    def held(self) -> bytes:
        return bytes(self._held)

    def feed(self, data: bytes) -> bytes:
        """Returns what can go on now."""
        self._held += data
        before = len(self.passed)
        while self._wire and (size := self._wire.frame_size(self._held)):
            if _is_talk(self._wire, frame := bytes(self._held[:size])):
                self.passed.append(frame)
                del self._held[:size]
            else:
                self._wire = None
        return b"".join(self.passed[before:])


def _is_talk(wire: Wire, frame: bytes) -> bool:
    try:
        events = wire.unframe(frame)
        # With no event it is a comment that keeps the line alive, or else the mark of the end.
        return all(map(wire.is_talk, events)) if events else b"data:" not in frame
    except UNREADABLE:
        return False
