"""Acting on an audit: ruling on a dispute, setting a reviewer aside, revising the rubric."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils import timezone

from annotation.audit.gold import restock
from annotation.audit.models import Ruling, SetAside
from annotation.studies.lifecycle import Plan, open_study, set_state
from annotation.studies.models import Assignment, Seat, Study
from annotation.studies.progress import sampled_cases
from annotation.studies.slots import recount, reopen
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.formats.rubrics import RubricSpec
from scoring.ratings.models import Item, Rater, Rating, Rubric
from scoring.ratings.rubrics import save_rubric
from scoring.runs.models import Output
from scoring.signals import items_rated

FRESH_CASES_NEEDED = 10  # With fewer, an interval would hold for those prompts only.


@exclusive()
def rule(
    item: Item, scores: Sequence[int | None], *, note: str, gold: bool, examples: list[str], by: str
) -> Ruling:
    spec = item.population.rubric.spec
    ruled = [d.name for d, score in zip(spec.dimensions, scores, strict=True) if score is not None]
    if not ruled:
        raise BadInput("Give a level on at least one dimension.")
    if unruled := [name for name in examples if name not in ruled]:
        raise BadInput(f"To make it an example of {unruled[0]}, give it a level there.")
    if (gold or examples) and (item.output is None or item.output.problem):
        raise BadInput("Only an output with something to show can be a gold item or an example.")
    said = {"scores": list(scores), "note": note, "gold": gold, "examples": examples}
    signed = {"ruled_by": by, "ruled_at": timezone.now()}
    was_gold = Ruling.objects.filter(item=item, gold=True).exists()
    ruling, _ = Ruling.objects.update_or_create(item=item, defaults=said | signed)
    if gold or was_gold:
        restock(spec.name)
    return ruling


def with_proposed_examples(rubric: Rubric) -> RubricSpec:
    """The rubric, with the examples that rulings under it put forward for its next version."""
    spec = rubric.spec
    proposed: dict[tuple[str, int], int | None] = {}
    names = [dimension.name for dimension in spec.dimensions]
    rulings = Ruling.objects.filter(item__population__rubric=rubric).order_by("ruled_at")
    for output, scores, examples in rulings.values_list("item__output", "scores", "examples"):
        proposed |= {(name, scores[names.index(name)]): output for name in examples}
    dimensions = tuple(
        replace(
            d,
            levels=tuple(
                replace(level, example=proposed.get((d.name, level.score), level.example))
                for level in d.levels
            ),
        )
        for d in spec.dimensions
    )
    return replace(spec, dimensions=dimensions)


@exclusive()
def set_aside(study: Study, rater: Rater, *, reason: str, by: str) -> None:
    """Leave a rater's work out of every figure, deal them no more, and reopen what they rated."""
    if not reason.strip():
        raise BadInput("Say why their ratings are set aside: the reason stays on record.")
    if not study.set_asides.filter(rater=rater, restored_at=None).exists():
        SetAside.objects.create(study=study, rater=rater, reason=reason.strip(), decided_by=by)
    held = Assignment.objects.filter(slot__study=study, rater=rater, state=Assignment.State.HELD)
    for assignment in held:
        reopen(assignment, Assignment.State.LAPSED)
    _mark(study, rater, aside=True)


@exclusive()
def restore(study: Study, rater: Rater, *, by: str) -> None:
    record = study.set_asides.filter(rater=rater, restored_at=None)
    record.update(restored_by=by, restored_at=timezone.now())
    _mark(study, rater, aside=False)


def _mark(study: Study, rater: Rater, *, aside: bool) -> None:
    study.refresh_from_db()
    Seat.objects.update_or_create(study=study, rater=rater, defaults={"set_aside": aside})
    study.population.votes.filter(rater=rater).update(set_aside=aside)
    ratings = Rating.objects.filter(item__population=study.pk, rater=rater)
    ratings.update(set_aside=aside)
    item_ids = sorted(set(ratings.exclude(item__output=None).values_list("item_id", flat=True)))
    study.slots.filter(item__in=ratings.values("item")).update(reopened=True)
    recount(study)
    items_rated.send(Rating, population=study.population, item_ids=item_ids)


@exclusive()
def revise(study: Study, spec: RubricSpec, *, name: str, by: str) -> tuple[Study, bool]:
    """A new rubric version and a study under it; and whether its cases are new to the reviewers."""
    rubric = save_rubric(spec, by=by)
    if rubric == study.rubric:
        raise BadInput("The rubric is as it was. Change a description, or add an example.")
    outputs = Output.objects.filter(items__population=study.pk, items__gold=False)
    rated = Rating.objects.filter(item__population=study.pk, rater__is_judge=False)
    seen = rated.exclude(item__output=None).values("item__output__case")
    fresh = outputs.exclude(case__in=seen)
    is_fresh = fresh.filter(problem="").values("case").distinct().count() >= FRESH_CASES_NEEDED
    plan = Plan(
        rubric=rubric,
        cases=max(seen.distinct().count() or sampled_cases(study)[0], FRESH_CASES_NEEDED),
        overlap=None if study.overlap_is_default else study.overlap,
        reviewers=list(study.reviewers.all()),
    )
    revision = open_study(name, fresh if is_fresh else outputs, plan)
    revision.revises = study
    revision.gold_percent, revision.training_items = study.gold_percent, study.training_items
    revision.save()
    if study.state == Study.State.OPEN and study.outstanding:
        set_state(study, Study.State.PAUSED)
    return revision, is_fresh
