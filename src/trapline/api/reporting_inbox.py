"""Production's mix of attacks, from the inbox."""

from collections import Counter
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from trapline.detect.labels import Finding
from trapline.errors import UsageError
from trapline.inbox.store import DEFAULT_PATH, Inbox
from trapline.report.release.model import Production

# The years 2000 to 9999. A trace gives its own time, which may be anything, such as the number of a call.
_EARLIEST, _LATEST = 946_684_800, 253_402_300_799


class _Findings(msgspec.Struct):
    findings: list[Finding] = []


def production_of(path: Path | None) -> Production | None:
    if path is None and not DEFAULT_PATH.exists():
        return None
    verdicts, surfaces, impacts, threats = (Counter[str]() for _ in range(4))
    times = []
    with closing(Inbox(path or DEFAULT_PATH, create=False)) as inbox, inbox.reading():
        for key, _, _, time, verdict, _, _, _, has_payload, *_ in inbox.listed(-1):
            verdicts[verdict] += 1
            times += [time] if _EARLIEST <= time <= _LATEST else []
            if has_payload:
                try:
                    findings = msgspec.json.decode(inbox.content(key) or b"", type=_Findings).findings
                except msgspec.DecodeError as error:
                    raise UsageError(f"{inbox.path}: a trace is damaged ({error}). Scan into a new inbox.") from None
                surfaces.update({finding.surface for finding in findings})
                impacts.update({finding.objective for finding in findings})
                threats.update({f"{finding.surface}/{finding.objective}" for finding in findings})
    first, last = (datetime.fromtimestamp(end(times), UTC).date() if times else None for end in (min, max))
    by_surface, by_impact, by_threat = (dict(sorted(tally.items())) for tally in (surfaces, impacts, threats))
    return Production(verdicts.total(), verdicts["incomplete"], first, last, by_surface, by_impact, by_threat)
