"""Following and cancelling long work."""

from typing import Literal

from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema

from evalhub.api.access import Request, needs
from evalhub.api.models import Scope
from evalhub.api.schemas import PathId
from scoring.jobs import running
from scoring.jobs.models import Job

router = Router(tags=["jobs"])


class JobOut(Schema):
    """Only these parts of a result are shown: a preview's may hold private prompts."""

    id: int
    state: Literal["queued", "running", "done", "failed", "cancelled"]
    progress: float = Field(description="From 0 to 1.")
    error: str
    said: str | None = Field(None, validation_alias="result.said", description="What was done.")
    study: int | None = Field(None, validation_alias="result.study")
    set: int | None = Field(None, validation_alias="result.set")


@router.get("/jobs/{id}", response=JobOut, auth=needs(Scope.READ, Scope.WRITE, Scope.RUN))
def get_job(request: Request, id: PathId) -> Job:
    return get_object_or_404(Job, pk=id)


@router.post("/jobs/{id}/cancel", response=JobOut, auth=needs(Scope.WRITE, Scope.RUN))
def cancel_job(request: Request, id: PathId) -> Job:
    running.cancel(get_job(request, id))
    return get_job(request, id)
