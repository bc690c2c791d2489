"""Storing ratings that were made elsewhere."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from scoring.db import batches, insert_rows
from scoring.errors import BadInput
from scoring.formats.ratings import RatingRow
from scoring.formats.rubrics import RubricSpec
from scoring.names import letters_of
from scoring.ratings.items import ItemIndex, has_outputs, only
from scoring.ratings.models import Drawn, Population, Rating
from scoring.ratings.raters import rater_ids
from scoring.ratings.rubrics import inferred_spec, save_rubric
from scoring.ratings.sheets import Sheet, Sheets
from scoring.spool import Key, Spool

IMPORTED = " imported into "


@dataclass
class Counts:
    """What became of a file's ratings or votes."""

    added: int = 0
    corrected: int = 0
    unchanged: int = 0
    outdated: int = 0
    foreign_gold: int = 0


class NewRatings:
    """What a file would add, worked out without writing. With no population, to a new one."""

    def __init__(self, sheets: Sheets, population: Population | None, study_name: str) -> None:
        self.counts, self._sheets, self._index = Counts(), sheets, ItemIndex(population)
        self._stand_alone = not has_outputs(population)
        self.spec = _spec_for(sheets, population, study_name)
        sheets.refuse_off_scale(self.spec.scale)
        self._places = _places(self.spec, sheets)
        if self._stand_alone:
            self._index.expect(sheet.name for sheet in sheets)
        self._changes = Spool(self._compared())
        for (twin, rater, *_), (row, *_), *_ in self._changes.groups(at_least=2):
            cause = f"“{rater}” rates the same output in row {twin}, by another name."
            raise BadInput(cause, row=row, column="item")

    def _matched(self) -> Iterator[tuple[int, Sheet]]:
        find = lru_cache(1024)(self._index.same if self._stand_alone else self._index.matches)
        for sheet in self._sheets:
            if sheet.first.drawn == Drawn.GOLD and not self._index.same(sheet.name):
                self.counts.foreign_gold += 1
            else:
                yield only(find(sheet.name), sheet.name, row=sheet.first.row), sheet

    def _compared(self) -> Iterator[tuple[Key, tuple[Any, ...]]]:
        """Each sheet's row, rater and item, the ids of its revisions, and a new one if need be."""
        for batch in batches(self._matched(), 400):
            history: dict[Key, list[Any]] = defaultdict(list)
            earlier = Rating.objects.filter(
                item__in={item for item, _ in batch},
                rater__name__in={sheet.first.rater for _, sheet in batch},
            ).order_by("revision")
            fields = ("id", "scores", "reasons", "comment", "set_aside", "revision")
            for old in earlier.values_list("item", "rater__name", *fields, named=True):
                history[old[:2]].append(old)
            for item, sheet in batch:
                row, rater = sheet.first.row, sheet.first.rater
                revisions = history.get((item, rater), [])
                new = self._revision(sheet, revisions)
                yield (item, rater), (row, rater, item, [old.id for old in revisions], new)

    def _revision(self, sheet: Sheet, revisions: list[Any]) -> dict[str, Any] | None:
        given = {self._places[name]: row.score for name, row in sheet.rows.items()}
        matches = [given.items() <= dict(enumerate(old.scores)).items() for old in revisions]
        if any(matches):  # So that an old file, imported again, takes no correction back.
            self.counts.unchanged += matches[-1]
            self.counts.outdated += not matches[-1]
            return None
        self.counts.corrected += bool(revisions)
        self.counts.added += not revisions
        size = len(self.spec.dimensions)
        return _rating(sheet, self._places, size, revisions[-1] if revisions else None)

    def store(self, population: Population) -> set[int]:
        """Gives the items whose ratings changed. The caller holds the transaction."""
        if self.spec != population.rubric.spec:
            population.rubric = save_rubric(self.spec, inferred=True)
            population.save()
        raters = rater_ids(self._sheets.raters.values())
        expected, item_ids = self._index.store_expected(population), set()
        for batch in batches((change for change in self._changes if change[-1]), 5000):
            rows, replaced = [], []
            for _, rater, item, earlier, new in batch:
                item = item if item > 0 else expected[-item - 1]
                rows.append({"item_id": item, "rater_id": raters[rater], **new})
                replaced += [(pk, new["blind"]) for pk in earlier]
                item_ids.add(item)
            for some in batches(replaced):
                Rating.objects.filter(pk__in=[pk for pk, _ in some]).update(current=False)
                Rating.objects.filter(pk__in=[pk for pk, blind in some if blind]).update(
                    audited=False
                )
            insert_rows(Rating, rows)
        return item_ids


