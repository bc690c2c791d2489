"""Eval sets and their versions."""

from datetime import datetime
from typing import Annotated, Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from evalhub.api.access import Request, actor, needs
from evalhub.api.models import Scope
from evalhub.api.paging import Page, Paging, page
from evalhub.api.schemas import (
    MAX_BATCH,
    TABLE,
    Changed,
    Input,
    Json,
    Name,
    PathId,
    Seed,
    TableFormat,
)
from evalhub.api.tokens import Refused
from evalhub.api.visibility import Privacy
from evalhub.pages.responses import download
from scoring.errors import BadInput
from scoring.evalsets import drafts, editing, exporting, versions
from scoring.evalsets.cases import private_among
from scoring.evalsets.models import EvalSet, Version

router = Router(tags=["sets"])
MAX_GENERATED = 10_000
Number = Annotated[
    str,
    Field(
        pattern=r"^([1-9][0-9]{0,8}|draft)$",
        description="A number, or `draft`. By default, the newest published version.",
    ),
]


class VersionOut(Schema):
    set: int = Field(validation_alias="eval_set_id")
    name: str = Field(validation_alias="eval_set.name")
    version: int | None = Field(validation_alias="number", description="Null for the draft.")
    hash: str
    cases: int = Field(validation_alias="size")
    published_at: datetime | None
    published_by: str


class CaseOut(Schema):
    case: str = Field(validation_alias="name")
    prompt: str = Field(validation_alias="case.prompt")
    kind: str = Field(validation_alias="case.kind")
    expect: Json = Field(validation_alias="case.expect")
    tags: dict[str, str]
    private: bool
    origin: str
    regression: list[Json]


class ChangeOut(Schema):
    case: str = Field(validation_alias="name")
    change: str = Field(validation_alias="what")


class Generation(Input):
    set: Name
    count: int = Field(ge=1, le=MAX_GENERATED)
    seed: Seed | None = None
    private_share: float = Field(0, ge=0, le=1)


class Generated(Schema):
    set: int = Field(validation_alias="draft.eval_set_id")
    added: int
    changed: int
    unchanged: int


class Cases(Input):
    cases: list[Name] = Field(min_length=1, max_length=MAX_BATCH)


@router.get("/sets", response=Page[VersionOut])
def list_sets(request: Request, paging: Query[Paging], name: Query[Name | None] = None) -> Json:
    """Every version of every set, by name, the newest first."""
    found = [each for each in versions.with_sizes() if name in (None, each.eval_set.name)]
    return page(request, paging, found)


@router.post("/sets/generate", response=Generated, auth=needs(Scope.WRITE))
def generate_cases(request: Request, body: Generation) -> drafts.CasesAdded:
    """Add generated cases to a set's draft, creating the set if need be."""
    from scoring.evalsets.generating import add_probes

    return add_probes(set_name=body.set, **body.model_dump(exclude={"set"}))


@router.get("/sets/{id}/cases", response=Page[CaseOut])
def list_cases(
    request: Request,
    id: PathId,
    paging: Query[Paging],
    privacy: Query[Privacy],
    version: Query[Number | None] = None,
) -> Json:
    def present(rows: Any) -> list[Any]:
        members = list(rows.select_related("case"))
        privacy.log(request, ids := [member.case_id for member in members])
        private = private_among(ids)  # Another version may have made it so.
        for member in members:
            member.private = member.case_id in private
        return members

    members = privacy.allowed(request, _version(id, version).members.order_by("name"))
    return page(request, paging, members, present)


@router.get("/sets/{id}/export", openapi_extra=TABLE)
def export_cases(
    request: Request,
    id: PathId,
    privacy: Query[Privacy],
    version: Query[Number | None] = None,
    format: TableFormat = "jsonl",
) -> HttpResponseBase:
    terms: Json = {"format": format, "include_private": privacy.asked(request)}
    rows = exporting.export_cases(_version(id, version), by=actor(request), **terms)
    return download(rows, "cases", format)


@router.get("/sets/{id}/diff", response=Page[ChangeOut])
def diff_versions(
    request: Request,
    id: PathId,
    old: Query[Number],
    new: Query[Number],
    paging: Query[Paging],
    privacy: Query[Privacy],
) -> Json:
    def cases(change: versions.Change) -> set[int]:
        return {member.case_id for member in (change.before, change.after) if member}

    def present(changes: list[versions.Change]) -> list[versions.Change]:
        privacy.log(request, (pk for change in changes for pk in cases(change)))
        return changes

    changes = versions.diff(_version(id, old), _version(id, new))
    if not privacy.asked(request):
        private = private_among(pk for change in changes for pk in cases(change))
        changes = [change for change in changes if private.isdisjoint(cases(change))]
    return page(request, paging, changes, present)


@router.post("/sets/{id}/retire", response=Changed, auth=needs(Scope.WRITE))
def retire_cases(request: Request, id: PathId, body: Cases) -> Json:
    """Take cases out of the draft. To add or change some, import them."""
    selection = editing.Selection(dict.fromkeys(body.cases))
    return {"count": editing.retire(_name(id), selection, by=actor(request))}


@router.post("/sets/{id}/publish", response=VersionOut, auth=needs(Scope.WRITE))
def publish(request: Request, id: PathId) -> Version:
    """Freeze the draft as the next version."""
    version = drafts.publish(_name(id), by=actor(request))
    return next(each for each in versions.with_sizes(version.eval_set) if each == version)


def _name(pk: int) -> str:
    return get_object_or_404(EvalSet, pk=pk).name


def _version(pk: int, number: str | None) -> Version:
    try:
        return versions.find_version(f"{_name(pk)}@{number or ''}")
    except BadInput as error:
        raise Refused(404, str(error)) from None
