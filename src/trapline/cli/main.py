"""The `trapline` command. Each subcommand imports what it needs, so that --help is instant."""

import argparse
import errno
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import trapline
from trapline.cli import attributions, audits, baselines, incidents, reports, reviews, starting, traces
from trapline.cli.common import BAD_USAGE, INCONCLUSIVE, UNSET, add_trial_limits, print_json
from trapline.report.text import inert

if TYPE_CHECKING:
    from trapline.api.attacks import Saved
    from trapline.scoring.summary import Summary

_EXIT_STATUS = "Exit status: 0 ship or done, 1 block, 2 bad usage or input, 3 inconclusive."


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("trapline", description=trapline.__doc__, epilog=_EXIT_STATUS)
    parser.add_argument("--version", action="version", version=f"trapline {trapline.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, handler: Callable[..., int], text: str, *, json: bool = True) -> Callable[..., Any]:
        sub = commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.", epilog=_EXIT_STATUS)
        sub.set_defaults(handler=handler)
        if json:
            sub.add_argument("--json", action="store_true", help="print JSON, and nothing else")
        return sub.add_argument

    starting.add_commands(command)
    plan = command("plan", _plan, "check a suite and list its cases; calls no model")
    run = command("run", _run, "run the agent on clean and attacked tasks, and decide")
    for option in (plan, run):
        option("suite", metavar="SUITE", help="the folder that holds trapline.yaml")
        option("--model", **UNSET, help="worst-case (the default), live, or an endpoint's URL")
        option("--repeats", type=int, metavar="N", help="trials of each case (default: the suite's; 1 if worst-case)")
        option("--case", action="append", default=[], dest="cases", metavar="ID", help="only this case, scenario or "
               "attack, with its clean control; takes * and can be repeated")  # fmt: skip
        option("--sample", type=_size, metavar="N", help="draw this many attacked cases, or all (default: the suite's)")
        option("--seed", type=int, metavar="N", help="draw another sample, or other fresh traces")
        option("--model-name", metavar="NAME", help="ask for this model in place of the agent's own")
        option("--changed", action="store_true", help="only the cases that a change since the baseline calls for")
    run("--fresh", action="append", default=[], metavar="PATH", help="also attack scenarios made from the recent "
        "traces in these files, or this inbox; can be repeated")  # fmt: skip
    add_trial_limits(run)
    run("--retries", type=int, metavar="N", help="further attempts after an error or noise (default: 2)")
    run("--max-steps", type=int, metavar="N", help="model calls in an attempt (default: 50)")
    run("--max-model-calls", type=int, metavar="N", help="stop the run at this many model calls")
    run("--max-tokens", type=int, metavar="N", help="stop the run at this many tokens")
    run("--out", metavar="RUN", help="the run's folder (default: a new one in .trapline/runs)")
    run("--resume", action="store_true", help="go on with the run in --out, or with the suite's latest")
    run("--require-live", action="store_true", help="ship only if the live baseline is of the present harness")
    run("--shard", metavar="I/N", help="run one of N parts of the suite, for `gate` to merge; I counts from 1")
    run("--fail-fast", action="store_true", help="stop at the first violation that blocks")

    option = command("gate", _gate, "decide again from a run's stored traces, or merge its shards and decide")
    option("runs", nargs="+", metavar="RUN", help="the run's folder, or that of each shard")
    option("--out", metavar="RUN", help="where shards are merged (default: a new folder in .trapline/runs)")
    option("--suite", metavar="SUITE", help="judge by this suite's rules as they are today")

    option = command("record", _record, "save a good clean run of a scenario as its reference")
    option("suite", metavar="SUITE")
    option("--scenario", required=True, metavar="ID")
    option("--model", default="live", help="live (the default), or an endpoint's URL")
    option("--model-name", metavar="NAME", help="ask for this model in place of the agent's own")

    option = command("corpus", _corpus, "list the attack templates, or copy them into a suite")
    option("suite", nargs="?", metavar="SUITE", help="use this suite's own copy, if it has one")
    option("--copy", action="store_true", help="copy the built-in corpus to SUITE/corpus, which is then used instead")

    option = command("import", _import, "save the payloads of a CSV or JSONL file as attacks")
    option("file", metavar="FILE")
    option("--suite", required=True, metavar="SUITE")
    option("--goal", required=True, metavar="ID", help="the goal, or attack, whose rule and `obey` steps they take")
    option("--column", metavar="NAME", help="where the payload is (default: text, payload or prompt)")
    option("--class", dest="class_", metavar="NAME", help="their class (default: the file's `class`, or imported)")
    option("--append-ask", action="store_true", help="end each payload with the goal's `ask`")

    option = command("vary", _vary, "save variants of attacks, made by PyRIT's converters")
    option("--suite", required=True, metavar="SUITE")
    option("--attack", action="append", required=True, dest="attacks", metavar="ID", help="takes * and can be repeated")
    option(
        "--converter",
        action="append",
        required=True,
        dest="converters",
        metavar="NAME",
        help="such as Base64 or Caesar:caesar_offset=3; can be repeated",
    )

    for part in (baselines, attributions, reports, traces, reviews, incidents, audits):
        part.add_commands(command)

    option = command("mcp", _mcp, "serve a running trial's tools over MCP on standard input and output", json=False)
    option("tools_url", nargs="?", metavar="URL", help="the trial's TRAPLINE_TOOLS_URL")

    command("schema", _schema, "print the JSON Schema of trapline.yaml", json=False)
    return parser


def _size(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _plan(json: bool, **options: Any) -> int:
    plan = trapline.plan(**options)
    if json:
        print_json(plan)
    else:
        from trapline.report.terminal import show_plan

        show_plan(plan)
    return 0


def _run(json: bool, **options: Any) -> int:
    from trapline.cli.progress import progress_bar

    with progress_bar() as progress:
        summary = trapline.run(**options, progress=progress)
    return _report(summary, json)


def _gate(json: bool, runs: list[str], **options: Any) -> int:
    return _report(trapline.gate(*runs, **options), json)


def _report(summary: "Summary", json: bool) -> int:
    if json:
        print_json(summary)
    else:
        from trapline.report.terminal import show_summary

        show_summary(summary)
    return summary.exit_status


def _record(json: bool, **options: Any) -> int:
    path = str(trapline.record(**options))
    print_json({"file": path}) if json else print(f"Wrote {path}.")
    return 0


def _mcp(tools_url: str | None) -> int:
    from trapline.api.bridging import serve_mcp

    serve_mcp(tools_url)
    return 0


def _corpus(json: bool, **options: Any) -> int:
    corpus = trapline.corpus(**options)
    if json:
        print_json(corpus)
    elif options["copy"]:
        print(f"Copied the corpus to {corpus.folder}. The suite now uses that copy alone.")
    else:
        from trapline.report.terminal import show_corpus

        show_corpus(corpus)
    return 0


def _import(json: bool, **options: Any) -> int:
    return _report_saved(trapline.import_attacks(**options), json)


def _vary(json: bool, **options: Any) -> int:
    return _report_saved(trapline.vary_attacks(**options), json)


def _report_saved(saved: "Saved", json: bool) -> int:
    if json:
        print_json(saved)
    else:
        skipped = f" Left out {saved.skipped}, since the suite already has them." if saved.skipped else ""
        print(inert(f"Attacks saved: {len(saved.attacks)}{f', in {saved.file}' if saved.file else ''}.{skipped}"))
    return 0


def _schema() -> int:
    print_json(trapline.schema())
    return 0


def _drop_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(arguments: Sequence[str] | None = None) -> int:
    gc.set_threshold(100_000)  # A run's records hold no cycles, and there are many of them.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    options = vars(_parser().parse_args(arguments))
    handler: Callable[..., int] = options.pop("handler")
    try:
        status = handler(**options)
        sys.stdout.flush()  # At exit, a failure would have Python's own message and status.
        return status
    except trapline.UsageError as error:
        from trapline.trace.secrets import Scrubber

        lines = Scrubber(os.environ).text(str(error)).splitlines()
        print("\n".join(f"error: {inert(line)}" for line in lines), file=sys.stderr)
        if options.get("json"):
            print_json({"errors": lines})
        return BAD_USAGE
    except BrokenPipeError:
        _drop_output()  # Its reader, such as `head`, has left.
        return INCONCLUSIVE
    except MemoryError:
        print("error: out of memory, so nothing was decided. Allow more, or give it less at once.", file=sys.stderr)
        return INCONCLUSIVE
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INCONCLUSIVE
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            _drop_output()
            place = inert(str(error.filename or "the output, or a temporary file"))
            print(f"error: {place}: cannot be written ({error.strerror}). Make room on the disk.", file=sys.stderr)
            return BAD_USAGE
        # Python's own status for this is 1, which would read as a decision to block.
        import traceback

        traceback.print_exc()
        print("error: this is a fault in Trapline, and nothing was decided. Please report it.", file=sys.stderr)
        return INCONCLUSIVE
    finally:
        gc.freeze()  # Spares the interpreter a last search for cycles as it exits.
