"""A study's ratings as arrays. Each process keeps them, and then reads only what was rated since.

That rests on two things. Ratings are only ever added, one writer at a time, so their ids rise. And
a new one changes no rating of another item: whatever else can is in `_terms`.
"""

import json
import sys
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from enum import IntFlag, auto
from functools import cached_property, lru_cache, wraps
from typing import Any, TypeVar, cast

import numpy as np
from django.db.models import Case, Q, QuerySet, TextField, When
from django.db.models.functions import Cast
from numpy.typing import NDArray

from annotation.audit.scores import NO_SCORE, codes
from annotation.studies.models import FIRST_TURN, Study
from annotation.studies.slots import in_random_sample
from scoring.formats.rubrics import RubricSpec
from scoring.judges.halves import example_copies, is_working, tuned_raters
from scoring.ratings.models import Drawn, Rater, Rating
from scoring.stats.estimates import Mask

KEPT = 8  # Studies, in each process.

Work = TypeVar("Work", bound=Callable[..., Any])
Columns = dict[str, NDArray[Any]]


class Mark(IntFlag):
    """What can be true of a rating."""

    CURRENT = auto()
    AUDITED = auto()
    SET_ASIDE = auto()
    SAMPLED = auto()
    GOLD = auto()
    EXAMPLE = auto()  # Of an output that the rubric shows with its level.
    TUNED_ON = auto()  # By an edited prompt, on the working half.


@dataclass(frozen=True, eq=False)
class StudyRatings:
    """The current and the audited revisions. The same object is given until one of them changes.

    The columns are item, output (0 for none), case, rater, marks and table. With details, there
    are also time, model, size and tags.
    """

    study: Study
    spec: RubricSpec
    columns: Columns
    cases: dict[Hashable, int]  # Each case's code, by its name; without one, by its item.
    results: dict[Hashable, Any] = field(default_factory=dict)

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.columns[column]

    def marked(self, mark: Mark) -> Mask:
        return self["marks"] & mark.value != 0

    @cached_property
    def usable(self) -> Mask:
        """Blind, and not set aside."""
        return self.marked(Mark.AUDITED) & ~self.marked(Mark.SET_ASIDE)

    @cached_property
    def raters(self) -> dict[int, Rater]:
        ids = np.flatnonzero(np.bincount(self["rater"])).tolist()
        return Rater.objects.select_related("setup").in_bulk(ids)

    def by(self, wanted: Callable[[Rater], bool]) -> Mask:
        return np.isin(self["rater"], [pk for pk, rater in self.raters.items() if wanted(rater)])

    @cached_property
    def by_people(self) -> Mask:
        return self.by(lambda rater: not rater.is_judge)

    @cached_property
    def working(self) -> Mask:
        """Of the half of the cases that prompts are tuned on."""
        return np.array([is_working(str(case)) for case in self.cases], bool)[self["case"]]


def kept(work: Work) -> Work:
    """For a function of a `StudyRatings` and plain values: its results last as long as that."""

    @wraps(work)
    def once(ratings: StudyRatings, *arguments: Hashable) -> Any:
        if (key := (work, *arguments)) not in ratings.results:
            ratings.results[key] = work(ratings, *arguments)
        return ratings.results[key]

    return cast(Work, once)


def ratings_of(study: Study, *, details: bool = False) -> StudyRatings:
    # In this order, so that whatever is written meanwhile is read again next time.
    newest = Rating.objects.values_list("pk", "created_at").last() or (0, None)
    shelf, terms = _shelf(study.pk, details), _terms(study)
    ratings = Rating.objects.filter(Q(current=True) | Q(audited=True))
    items, (before, seen, old_terms) = study.population.items, shelf.held
    if not (before and terms == old_terms and (seen == newest or _still_stands(*seen))):
        found = _read(study, ratings.filter(item__population=study.pk), details, None)
    elif seen != newest and (rated := items.filter(pk__in=_rated_after(seen[0]))).exists():
        found = _read(study, ratings.filter(item__in=rated), details, before)
    else:
        found = before
    shelf.held = (found, newest, terms)
    return found


class _Shelf:
    # The ratings, the newest of any study by then, and the terms. As one value, for threads' sake.
    held: tuple[StudyRatings | None, Any, Any] = (None, None, None)


