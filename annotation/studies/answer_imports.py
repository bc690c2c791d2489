"""Bringing a file of ratings or votes into a study, all or nothing.

Reading, matching and comparing come before the transaction, so reviewers wait only for the writing.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.db.models import Count, Max, Q, QuerySet

from annotation.studies.imports import Imported
from annotation.studies.lifecycle import Plan, create_study, study_named
from annotation.studies.models import Study
from annotation.studies.slots import recount
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.formats.ratings import RatingRow
from scoring.formats.votes import VoteRow
from scoring.names import counted
from scoring.ratings.importing import Counts, NewRatings
from scoring.ratings.models import Rating
from scoring.ratings.rubrics import save_rubric
from scoring.ratings.sheets import Sheets
from scoring.ratings.votes import NewVotes, VoteFile
from scoring.signals import items_rated

New = TypeVar("New", NewRatings, NewVotes)


def import_ratings(rows: Iterable[RatingRow], *, study_name: str) -> Imported:
    sheets = Sheets(rows)

    def work_out(study: Study | None) -> NewRatings:
        if study and study.is_side_by_side:
            raise BadInput(f"“{study}” is a side-by-side study: it takes votes, not ratings.")
        return NewRatings(sheets, study.population if study else None, study_name)

    with _writing(study_name, sheets.raters, work_out) as (study, new):
        study = study or create_study(study_name, Plan(rubric=save_rubric(new.spec, inferred=True)))
        item_ids = sorted(new.store(study.population))
        _keep_aside(study, Rating.objects.filter(item__population=study.pk))
        if study.size and any(row.rater_kind == "human" for row in sheets.raters.values()):
            recount(study, item_ids=item_ids)
        if study.waves:
            items_rated.send(Study, population=study.population, item_ids=item_ids)
    return _report(study, new.counts, "rating")


def import_votes(rows: Iterable[VoteRow], *, study_name: str) -> Imported:
    file = VoteFile(rows)

    def work_out(study: Study | None) -> NewVotes:
        return NewVotes(file, study.population if study else None)

    with _writing(study_name, file.raters, work_out) as (study, new):
        study = study or create_study(study_name, Plan(kind=Study.Kind.VOTES))
        new.store(study.population)
        _keep_aside(study, study.population.votes.all())
    return _report(study, new.counts, "vote")


@contextmanager
def _writing(
    study_name: str, raters: Collection[str], work_out: Callable[[Study | None], New]
) -> Iterator[tuple[Study | None, New]]:
    """What is new is worked out a second time only if what it rested on changed meanwhile."""
    study = study_named(study_name)
    basis, new = _basis(study, raters), work_out(study)
    with exclusive():
        study = study_named(study_name)
        yield study, new if _basis(study, raters) == basis else work_out(study)


def _basis(study: Study | None, raters: Collection[str]) -> list[object]:
    """Its rubric, its items, and what these raters have answered."""
    if study is None:
        return []
    basis: list[object] = [study.rubric.pk, study.population.items.count()]
    for answers in (Rating.objects.filter(item__population=study.pk), study.population.votes):
        aside = Count("pk", filter=Q(set_aside=True))
        by_rater = answers.values_list("rater__name").annotate(Max("pk"), aside=aside)
        basis += sorted(row for row in by_rater if row[0] in raters)
    return basis


def _keep_aside(study: Study, answers: QuerySet) -> None:
    """What a rater who was set aside adds by file is set aside too."""
    if aside := list(study.seats.filter(set_aside=True).values_list("rater", flat=True)):
        answers.filter(rater__in=aside).update(set_aside=True)


def _report(study: Study, counts: Counts, noun: str) -> Imported:
    alone = "" if study.waves else ", a study with no outputs, where they stand alone"
    said = [f"Added {counted(counts.added, noun)} to “{study}”{alone}."]
    if counts.corrected:
        said.append(f"Revised {counted(counts.corrected, noun)}.")
    if counts.unchanged:
        said.append(f"{counted(counts.unchanged, f'{noun} was', f'{noun}s were')} there already.")
    if counts.outdated:
        said.append(f"Left out {counted(counts.outdated, noun)} that a later one had corrected.")
    if counts.foreign_gold:
        said.append(f"Left out {counted(counts.foreign_gold, noun)} of another study's gold items.")
    return Imported(study, said)