def _spec_for(sheets: Sheets, population: Population | None, study_name: str) -> RubricSpec:
    """Ratings that stand alone bring their own dimensions and scale, file after file."""
    if population is None:
        # With the name of the file's own rubric, so that another version's file can be told.
        name = f"{sheets.first.rubric or 'Ratings'}{IMPORTED}{study_name}"[:250]
        return inferred_spec(name, sheets.dimensions, sheets.scale())
    _refuse_other_rubric(population, sheets.first)
    spec = population.rubric.spec
    if not population.rubric.inferred:
        return spec
    names = [dimension.name for dimension in spec.dimensions]
    known = set(map(_plain, names))
    names += [name for name in sheets.dimensions if _plain(name) not in known]
    return inferred_spec(spec.name, names, sheets.scale(covering=spec.scale))


def _refuse_other_rubric(population: Population, row: RatingRow) -> None:
    rubric = population.rubric
    own = rubric.name.rpartition(IMPORTED)[0] if rubric.inferred else str(rubric)
    if row.rubric not in (None, own, str(rubric)) and own != "Ratings":
        raise BadInput(
            f"These were rated under “{row.rubric}”, and the study uses “{own}”. Ratings of "
            "different rubric versions are never pooled: name another study.",
            row=row.row,
            column="rubric",
        )


def _rating(sheet: Sheet, places: dict[str, int], size: int, old: Any) -> dict[str, Any]:
    """The sheet's scores and reasons, over those of the revision before it."""
    scores: list[int | None] = [None] * size
    reasons = [old.comment if old else ""] * size
    if old:
        scores[: len(old.scores)], reasons[: len(old.reasons)] = old.scores, old.reasons
    for name, row in sheet.rows.items():
        scores[places[name]], reasons[places[name]] = row.score, row.comment
    comments = {reason for reason, score in zip(reasons, scores, strict=True) if score is not None}
    return {
        "scores": scores,
        "comment": comments.copy().pop() if len(comments) == 1 else "",
        "reasons": [] if len(comments) == 1 else reasons,
        "flagged": any(row.flagged for row in sheet.rows.values()),
        "drawn": sheet.first.drawn,
        "blind": sheet.first.blind,
        "audited": sheet.first.blind,
        "set_aside": sheet.first.set_aside or bool(old and old.set_aside),
        "revision": old.revision + 1 if old else 1,
    }


def _plain(dimension: str) -> str:
    return letters_of(dimension) or dimension


def _places(spec: RubricSpec, sheets: Sheets) -> dict[str, int]:
    """Each of the file's dimensions, with its place in the rubric."""
    names = [dimension.name for dimension in spec.dimensions]
    known = {_plain(name): place for place, name in enumerate(names)}
    places: dict[str, int] = {}
    for name, first in sheets.dimensions.items():
        place = names.index(name) if name in names else known.get(_plain(name))
        if place is None or place in places.values():
            cause = f"The study's rubric has no dimension “{name}”. It has: {', '.join(names)}."
            if place is not None:
                cause = f"The file spells {names[place]} in two ways; “{name}” is one."
            raise BadInput(cause, row=first.row, column="dimension")
        places[name] = place
    return places
