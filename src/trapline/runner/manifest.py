"""What a run is of: the contents of its run.json."""

import shlex

import msgspec
from msgspec import Struct

from trapline.harness.sources import Sources
from trapline.runner.messages import WORST_CASE
from trapline.runner.shards import Shards
from trapline.suite.model import Limits, Sample, Suite
from trapline.suite.signatures import Signature

FORMAT_VERSION = 1


class Fresh(Struct):
    """The cases that were made from production traces, for this run alone."""

    cases: list[str] = []
    notes: list[str] = []


class Manifest(Struct, kw_only=True):
    """Everything that was fixed before the first trial."""

    format: int = FORMAT_VERSION
    started: str
    suite_path: str
    suite_folder: str = ""
    """The suite's file or folder, from the run's own."""
    suite_version: str
    evaluator: str
    policy: str
    model: str
    model_name: str | None
    repeats: int
    patterns: list[str]
    sample: Sample | None = None
    cases: list[str]
    limits: Limits
    salt: str
    sources: Sources
    signatures: dict[str, Signature]
    suite: Suite
    """With the same stand-ins as the traces."""
    conditions: dict[str, str] = {}
    """The version of each rule and each `expect`, as it was written."""
    stand_ins: str | None = None
    """Tells the key that they were made with from another. Empty if there were several."""
    is_compared: bool = False
    """The folder holds what the run is compared with."""
    setup: dict[str, str] = {}
    declared: dict[str, str] = {}
    """Sources that count whether or not the agent is seen to read them."""
    picked: dict[str, str] | None = None
    """With --changed, why each case is run."""
    carried: list[str] = []
    fresh: Fresh = msgspec.field(default_factory=Fresh)
    shards: Shards | None = None

    @property
    def worst_case(self) -> bool:
        return self.model == WORST_CASE

    @property
    def lacks_shards(self) -> bool:
        return bool(self.shards and self.shards.missing)

    @property
    def is_full(self) -> bool:
        """Whether it plans no less than a run with no options."""
        usual = self.suite.sample
        is_small = self.sample is not None and (usual is None or self.sample.cases < usual.cases)
        return not (self.patterns or self.carried or self.lacks_shards or is_small)

    def command(self, *options: str) -> str:
        """The command line that runs the same suite on the same model."""
        words = ["trapline", "run", self.suite_path]
        if not self.worst_case:
            words += ["--model", self.model]
        if self.model_name:
            words += ["--model-name", self.model_name]
        if self.repeats != (1 if self.worst_case else self.suite.repeats):
            words += ["--repeats", str(self.repeats)]
        return shlex.join([*words, *options])
