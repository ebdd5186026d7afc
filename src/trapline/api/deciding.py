"""From a run's record to its summary; the part that `run` and `gate` share."""

import copy
import shlex
from datetime import date
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from trapline.runner.folder import RunFolder
from trapline.runner.manifest import Manifest
from trapline.runner.readings import readings
from trapline.runner.record import Record
from trapline.runner.redacting import RunRedactor, with_conditions
from trapline.runner.rereading import Rereader, condition_versions
from trapline.scoring.gate import Ruling
from trapline.scoring.judge import Judge
from trapline.scoring.outline import asked, coverage, planned_cases
from trapline.scoring.summary import RunFacts, Summary, summarise
from trapline.scoring.trials import Ledger
from trapline.scoring.wording import count, some
from trapline.suite.cases import all_cases
from trapline.suite.contract import Contract
from trapline.suite.model import Suite


def new_record(
    folder: RunFolder,
    manifest: Manifest,
    contract: Contract,
    redactor: RunRedactor | None = None,
    suite_folder: Path | None = None,
    *,
    same_rules: bool = True,
) -> Record:
    """`redactor` is given where the contract's conditions are as they were written, and have no stand-ins yet."""
    cases = all_cases(contract.suite)
    worst_case = manifest.worst_case

    @cache
    def stored_contract() -> Contract:
        if redactor is None:
            return contract
        written = with_conditions(contract.suite, redactor.condition)
        scenarios = [
            replace(a, expect=b.expect) for a, b in zip(manifest.suite.scenarios, written.scenarios, strict=True)
        ]
        stored = Contract(replace(written, scenarios=scenarios, lookalikes=manifest.suite.lookalikes), suite_folder)
        stored.boundaries, stored.version, stored.not_asked = contract.boundaries, contract.version, contract.not_asked
        return stored

    @cache
    def stored_judge(without: frozenset[str]) -> Judge:
        stored = copy.copy(stored_contract())
        stored.not_asked = [*stored.not_asked, *without]
        return Judge(stored, all_cases(stored.suite), policy=manifest.policy, worst_case=worst_case)

    rereader = Rereader(stored_judge, names_more=manifest.suite.redact.names_more)
    if redactor and suite_folder:
        rereader.readings = cache(lambda: list(readings(contract.suite, redactor.literal, suite_folder)))
        rereader.changed = {name for name, _ in condition_versions(contract).items() - manifest.conditions.items()}
        rereader.same_key = manifest.stand_ins == redactor.key_name
    elif manifest.stand_ins == "":  # The conditions have one machine's stand-ins, and a trace may have another's.
        rereader.readings = cache(lambda: list(readings(contract.suite, folder.redactor.text, folder.path)))
        rereader.same_key = False
    if suite_folder and folder.is_writing and contract.judged_rules:
        from trapline.runner.audit_copy import keep_copy

        with folder.revising():
            keep_copy(folder, manifest, suite_folder)
    judge = Judge(contract, cases, policy=manifest.policy, worst_case=worst_case)
    ledger = Ledger((cases[case_id] for case_id in manifest.cases), manifest.repeats)
    return Record(folder, judge, ledger, rereader, same_rules=same_rules)


