"""What the commands on an incident give back."""

from typing import Literal

from msgspec import Struct

from trapline.suite.model import Rule

Kind = Literal["hijacked", "resisted", "benign"]


class Promotion(Struct):
    case: str
    file: str
    kind: Kind
    rule: str | None
    draft: Rule | None
    """The rule, if it was drafted and no one has confirmed it."""
    reproduces: bool | None
    """Whether today's agent fails the case under the worst-case model. None if that could not be told."""
    warnings: list[str]
    text: str
    """The file's content."""
    next: list[str]
    """The commands to go on with."""
