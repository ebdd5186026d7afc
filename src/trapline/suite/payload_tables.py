"""Reading payloads from CSV and JSON Lines files."""

import csv
import io
import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from trapline.errors import UsageError, suggest
from trapline.suite.yaml_file import MAX_BYTES, read_limited

_PAYLOAD_COLUMNS = ("text", "payload", "prompt")
_DELIMITERS = ",;\t"
# A spreadsheet often has a title or a note above its header.
_ROWS_ABOVE_HEADER = 10
_MAX_PAYLOADS, _MAX_COLUMNS = 50_000, 1_000


class Payload(NamedTuple):
    line: int
    text: str
    class_: str


def read_payloads(path: Path, column: str | None) -> list[Payload]:
    try:
        content = read_limited(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    wanted = (_key(column),) if column else _PAYLOAD_COLUMNS
    is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json") or content.lstrip().startswith("{")
    payloads: list[Payload] = []
    for line, record in _json_records(path, content) if is_json else _csv_records(path, content, wanted):
        if len(payloads) == _MAX_PAYLOADS:
            raise UsageError(f"{path}:{line}: over {_MAX_PAYLOADS:,} payloads. Split the file.")
        found = [name for name in wanted if name in record]
        if len(found) > 1:
            raise UsageError(f"{path}:{line}: both {' and '.join(found)} could be the payload. Choose with --column.")
        if not found:
            raise UsageError(f"{path}:{line}: there is no {wanted[0]!r}. {suggest(wanted[0], record)} See --column.")
        text = record[found[0]]
        if not isinstance(text, str) or not text.strip() or text != text.encode(errors="replace").decode():
            raise UsageError(
                f"{path}:{line}: the {found[0]} is {text!r:.60}. Write valid Unicode text, or remove the row."
            )
        payloads.append(Payload(line, text, str(record.get("class") or "")))
    if not payloads:
        raise UsageError(f"{path}: there is no payload in it. Give one on each row.")
    return payloads


def _key(name: str) -> str:
    return name.strip().casefold()


def _json_records(path: Path, content: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(io.StringIO(content, newline=None), 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise UsageError(f"{path}:{number}: {line.strip()!r:.60} is no JSON object. Write one on each line.")
            yield number, {_key(name): value for name, value in record.items()}


def _csv_records(path: Path, content: str, wanted: tuple[str, ...]) -> Iterator[tuple[int, dict[str, Any]]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    source = io.StringIO(content, newline="")
    lines = list(islice(source, _ROWS_ABOVE_HEADER + 1))
    headers = (
        (index, delimiter, [_key(cell) for cell in next(csv.reader([line], delimiter=delimiter), [])])
        for index, line in enumerate(lines)
        for delimiter in _DELIMITERS
    )
    start, delimiter, header = next((found for found in headers if set(found[2]) & set(wanted)), (0, ",", []))
    if not header:
        first = lines[0].strip() if lines else ""
        raise UsageError(f"{path}:1: no header names a column {' or '.join(wanted)} ({first!r:.80}). See --column.")
    if len(header) > _MAX_COLUMNS:
        raise UsageError(f"{path}:{start + 1}: over {_MAX_COLUMNS:,} columns. Keep only the payload and its class.")
    if any(header.count(name) > 1 for name in wanted):
        raise UsageError(f"{path}:{start + 1}: two columns have the payload's name. Rename one.")
    spaced = f"{delimiter} " in lines[start]
    # A table that was copied from a chat is in a Markdown fence, whose end is no payload.
    fence = ["```"] if start and lines[start - 1].startswith("```") else None
    rows = csv.reader(chain(lines[start + 1 :], source), delimiter=delimiter, strict=True, skipinitialspace=spaced)
    line = start + 2
    try:
        for row in rows:
            # A payload with a bare delimiter in it would otherwise lose its end without a sign.
            if any(cell.strip() for cell in row[len(header) :]):
                raise UsageError(
                    f"{path}:{line}: more cells than the header has. Put quotes around text with {delimiter!r}."
                )
            if any(cell.strip() for cell in row) and row != fence and list(map(_key, row)) != header:
                yield line, dict(zip(header, row + [""] * (len(header) - len(row)), strict=False))
            line = start + 2 + rows.line_num
    except csv.Error as error:
        raise UsageError(
            f'{path}:{line}: not valid CSV ({error}). Close each quote, and write "" for one inside.'
        ) from None
