"""Files in and out. A file is the request's body, in any form that `evalhub import` reads."""

from typing import Annotated, Any, Literal

from django.http import HttpResponseBase
from ninja import Field, Query, Router, Schema, Status

from annotation.studies import cover, exports, uploads
from annotation.studies.lifecycle import MAX_OVERLAP
from evalhub.api.access import Request, needs
from evalhub.api.jobs import JobOut
from evalhub.api.models import Scope
from evalhub.api.schemas import TABLE, Count, Id, Name, Reference, Seed, TableFormat, takes_file
from evalhub.api.tokens import Refused
from evalhub.api.visibility import Privacy
from evalhub.pages.imports import QUICK_BYTES
from evalhub.pages.responses import download
from evalhub.pages.studies import find
from scoring.errors import BadInput
from scoring.formats.limits import FILE_BYTES
from scoring.jobs import running
from scoring.jobs.models import Job
from scoring.ratings.rubrics import find_rubric

router = Router(tags=["import and export"])
IMPORT: dict[str, Any] = {
    "auth": needs(Scope.WRITE, body_bytes=FILE_BYTES),
    "response": {200: JobOut, 202: JobOut},
    "openapi_extra": takes_file("Under 5 MB, it is imported at once. Otherwise, follow the job."),
}


class OutputsTerms(Schema):
    study: Name
    set: Reference | None = Field(None, description="Match this set's cases by name.")
    overlap: Annotated[int, Field(ge=1, le=MAX_OVERLAP)] | None = None
    cases: Count | None = Field(None, description="Review a sample of so many cases.")
    seed: Seed | None = None
    rubric: Reference | None = None
    kind: Literal["ratings", "votes"] = "ratings"
    source: str = Field("API", pattern=r"^\w[\w .-]{0,59}$", description="Shown with the runs.")


@router.post("/import/outputs", **IMPORT)
def import_outputs(request: Request, terms: Query[OutputsTerms]) -> Status:
    """Store outputs, and open a study on them or add them to it."""
    plan = terms.model_dump(include={"overlap", "cases", "seed", "kind"})
    plan["rubric"] = terms.rubric and find_rubric(terms.rubric).pk
    target = {"what": "outputs", "name": terms.study}
    return _import(request, terms.source, plan=plan, set_name=terms.set, **target)


@router.post("/import/ratings", **IMPORT)
def import_ratings(request: Request, study: Query[Name]) -> Status:
    return _import(request, "ratings", what="ratings", name=study)


@router.post("/import/votes", **IMPORT)
def import_votes(request: Request, study: Query[Name]) -> Status:
    return _import(request, "votes", what="votes", name=study)


@router.post("/import/cases", **IMPORT)
def import_cases(request: Request, set: Query[Name]) -> Status:
    """Add cases to a set's draft, creating the set if need be."""
    return _import(request, "cases", what="cases", name=set)


def _import(request: Request, source: str, **arguments: Any) -> Status:
    if request.content_type == "multipart/form-data":
        raise Refused(415, "Send the file itself as the body, as `curl --data-binary @FILE` does.")
    upload = uploads.keep_upload([(source, request)])  # type: ignore[list-item]
    size = uploads.fetch_upload(upload).stat().st_size
    if size != int(request.META.get("CONTENT_LENGTH") or 0):
        uploads.discard_upload(upload)  # A table that is cut between two rows would look whole.
        raise BadInput("The upload broke off, so nothing was imported.")

    def enqueue() -> Job:
        return running.enqueue(uploads.import_upload, upload=upload, **arguments)

    if size >= QUICK_BYTES:
        return Status(202, enqueue())
    job = running.run_here(enqueue, lambda share: None)
    if job.state == Job.State.FAILED:
        uploads.discard_upload(upload)
        raise BadInput(job.error)
    return Status(200, job)


@router.get("/export/{what}", openapi_extra=TABLE)
def export(
    request: Request,
    what: Literal["ratings", "votes", "outputs"],
    privacy: Query[Privacy],
    study: Query[Id | None] = None,
    format: TableFormat = "jsonl",
) -> HttpResponseBase:
    """Of one study or of all. The header `Evalhub-Covered` counts the outputs kept covered."""
    chosen, viewer_id = find(study) if study else None, request.auth.person.rater_id
    private = privacy.asked(request)
    rows = exports.export(what, chosen, format=format, include_private=private, viewer_id=viewer_id)
    response = download(rows, what, format)
    response["Evalhub-Covered"] = len(cover.covered_in(viewer_id, study))
    return response
