"""Drawing a study's sample, wave by wave, and cutting it into blocks."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from annotation.studies.models import FIRST_TURN, LOTS, Assignment, Slot, Study
from scoring.db import batches, insert_rows
from scoring.hashing import lot
from scoring.ratings.models import Item, Rating
from scoring.ratings.rubrics import examples_in

BLOCK_SIZE = 50


class Entry(NamedTuple):
    id: int
    model: str
    name: str
    drawable: bool


Unit = tuple[int, int | None]  # The item of a slot, and the other one of a pair.
Cases = dict[str, list[Entry]]  # By the case's hash.


@dataclass(frozen=True)
class Wave:
    size: int
    unmixed: tuple[str, ...] = ()  # Late models that no other model's outputs were left to hide.


def cases_of(study: Study) -> Cases:
    """The population, without the outputs that its rubric shows as examples."""
    items = Item.objects.filter(population=study.pk, gold=False, output__isnull=False)
    rows = items.exclude(output__in=examples_in(study.rubric.spec)).values_list(
        "output__case__hash", "id", "model", "name", "output__problem"
    )
    cases: Cases = defaultdict(list)
    for case, pk, model, name, problem in rows.iterator(chunk_size=5000):
        cases[case].append(Entry(pk, model, name, not problem))
    return cases


def case_lots(study: Study, cases: Iterable[str]) -> dict[str, float]:
    return {case: lot(study.seed, case) for case in cases}


def rate_for(lots: Iterable[float], count: int) -> float:
    """The sampling rate that takes exactly `count` cases."""
    ordered = sorted(lots)
    return ordered[count] if count < len(ordered) else 1.0


def draw_wave(study: Study, *, cases_wanted: int | None = None) -> Wave:
    """Give a slot to all that the sample should hold and doesn't yet. The caller saves the study.

    What nobody has been dealt yet is shuffled in with the additions, so that they don't stand out.
    """
    cases = cases_of(study)
    lots = case_lots(study, cases)
    if cases_wanted is not None:
        rate = rate_for(lots.values(), cases_wanted)
        study.rate = max(rate, study.rate) if study.waves else rate
    sampled = study.slots.exclude(block=None)
    drawn = {pk for unit in sampled.values_list("item_id", "other_id") for pk in unit}
    wanted = (e.id for case in cases if lots[case] < study.rate for e in cases[case] if e.drawable)
    if study.waves and drawn.issuperset(wanted):
        return Wave(0)
    waiting = _untouched(sampled)
    undealt: set[Unit] = set(waiting.values_list("item_id", "other_id"))
    entries = [entry for case in cases.values() for entry in case] if study.size else []
    late = {e.model for e in entries if e.drawable} - {e.model for e in entries if e.id in drawn}
    unmixed = bool(late) and not _widen_to_mix(study, cases, lots, drawn, late, len(undealt))

    study.waves += 1
    by_case = {item: case for case, entries in cases.items() for item, *_ in entries}
    groups: dict[str, list[Unit]] = defaultdict(list)
    for unit in sorted(undealt):
        groups[by_case[unit[0]]].append(unit)
    for case in cases:
        if lots[case] < study.rate:
            groups[case] += _new_units(study, cases[case], drawn)
    for batch in batches(list(waiting.values_list("id", flat=True))):
        Slot.objects.filter(id__in=batch).delete()
    _write_slots(study, [groups[case] for case in sorted(groups) if groups[case]])
    return Wave(sum(map(len, groups.values())) - len(undealt), tuple(sorted(late)) * unmixed)


def _untouched(slots: QuerySet[Slot]) -> QuerySet[Slot]:
    dealt = Assignment.objects.filter(slot=OuterRef("pk"))
    rated = Rating.objects.filter(item=OuterRef("item"), rater__is_judge=False)
    return slots.filter(~Exists(dealt), ~Exists(rated)).exclude(turn=FIRST_TURN)


def _widen_to_mix(
    study: Study, cases: Cases, lots: dict[str, float], drawn: set, late: set[str], others: int
) -> bool:
    """Take fresh cases until the wave has as many other outputs as it has ones that catch up."""
    catching_up = 0
    for case in sorted(cases, key=lots.__getitem__):
        new = [entry for entry in cases[case] if entry.drawable and entry.id not in drawn]
        if lots[case] < study.rate:
            catching_up += sum(entry.model in late for entry in new)
        elif others >= catching_up:
            study.rate = lots[case]
            return True
        others += sum(entry.model not in late for entry in new)
    study.rate = 1.0
    return 2 * others >= catching_up


def _new_units(study: Study, entries: list[Entry], drawn: set) -> list[Unit]:
    """A case's outputs that have no slot; side by side, each meets two outputs of other models."""
    drawable = sorted((e for e in entries if e.drawable), key=lambda e: (e.model, e.name))
    if not study.is_side_by_side:
        return [(entry.id, None) for entry in drawable if entry.id not in drawn]
    ring = sorted(drawable, key=lambda entry: lot(study.seed, entry.model, entry.name))
    pairs: dict[frozenset[int], Unit] = {}
    for place, entry in enumerate(ring):
        if entry.id in drawn:
            continue
        for step in (1, -1):
            around = (ring[(place + step * k) % len(ring)] for k in range(1, len(ring)))
            if rival := next((other for other in around if other.model != entry.model), None):
                pairs.setdefault(frozenset((entry.id, rival.id)), (entry.id, rival.id))
    return list(pairs.values())


def _write_slots(study: Study, cases: list[list[Unit]]) -> None:
    chance = random.Random(f"{study.seed}/{study.waves}")
    chance.shuffle(cases)
    picked = dict(
        study.slots.filter(block=None, gold_scores__isnull=True).values_list("item_id", "id")
    )
    rows = []
    for block in _blocks(cases, chance):
        study.last_block += 1
        place = {"wave": study.waves, "block": study.last_block}
        for item, other in block:
            if item in picked:  # A lead picked it earlier; now the sample has reached it too.
                Slot.objects.filter(pk=picked[item]).update(**place)
                continue
            unit = {"study_id": study.pk, "item_id": item, "other_id": other, "free": study.overlap}
            rows.append(unit | place | {"turn": study.last_block, "lot": chance.randrange(LOTS)})
    insert_rows(Slot, rows)


def _blocks(cases: list[list[Unit]], chance: random.Random) -> Iterator[list[Unit]]:
    """Whole cases, about BLOCK_SIZE outputs at a time. Only a case larger than that is cut."""
    block: list[Unit] = []
    for units in cases:
        chance.shuffle(units)
        for part in batches(units, BLOCK_SIZE):
            block += part
            if len(block) >= BLOCK_SIZE:
                yield block
                block = []
    if block:
        yield block
