"""Gold items: ruled outputs, dealt unannounced in every study that uses their rubric."""

import secrets
from typing import Any

from annotation.audit.models import Ruling
from annotation.studies.models import Slot, Study
from annotation.studies.slots import update_totals
from scoring.formats.rubrics import RubricSpec
from scoring.ratings.models import Item
from scoring.ratings.rubrics import examples_in


def on_study_saved(instance: Study, created: bool, **_: Any) -> None:
    if created:
        stock_gold(instance)


def restock(rubric_name: str) -> None:
    studies = Study.objects.filter(population__rubric__name=rubric_name)
    for study in studies.exclude(state=Study.State.CLOSED):
        stock_gold(study)


def stock_gold(study: Study) -> None:
    """Make the study's gold items those of the rulings, as they stand."""
    if study.is_side_by_side:
        return
    spec = study.rubric.spec
    rulings = Ruling.objects.filter(gold=True, item__population__rubric__name=spec.name)
    wanted = {}
    for ruling in rulings.select_related("item__population__rubric").order_by("ruled_at"):
        scores = _under(spec, ruling)
        if any(score is not None for score in scores) and ruling.item.output_id not in examples_in(
            spec
        ):
            wanted[ruling.item.output_id] = (ruling.item, scores)
    stocked = study.slots.filter(gold_scores__isnull=False)
    if not (wanted or stocked.exists()):
        return
    stocked.update(retired=True)
    for ruled, scores in wanted.values():
        names = {"name": f"{ruled.name}-gold", "case_name": ruled.case_name, "model": ruled.model}
        item, _ = Item.objects.get_or_create(
            population_id=study.pk, output=ruled.output, gold=True, defaults=names
        )
        answer = {"gold_scores": scores, "retired": False, "lot": secrets.randbits(30)}
        Slot.objects.update_or_create(study=study, item=item, defaults=answer)
    update_totals(study)


def _under(spec: RubricSpec, ruling: Ruling) -> list[int | None]:
    """A ruling carries over to another version where dimension and scale are still the same."""
    ruled = ruling.item.population.rubric.spec
    scores = dict(zip((d.name for d in ruled.dimensions), ruling.scores, strict=False))
    return [scores.get(d.name) if ruled.scale == spec.scale else None for d in spec.dimensions]
