"""Storing a file's outputs: short batches that stay invisible until one last update."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from scoring.db import batches, exclusive, insert_rows
from scoring.errors import BadInput
from scoring.evalsets.cases import CaseContent, store_cases
from scoring.evalsets.models import Case, Version
from scoring.formats.outputs import OutputRow
from scoring.hashing import digest
from scoring.runs.checks import check_reply
from scoring.runs.models import Output, Reply, Run, encode_reply
from scoring.runs.scoring import queue_scoring
from scoring.signals import outputs_checked

BATCH_ROWS = 500
BATCH_CHARACTERS = 8_000_000
ABANDONED_AFTER = timedelta(minutes=30)


class Twin(NamedTuple):
    """A stored output with the same case, model and reply as a row."""

    id: int
    sample: int
    item: str


@dataclass
class Import:
    source: str
    set_version: Version | None
    runs: dict[str, Run] = field(default_factory=dict)
    reused: set[int] = field(default_factory=set)
    failed: dict[int, dict[str, str]] = field(default_factory=dict)
    new: list[int] = field(default_factory=list)
    _samples: Counter[tuple[int, str]] = field(default_factory=Counter)
    _copies: Counter[str] = field(default_factory=Counter)

    @property
    def output_ids(self) -> list[int]:
        return [*self.reused, *self.new]

    def write(self, rows: list[OutputRow]) -> None:
        # Parsing and hashing come first, so that the database's lock is held briefly.
        rows = _as_in_set(rows, self.set_version) if self.set_version else rows
        bodies = [encode_reply(row.output) for row in rows]
        contents = [CaseContent(row.case, row.prompt, row.kind, row.expect) for row in rows]
        keys = list(map(output_key, contents, (row.model for row in rows), bodies))
        checks = [check_reply(row.output, row.kind, row.expect) for row in rows]
        twins: dict[str, list[Twin]] = defaultdict(list)
        stored = Output.objects.filter(key__in=set(keys), run__ready=True).order_by("id")
        for key, pk, sample, item in stored.values_list("key", "id", "sample", "item"):
            twins[key].append(Twin(pk, sample, item))
        with exclusive():
            cases = store_cases(contents)
            outputs, kept = [], []
            for row, case_id, key, body, check in zip(
                rows, cases, keys, bodies, checks, strict=True
            ):
                self._samples[case_id, row.model] += 1
                self._copies[key] += 1
                if not self._reuse(row, twins[key]):
                    output = self._output(row, case_id, key)
                    found = {"problem": check.problem, "checks": check.checks, "size": len(body)}
                    outputs.append(output | found)
                    kept.append((body, check.failed))
            insert_rows(Output, outputs)
            written = self._own_outputs().filter(id__gt=self.new[-1] if self.new else 0)
            ids = list(written.order_by("id").values_list("id", flat=True))
            pairs = list(zip(ids, kept, strict=True))
            insert_rows(Reply, ({"output_id": pk, "body": body} for pk, (body, _) in pairs))
            self._own_runs().update(written_at=timezone.now())
        self.new += ids
        self.failed |= {pk: failed for pk, (_, failed) in pairs if failed}

    def _reuse(self, row: OutputRow, twins: list[Twin]) -> bool:
        """Each stored twin stands for one row, so identical rows in one file all count."""
        for twin in twins:
            fits = row.sample in (None, twin.sample) and row.item in (None, twin.item)
            if fits and twin.id not in self.reused:
                self.reused.add(twin.id)
                return True
        return False

    def _output(self, row: OutputRow, case_id: int, key: str) -> dict[str, Any]:
        if row.model not in self.runs:
            self.runs[row.model] = Run.objects.create(
                model=row.model, source=self.source, set_version=self.set_version
            )
        run = self.runs[row.model]
        run.size += 1
        sample = self._samples[case_id, row.model] if row.sample is None else row.sample
        copy = max(self._copies[key], row.sample or 1)
        return {
            "run_id": run.pk,
            "case_id": case_id,
            "sample": sample,
            "item": row.item or key[:12] + (f"-{copy}" if copy > 1 else ""),
            "key": key,
            "tags": row.tags,
            "latency_ms": row.latency_ms,
            "cost_usd": row.cost_usd,
        }

    def _own_runs(self) -> QuerySet[Run]:
        return Run.objects.filter(pk__in=[run.pk for run in self.runs.values()])

    def _own_outputs(self) -> QuerySet[Output]:
        return Output.objects.filter(run__in=[run.pk for run in self.runs.values()])

    def reveal(self, known_runs: list[int]) -> None:
        meanwhile = Run.objects.visible().filter(model__in=self.runs).exclude(pk__in=known_runs)
        if meanwhile.exists():
            theirs = Output.objects.filter(run__in=meanwhile).values("key")
            if self._own_outputs().filter(key__in=theirs).exists():
                raise BadInput("Another import has just stored some of these outputs. Try again.")
        for run in self.runs.values():
            run.ready = True
            run.save(update_fields=["ready", "size"])
        outputs_checked.send(Output, failed=self.failed)
        if self.new:
            queue_scoring()


@contextmanager
def storing(
    rows: Iterable[OutputRow], *, source: str, set_version: Version | None = None
) -> Iterator[Import]:
    """Store the rows. The block runs inside the transaction that makes them visible."""
    sweep_abandoned()
    known_runs = list(Run.objects.visible().values_list("pk", flat=True))
    stored = Import(source, set_version)
    try:
        for batch in _short_batches(rows):
            stored.write(batch)
        with exclusive():
            stored.reveal(known_runs)
            yield stored
    except BaseException:
        _discard(stored._own_runs().filter(ready=False))
        raise


def sweep_abandoned() -> None:
    """Delete what killed imports left behind."""
    unfinished = Run.objects.filter(ready=False, launch=None)
    _discard(unfinished.filter(written_at__lt=timezone.now() - ABANDONED_AFTER))


def _discard(runs: QuerySet[Run]) -> None:
    for batch in batches(list(Output.objects.filter(run__in=runs).values_list("id", "case_id"))):
        outputs, cases = zip(*batch, strict=True)
        with exclusive():
            Output.objects.filter(id__in=outputs).delete()
            Case.objects.filter(id__in=cases, outputs=None, members=None).delete()
    if runs.exists():
        runs.delete()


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
