"""Receiving traces over OTLP/HTTP."""

import asyncio
import io
import os
import re
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from trapline.api.intake import Intake
from trapline.api.labelling import Labeller, Labelling, StrPath
from trapline.errors import UsageError
from trapline.importers.files import Reader
from trapline.importers.records import MAX_RECORD_BYTES
from trapline.inbox.receiver import TOKEN_VARIABLE, BadExport, Receiver
from trapline.inbox.store import DEFAULT_PATH, Inbox

_RECALL_BYTES = 64 * 2**20
_PLACE = "collect"
_EMPTY_EXPORT = re.compile(rb"\s*\{\s*\}\s*")


def collect(
    *,
    host: str = "127.0.0.1",
    port: int = 4318,
    inbox: StrPath = DEFAULT_PATH,
    max_mb: float = 16,
    labelling: Labelling | None = None,
    on_ready: Callable[[str], None] = print,
    on_problem: Callable[[str], None] = print,
) -> None:
    """Label what OTLP exporters send, and keep it, redacted, in the inbox, until SIGINT or SIGTERM.

    Args:
        host: Any but loopback needs a token, in TRAPLINE_COLLECT_TOKEN.
        max_mb: The largest request, once unpacked, in MiB.
        on_ready: Is given the receiver's URL.
    """
    if not 0 < max_mb * 2**20 <= MAX_RECORD_BYTES:
        raise UsageError(f"--max-mb {max_mb:g}: write a size above 0 and up to {MAX_RECORD_BYTES // 2**20}.")
    labeller = Labeller(labelling or Labelling())
    if labelling and labelling.judge:
        raise UsageError("A judge would hold up the exporters. Use it with `scan`.")
    token = os.environ.get(TOKEN_VARIABLE, "")
    receiver = Receiver(host, token, int(max_mb * 2**20), lambda text: on_problem(labeller.redactor.text(text)))
    # Most exporters send protobuf, so a missing extra shows now and not with the first request.
    import trapline.importers.sources.otlp_protobuf  # noqa: F401

    problems: list[str] = []
    with closing(Inbox(Path(inbox))) as store:
        intake, reader = Intake(labeller, store, problems.append, _RECALL_BYTES), Reader(problems.append)
        for note in labeller.notes:
            on_problem(note)

        def keep(body: bytes, is_protobuf: bool) -> list[str]:
            if not is_protobuf and _EMPTY_EXPORT.fullmatch(body):
                return []
            found = reader.pages(_PLACE, [body]) if is_protobuf else reader.stream(_PLACE, io.BytesIO(body))
            try:
                records = [(_PLACE, spans) for _, spans in found]
                for _ in intake.take(records):
                    pass
                causes = [problem.partition(": ")[2] for problem in problems]
            finally:
                problems.clear()
            if causes and not records:
                raise BadExport(causes[0])
            return causes

        def catch_up(is_last: bool) -> None:
            intake.catch_up(everything=is_last)
            while problems:
                on_problem(labeller.redactor.text(problems.pop(0)))

        catch_up(False)
        asyncio.run(receiver.serve(port, keep, catch_up, on_ready))
