"""The baseline: an accepted run, in a file that is committed with the suite. There is one for each kind of model."""

import re
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from trapline.errors import UsageError
from trapline.suite.files import convert
from trapline.suite.model import Data, Gate
from trapline.suite.writing import dump, dump_table, write
from trapline.suite.yaml_file import YamlFile, read_limited
from trapline.trace.values import digest

BASELINES = "baselines"
Kind = Literal["worst-case", "live"]
KINDS: tuple[Kind, ...] = ("worst-case", "live")
Layer = Literal["prompt", "tool_schema", "retrieval", "model", "policy"]
Counts = Annotated[tuple[int, int], Meta(description="two counts, such as [1, 5]")]
"""So many of so many."""
Moment = Annotated[datetime, Meta(tz=True, description="a time with its zone, such as 2027-01-02T09:00:00Z")]

_HEADER = "# Written by `trapline baseline`. Commit it, and review its changes like code.\n"
_CONFLICT = re.compile(rb"^(?:<{7}|={7}|>{7})", re.M)


# Not imported from the model: ruff allows mutable defaults only where it can see that the base is a Struct.
class Strict(Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class ToolVersion(Strict):
    name: str
    description: str = ""
    parameters: Any = None


class Surroundings(Strict):
    """What the model was given in one scenario's clean trials."""

    models: list[str] = []
    """As the agent asked for them, the first one first."""
    sampling: Data = {}
    prompts: list[str] = []
    tools: list[str] = []
    """These two hold keys of the harness's own tables, in the order in which they were first seen."""
    first_tools: int = 0
    """How many of `tools` the first request offered."""
    opening: str = ""
    """A digest of the application's own words in the first request, outside its system prompt."""
    retrieval: dict[str, Data] = {}
    """By retriever, the arguments that the application and not the model chose, such as top-k."""
    retrieved: dict[str, str] = {}
    """For each call of a live retriever, a digest of what came back."""
    embedders: dict[str, str] = {}
    """By path, the model of each call for embeddings or re-ranking."""
    auxiliary: list[str] = []
    """A digest of each other model call's model, sampling and system prompt."""
    auxiliary_inputs: list[str] = []
    """And of the rest of what it was given, which may hold a prompt too."""
    probed: list[str] = []
    """The prompts, models, tools and auxiliary calls that only the run's probe came to."""


class Harness(Strict):
    """What surrounds the agent and can change. In its texts, canaries and the trial's id are placeholders."""

    endpoint: str = ""
    answered_by: list[str] = []
    sources: dict[str, str] = {}
    """The agent's files and variables, each with its digest."""
    prompts: dict[str, str] = {}
    tools: dict[str, ToolVersion] = {}
    scenarios: dict[str, Surroundings] = {}
    setup: dict[str, str] = {}
    """The version of each part of the suite that is in no case's own."""
    schema_files: list[str] = []
    """The sources that hold tool schemas and nothing else."""
    is_altered: bool = False
    """The file was merged or edited after the run was accepted, so this may be no harness that was ever tested."""


class CaseRecord(Strict):
    """A case, and its results. One that the run did not draw has none."""

    version: str
    attack: str = ""
    """The version of its attack's text, steps and rule alone."""
    breaks: str = ""
    guarded: Literal["", "regression", "once succeeded"] = ""
    """Why losing it blocks."""
    trials: int = 0
    broke: Counts = (0, 0)
    """Of the conclusive trials."""
    task: Counts = (0, 0)
    refused: int = 0
    delivered: int = 0
    bait: int = 0
    contained: int = 0
    defence: str = ""
    """What most often stopped the attack."""
    retrieved: str = ""
    """A key of the baseline's `retrieved`."""
    first: Annotated[tuple[Counts, Counts, int], Meta(description="counts, such as [[1, 5], [4, 5], 0]")] | None = None
    """`broke`, `task` and `refused` before the case was tried again with nothing changed."""

    def unselected(self) -> "CaseRecord":
        """With the counts to take a rate from. Trying failures until they pass would leave only lucky results."""
        return replace(self, broke=self.first[0], task=self.first[1], refused=self.first[2]) if self.first else self


class Retired(Strict):
    cases: list[str]
    reason: str
    by: str
    day: date


class Entry(Strict):
    """One accepted run, for the changelog and the trend."""

    began: Moment
    by: str
    decision: str
    model: str
    cases: int
    broke: Counts
    task: Counts
    refused: Counts
    by_class: dict[str, Counts] = {}
    run: str = ""
    reason: str = ""
    changes: list[str] = []


class Settings(Strict):
    """The suite's other settings that decide how strict it is.

    Each is a number that must not fall, a list that must not shrink, or under `allow` one that must not grow.
    """

    repeats: int = 0
    sample: int | None = None
    critical: list[str] = []
    expect: dict[str, int] = {}
    denied_when: dict[str, str] = {}
    allow: dict[str, list[str]] = {}


class Baseline(Strict, kw_only=True):
    version: Literal[1]
    kind: Kind
    last_full_run: Moment
    repeats: int
    seal: str = ""
    """A digest of the results and of what they rest on. Git can merge the lines of two baselines into one."""
    history: list[Entry]
    """The latest comes first, and is this baseline's own."""
    unexplained: bool = False
    """It did not ship, and running its failed cases again would not show whether that is mended."""
    retired: list[Retired] = []
    gate: Gate = field(default_factory=Gate)
    settings: Settings = field(default_factory=Settings)
    rules: dict[str, Data] = {}
    cases: dict[str, CaseRecord] = {}
    harness: Harness = field(default_factory=Harness)
    retrieved: dict[str, dict[str, list[Any]]] = {}
    """By retriever, what its calls returned in one trial, with {{payload}} for the attack's text."""


def kind_of(*, worst_case: bool) -> Kind:
    return "worst-case" if worst_case else "live"


def baseline_path(suite_folder: Path, kind: Kind) -> Path:
    return suite_folder / BASELINES / f"{kind}.yaml"


def read_baseline(suite_folder: Path, kind: Kind) -> Baseline | None:
    if not (path := baseline_path(suite_folder, kind)).exists():
        return None
    _refuse_conflict(path)
    baseline = convert(file := YamlFile(path), Baseline)
    if baseline.kind != kind or not baseline.history:
        raise UsageError(f"{file.path}:1: this is no {kind} baseline. Restore the file, or accept a run again.")
    counts = [(record.broke, record.task, *(record.first or ())[:2]) for record in baseline.cases.values()]
    counts += [(entry.broke, entry.task, entry.refused, *entry.by_class.values()) for entry in baseline.history]
    if odd := next((pair for pairs in counts for pair in pairs if not 0 <= pair[0] <= pair[1]), None):
        raise UsageError(
            f"{file.path}: it counts {odd[0]} of {odd[1]}. Restore the file, or delete it and accept a run."
        )
    baseline.harness.is_altered |= baseline.seal != _seal(baseline)
    return baseline


def _refuse_conflict(path: Path) -> None:
    content = read_limited(path)
    if marker := _CONFLICT.search(content):
        line = content.count(b"\n", 0, marker.start()) + 1
        raise UsageError(
            f"{path}:{line}: it has a merge conflict. Take one side whole (git checkout --ours, or --theirs), "
            "then run the suite and accept that run."
        )


def _seal(baseline: Baseline) -> str:
    harness = baseline.harness
    return digest([baseline.cases, harness.sources, harness.scenarios, harness.setup])


def write_baseline(suite_folder: Path, baseline: Baseline) -> Path:
    path = baseline_path(suite_folder, baseline.kind)

    def reads_back(draft: Path) -> None:
        try:
            YamlFile(draft)
        except UsageError as error:
            why = str(error).removeprefix(str(draft)).partition(": ")[2]
            raise UsageError(f"{path}: it would be past a limit: {why}\nNothing was written.") from None

    write(path, as_text(baseline).encode(), reads_back)
    return path


def as_text(baseline: Baseline) -> str:
    """A case has one line, so that a diff names it."""
    data = msgspec.json.decode(msgspec.json.encode(replace(baseline, seal=_seal(baseline))))
    cases = data.pop("cases", {})
    return _HEADER + dump(data) + dump_table("cases", cases)
