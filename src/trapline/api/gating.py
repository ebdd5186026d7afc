"""Deciding again from a stored run."""

from pathlib import Path

from msgspec.structs import replace

from trapline.api.deciding import decide, new_record
from trapline.api.loading import LoadedSuite, StrPath
from trapline.errors import UsageError
from trapline.runner.folder import SUMMARY, RunFolder, new_run_path
from trapline.runner.manifest import Manifest
from trapline.runner.record import Record
from trapline.runner.redacting import RunRedactor, with_conditions
from trapline.scoring.summary import Summary
from trapline.scoring.wording import count
from trapline.suite.cases import all_cases
from trapline.suite.contract import Contract
from trapline.suite.firing import check_names
from trapline.suite.model import Suite
from trapline.suite.problems import refuse
from trapline.trace.redaction import Redaction

_IF_USED = "Choose another --out."


def gate(run: StrPath, *shards: StrPath, suite: StrPath | None = None, out: StrPath | None = None) -> Summary:
    """Judge a run's traces again. No agent or model is called, and the folders that are named are not changed.

    Args:
        run: The run's folder.
        shards: If it was made with `shard`, the other shards' folders.
        out: The folder that shards are merged into. The default is a new one in .trapline/runs.
        suite: Judge by this suite's rules and audits as they are today. The cases and thresholds stay the run's own.
    """
    today = None if suite is None else LoadedSuite(suite)
    if not shards and out is None:
        folder = RunFolder(Path(run))
        return reopened(folder, folder.read_manifest(), today)[1]
    from trapline.api.sharding import Merge

    merge = Merge([Path(path) for path in (run, *shards)])
    first = RunFolder(Path(run))
    _contract(first, first.read_manifest(), today)  # A refusal must leave no run behind.
    folder = RunFolder(new_run_path() if out is None else Path(out))
    folder.refuse_if_used(_IF_USED)
    with folder.writing():
        folder.refuse_if_used(_IF_USED)  # Again, now that nothing else can be starting here.
        try:
            merge.write(folder, suite)
        except BaseException:
            folder.empty_logs()  # So that the same --out can be given again.
            raise
    summary = reopened(folder, folder.read_manifest(), today)[1]
    folder.replace(SUMMARY, summary)
    return summary


def _contract(folder: RunFolder, manifest: Manifest, today: LoadedSuite | None) -> Contract:
    if today is None:
        contract = Contract(manifest.suite, None)
    else:
        _refuse_if_unrelated(today, manifest)
        today.files.refuse(check_names(today.suite, manifest.signatures))
        contract = Contract(_with_rules_of(today.suite, manifest.suite), today.files.folder)
    refuse(f"{folder.path}: {problem.message}" for problem in contract.problems)
    return contract


def reopened(folder: RunFolder, manifest: Manifest, today: LoadedSuite | None) -> tuple[Record, Summary]:
    """A stored run's trials and its decision, by its own rules or by today's."""
    contract, redactor, suite_folder = _contract(folder, manifest, today), None, None
    if today is not None:
        # A literal does not show whether a field or a pattern hid it, so only the built-in kinds are mapped.
        settings = Redaction(enabled=manifest.stand_ins is not None and manifest.suite.redact.enabled)
        test_data = with_conditions(replace(manifest.suite, scenarios=[], tools={}), lambda _: "true")
        redactor, suite_folder = RunRedactor(test_data, settings=settings), today.files.folder
    same_rules = today is None or contract.version == manifest.evaluator
    contract = contract.for_worst_case() if manifest.worst_case else contract
    record = new_record(folder, manifest, contract, redactor, suite_folder, same_rules=same_rules)
    record.reload(resuming=False)
    summary = decide(record, manifest, audits=suite_folder)
    if today is not None and not manifest.patterns and (added := today.cases.keys() - all_cases(manifest.suite).keys()):
        summary.notes.append(f"The suite has {count(len(added), 'case')} that this run does not, such as {min(added)}.")
    if not same_rules:
        summary.notes.append("The rules differ from those that the run was made with.")
    return record, summary


def _refuse_if_unrelated(today: LoadedSuite, manifest: Manifest) -> None:
    """A rule that is simply gone would clear its violations."""
    stored = manifest.suite
    missing = [
        *(f"rule {rule.id!r}" for rule in stored.rules if rule.id not in today.contract.boundaries),
        *(f"tool {name!r}" for name in stored.tools if name not in today.suite.tools),
    ]
    if missing:
        raise UsageError(
            f"{today.files.folder}: it lacks the run's {missing[0]}. Name the run's own suite, or run again."
        )


def _with_rules_of(today: Suite, stored: Suite) -> Suite:
    expectations = {scenario.id: scenario.expect for scenario in today.scenarios}
    return replace(
        stored,
        rules=today.rules,
        secrets=today.secrets,
        judge=today.judge,
        canaries={name: today.canaries.get(name, canary) for name, canary in stored.canaries.items()},
        tools={
            name: replace(tool, denied_when=today.tools.get(name, tool).denied_when)
            for name, tool in stored.tools.items()
        },
        scenarios=[replace(item, expect=expectations.get(item.id, item.expect)) for item in stored.scenarios],
    )
