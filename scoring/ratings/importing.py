"""Storing ratings and votes that were made elsewhere. Callers hold the transaction."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from scoring.db import batches, insert_rows
from scoring.errors import BadInput
from scoring.formats.ratings import RatingRow
from scoring.formats.rubrics import RubricSpec
from scoring.formats.votes import VoteRow
from scoring.names import letters_of
from scoring.ratings.items import ItemIndex, add_named_items, has_outputs, only
from scoring.ratings.models import Drawn, Population, Rating, Vote
from scoring.ratings.raters import rater_ids
from scoring.ratings.rubrics import inferred_spec, save_rubric
from scoring.ratings.sheets import ItemName, Sheet, dimensions_of, refuse_off_scale, scale_of

IMPORTED = " imported into "


@dataclass
class Stored:
    added: int = 0
    corrected: int = 0
    unchanged: int = 0
    outdated: int = 0
    foreign_gold: int = 0
    item_ids: set[int] = field(default_factory=set)


def store_ratings(population: Population, sheets: list[Sheet]) -> Stored:
    _refuse_other_rubric(population, sheets[0].first)
    if stands_alone := not has_outputs(population):
        add_named_items(population, (sheet.name for sheet in sheets))
    if population.rubric.inferred:
        _widen_rubric(population, sheets)
    spec = population.rubric.spec
    refuse_off_scale(sheets, spec.scale)
    places = _places(spec, sheets)
    raters = rater_ids(sheet.first for sheet in sheets)
    index = ItemIndex(population)
    find = index.same if stands_alone else index.matches
    stored = Stored()
    targets: dict[tuple[int, int], Sheet] = {}
    for sheet in sheets:
        row = sheet.first
        if row.drawn == Drawn.GOLD and not stands_alone and not index.same(sheet.name):
            stored.foreign_gold += 1
            continue
        item_id = only(find(sheet.name), sheet.name, row=row.row)
        if (twin := targets.setdefault((item_id, raters[row.rater]), sheet)) is not sheet:
            cause = f"“{row.rater}” rates the same output in row {twin.first.row}, by another name."
            raise BadInput(cause, row=row.row, column="item")

    history: dict[tuple[int, int], list[Rating]] = defaultdict(list)
    earlier = Rating.objects.filter(item__population=population, rater__in=raters.values())
    for rating in earlier.order_by("revision").iterator(chunk_size=5000):
        history[rating.item_id, rating.rater_id].append(rating)

    rows, replaced = [], []
    for (item_id, rater_id), sheet in targets.items():
        given = {places[name]: row.score for name, row in sheet.rows.items()}
        revisions = history.get((item_id, rater_id), [])
        matches = [given.items() <= dict(enumerate(old.scores)).items() for old in revisions]
        if any(matches):  # So that an old file, imported again, takes no correction back.
            stored.unchanged += matches[-1]
            stored.outdated += not matches[-1]
            continue
        fields = _rating(sheet, places, len(spec.dimensions), revisions[-1] if revisions else None)
        rows.append({"item_id": item_id, "rater_id": rater_id, **fields})
        replaced += [(old.pk, sheet.first.blind) for old in revisions]
        stored.corrected += bool(revisions)
        stored.added += not revisions
        stored.item_ids.add(item_id)
    for batch in batches(replaced):
        Rating.objects.filter(pk__in=[pk for pk, _ in batch]).update(current=False)
        Rating.objects.filter(pk__in=[pk for pk, blind in batch if blind]).update(audited=False)
    insert_rows(Rating, rows)
    return stored


def imported_rubric_name(study_name: str, row: RatingRow) -> str:
    """Holds the name of the file's own rubric, so that another version's file can be told."""
    return f"{row.rubric or 'Ratings'}{IMPORTED}{study_name}"[:250]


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


def _rating(sheet: Sheet, places: dict[str, int], size: int, old: Rating | None) -> dict[str, Any]:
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


def _places(spec: RubricSpec, sheets: list[Sheet]) -> dict[str, int]:
    """Each of the file's dimensions, with its place in the rubric."""
    names = [dimension.name for dimension in spec.dimensions]
    known = {_plain(name): place for place, name in enumerate(names)}
    places: dict[str, int] = {}
    for name in dimensions_of(sheets):
        place = names.index(name) if name in names else known.get(_plain(name))
        if place is None or place in places.values():
            row = next(sheet.rows[name].row for sheet in sheets if name in sheet.rows)
            cause = f"The study's rubric has no dimension “{name}”. It has: {', '.join(names)}."
            if place is not None:
                cause = f"The file spells {names[place]} in two ways; “{name}” is one."
            raise BadInput(cause, row=row, column="dimension")
        places[name] = place
    return places


def _widen_rubric(population: Population, sheets: list[Sheet]) -> None:
    """Ratings that stand alone bring their own dimensions and scale, file after file."""
    spec = population.rubric.spec
    names = [dimension.name for dimension in spec.dimensions]
    known = {_plain(name) for name in names}
    names += [name for name in dimensions_of(sheets) if _plain(name) not in known]
    wider = inferred_spec(spec.name, names, scale_of(sheets, covering=spec.scale))
    population.rubric = save_rubric(wider, inferred=True)
    population.save()


def store_votes(population: Population, rows: list[VoteRow]) -> Stored:
    """Identical rows all count, less those that repeat an earlier file or the study's own."""
    raters = rater_ids(rows)
    index = ItemIndex(population) if has_outputs(population) else None
    content = ("case_name", "model_a", "model_b", "rater_id", "winner")
    given = [(row.case, row.model_a, row.model_b, raters[row.rater], row.winner) for row in rows]
    known = _repeated(Counter(given), population.votes.values_list("source", *content))
    stored, votes, source = Stored(), [], secrets.token_hex(8)
    for row, vote in zip(rows, given, strict=True):
        known[vote] -= 1
        if known[vote] >= 0:
            stored.unchanged += 1
            continue
        votes.append(
            dict(zip(content, vote, strict=True))
            | {
                "population_id": population.pk,
                "item_a_id": _side(index, row, "model_a"),
                "item_b_id": _side(index, row, "model_b"),
                "source": source,
                "comment": row.comment,
                "blind": row.blind,
                "audited": row.blind,
                "set_aside": row.set_aside,
            }
        )
    insert_rows(Vote, votes)
    stored.added = len(votes)
    return stored


def _repeated(given: Counter[Any], stored: Iterable[Any]) -> Counter[Any]:
    """The votes of a file that the study has already.

    A rater may cast the same vote twice, so a few rows that match an earlier file are new votes.
    They are repeats if the whole file is known, or if it holds most of that earlier file.
    """
    sources: dict[str, Counter[Any]] = defaultdict(Counter)
    for source, *vote in stored:
        sources[source][tuple(vote)] += 1
    if given <= sum(sources.values(), Counter()):
        return given
    contained = (votes for votes in sources.values() if 2 * (votes & given).total() > votes.total())
    return sum(contained, Counter())


def _side(index: ItemIndex | None, row: VoteRow, column: str) -> int | None:
    """The output on one side, where the study has exactly one that it could be."""
    if index is None:
        return None
    name = ItemName("", row.case, getattr(row, column))
    if not (ids := index.matches(name)):
        raise BadInput(f"The study has no output with {name}.", row=row.row, column=column)
    return ids[0] if len(ids) == 1 else None
