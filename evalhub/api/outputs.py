"""Outputs. One that is covered gives its id and its case, and nothing of itself."""

from typing import Any

from django.http import HttpResponse
from ninja import Field, Query, Router, Schema

from annotation.studies import cover
from evalhub.api.access import Request, needs
from evalhub.api.models import Scope
from evalhub.api.paging import Page, Paging, page
from evalhub.api.runs import finished
from evalhub.api.schemas import PICTURE, Changed, Ids, Input, Json, Name, PathId
from evalhub.api.tokens import Refused
from evalhub.api.visibility import Privacy, covered, show
from evalhub.pages.outputs import COVERED
from evalhub.pages.responses import picture
from scoring.formats.cells import storable
from scoring.runs.blinding import blinded
from scoring.runs.models import Output, ScorecardDetail

router = Router(tags=["outputs"])
FACTS = ("item", "sample", "problem", "checks", "tags", "latency_ms", "cost_usd")


class OutputOut(Schema):
    id: int
    case: str
    covered: bool
    run: int | None = None
    model: str | None = None
    item: str | None = None
    sample: int | None = None
    problem: str | None = Field(None, description="Why there is nothing to review, if so.")
    checks: dict[str, bool | None] | None = None
    tags: dict[str, str] | None = None
    latency_ms: float | None = None
    cost_usd: float | None = None


class WholeOutput(OutputOut):
    prompt: str
    output: str | None = Field(None, description="An export keeps NULs and lone surrogates too.")
    scorecard: Json | None = Field(None, description="As `evalhub score --json` prints it.")


class Outputs(Input):
    ids: Ids


@router.get("/runs/{id}/outputs", response=Page[OutputOut])
def list_outputs(
    request: Request,
    id: PathId,
    paging: Query[Paging],
    privacy: Query[Privacy],
    case: Query[Name | None] = None,
) -> Json:
    outputs = _outputs(request, privacy).filter(run=finished(id))
    outputs = outputs.filter(case__name=case) if case else outputs
    return page(request, paging, outputs, lambda rows: _present(request, privacy, list(rows)))


@router.post("/outputs/uncover", response=Changed, auth=needs(Scope.WRITE))
def uncover_outputs(request: Request, outputs: Outputs) -> Json:
    """Show these to the token's person, whose later ratings of them stay out of the audit."""
    if ids := list(covered(request).filter(pk__in=outputs.ids).values_list("pk", flat=True)):
        cover.uncover_by_choice(request.auth.person.rater, ids)
    return {"count": len(ids)}


@router.get("/outputs/{int:id}", response=WholeOutput)
def get_output(request: Request, id: PathId, privacy: Query[Privacy]) -> Json:
    output = _find(request, id, privacy)
    [shown] = _present(request, privacy, [output])
    if not shown["covered"]:
        card = ScorecardDetail.objects.filter(output=id).values_list("card", flat=True).first()
        shown |= {"output": storable(output.reply.text), "scorecard": card}
    return shown | {"prompt": output.case.prompt}


@router.get("/outputs/{id}/drawing", openapi_extra=PICTURE)
def get_drawing(request: Request, id: PathId, privacy: Query[Privacy]) -> HttpResponse:
    """The SVG as people see it: blinded, and without scripts."""
    if _present(request, privacy, [_find(request, id, privacy)])[0]["covered"]:
        raise Refused(403, COVERED)
    return picture(blinded(id).drawing())


def _outputs(request: Request, privacy: Privacy) -> Any:
    outputs = Output.objects.filter(run__ready=True).select_related("case", "run").order_by("pk")
    return privacy.allowed(request, outputs)


def _find(request: Request, pk: int, privacy: Privacy) -> Output:
    if output := _outputs(request, privacy).filter(pk=pk).first():
        return output
    raise Refused(404, "There is no such output, or its case is private.")


def _present(request: Request, privacy: Privacy, outputs: list[Output]) -> list[Json]:
    hidden = show(request, (output.pk for output in outputs))
    privacy.log(request, (output.case_id for output in outputs))
    rows = []
    for output in outputs:
        row = {"id": output.pk, "case": output.case.name, "covered": output.pk in hidden}
        if not row["covered"]:
            row |= {"run": output.run_id, "model": output.run.model}
            row |= {fact: getattr(output, fact) for fact in FACTS}
        rows.append(row)
    return rows
