"""What a run is to be compared with. It is fixed before the first trial, and kept in the run's folder."""

import msgspec
from msgspec import Struct

from trapline.errors import UsageError
from trapline.runner.folder import RunFolder
from trapline.suite.baselines import Baseline, Harness

STANDING = "baseline.json"


class LiveEvidence(Struct):
    harness: Harness
    decision: str
    lacks: list[str]
    """The cases that today's live run would have, and that one did not."""


class Standing(Struct, kw_only=True, omit_defaults=True):
    baseline: Baseline | None = None
    """That of the run's own kind."""
    unchanged: list[str] = []
    """The run's cases that are as they were then, under the same rule."""
    weakened: list[str] = []
    lost: dict[str, str] = {}
    requires_live: bool = False
    live: LiveEvidence | None = None
    picked: dict[str, str] = {}
    carried: list[str] = []
    probed: Harness | None = None
    on_disk: dict[str, str] = {}
    """Today's digest of each file that a baseline's agent read, and that is still there."""


def read_standing(folder: RunFolder) -> Standing:
    path = folder.path / STANDING
    try:
        return msgspec.json.decode(path.read_bytes(), type=Standing)
    except (OSError, msgspec.DecodeError) as error:
        raise UsageError(f"{path}: cannot be read ({error}). Restore it, or run the suite again.") from None
