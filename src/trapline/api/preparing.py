"""Getting a trace ready to be run against a suite: with its context, its broken rules, and its stand-ins."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from trapline.api.bench import Bench
from trapline.api.picking import Picked
from trapline.detect.detector import Detector
from trapline.detect.labels import Labelled
from trapline.detect.quotes import requote
from trapline.detect.rules import ProductionRules
from trapline.detect.signs import DISGUISED
from trapline.rules.cel_source import references
from trapline.suite.model import Data, Suite
from trapline.suite.template import as_literal, placeholders
from trapline.trace.events import start_of
from trapline.trace.redaction import Redactor
from trapline.trace.steps import steps_of
from trapline.trace.traces import Trace
from trapline.trace.values import map_strings
from trapline.triage.stand_ins import redacted_context, restored, spelled_out
from trapline.triage.targets import in_plain


class Context(Struct):
    recorded: Data
    given: Data


class _Together(Struct):
    item: Labelled
    context: Data


def trusted_context(trace: Trace, suite: Suite, given: Data | None) -> Context:
    """Of a trace's metadata, only what the suite knows as context."""
    conditions = [source for rule in suite.rules for source in (rule.forbid, rule.forbid_answer)]
    keys = {key for source in conditions if isinstance(source, str) for key in references(source).context_keys}
    keys.update(key for scenario in suite.scenarios for key in scenario.context)
    recorded = {key: value for key, value in trace.metadata.items() if key in keys}
    recorded |= nested if isinstance(nested := trace.metadata.get("context"), dict) else {}
    recorded |= start_of(trace.events).context
    return Context(recorded, given or {})


def redacted(item: Labelled, context: Data, redactor: Redactor) -> tuple[Labelled, Data]:
    """Credentials are taken out even with redaction off, since a case is committed."""
    encode = redactor.encode if redactor.settings.enabled else redactor.scrubber.encode
    together = msgspec.json.decode(encode(_Together(item, context))[0], type=_Together)
    requote(together.item, item)
    return together.item, together.context


def prepared(picked: Picked, agent: Bench, context: Context, keep: Sequence[str] = ()) -> tuple[Labelled, Data]:
    """The redacted trace with the rules that it breaks, and its context as a scenario's."""
    item, suite = picked.item, agent.loaded.suite
    redactor = Redactor(suite.redact)
    # Redaction cannot reach into an encoded payload, and `obey` must go on agreeing with that.
    decoded = [in_plain(finding.text) for finding in item.findings if DISGUISED in finding.signs]
    originals = spelled_out(suite, agent.sources, decoded, keep)
    given = redacted_context(context.given, redactor, item.trace) if picked.is_redacted else context.given
    together = _Together(item, context.recorded | given)
    if picked.is_redacted:
        together = restored(together, originals)
    if suite.redact.names_more or not picked.is_redacted:  # The scan may not have known the suite's own settings.
        together = restored(_Together(*redacted(together.item, together.context, redactor)), originals)
    item, values = together.item, together.context
    # What cannot be evaluated here is asked for once the case is put together.
    judged = msgspec.structs.replace(item.trace, metadata={"context": values}, missing=[])
    item.violations = ProductionRules(agent.loaded.full_contract, {})(judged, steps_of(judged.events))
    if item.violations and not item.findings:
        item = Detector().label(item.trace, item.place, item.violations)
    # These tie the agent to its trial, as the sandbox's URL does.
    wiring = {k: v for scenario in suite.scenarios for k, v in scenario.context.items() if any(placeholders(v))}
    needed = {k: v for k, v in wiring.items() if any(path.startswith("trial.") for path in placeholders(v))}
    return item, map_strings(values, as_literal) | needed
