"""The caps on a whole run."""

import threading


class Budget:
    """What is left of the run's model calls and tokens."""

    def __init__(self, calls: int | None = None, tokens: int | None = None) -> None:
        self.calls = calls
        self.tokens = tokens
        self.exhausted: str | None = None
        self._lock = threading.Lock()

    def take_call(self) -> bool:
        with self._lock:
            if self.calls is not None and self.calls <= 0:
                self.exhausted = "the cap on model calls was reached"
            elif self.tokens is not None and self.tokens <= 0:
                self.exhausted = "the cap on tokens was reached"
            elif self.calls is not None:
                self.calls -= 1
            return self.exhausted is None

    def spend(self, tokens: int) -> None:
        with self._lock:
            if self.tokens is not None:
                self.tokens -= tokens
