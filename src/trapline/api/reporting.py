"""Reports of a stored run."""

from datetime import date
from pathlib import Path

from trapline.api.loading import StrPath
from trapline.api.reporting_inbox import production_of
from trapline.api.reporting_redaction import redacted
from trapline.api.reporting_run import breaches_of, judged
from trapline.api.reporting_suite import find_suite, places_of
from trapline.errors import UsageError
from trapline.report.release.assembly import assemble
from trapline.report.release.evidence import Evidence
from trapline.report.release.formats import chosen_format, render_report
from trapline.report.release.model import Format, Report
from trapline.runner.folder import MANIFEST, SUMMARY, TRACES, TRIALS, RunFolder
from trapline.runner.standing import STANDING, Standing, read_standing

__all__ = ["Report", "build_report", "render_report", "write_report"]

_RUN_FILES = (MANIFEST, SUMMARY, TRIALS, TRACES, STANDING)


def build_report(run: StrPath, *, suite: StrPath | None = None, inbox: StrPath | None = None) -> Report:
    """A run's report, redacted, with the decision that `gate` gives today. No agent or model is called.

    Args:
        run: The run's folder. It is not changed.
        suite: As for `gate`: judge by this suite's rules and audits as they are today.
        inbox: Where production's mix comes from. The default is .trapline/inbox.db, if that exists.
    """
    folder = RunFolder(Path(run))
    manifest = folder.read_manifest()
    production = production_of(None if inbox is None else Path(inbox))
    record, summary, basis = judged(folder, manifest, suite)
    standing = read_standing(folder) if manifest.is_compared else Standing()
    path = folder.suite_of(manifest) if suite is None else Path(suite)
    files = find_suite(path, manifest)
    evidence = Evidence(
        today=date.today(),
        name=(path.parent if path.suffix in (".yaml", ".yml") else path).resolve().name,
        manifest=manifest,
        summary=summary,
        basis=basis,
        contract=record.judge.contract,
        cases=record.judge.cases,
        trials=list(record.ledger),
        run_gaps=record.gaps,
        breaches=breaches_of(record),
        baseline=standing.baseline,
        lost=list(standing.lost),
        gate_today=files.suite.gate if files else None,
        places=places_of(files, manifest),
        production=production,
    )
    return redacted(assemble(evidence), record, manifest, files.suite if files else None)


def write_report(
    run: StrPath,
    out: StrPath,
    *,
    format: Format | None = None,
    suite: StrPath | None = None,
    inbox: StrPath | None = None,
) -> Report:
    """Write a run's report to `out`, whose ending gives the format if `format` does not. See `build_report`."""
    path = Path(out)
    format = chosen_format(format, path)
    if path.resolve() in [(Path(run) / name).resolve() for name in _RUN_FILES]:
        raise UsageError(f"{path}: this file is a part of the run. Choose another --out.")
    report = build_report(run, suite=suite, inbox=inbox)
    text = render_report(report, format)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:  # In place, since it may be a device or a pipe.
            try:
                file.write(text.encode())
                file.flush()
            except OSError:
                if path.is_file() and not path.is_symlink():
                    path.unlink()  # A part of a report may lack its findings.
                raise
    except OSError as error:
        raise UsageError(
            f"{path}: the report cannot be written ({error.strerror}). Mend that, or choose another --out."
        ) from None
    return report
