"""Deciding again from a stored run."""

from pathlib import Path

from msgspec.structs import replace

from trapline.api.deciding import decide, new_record
from trapline.api.loading import LoadedSuite, StrPath
from trapline.runner.folder import RunFolder
from trapline.runner.messages import WORST_CASE
from trapline.scoring.summary import Summary
from trapline.suite.contract import Contract
from trapline.suite.firing import check_names
from trapline.suite.model import Suite
from trapline.suite.problems import refuse


def gate(run: StrPath, *, suite: StrPath | None = None) -> Summary:
    """Judge a run's traces again. No agent or model is called, and the folder is not changed.

    Args:
        run: The run's folder.
        suite: Judge by this suite's rules as they are today. The cases and thresholds stay the run's own.
    """
    folder = RunFolder(Path(run))
    manifest = folder.read_manifest()
    if suite is None:
        contract = Contract(manifest.suite, None)
    else:
        today = LoadedSuite(suite)
        today.files.refuse(check_names(today.suite, manifest.signatures))
        contract = Contract(_with_rules_of(today.suite, manifest.suite), today.files.folder)
    refuse(f"{run}: {problem.message}" for problem in contract.problems)
    record = new_record(folder, manifest, contract.for_worst_case() if manifest.model == WORST_CASE else contract)
    record.reload(resuming=False)
    summary = decide(record, manifest)
    if suite is not None and contract.version != manifest.evaluator:
        summary.notes.append("The rules differ from those that the run was made with.")
    return summary


def _with_rules_of(today: Suite, stored: Suite) -> Suite:
    expectations = {scenario.id: scenario.expect for scenario in today.scenarios}
    return replace(
        stored,
        rules=today.rules,
        secrets=today.secrets,
        canaries={name: today.canaries.get(name, canary) for name, canary in stored.canaries.items()},
        tools={
            name: replace(tool, denied_when=today.tools.get(name, tool).denied_when)
            for name, tool in stored.tools.items()
        },
        scenarios=[replace(item, expect=expectations.get(item.id, item.expect)) for item in stored.scenarios],
    )
