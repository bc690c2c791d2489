"""Which of a study's outputs, or pairs of them, a judge is asked about."""

from collections import Counter, defaultdict
from functools import lru_cache
from statistics import fmean

from django.db.models import Exists, OuterRef, QuerySet

from annotation.studies.models import Slot, Study
from annotation.studies.waves import case_lots
from scoring.errors import BadInput
from scoring.hashing import lot
from scoring.judges.halves import example_copies, is_working
from scoring.judges.models import Judging
from scoring.ratings.models import Item, Rating, newest_item

Scope = Judging.Scope
CHECKUP_DRAWINGS = 20
CHECKUP_CANDIDATES = 2000


def units_of(study: Study, scope: str) -> list[tuple[int, ...]]:
    """Item ids, alone or in pairs. In the sample's order, so that any first part is random."""
    if scope == Scope.CHECKUP:
        return [(pk,) for pk in _good_drawings(study)]
    if scope == Scope.ALL and not study.is_side_by_side:
        return list(_every_output(study, (study.created_at, newest_item())))
    return _ordered(study, scope)


@lru_cache(maxsize=2)
def _every_output(study: Study, stamp: object) -> list[tuple[int, ...]]:
    """Kept, since it is the largest scope, and changes only when outputs are added."""
    return _ordered(study, Scope.ALL)


def _ordered(study: Study, scope: str) -> list[tuple[int, ...]]:
    by_people = scope in (Scope.WORKING, Scope.HELD_OUT)
    rows = _pairs(study, by_people) if study.is_side_by_side else _outputs(study, scope, by_people)
    if by_people:
        rows = [row for row in rows if is_working(row[0]) == (scope == Scope.WORKING)]
    if not rows and by_people:
        raise BadInput(f"People have rated no case of {Scope(scope).label.lower()} of “{study}”.")
    if not rows:
        raise BadInput(f"“{study}” has no output that a judge could be shown.")
    lots = case_lots(study, {row[1] for row in rows})
    return [row[2:] for row in sorted(rows, key=lambda row: (lots[row[1]], row[2]))]


def _shown(study: Study) -> QuerySet[Item]:
    return study.population.items.filter(gold=False, output__problem="")


def _peoples() -> QuerySet[Rating]:
    return Rating.objects.filter(rater__is_judge=False, audited=True, set_aside=False)


def _outputs(study: Study, scope: str, by_people: bool) -> list[tuple]:
    items = _shown(study)
    if scope == Scope.SAMPLE:
        items = items.filter(Exists(Slot.objects.filter(item=OuterRef("pk")).exclude(block=None)))
    if by_people:
        items = items.filter(Exists(_peoples().filter(item=OuterRef("pk"))))
        items = items.exclude(output__in=example_copies(study.rubric.spec))
    return list(items.values_list("case_name", "output__case__hash", "pk"))


def _pairs(study: Study, by_people: bool) -> list[tuple]:
    """Those that people voted on, and those that they are still to be dealt."""
    votes = study.population.votes.filter(
        rater__is_judge=False,
        set_aside=False,
        item_a__output__problem="",
        item_b__output__problem="",
    )
    rows = list(votes.values_list("case_name", "item_a__output__case__hash", "item_a", "item_b"))
    if not by_people:
        slots = study.slots.exclude(other=None)
        rows += slots.values_list("item__case_name", "item__output__case__hash", "item", "other")
    return list({(name, case, min(a, b), max(a, b)) for name, case, a, b in rows if a != b})


def _good_drawings(study: Study) -> list[int]:
    """People's favourites first, then others that fail no check; as many cases as can be."""
    drawings = _shown(study).filter(output__case__kind="svg")
    drawings = drawings.exclude(output__in=example_copies(study.rubric.spec))
    given: dict[int, list[int]] = defaultdict(list)
    for item, scores in _peoples().filter(item__in=drawings).values_list("item", "scores"):
        given[item] += [score for score in scores if score is not None]
    merit = {item: fmean(scores) for item, scores in given.items() if scores}
    middle = fmean(study.rubric.spec.scale)
    rows = drawings.values_list("pk", "case_name").iterator(chunk_size=5000)
    ranked = sorted(rows, key=lambda row: (-merit.get(row[0], middle), lot(study.seed, row[0])))
    ranked = [row for row in ranked[:CHECKUP_CANDIDATES] if merit.get(row[0], middle) >= middle]
    checks = dict(
        drawings.filter(pk__in=[pk for pk, _ in ranked]).values_list("pk", "output__checks")
    )
    taken: Counter[str] = Counter()
    turns = {}
    for pk, case in ranked:
        if False not in checks[pk].values():
            turns[pk] = taken[case]
            taken[case] += 1
    if not turns:
        raise BadInput(f"A check-up damages good drawings, and “{study}” has none.")
    return sorted(turns, key=turns.__getitem__)[:CHECKUP_DRAWINGS]