@lru_cache(maxsize=KEPT)
def _shelf(study_id: int, details: bool) -> _Shelf:
    return _Shelf()


def _still_stands(pk: int, created_at: Any) -> bool:
    """After a backup is restored, the same id may be another rating's."""
    return Rating.objects.filter(pk=pk, created_at=created_at).exists()


def _rated_after(pk: int) -> QuerySet:
    return Rating.objects.filter(pk__gt=pk).values("item")


def _terms(study: Study) -> tuple[Any, ...]:
    picked = study.slots.filter(turn=FIRST_TURN).count()
    return (
        (study.created_at, study.rubric.pk, study.waves),
        *Study.objects.filter(pk=study.pk).values_list("waves"),  # `study` may be an old copy.
        list(study.set_asides.order_by("pk").values_list("restored_at")),
        picked and (picked, in_random_sample(study)),
        _bars(study),
    )


def _bars(study: Study) -> dict[Mark, Q]:
    """Ratings that would flatter their rater."""
    tuned = tuned_raters().filter(setup__judgings__population=study.pk).values_list("pk", flat=True)
    return {
        Mark.EXAMPLE: Q(item__output__in=sorted(example_copies(study.rubric.spec))),
        Mark.TUNED_ON: Q(rater__in=sorted(set(tuned)), drawn=Drawn.PICKED),
    }


def _marks(study: Study) -> Any:
    rules = {
        Mark.CURRENT: Q(current=True),
        Mark.AUDITED: Q(audited=True),
        Mark.SET_ASIDE: Q(set_aside=True),
        Mark.SAMPLED: in_random_sample(study),
        Mark.GOLD: Q(item__gold=True),
    } | _bars(study)
    return sum(Case(When(rule, then=mark.value), default=0) for mark, rule in rules.items())


def _read(
    study: Study, ratings: QuerySet[Rating], details: bool, before: StudyRatings | None
) -> StudyRatings:
    """These ratings take the place of all that `before` holds of the same items."""
    spec, cases = study.rubric.spec, dict(before.cases if before else {})
    fields = ["item_id", "item__output", "item__case_name", "rater_id", _marks(study)]
    fields.append(_text("scores"))
    if details:
        fields += [_text("created_at"), "item__model", "item__output__size"]
        fields.append(_text("item__output__tags"))
    found: list[Any] = list(zip(*ratings.values_list(*fields), strict=True)) or [()] * len(fields)
    items, outputs, names, raters, marks, scores, *more = found
    case = (cases.setdefault(n or item, len(cases)) for n, item in zip(names, items, strict=True))
    columns: Columns = {
        "item": np.array(items, np.int64),
        "output": np.array([pk or 0 for pk in outputs], np.int64),
        "case": np.fromiter(case, np.int64),
        "rater": np.array(raters, np.int64),
        "marks": np.array(marks, np.uint8),
        "table": _table(scores, len(spec.dimensions)),
    }
    if details:
        columns |= _details(*more)
    if before:
        others = np.flatnonzero(~np.isin(before["item"], columns["item"]))
        columns = {k: np.concatenate([before[k].take(others, 0), c]) for k, c in columns.items()}
    return StudyRatings(study, spec, columns, cases)


def _text(name: str) -> Cast:
    """Several times quicker to load than what Django would make of it."""
    return Cast(name, TextField())


def _table(texts: Sequence[str], width: int) -> NDArray[np.int64]:
    """Few lists of scores differ, so each is parsed once."""
    lists = [(json.loads(text) + [None] * width)[:width] for text in dict.fromkeys(texts)]
    patterns = np.array([[NO_SCORE if s is None else s for s in row] for row in lists], np.int64)
    return patterns.reshape(-1, width)[codes(texts)]


def _details(
    times: Sequence[str], models: Sequence[str], sizes: Sequence[int], tags: Sequence[str]
) -> Columns:
    utc = [time.removesuffix("+00") for time in times]
    return {
        "time": np.array(utc, "datetime64[us]").astype(np.int64),
        "model": np.array(list(map(sys.intern, models)), object),
        "size": np.array([size or 0 for size in sizes], np.int64),
        "tags": np.array([sys.intern(text or "{}") for text in tags], object),
    }
