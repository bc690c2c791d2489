"""A file's rows, checked in batches, so that storing them holds the database's lock briefly."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from scoring.ahead import ahead
from scoring.errors import BadInput
from scoring.evalsets.cases import CaseContent
from scoring.evalsets.models import Case, Version
from scoring.formats.outputs import OutputRow, read_outputs
from scoring.formats.tables import Progress
from scoring.hashing import digest
from scoring.runs.checks import check_reply
from scoring.runs.models import encode_reply

BATCH_ROWS = 2000
BATCH_CHARACTERS = 12_000_000
READ_AHEAD_BYTES = 40_000_000  # A smaller file is read before a second process would have started.


class Arrival(NamedTuple):
    case: CaseContent
    model: str
    item: str | None
    sample: int | None
    body: bytes
    failed: dict[str, str]
    fields: dict[str, Any]  # The output's others.


def arrivals_in(
    path: Path, version: Version | None, prompts: Mapping[str, str] | None, progress: Progress
) -> Iterator[list[Arrival]]:
    real = path.resolve()  # To another process, /dev/stdin is something else.
    if real.is_file() and real.stat().st_size > READ_AHEAD_BYTES:
        return ahead(partial(_read, real, version, prompts), progress)
    return _read(path, version, prompts, progress)


def _read(
    path: Path, version: Version | None, prompts: Mapping[str, str] | None, progress: Progress
) -> Iterator[list[Arrival]]:
    rows = read_outputs(path, prompts=prompts, need_prompts=not version, progress=progress)
    return arrivals(rows, version)


def arrivals(rows: Iterable[OutputRow], version: Version | None) -> Iterator[list[Arrival]]:
    for batch in _short_batches(rows):
        yield list(map(_arrival, _as_in_set(batch, version) if version else batch))


def _arrival(row: OutputRow) -> Arrival:
    case, body = CaseContent(row.case, row.prompt, row.kind, row.expect), encode_reply(row.output)
    problem, checks, failed = check_reply(row.output, row.kind, row.expect)
    fields = {
        "problem": problem,
        "checks": checks,
        "size": len(body),
        "tags": row.tags,
        "latency_ms": row.latency_ms,
        "cost_usd": row.cost_usd,
    }
    return Arrival(case, row.model, row.item, row.sample, body, failed, fields)


def _short_batches(rows: Iterable[OutputRow]) -> Iterator[list[OutputRow]]:
    batch, characters = [], 0
    for row in rows:
        batch.append(row)
        characters += len(row.output)
        if len(batch) == BATCH_ROWS or characters > BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def output_key(case: Case | CaseContent, model: str, body: bytes) -> str:
    reply = hashlib.sha256(body).hexdigest()
    return digest(case.name, case.prompt, case.kind, case.expect, model, reply)[:32]


def _as_in_set(rows: list[OutputRow], version: Version) -> list[OutputRow]:
    """The rows, with the prompt, expectations and tags that the set has under their case's name."""
    members = version.members.filter(name__in={row.case for row in rows}).select_related("case")
    by_name = {member.name: member for member in members}
    matched = []
    for row in rows:
        if (member := by_name.get(row.case)) is None:
            raise BadInput(f"{version} has no case named “{row.case}”.", row=row.row, column="case")
        case, tags = member.case, member.tags | row.tags
        matched.append(
            replace(row, prompt=case.prompt, kind=case.kind, expect=case.expect, tags=tags)
        )
    return matched