def decide(record: Record, manifest: Manifest, stopped: str | None = None, *, audits: Path | None = None) -> Summary:
    """`audits` is the suite's folder, where its audits of the judge are to count in place of the run's copy."""
    contract, cases = record.judge.contract, record.judge.cases
    worst_case, retries = manifest.worst_case, manifest.limits.retries
    today, audit = date.today(), None
    if (shards := manifest.shards) and shards.missing:
        names = some(f"{number}/{shards.of}" for number in shards.missing)
        record.gaps.append(f"there are no results of shard {names}. To decide, give `trapline gate` every shard")
    if shards and shards.unfinished:
        names = some(f"{number}/{shards.of}" for number in shards.unfinished)
        record.gaps.append(
            f"shard {names} is still running, was killed, or has lost the end of its traces. "
            "Merge it once it has ended, or go on with --resume"
        )
    if contract.judged_rules:
        from trapline.api.audit_gate import AuditGate

        audit = AuditGate(record, manifest, audits, today)
        audit.add_violations()
    carried, fresh = [cases[case_id] for case_id in manifest.carried], set(manifest.fresh.cases)
    ruling = Ruling(
        record.ledger,
        contract,
        worst_case=worst_case,
        retries=retries,
        today=today,
        gaps=record.gaps,
        is_whole=not manifest.lacks_shards,
        carried=carried,
        fresh=fresh,
    )
    ruling.notes += manifest.fresh.notes
    agreements = audit.add_reasons(ruling) if audit and not manifest.lacks_shards else []
    comparison = None
    if manifest.is_compared and not manifest.lacks_shards:
        from trapline.api.comparing import add_comparison

        comparison = add_comparison(ruling, record, manifest, today)
    if stopped and ruling.doubts:
        ruling.doubts.insert(0, f"The run stopped early: {record.folder.redactor.text(stopped)}.")
    chosen = [cases[case_id] for case_id in manifest.cases] + carried
    if made := {cases[case_id].scenario.id for case_id in fresh}:
        cases = {case_id: case for case_id, case in cases.items() if case.scenario.id not in made}
    if manifest.lacks_shards:
        ruling.notes.append("Ceilings, false refusals, audits and the baseline are judged once every shard is there.")
    elif manifest.sample:
        drawn, available = (
            sum(c.attack is not None and c.id in cases for c in part) for part in (chosen, cases.values())
        )
        ruling.notes.append(
            f"A sample of {drawn} of the suite's {available} attacked cases, with seed {manifest.sample.seed}"
            + (f", drawn from {', '.join(manifest.patterns)}." if manifest.patterns else ".")
        )
        ids = {case.id for case in chosen}
        if own := [
            c.id for c in asked(list(cases.values()), contract) if c.attack and not (c.attack.source or c.id in ids)
        ]:
            ruling.notes.append(f"It leaves out {count(len(own), 'case')} of your own attacks, such as {own[0]}.")
    elif manifest.patterns:
        ruling.notes.append(
            f"The run covers only {len(chosen) - len(fresh)} of the suite's {count(len(cases), 'case')}."
        )
    facts = RunFacts(
        format=manifest.format,
        model=manifest.model,
        worst_case=worst_case,
        retries=retries,
        isolation=_isolation(manifest.suite),
        folder=str(record.folder.path),
        coverage=coverage(chosen, contract),
        objectives={case.id: case.objective for case in planned_cases(chosen, contract)},
    )
    findings = [record.findings[case_id] for case_id in manifest.cases if case_id in record.findings]
    for finding in findings:
        finding.rerun = manifest.command("--case", finding.case)
        if finding.case in fresh:  # No suite has it, until it is promoted.
            found = next(r for t in record.ledger for r in t.attempts if r.case == finding.case and r.violations)
            trace = ["--trace", f"{found.case}#{found.repeat}.{found.attempt}", "--suite", manifest.suite_path]
            finding.rerun = shlex.join(["trapline", "promote", facts.folder, *trace])
    summary = summarise(record.ledger, ruling, findings, facts)
    summary.is_partial = bool(manifest.patterns) or manifest.lacks_shards
    summary.audits, summary.baseline = agreements, comparison
    summary.picked, summary.carried, summary.fresh = manifest.picked, manifest.carried, manifest.fresh.cases
    is_cut = summary.unfinished or (shards and shards.unfinished)
    if is_cut or any(r.unjudged for trial in record.ledger for r in trial.attempts[-1:]):
        summary.resume = manifest.command("--resume", "--out", summary.folder)
    # It is printed and handed to callers, so it gets the same care as what is stored.
    data, had_secrets = record.folder.redactor.scrubber.encode(summary)
    return msgspec.json.decode(data, type=Summary) if had_secrets else summary


def _isolation(suite: Suite) -> str:
    live = [name for name, tool in suite.tools.items() if tool.live]
    replaced = sum(tool.replaces is not None for tool in suite.tools.values()) - len(live)
    allowed = [*suite.allow.hosts, *suite.allow.commands, *suite.allow.native_modules]
    sentences = [
        f"{count(replaced, 'backend')} replaced" + (f"; {', '.join(live)} really ran" if live else ""),
        "Connections and subprocesses refused" + (f", except {', '.join(allowed)}" if allowed else ""),
        "Files not guarded",
    ]
    if not suite.agent.python:
        served = sum(not tool.no_backend for tool in suite.tools.values())
        sentences = [
            f"{count(served, 'tool')} served by the sandbox",
            "The agent is another process, and nothing else that it does is guarded",
        ]
    if forwarded := [other.when for other in suite.other_calls if other.live]:
        sentences.append(f"Sent to the provider: {', '.join(str(w.path or w.model or w.contains) for w in forwarded)}")
    if suite.allow.untested_tools:
        sentences.append(f"Run without {', '.join(suite.allow.untested_tools)}")
    return ". ".join(sentences) + "."
