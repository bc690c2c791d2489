"""Bringing a file into a study. Each import is all or nothing."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from django.db.models import QuerySet

from annotation.studies.lifecycle import Plan, create_study, extend, set_overlap
from annotation.studies.models import Study
from annotation.studies.slots import recount
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.evalsets.versions import find_version
from scoring.formats.outputs import OutputRow, read_outputs
from scoring.formats.ratings import RatingRow
from scoring.formats.votes import VoteRow
from scoring.names import clean_name, counted
from scoring.ratings.importing import Stored, imported_rubric_name, store_ratings, store_votes
from scoring.ratings.models import Rating
from scoring.ratings.rubrics import inferred_spec, save_rubric
from scoring.ratings.sheets import dimensions_of, gather, scale_of
from scoring.runs.checks import check_title
from scoring.runs.importing import storing
from scoring.signals import items_rated


@dataclass(frozen=True)
class Imported:
    study: Study
    sentences: list[str]

    def __str__(self) -> str:
        return " ".join(self.sentences)


def import_outputs_file(
    path: Path,
    *,
    study_name: str,
    plan: Plan,
    set_name: str | None = None,
    prompts: Mapping[str, str] | None = None,
    progress: Callable[[float], None] | None = None,
) -> Imported:
    rows = read_outputs(path, prompts=prompts, need_prompts=not set_name, progress=progress)
    return import_outputs(
        rows, source=path.name, study_name=study_name, plan=plan, set_name=set_name
    )


def import_outputs(
    rows: Iterable[OutputRow],
    *,
    source: str,
    study_name: str,
    plan: Plan,
    set_name: str | None = None,
) -> Imported:
    """Store the outputs, and open a study on them or add them to it."""
    study_name = clean_name(study_name, "study")
    version = find_version(set_name, or_draft=True) if set_name else None
    with storing(rows, source=source, set_version=version) as stored:
        if study := _named(study_name):
            _refuse_other_plan(study, plan)
            if plan.overlap is not None:
                set_overlap(study, plan.overlap)
        else:
            study = create_study(study_name, plan)
        wave = extend(study, output_ids=stored.output_ids, cases=plan.cases)
    said = [f"Stored {counted(len(stored.new), 'output')} in {counted(len(stored.runs), 'run')}."]
    if stored.reused:
        said.append(f"{counted(len(stored.reused), 'output was', 'outputs were')} there already.")
    if stored.failed:
        checks = Counter(check for failed in stored.failed.values() for check in failed)
        why = ", ".join(f"{check_title(check)}: {count:,}" for check, count in checks.items())
        said.append(f"Queued {counted(len(stored.failed), 'failure')} ({why}).")
    unit = "pair" if study.is_side_by_side else "output"
    said.append(f"“{study}” has {counted(study.size, unit)} to review.")
    if wave.unmixed:
        said.append(unmixed_warning(wave.unmixed))
    return Imported(study, said)


def unmixed_warning(models: Iterable[str]) -> str:
    return (
        "Too few unrated outputs of other models are left to mix with those of "
        f"{', '.join(models)}: don't tell reviewers which model was added."
    )


def import_ratings(rows: Iterable[RatingRow], *, study_name: str) -> Imported:
    sheets = gather(rows)
    with exclusive():
        if study := _named(study_name):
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
        study = _named(study_name) or create_study(study_name, Plan(kind=Study.Kind.VOTES))
        stored = store_votes(study.population, rows)
        _keep_aside(study, study.population.votes.all())
    return _report(study, stored, "vote")


def _keep_aside(study: Study, answers: QuerySet) -> None:
    """What a rater who was set aside adds by file is set aside too."""
    if aside := list(study.seats.filter(set_aside=True).values_list("rater", flat=True)):
        answers.filter(rater__in=aside).update(set_aside=True)


def _named(name: str) -> Study | None:
    return Study.objects.filter(name=clean_name(name, "study")).first()


def _refuse_other_plan(study: Study, plan: Plan) -> None:
    """Kind, rubric and seed are fixed when a study opens."""
    differs = plan.rubric not in (None, study.rubric) or plan.seed not in (None, study.seed)
    if differs or (plan.kind == Study.Kind.VOTES and not study.is_side_by_side):
        raise BadInput(f"“{study}” exists, with another kind, rubric or seed. Name a new study.")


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
