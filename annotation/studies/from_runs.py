"""Opening a study on a run's outputs as the run ends, or adding them to one."""

from typing import Any

from django.db.models import Exists, OuterRef

from annotation.studies.imports import unmixed_warning
from annotation.studies.lifecycle import Plan, create_study, extend
from annotation.studies.models import Study
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.jobs.running import Progress
from scoring.names import clean_name, counted
from scoring.runs.making import carry_out
from scoring.runs.models import Output


def into_study(name: str | None) -> dict[str, Any]:
    """Options for `launching.start`. A study that takes no outputs is refused before any call."""
    if not name:
        return {}
    name = clean_name(name, "study")
    if study := Study.objects.filter(name=name).first():
        if study.state == Study.State.CLOSED:
            raise BadInput(f"“{study}” is closed. Reopen it first, or name another study.")
        if study.population.items.filter(output=None).exists():
            raise BadInput(f"“{study}” holds ratings that stand alone. Name another study.")
    return {"work": run_into_study, "study_name": name}


def run_into_study(progress: Progress, run_id: int, study_name: str) -> dict[str, Any]:
    carry_out(progress, run_id)
    with exclusive():
        study = Study.objects.filter(name=study_name).first() or create_study(study_name, Plan())
        items = study.population.items.filter(gold=False)
        # A reply that came from the cache may be in the study already, as another run's output.
        same_call = Output.objects.filter(call=OuterRef("call"), case=OuterRef("case"))
        known = same_call.filter(pk__in=items.values("output"))
        new = Output.objects.filter(~Exists(known), run=run_id)
        wave = extend(study, output_ids=new.values_list("pk", flat=True))
    unit = "pair" if study.is_side_by_side else "output"
    said = [f"“{study}” has {counted(study.size, unit)} to review."]
    if wave.unmixed:
        said.append(unmixed_warning(wave.unmixed))
    return {"study": study.pk, "said": " ".join(said)}
