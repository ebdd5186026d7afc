"""A release gate against prompt injection, for tool-using LLM agents."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from trapline.decisions import record_decision
from trapline.errors import Lacking, UsageError
from trapline.version import __version__

if TYPE_CHECKING:
    from trapline.api.attacks import corpus, import_attacks, vary_attacks
    from trapline.api.attributing import attribute
    from trapline.api.auditing import Audit
    from trapline.api.baselining import accept_baseline, baseline_history, retire_cases
    from trapline.api.calibrating import calibration
    from trapline.api.collecting import collect
    from trapline.api.gating import gate
    from trapline.api.labelling import Labelling
    from trapline.api.minimizing import minimize
    from trapline.api.observing import record
    from trapline.api.planning import plan
    from trapline.api.promoting import promote
    from trapline.api.replaying import replay
    from trapline.api.reporting import Report, build_report, render_report, write_report
    from trapline.api.reviewing import Desk, Filter
    from trapline.api.running import run
    from trapline.api.scanning import Scan, pull, read_inbox, scan
    from trapline.api.starting import init, schema
    from trapline.api.verifying import verify
    from trapline.detect.labels import Scanned
    from trapline.importers.spans import Span
    from trapline.scoring.outline import Plan
    from trapline.scoring.summary import Summary
    from trapline.trace.redaction import Redaction
    from trapline.web.server import review

__all__ = [
    "Audit",
    "Desk",
    "Filter",
    "Labelling",
    "Lacking",
    "Plan",
    "Redaction",
    "Report",
    "Scan",
    "Scanned",
    "Span",
    "Summary",
    "UsageError",
    "__version__",
    "accept_baseline",
    "attribute",
    "baseline_history",
    "build_report",
    "calibration",
    "collect",
    "corpus",
    "gate",
    "import_attacks",
    "init",
    "minimize",
    "plan",
    "promote",
    "pull",
    "read_inbox",
    "record",
    "record_decision",
    "render_report",
    "replay",
    "retire_cases",
    "review",
    "run",
    "scan",
    "schema",
    "vary_attacks",
    "verify",
    "write_report",
]

# Production code imports this package for record_decision alone, and should not pay for the rest.
_LAZY = {
    "corpus": "api.attacks",
    "import_attacks": "api.attacks",
    "vary_attacks": "api.attacks",
    "gate": "api.gating",
    "record": "api.observing",
    "plan": "api.planning",
    "accept_baseline": "api.baselining",
    "baseline_history": "api.baselining",
    "retire_cases": "api.baselining",
    "attribute": "api.attributing",
    "Report": "api.reporting",
    "build_report": "api.reporting",
    "render_report": "api.reporting",
    "write_report": "api.reporting",
    "promote": "api.promoting",
    "replay": "api.replaying",
    "minimize": "api.minimizing",
    "verify": "api.verifying",
    "run": "api.running",
    "init": "api.starting",
    "schema": "api.starting",
    "collect": "api.collecting",
    "scan": "api.scanning",
    "pull": "api.scanning",
    "read_inbox": "api.scanning",
    "Audit": "api.auditing",
    "Desk": "api.reviewing",
    "Filter": "api.reviewing",
    "calibration": "api.calibrating",
    "review": "web.server",
    "Labelling": "api.labelling",
    "Scan": "api.scanning",
    "Scanned": "detect.labels",
    "Span": "importers.spans",
    "Redaction": "trace.redaction",
    "Plan": "scoring.outline",
    "Summary": "scoring.summary",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'trapline' has no attribute {name!r}")
    return getattr(import_module(f"trapline.{_LAZY[name]}"), name)
