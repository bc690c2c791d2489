"""Storing a file's outputs: short batches that stay invisible until one last update."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from scoring.db import batches, exclusive, in_bulk, insert_numbered, insert_rows
from scoring.errors import BadInput
from scoring.evalsets.cases import store_cases
from scoring.evalsets.models import Case, Version
from scoring.runs.arrivals import Arrival, output_key
from scoring.runs.models import Output, Reply, Run
from scoring.runs.scoring import queue_scoring
from scoring.signals import outputs_checked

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

    def write(self, batch: list[Arrival]) -> None:
        keys = [output_key(each.case, each.model, each.body) for each in batch]
        twins = _twins(keys, {arrival.model for arrival in batch})
        with exclusive():
            fresh, outputs = [], []
            cases = store_cases([arrival.case for arrival in batch])
            for arrival, key, case_id in zip(batch, keys, cases, strict=True):
                self._samples[case_id, arrival.model] += 1
                self._copies[key] += 1
                if not self._reuse(arrival, twins.get(key, [])):
                    fresh.append(arrival)
                    outputs.append(self._output(arrival, key, case_id))
            ids = dict(zip(insert_numbered(Output, outputs), fresh, strict=True))
            insert_rows(Reply, ({"output_id": pk, "body": ids[pk].body} for pk in ids))
            self._own_runs().update(written_at=timezone.now())
        self.new += ids
        self.failed |= {pk: failed for pk in ids if (failed := ids[pk].failed)}

    def _reuse(self, row: Arrival, twins: list[Twin]) -> bool:
        """Each stored twin stands for one row, so identical rows in one file all count."""
        for twin in twins:
            fits = row.sample in (None, twin.sample) and row.item in (None, twin.item)
            if fits and twin.id not in self.reused:
                self.reused.add(twin.id)
                return True
        return False

    def _output(self, row: Arrival, key: str, case_id: int) -> dict[str, Any]:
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
            **row.fields,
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
    arrivals: Iterable[list[Arrival]], *, source: str, set_version: Version | None = None
) -> Iterator[Import]:
    """Store the batches. The block runs inside the transaction that makes them visible."""
    sweep_abandoned()
    known_runs = list(Run.objects.visible().values_list("pk", flat=True))
    stored = Import(source, set_version)
    try:
        with in_bulk():
            for batch in arrivals:
                stored.write(batch)
            with exclusive():
                stored.reveal(known_runs)
                yield stored
    except BaseException:
        _discard(stored._own_runs().filter(ready=False))
        raise


def _twins(keys: list[str], models: set[str]) -> dict[str, list[Twin]]:
    twins: dict[str, list[Twin]] = defaultdict(list)
    if Run.objects.visible().filter(model__in=models).exists():
        stored = Output.objects.filter(key__in=set(keys), run__ready=True)
        for key, pk, sample, item in stored.order_by("id").values_list(
            "key", "id", "sample", "item"
        ):
            twins[key].append(Twin(pk, sample, item))
    return twins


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
