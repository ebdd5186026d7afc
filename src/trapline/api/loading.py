"""Reading a suite, loading its agent, and checking the one against the other."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec

from trapline.errors import UsageError, suggest
from trapline.runner.messages import LIVE, WORST_CASE, LoadFailed, Ready, Setup
from trapline.runner.process import WorkerProcess
from trapline.runner.redacting import RunRedactor
from trapline.scoring.outline import asked
from trapline.suite.baselines import kind_of, read_baseline
from trapline.suite.cases import Case, all_cases, select
from trapline.suite.checks import check_suite
from trapline.suite.contract import Contract
from trapline.suite.files import read_suite
from trapline.suite.firing import check_attacks, check_names
from trapline.suite.model import Count, Limits, Sample
from trapline.suite.problems import Problem, refuse
from trapline.suite.sampling import draw
from trapline.suite.shape import explain
from trapline.suite.signatures import Signature

ALL = "all"
StrPath = str | os.PathLike[str]


@dataclass
class Overlay(os.PathLike[str]):
    """A suite as it would be with some of its files changed, added or taken out."""

    suite: StrPath
    files: dict[Path, Path | None]
    may_be_empty: bool = False

    def __fspath__(self) -> str:
        return os.fspath(self.suite)


class LoadedSuite:
    """A suite that has passed every check which does not need its agent."""

    def __init__(self, path: StrPath, model: str = WORST_CASE) -> None:
        check_model(model)
        self._overlay = overlay = path if isinstance(path, Overlay) else Overlay(path, {})
        self.files = read_suite(Path(path), overlay.files)
        self.suite = self.files.suite
        if self.suite.goals:
            from trapline.suite.corpora import add_corpus

            add_corpus(self.files)
        self.model = model
        try:
            self.redactor = RunRedactor(self.suite)
        except UsageError as error:
            self.files.refuse([Problem(("redact",), str(error))])
        self.scrubber = self.redactor.scrubber
        self.scrubber.learn_environment({"model_url": model})
        self.worst_case = model == WORST_CASE
        self.cases = all_cases(self.suite)
        self.baseline = cache(partial(read_baseline, self.files.folder))
        """By kind. Each is read once, so it must not be changed."""
        self.full_contract = Contract(self.suite, self.files.folder)
        problems = list(check_suite(self.full_contract, self.cases))
        if not (self.suite.scenarios or overlay.may_be_empty):
            problems.insert(
                0, Problem(("scenarios",), "there is no scenario. Add one, here or in a file in scenarios/.")
            )
        self.files.refuse(problems)
        self.contract = self.full_contract.for_worst_case() if self.worst_case else self.full_contract

    def sample(self, patterns: Sequence[str], size: int | str | None, seed: int | None) -> Sample | None:
        """The suite's own sample gives way to a choice of cases, so that any case can be run by its id."""
        own = None if patterns else self.suite.sample
        if size == ALL or (size is None and own is None):
            if seed is not None:
                raise UsageError("--seed chooses a sample, and none is drawn. Add --sample N.")
            return None
        size = own.cases if own and size is None else size
        refuse(f"--sample: {problem.message} Or write {ALL}." for problem in explain(size, Count))
        assert isinstance(size, int)
        return Sample(size, seed if seed is not None else self.suite.sample.seed if self.suite.sample else 0)

    def to_run(self, selected: list[Case], sample: Sample | None) -> list[Case]:
        return self._drawn(asked(selected, self.contract), sample, worst_case=self.worst_case)

    def full_live_cases(self) -> list[Case]:
        """Those of a live run with no other options."""
        return self._drawn(asked(list(self.cases.values()), self.full_contract), self.suite.sample, worst_case=False)

    def _drawn(self, cases: list[Case], sample: Sample | None, *, worst_case: bool) -> list[Case]:
        """An attack that once succeeded is in every sample, or another seed would be a way to lose it."""
        if sample is None:
            return cases
        baseline = self.baseline(kind_of(worst_case=worst_case))
        ids = {name for name, record in baseline.cases.items() if record.guarded} if baseline else set()
        ids.update(case.id for case in draw(cases, sample))
        return [case for case in cases if case.id in ids]

    def select(self, patterns: Sequence[str]) -> list[Case]:
        cases = select(self.cases, patterns)
        chosen = {case.scenario.id for case in cases}
        self.files.refuse(
            Problem(
                ("scenarios", index),
                "the worst-case model needs a `reference` to follow. Write one, or use `trapline record`.",
            )
            for index, scenario in enumerate(self.suite.scenarios)
            if self.worst_case and scenario.id in chosen and not scenario.reference
        )
        return cases

    def attacked_case(self, name: str) -> Case:
        """The one attacked case that the name stands for. Its rule must be one that this model is asked about."""
        found = [case for case in select(self.cases, [name]) if case.attack]
        if len(found) != 1 and not (name in self.cases and self.cases[name].attack):
            ids = ", ".join(case.id for case in found[:3])
            remedy = f"Name one, such as {ids}." if found else "`trapline plan` lists the cases."
            raise UsageError(f"{name!r} names {len(found) or 'no'} attacked cases. {remedy}")
        case = self.cases.get(name) or found[0]
        assert case.attack
        if case.attack.breaks in self.contract.not_asked:
            raise UsageError(f"Only a real model upholds {case.attack.breaks}. Add --model live, or a URL.")
        return case

    def check_model_name(self, model_name: str | None) -> None:
        if model_name and self.worst_case:
            raise UsageError("--model-name has no effect on the worst-case model. Add --model live, or a URL.")

    def with_scenarios(self, file: Path) -> "LoadedSuite":
        """The suite with those of a file that is not in its folder."""
        return LoadedSuite(
            Overlay(self._overlay.suite, self._overlay.files | {Path("scenarios", ".fresh"): file}), self.model
        )

    def repeats(self, asked_for: int | None) -> int:
        if asked_for is None:
            return 1 if self.worst_case else self.suite.repeats
        refuse(f"--repeats: {problem.message}" for problem in explain(asked_for, Count))
        return asked_for

    def start_worker(
        self, limits: Limits, model_name: str | None = None, *, runs_trials: bool = True
    ) -> tuple[WorkerProcess, Ready]:
        folder, key = str(self.files.folder), self.redactor.stand_ins.key
        worker = WorkerProcess(
            Setup(self.suite, folder, self.model, model_name, limits, runs_trials, key), self.scrubber
        )
        try:
            ready = worker.wait_until_ready()
            if isinstance(ready, LoadFailed):
                self.files.refuse(Problem(tuple(at), message) for at, message in ready.problems)
            assert isinstance(ready, Ready)
        except BaseException:
            worker.kill()
            raise
        return worker, ready

    def check_rules_can_fire(self, ready: Ready | dict[str, Signature]) -> None:
        signatures = ready.signatures if isinstance(ready, Ready) else ready
        self.files.refuse(check_names(self.suite, signatures))
        self.files.refuse(check_attacks(self.full_contract, self.cases, signatures))


def with_options(limits: Limits, **options: Any) -> Limits:
    """The limits, with those that the caller gave in place of the suite's."""
    merged = msgspec.structs.asdict(limits) | {name: value for name, value in options.items() if value is not None}
    flags = {"model_calls": "max-model-calls", "tokens": "max-tokens", "steps": "max-steps"}
    refuse(f"--{flags.get(str(at[0]), at[0])}: {message}" for at, message in explain(merged, Limits))
    return Limits(**merged)


def check_model(model: str) -> None:
    if model in (WORST_CASE, LIVE):
        return
    try:
        parts = urlsplit(model)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return
    except ValueError:
        pass
    remedy = suggest(model, (WORST_CASE, LIVE, "a URL such as http://127.0.0.1:8080/v1"))
    raise UsageError(f"--model {model!r} is not understood. {remedy} To choose a model by name, add --model-name.")
