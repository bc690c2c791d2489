"""Studies and their rubrics."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any, Literal

from django.db.models import QuerySet
from ninja import Field, Query, Router, Schema

from annotation.studies import cover, lifecycle, progress
from annotation.studies.imports import unmixed_warning
from annotation.studies.models import Study
from evalhub.accounts.people import find_person
from evalhub.api.access import Request, actor, needs
from evalhub.api.models import Scope
from evalhub.api.paging import Page, Paging, page
from evalhub.api.schemas import (
    MAX_BATCH,
    Changed,
    Count,
    Ids,
    Input,
    Json,
    Name,
    PathId,
    Reference,
    Seed,
    takes_file,
)
from evalhub.pages.studies import find
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.formats.limits import RUBRIC_BYTES
from scoring.formats.rubrics import rubric_from_yaml
from scoring.ratings.models import Rater, Rubric
from scoring.ratings.rubrics import default_rubric, find_rubric, save_rubric
from scoring.runs.models import Output, Run

router = Router(tags=["studies"])
Kind = Literal["ratings", "votes"]
State = Literal["open", "paused", "closed"]
Overlap = Annotated[int, Field(ge=1, le=lifecycle.MAX_OVERLAP, description="People an output.")]
People = Annotated[list[Name], Field(max_length=MAX_BATCH, description="None means everyone.")]
UpTo50 = Annotated[int, Field(ge=0, le=50)]


class RubricOut(Schema):
    name: str
    version: int = Field(validation_alias="number")
    definition: Json

    @staticmethod
    def resolve_definition(rubric: Rubric) -> Json:
        return asdict(rubric.spec)


class StudyOut(Schema):
    id: int = Field(validation_alias="pk")
    name: str
    kind: Kind
    state: State
    rubric: str
    seed: int
    overlap: int
    reviewers: list[str]
    gold_percent: int
    training_items: int
    size: int = Field(description="Outputs, or pairs, in the sample.")
    answered: int
    needed: int
    created_at: datetime

    @staticmethod
    def resolve_rubric(study: Study) -> str:
        return f"{study.rubric.name}@{study.rubric.number}"

    @staticmethod
    def resolve_reviewers(study: Study) -> list[str]:
        return sorted(rater.name for rater in study.reviewers.all())


class NewStudy(Input):
    name: Name
    runs: Ids
    kind: Kind = "ratings"
    rubric: Reference | None = None
    cases: Count | None = None
    overlap: Overlap | None = None
    seed: Seed | None = None
    reviewers: People = []


class StudyChange(Input):
    state: State | None = None
    overlap: Overlap | None = None
    reviewers: People | None = None
    gold_percent: UpTo50 | None = None
    training_items: UpTo50 | None = None


class Extension(Input):
    runs: Ids | None = None
    cases: Count | None = Field(None, description="Grow the sample to so many cases.")


class WaveOut(Schema):
    added: int
    warning: str | None


@router.get("/studies", response=Page[StudyOut])
def list_studies(request: Request, paging: Query[Paging], name: Query[Name | None] = None) -> Any:
    studies = Study.objects.select_related("population__rubric").prefetch_related("reviewers")
    return page(request, paging, (studies.filter(name=name) if name else studies).order_by("pk"))


@router.post("/studies", response={201: StudyOut}, auth=needs(Scope.WRITE))
def open_study(request: Request, new: NewStudy) -> Study:
    """Open a study on the outputs of runs."""
    rubric = find_rubric(new.rubric) if new.rubric else None
    terms = new.model_dump(include={"kind", "cases", "overlap", "seed"})
    plan = lifecycle.Plan(rubric=rubric, reviewers=_raters(new.reviewers), **terms)
    return find(lifecycle.open_study(new.name, _outputs_of(new.runs), plan).pk)


@router.get("/studies/{id}", response=StudyOut)
def get_study(request: Request, id: PathId) -> Study:
    return find(id)


@router.patch("/studies/{id}", response=StudyOut, auth=needs(Scope.WRITE))
def change_study(request: Request, id: PathId, change: StudyChange) -> Study:
    """What is left out stays as it is."""
    with exclusive():
        study = find(id)
        if change.state:
            lifecycle.set_state(study, Study.State(change.state))
        terms: Json = {
            "overlap": None if study.overlap_is_default else study.overlap,
            "reviewers": study.reviewers.all(),
            "gold_percent": study.gold_percent,
            "training_items": study.training_items,
        } | change.model_dump(exclude={"state"}, exclude_none=True)
        if change.reviewers:
            terms["reviewers"] = _raters(change.reviewers)
        lifecycle.configure(study, **terms)
    return find(id)


@router.post("/studies/{id}/extend", response=WaveOut, auth=needs(Scope.WRITE))
def extend_study(request: Request, id: PathId, more: Extension) -> Json:
    """Add runs, or more cases, as a new wave."""
    study, outputs = find(id), _outputs_of(more.runs or []).values_list("pk", flat=True)
    is_more = more.cases and more.cases > progress.sampled_cases(study)[0]
    wave = lifecycle.extend(study, output_ids=outputs, cases=more.cases if is_more else None)
    return {"added": wave.size, "warning": unmixed_warning(wave.unmixed) if wave.unmixed else None}


@router.post("/studies/{id}/uncover", response=Changed, auth=needs(Scope.WRITE))
def uncover_study(request: Request, id: PathId) -> Json:
    """Show the token's person every output. Their later ratings of those stay out of the audit."""
    ids = sorted(cover.covered_in(request.auth.person.rater_id, find(id).pk))
    if ids:
        cover.uncover_by_choice(request.auth.person.rater, ids)
    return {"count": len(ids)}


@router.get("/rubrics", response=Page[RubricOut])
def list_rubrics(request: Request, paging: Query[Paging]) -> Any:
    default_rubric()
    return page(request, paging, Rubric.objects.order_by("pk"))


@router.post(
    "/import/rubric",
    response=RubricOut,
    auth=needs(Scope.WRITE, body_bytes=RUBRIC_BYTES),
    openapi_extra=takes_file("The rubric, as YAML."),
)
def import_rubric(request: Request) -> Rubric:
    """Add a rubric, or its next version."""
    return save_rubric(rubric_from_yaml(request.body), by=actor(request))


def _raters(names: list[str]) -> list[Rater]:
    return [find_person(name).rater for name in dict.fromkeys(names)]


def _outputs_of(run_ids: list[int]) -> QuerySet[Output]:
    known = Run.objects.visible().filter(pk__in=run_ids).values_list("pk", flat=True)
    if missing := set(run_ids) - set(known):
        raise BadInput(f"There is no finished run {min(missing)}.")
    return Output.objects.filter(run__in=run_ids)
