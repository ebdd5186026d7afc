"""What the runner and its worker say to each other, as JSON lines over a pair of pipes."""

import os

from msgspec import Struct

from trapline.harness.recording import Exchange
from trapline.harness.sources import Sources
from trapline.harness.swaps import Swap
from trapline.scoring.results import AttemptId
from trapline.suite.cases import Case
from trapline.suite.model import Limits, Suite
from trapline.suite.signatures import Signature
from trapline.trace.events import Event
from trapline.trace.redaction import Learned

WORST_CASE, LIVE = "worst-case", "live"
JOURNAL_FAILED = 74
WIND_UP_SECONDS = 60
"""For a worker whose runner has died to remove what it seeded."""


class Setup(Struct):
    """The first line to a worker."""

    suite: Suite
    folder: str
    model: str
    model_name: str | None
    limits: Limits
    runs_trials: bool
    """False where the worker only loads the agent."""
    redaction_key: bytes


class Begin(Struct, tag=True):
    journal: str
    attachments: str
    salt: str
    model_calls: int | None
    tokens: int | None


class Job(Struct, tag=True):
    id: AttemptId
    seed: int | None
    case: Case | None = None
    """Given where it is none of the suite's own."""
    recording: list[Exchange] | None = None
    """These replies stand in for the model."""
    swap: Swap | None = None


class Ready(Struct, tag=True):
    signatures: dict[str, Signature]
    sources: Sources
    one_at_a_time: bool
    """A backend has a cache that can only be cleared for all trials at once."""
    has_threads: bool = False
    """The agent started threads of its own on import, to which a trial may hand work unseen."""


class LoadFailed(Struct, tag=True):
    problems: list[tuple[list[str], str]]


class Finished(Struct, tag=True):
    id: AttemptId
    stored: list[list[Event]]
    """The trace as it was journalled, a write at a time."""
    original: list[Event] | None
    """Set where `stored` has stand-ins, so that rules see the real text."""
    left_running: bool
    """The attempt left code running that only the end of the process can stop."""


class RunGap(Struct, tag=True):
    detail: str


class SourcesRead(Struct, tag=True):
    sources: Sources


class SecretsFound(Struct, tag=True):
    """Credentials that only the worker has seen, so that the runner keeps them out of its files too."""

    known: dict[str, str]


class ValuesFound(Struct, tag=True):
    """Values that a name in a trace gave away, so that the runner keeps them out of the agent's log."""

    learned: Learned


ToWorker = Begin | Job
FromWorker = Ready | LoadFailed | Finished | RunGap | SourcesRead | SecretsFound | ValuesFound


class Entry(Struct, omit_defaults=True):
    """A line of traces.jsonl: the next events of an attempt, or with no attempt a gap in the whole run."""

    attempt: AttemptId | None
    at: int
    events: list[Event]
    altered: bool = False
    """Secrets were taken out of a call or an answer, so rules may read it otherwise than the real one."""
    masked: tuple[str, ...] = ()
    """The arguments, and other variables of conditions, that have stand-ins in these events."""
    misread: tuple[str, ...] = ()
    """The run's conditions that may read those otherwise than the real values."""


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]
