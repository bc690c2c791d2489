"""What a lead does with a study: open, extend, staff, pause and close it."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import F, QuerySet

from annotation.studies.contenders import names_by_run
from annotation.studies.models import FIRST_TURN, Assignment, Slot, Study
from annotation.studies.slots import recount, reopen, update_totals
from annotation.studies.waves import Wave, draw_wave
from scoring.db import batches, exclusive, insert_rows
from scoring.errors import BadInput
from scoring.names import clean_name
from scoring.ratings.models import Item, Population, Rater, Rubric
from scoring.ratings.rubrics import rubric_for
from scoring.runs.models import Output
from scoring.signals import items_rated

DEFAULT_OVERLAP = 2
MAX_OVERLAP = 50


@dataclass(frozen=True)
class Plan:
    """How a new study is set up. None means the default; for `cases`, all of them."""

    kind: str = Study.Kind.RATINGS
    rubric: Rubric | None = None
    cases: int | None = None
    overlap: int | None = None
    seed: int | None = None
    reviewers: Sequence[Rater] = ()


def study_named(name: str) -> Study | None:
    return Study.objects.filter(name=clean_name(name, "study")).first()


def find_study(name: str) -> Study:
    if study := study_named(name):
        return study
    known = ", ".join(Study.objects.values_list("name", flat=True)[:20]) or "none yet"
    raise BadInput(f"There is no study named “{name}”. Studies: {known}.")


def default_overlap(reviewers: Sequence[Rater] = ()) -> int:
    """Two people an output, or one while there is nobody to be the second."""
    people = len(reviewers) or Rater.objects.filter(reviews=True).count()
    return 1 if people == 1 else DEFAULT_OVERLAP


def create_study(name: str, plan: Plan, output_ids: Iterable[int] = ()) -> Study:
    """It is empty. `output_ids` are those to come, which choose a rubric if the plan has none."""
    name = clean_name(name, "study")
    if Study.objects.filter(name=name).exists():
        raise BadInput(f"A study named “{name}” exists already.")
    study = Study.objects.create(
        population=Population.objects.create(rubric=plan.rubric or rubric_for(output_ids)),
        name=name,
        kind=plan.kind,
        seed=secrets.randbelow(10**6) if plan.seed is None else plan.seed,
        overlap=default_overlap(plan.reviewers) if plan.overlap is None else _valid(plan.overlap),
        overlap_is_default=plan.overlap is None,
    )
    study.reviewers.set(plan.reviewers)
    return study


@exclusive()
def open_study(name: str, outputs: QuerySet[Output], plan: Plan) -> Study:
    output_ids = list(outputs.values_list("id", flat=True))
    study = create_study(name, plan, output_ids)
    extend(study, output_ids=output_ids, cases=plan.cases)
    if not study.size:
        lack = "two models' drawings of one case" if study.is_side_by_side else "a drawing to show"
        raise BadInput(f"There is nothing to review: the sample doesn't hold {lack}.")
    return study


@exclusive()
def extend(study: Study, *, output_ids: Iterable[int] = (), cases: int | None = None) -> Wave:
    """Add outputs to the population, or grow the sample to `cases` cases, as a new wave."""
    study.refresh_from_db()
    if study.population.items.filter(output=None).exists():
        raise BadInput(
            f"“{study}” holds ratings that stand alone; outputs need a study of their own."
        )
    if cases is not None and cases < 1:
        raise BadInput("A sample has at least one case.")
    present = set(study.population.items.filter(gold=False).values_list("output_id", flat=True))
    new = sorted(set(output_ids) - present)
    if study.state == Study.State.CLOSED and (new or cases):
        raise BadInput(f"“{study}” is closed. Reopen it first, or name another study.")
    _add_items(study, new)
    is_first = not study.waves
    wave = draw_wave(study, cases_wanted=cases)
    if is_first:
        update_totals(study)
    elif wave.size:
        recount(study)  # People's imported ratings may already cover some of the new slots.
    else:
        study.save()
    return wave


@exclusive()
def set_overlap(study: Study, overlap: int | None) -> None:
    study.refresh_from_db()
    before = study.overlap
    study.overlap_is_default = overlap is None
    study.overlap = (
        default_overlap(list(study.reviewers.all())) if overlap is None else _valid(overlap)
    )
    study.save()
    if study.overlap == before:
        return
    study.slots.filter(answers__gt=0).update(reopened=True)
    recount(study)
    for assignment in _held(study).filter(slot__free__lt=0).order_by("-dealt_at"):
        if Slot.objects.filter(pk=assignment.slot_id, free__lt=0).exists():
            reopen(assignment, Assignment.State.LAPSED)
    if study.overlap < before:  # A raised overlap leaves failures queued until more people rate.
        rated = study.slots.filter(answers__gt=0).values_list("item_id", flat=True)
        items_rated.send(Study, population=study.population, item_ids=list(rated))


@exclusive()
def set_reviewers(study: Study, reviewers: Sequence[Rater]) -> None:
    """Narrow the study to these people; with none, everyone may work on it."""
    study.refresh_from_db()
    study.reviewers.set(reviewers)
    for assignment in _held(study).exclude(rater__in=reviewers) if reviewers else ():
        reopen(assignment, Assignment.State.LAPSED)
    if study.overlap_is_default:
        set_overlap(study, None)


@exclusive()
def configure(
    study: Study,
    *,
    overlap: int | None,
    reviewers: Iterable[Rater],
    gold_percent: int,
    training_items: int,
) -> None:
    Study.objects.filter(pk=study.pk).update(
        gold_percent=gold_percent, training_items=training_items
    )
    set_reviewers(study, list(reviewers))
    set_overlap(study, overlap)


def follow_team_size() -> None:
    """When a second person joins, studies on the default overlap start to ask for two."""
    for study in Study.objects.filter(overlap_is_default=True).exclude(state=Study.State.CLOSED):
        set_overlap(study, None)


@exclusive()
def set_state(study: Study, state: Study.State) -> None:
    """Pausing and closing stop the dealing. What people were rating can still be saved."""
    Study.objects.filter(pk=study.pk).update(state=state)


@exclusive()
def pick(study: Study, item_ids: Iterable[int]) -> None:
    """Have these items dealt next, whether or not the sample holds them."""
    study.refresh_from_db()
    if study.state != Study.State.OPEN:
        raise BadInput(f"“{study}” is {study.state}. Open it again, so that it can deal them.")
    item_ids = list(item_ids)
    for batch in batches(item_ids):
        study.slots.filter(item__in=batch, answers=0).update(turn=FIRST_TURN)
        outside = Item.objects.filter(id__in=batch, slots=None, output__problem="")
        rows = outside.values(item_id=F("id"), study_id=F("population_id"))
        insert_rows(Slot, (row | {"lot": secrets.randbits(30)} for row in rows))
    recount(study, item_ids=item_ids)


def _add_items(study: Study, output_ids: list[int]) -> None:
    outputs = Output.objects.order_by("id").values_list("id", "item", "case__name", "run")
    rows = [row for batch in batches(output_ids) for row in outputs.filter(id__in=batch)]
    models = names_by_run(study, {run for *_, run in rows})
    items = (
        {"output_id": pk, "name": name, "case_name": case, "model": models[run]}
        for pk, name, case, run in rows
    )
    insert_rows(Item, (item | {"population_id": study.pk} for item in items))


def _held(study: Study) -> QuerySet[Assignment]:
    held = Assignment.objects.filter(slot__study=study, state=Assignment.State.HELD)
    return held.select_related("slot")


def _valid(overlap: int) -> int:
    if not 1 <= overlap <= MAX_OVERLAP:
        raise BadInput(f"The overlap is the number of people for each output: 1 to {MAX_OVERLAP}.")
    return overlap
