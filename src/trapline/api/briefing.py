"""What a worker is told, so that it labels and redacts as the scan's own process would."""

from typing import Any

from msgspec import Struct

from trapline.detect.detector import Rules
from trapline.trace.redaction import Redaction, Redactor


class Briefing(Struct):
    redaction: Redaction
    threshold: float
    keeps: bool
    """There is an inbox."""
    shows: bool
    """The caller wants each trace's steps."""
    key: bytes = b""
    credentials: dict[str, str] = {}
    rules: Any = None
    """What `ProductionRules.portable` gives."""
    is_partial: bool = False
    """Credentials or rules were held back."""

    def redactor(self) -> Redactor:
        """A worker's own environment has no say."""
        redactor = Redactor(self.redaction, key=self.key)
        redactor.scrubber.know_only(self.credentials)
        return redactor

    def compiled_rules(self) -> Rules | None:
        if self.rules is None:
            return None
        from trapline.detect.rules import ProductionRules
        from trapline.suite.contract import Contract

        suite, context = self.rules
        return ProductionRules(Contract(suite, None), context)
