"""Bringing a file of ratings or votes into a study, all or nothing."""

from collections.abc import Iterable

from django.db.models import QuerySet

from annotation.studies.imports import Imported, study_named
from annotation.studies.lifecycle import Plan, create_study
from annotation.studies.models import Study
from annotation.studies.slots import recount
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.formats.ratings import RatingRow
from scoring.formats.votes import VoteRow
from scoring.names import counted
from scoring.ratings.importing import Stored, imported_rubric_name, store_ratings, store_votes
from scoring.ratings.models import Rating
from scoring.ratings.rubrics import inferred_spec, save_rubric
from scoring.ratings.sheets import dimensions_of, gather, scale_of
from scoring.signals import items_rated


def import_ratings(rows: Iterable[RatingRow], *, study_name: str) -> Imported:
    sheets = gather(rows)
    with exclusive():
        if study := study_named(study_name):
            if study.is_side_by_side:
                raise BadInput(f"“{study}” is a side-by-side study: it takes votes, not ratings.")
        else:
            name = imported_rubric_name(study_name, sheets[0].first)
            spec = inferred_spec(name, dimensions_of(sheets), scale_of(sheets))
            study = create_study(study_name, Plan(rubric=save_rubric(spec, inferred=True)))
        stored = store_ratings(study.population, sheets)
        _keep_aside(study, Rating.objects.filter(item__population=study.pk))
        if study.size and any(sheet.first.rater_kind == "human" for sheet in sheets):
            recount(study, item_ids=stored.item_ids)
        if study.waves:
            items_rated.send(Study, population=study.population, item_ids=sorted(stored.item_ids))
    return _report(study, stored, "rating")


def import_votes(rows: Iterable[VoteRow], *, study_name: str) -> Imported:
    rows = list(rows)
    with exclusive():
        study = study_named(study_name) or create_study(study_name, Plan(kind=Study.Kind.VOTES))
        stored = store_votes(study.population, rows)
        _keep_aside(study, study.population.votes.all())
    return _report(study, stored, "vote")


def _keep_aside(study: Study, answers: QuerySet) -> None:
    """What a rater who was set aside adds by file is set aside too."""
    if aside := list(study.seats.filter(set_aside=True).values_list("rater", flat=True)):
        answers.filter(rater__in=aside).update(set_aside=True)


def _report(study: Study, stored: Stored, noun: str) -> Imported:
    alone = "" if study.waves else ", a study with no outputs, where they stand alone"
    said = [f"Added {counted(stored.added, noun)} to “{study}”{alone}."]
    if stored.corrected:
        said.append(f"Revised {counted(stored.corrected, noun)}.")
    if stored.unchanged:
        said.append(f"{counted(stored.unchanged, f'{noun} was', f'{noun}s were')} there already.")
    if stored.outdated:
        said.append(f"Left out {counted(stored.outdated, noun)} that a later one had corrected.")
    if stored.foreign_gold:
        said.append(f"Left out {counted(stored.foreign_gold, noun)} of another study's gold items.")
    return Imported(study, said)
