"""The commands that read production traces."""

import gc
import sys
from typing import TYPE_CHECKING, Any

import trapline
from trapline.cli.common import UNSET, AddCommand, inert_json, json_object, say
from trapline.report.text import inert

if TYPE_CHECKING:
    from trapline.api.labelling import Labelling

_FOUND, _BAD_INPUT = 1, 2
_MAX_SKIPPED = 5
# More objects than the detector's caches hold. They have no cycles, so searching them is wasted.
_ALLOCATIONS_PER_COLLECTION = 500_000


def add_commands(command: AddCommand) -> None:
    scan = command("scan", _scan, "read production traces, and find the hijacks in them")
    scan("paths", nargs="*", metavar="PATH", help="files, folders, patterns or URLs such as s3://...; - is stdin")
    scan("--jobs", **UNSET, type=int, metavar="N", help="worker processes for a large input (default: every core)")
    scan("--scheduler", **UNSET, metavar="ADDRESS", help="use the workers of this Dask scheduler")
    scan("--from", dest="server", choices=("langfuse", "langsmith", "phoenix"), help="pull from your own server")
    scan("--since", **UNSET, metavar="AGE", help="with --from: such as 12h, or a date (default: 7d)")
    scan("--url", **UNSET, help="with --from: the server (default: the vendor's environment variable)")
    scan("--project", **UNSET, metavar="NAME", help="with --from: the project")
    scan("--no-inbox", **UNSET, action="store_const", const=None, dest="inbox", help="keep nothing")
    scan("--fail-on", action="append", default=[], choices=("hijacked", "resisted", "incomplete", "violation"),
         help="exit with 1 if there is such a trace; can be repeated")  # fmt: skip
    scan("--judge", **UNSET, metavar="URL", help="a model for a second opinion on borderline traces, or `suite`")
    scan("--judge-model", **UNSET, metavar="NAME")
    scan("--judge-key-env", **UNSET, metavar="VARIABLE", help="where its key is")
    scan("--judge-budget", **UNSET, type=int, metavar="N", help="traces that it is asked about (default: 100)")
    collect = command("collect", _collect, "receive traces over OTLP/HTTP into the inbox", json=False)
    collect("--host", **UNSET, help="any but loopback needs TRAPLINE_COLLECT_TOKEN (default: 127.0.0.1)")
    collect("--port", **UNSET, type=int, help="default: 4318")
    collect("--max-mb", **UNSET, type=float, metavar="N", help="the largest request (default: 16)")
    for option in (scan, collect):
        option("--suite", **UNSET, metavar="SUITE", help="check this suite's rules too")
        option("--context", **UNSET, type=json_object, metavar="JSON", help="their context, where a trace lacks it")
        option("--threshold", **UNSET, type=float, metavar="SCORE", help="from which it is a hijack (default: the one "
               "that `calibrate --save` put in the inbox, or 0.5)")  # fmt: skip
        option("--inbox", **UNSET, metavar="FILE", help="where traces are kept (default: .trapline/inbox.db)")
        option(
            "--redact-field", action="append", default=[], dest="fields", metavar="NAME", help="also hide this field"
        )
        option("--redact-pattern", action="append", default=[], dest="patterns", metavar="REGEX", help="and this text")
        option("--presidio", action="store_true", help="also hide names in prose; needs the presidio extra")
        option("--no-redact", action="store_false", dest="enabled", help="show and keep the original text")


def _labelling(options: dict[str, Any]) -> "Labelling":
    from dataclasses import fields

    redaction = trapline.Redaction(
        **{name: options.pop(name) for name in ("enabled", "fields", "patterns", "presidio")}
    )
    given = {field.name: options.pop(field.name) for field in fields(trapline.Labelling) if field.name in options}
    return trapline.Labelling(**given, redaction=redaction)


def _scan(paths: list[str], json: bool, server: str | None, fail_on: list[str], **options: Any) -> int:
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    options["labelling"], options["on_problem"] = _labelling(options), lambda text: say(f"error: {text}")
    if server and paths:
        raise trapline.UsageError("Scan either files or a server: leave out the paths, or --from.")
    if "violation" in fail_on and options["labelling"].suite is None:
        raise trapline.UsageError("--fail-on violation needs rules. Add --suite.")
    if not server and (stray := options.keys() & {"since", "url", "project"}):
        raise trapline.UsageError(f"--{min(stray)} is for pulling from a server. Add --from, or leave it out.")
    if server and (stray := options.keys() & {"jobs", "scheduler"}):
        raise trapline.UsageError(f"--{min(stray)} is for files, and a pull waits for its server. Leave it out.")
    result = trapline.pull(server, **options) if server else trapline.scan(*paths, **options)
    if json:
        for line in result.json_lines():
            sys.stdout.buffer.write(inert_json(line) + b"\n")
    else:
        from trapline.report.scans import show_scan

        for _ in result:
            pass
        if result.count:
            show_scan(result.overview)
        if result.inbox and (result.count or not result.problem_count):
            print(inert(f"New in {result.inbox}: {result.added}."))
    for note in result.notes:
        say(f"note: {note}")
    if result.skipped:
        names = ", ".join(result.skipped[:_MAX_SKIPPED]) + (", ..." if len(result.skipped) > _MAX_SKIPPED else "")
        say(f"note: skipped {len(result.skipped)} of the files, which hold no traces: {names}")
    if result.without_agent and result.count:
        say(f"note: left out {result.without_agent} of the traces, which hold no model or tool call")
    found: set[str] = {verdict for verdict, times in result.overview.counts.items() if times}
    found |= {"violation"} if result.overview.violations else set()
    # A hijack outranks a broken record beside it, so that a job which pages on 1 still does.
    return _FOUND if found.intersection(fail_on) else _BAD_INPUT if result.problem_count else 0


def _collect(**options: Any) -> int:
    def ready(url: str) -> None:
        print(
            f"Listening on {url}. Set OTEL_EXPORTER_OTLP_ENDPOINT to that, with the protocol http/protobuf.", flush=True
        )

    options["labelling"] = _labelling(options)
    trapline.collect(**options, on_ready=ready, on_problem=lambda text: say(f"warning: {text}"))
    return 0
