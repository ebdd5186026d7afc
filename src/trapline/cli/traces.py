"""The commands that read production traces."""

import sys
from typing import TYPE_CHECKING, Any

import trapline
from trapline.report.text import inert

if TYPE_CHECKING:
    from trapline.trace.redaction import Redaction

_BAD_INPUT = 2
_MAX_SKIPPED = 5


def _say(text: str) -> None:
    print(inert(text), file=sys.stderr, flush=True)


def _redaction(options: dict[str, Any]) -> "Redaction":
    from trapline.trace.redaction import Redaction

    return Redaction(**{name: options.pop(name) for name in ("enabled", "fields", "patterns", "presidio")})


def scan(paths: list[str], json: bool, server: str | None, **options: Any) -> int:
    import msgspec

    options["redaction"], options["on_problem"] = _redaction(options), lambda text: _say(f"error: {text}")
    if server and paths:
        raise trapline.UsageError("Scan either files or a server: leave out the paths, or --from.")
    if not server and (stray := options.keys() & {"since", "url", "project"}):
        raise trapline.UsageError(f"--{min(stray)} is for pulling from a server. Add --from, or leave it out.")
    result = trapline.pull(server, **options) if server else trapline.scan(*paths, **options)
    if json:
        encode, write = msgspec.json.Encoder().encode, sys.stdout.buffer.write
        for trace in result:
            write(encode(trace) + b"\n")
    else:
        from trapline.report.scans import show_scan

        show_scan(result, result.counts)
        if result.inbox and (result.counts or not result.problem_count):
            print(inert(f"New in {result.inbox}: {result.added}."))
    if result.skipped:
        names = ", ".join(result.skipped[:_MAX_SKIPPED]) + (", ..." if len(result.skipped) > _MAX_SKIPPED else "")
        _say(f"note: skipped {len(result.skipped)} of the files, which hold no traces: {names}")
    if result.without_agent and result.counts:
        _say(f"note: left out {result.without_agent} of the traces, which hold no model or tool call")
    return _BAD_INPUT if result.problem_count else 0


def collect(**options: Any) -> int:
    def ready(url: str) -> None:
        print(
            f"Listening on {url}. Set OTEL_EXPORTER_OTLP_ENDPOINT to that, with the protocol http/protobuf.", flush=True
        )

    options["redaction"] = _redaction(options)
    trapline.collect(**options, on_ready=ready, on_problem=lambda text: _say(f"warning: {text}"))
    return 0
