"""Opening a study on a run's outputs as the run ends, or adding them to one."""

from typing import Any

from django.db.models import Exists, OuterRef

from annotation.studies.imports import unmixed_warning
from annotation.studies.lifecycle import Plan, create_study, extend, study_named
from annotation.studies.models import Study
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.jobs.running import Progress
from scoring.names import clean_name, counted
from scoring.ratings.models import Rubric
from scoring.ratings.rubrics import default_rubric, find_rubric
from scoring.runs.making import carry_out
from scoring.runs.models import Output


def into_study(name: str | None, rubric: str | None = None) -> dict[str, Any]:
    """Options for `launching.start`. A study that takes no outputs is refused before any call."""
    if not name:
        if rubric:
            raise BadInput("A rubric is for a study. Name a study too.")
        return {}
    name = clean_name(name, "study")
    chosen = find_rubric(rubric) if rubric else None
    if study := study_named(name):
        if chosen and chosen != study.rubric:
            raise BadInput(f"“{study}” is rated on {study.rubric}. Name another study.")
        if study.state == Study.State.CLOSED:
            raise BadInput(f"“{study}” is closed. Reopen it first, or name another study.")
        if study.population.items.filter(output=None).exists():
            raise BadInput(f"“{study}” holds ratings that stand alone. Name another study.")
    return {"work": run_into_study, "study_name": name} | (
        {"rubric_id": chosen.pk} if chosen else {}
    )


def run_into_study(
    progress: Progress, run_id: int, study_name: str, rubric_id: int | None = None
) -> dict[str, Any]:
    carry_out(progress, run_id)
    with exclusive():
        plan = Plan(rubric=Rubric.objects.filter(pk=rubric_id or 0).first())
        outputs = Output.objects.filter(run=run_id)
        ids = outputs.values_list("pk", flat=True)
        study = study_named(study_name) or create_study(study_name, plan, ids)
        items = study.population.items.filter(gold=False)
        # A reply that came from the cache may be in the study already, as another run's output.
        same_call = Output.objects.filter(call=OuterRef("call"), case=OuterRef("case"))
        known = same_call.filter(pk__in=items.values("output"))
        new = outputs.filter(~Exists(known))
        wave = extend(study, output_ids=new.values_list("pk", flat=True))
    unit = "pair" if study.is_side_by_side else "output"
    said = [f"“{study}” has {counted(study.size, unit)} to review."]
    if wave.unmixed:
        said.append(unmixed_warning(wave.unmixed))
    said.append(misfit_warning(study))
    return {"study": study.pk, "said": " ".join(filter(None, said))}


def misfit_warning(study: Study) -> str:
    """Said before people or paid calls rate a text's geometry."""
    texts = study.population.items.filter(output__case__kind="text")
    if study.is_side_by_side or study.rubric.name != default_rubric().name or not texts.exists():
        return ""
    return (
        f"“{study}” has text outputs, and its rubric, {study.rubric}, is for drawings. "
        f"Open a study with {default_rubric('text')}, or with a rubric of your own."
    )
