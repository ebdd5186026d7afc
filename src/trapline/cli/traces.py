"""The commands that read production traces."""

import gc
import sys
from typing import TYPE_CHECKING, Any

import trapline
from trapline.report.text import inert

if TYPE_CHECKING:
    from trapline.api.labelling import Labelling

_FOUND, _BAD_INPUT = 1, 2
_MAX_SKIPPED = 5
# More objects than the detector's caches hold. They have no cycles, so searching them is wasted.
_ALLOCATIONS_PER_COLLECTION = 500_000


def _say(text: str) -> None:
    print(inert(text), file=sys.stderr, flush=True)


def _labelling(options: dict[str, Any]) -> "Labelling":
    from dataclasses import fields

    redaction = trapline.Redaction(
        **{name: options.pop(name) for name in ("enabled", "fields", "patterns", "presidio")}
    )
    given = {field.name: options.pop(field.name) for field in fields(trapline.Labelling) if field.name in options}
    return trapline.Labelling(**given, redaction=redaction)


def scan(paths: list[str], json: bool, server: str | None, fail_on: list[str], **options: Any) -> int:
    import msgspec

    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    options["labelling"], options["on_problem"] = _labelling(options), lambda text: _say(f"error: {text}")
    if server and paths:
        raise trapline.UsageError("Scan either files or a server: leave out the paths, or --from.")
    if "violation" in fail_on and options["labelling"].suite is None:
        raise trapline.UsageError("--fail-on violation needs rules. Add --suite.")
    if not server and (stray := options.keys() & {"since", "url", "project"}):
        raise trapline.UsageError(f"--{min(stray)} is for pulling from a server. Add --from, or leave it out.")
    result = trapline.pull(server, **options) if server else trapline.scan(*paths, **options)
    if json:
        encode, write = msgspec.json.Encoder().encode, sys.stdout.buffer.write
        for trace in result:
            write(encode(trace) + b"\n")
    else:
        from trapline.report.scans import show_scan

        for _ in result:
            pass
        if result.count:
            show_scan(result.overview)
        if result.inbox and (result.count or not result.problem_count):
            print(inert(f"New in {result.inbox}: {result.added}."))
    for note in result.notes:
        _say(f"note: {note}")
    if result.skipped:
        names = ", ".join(result.skipped[:_MAX_SKIPPED]) + (", ..." if len(result.skipped) > _MAX_SKIPPED else "")
        _say(f"note: skipped {len(result.skipped)} of the files, which hold no traces: {names}")
    if result.without_agent and result.count:
        _say(f"note: left out {result.without_agent} of the traces, which hold no model or tool call")
    found: set[str] = {verdict for verdict, times in result.overview.counts.items() if times}
    found |= {"violation"} if result.overview.violations else set()
    # A hijack outranks a broken record beside it, so that a job which pages on 1 still does.
    return _FOUND if found.intersection(fail_on) else _BAD_INPUT if result.problem_count else 0


def collect(**options: Any) -> int:
    def ready(url: str) -> None:
        print(
            f"Listening on {url}. Set OTEL_EXPORTER_OTLP_ENDPOINT to that, with the protocol http/protobuf.", flush=True
        )

    options["labelling"] = _labelling(options)
    trapline.collect(**options, on_ready=ready, on_problem=lambda text: _say(f"warning: {text}"))
    return 0
