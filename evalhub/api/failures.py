"""The failure queue."""

from typing import Any, Literal

from ninja import Field, Query, Router, Schema

from annotation.triage import promotion, queue
from annotation.triage.models import Failure
from evalhub.api.access import Request, actor, needs
from evalhub.api.models import Scope
from evalhub.api.paging import Page, Paging, page
from evalhub.api.schemas import Changed, Ids, Input, Json, Name, Note
from evalhub.api.visibility import Privacy, show

router = Router(tags=["failures"], auth=needs(Scope.WRITE))


class Wanted(Schema):
    state: Literal["open", "suspected", "promoted", "dismissed"] = "open"
    reason: str = Field("", description="A check's name, `flag` or `lowest`.")
    model: str = ""
    dimension: str = ""


class FailureOut(Schema):
    id: int
    case: str
    output: int
    covered: bool = Field(description="If so, its model and reasons are left out.")
    model: str | None
    reasons: list[str]


class Failures(Input):
    ids: Ids


class Promotion(Failures):
    set: Name
    note: Note = ""


class Dismissal(Failures):
    reason: Note


class Promoted(Changed):
    set: int


@router.get("/failures", response=Page[FailureOut], auth=needs(Scope.READ))
def list_failures(
    request: Request, wanted: Query[Wanted], paging: Query[Paging], privacy: Query[Privacy]
) -> Json:
    def present(rows: Any) -> list[Json]:
        facts = list(rows.values_list("pk", "output", "case"))
        outputs = {pk: output for pk, output, _ in facts}
        hidden = show(request, outputs.values())
        privacy.log(request, (case for *_, case in facts))
        listed = queue.listing(Failure.objects.filter(pk__in=outputs))
        for row in listed:
            row |= {"output": outputs[row["id"]], "covered": outputs[row["id"]] in hidden}
            row |= {"model": None, "reasons": []} if row["covered"] else {}
        return listed

    matching = queue.Filter(wanted.state, wanted.reason, wanted.model, wanted.dimension).failures()
    return page(request, paging, privacy.allowed(request, matching).order_by("pk"), present)


@router.post("/failures/promote", response=Promoted)
def promote(request: Request, body: Promotion) -> Json:
    """Add their cases to a set's draft, as regression cases."""
    draft = promotion.promote(body.ids, set_name=body.set, by=actor(request), note=body.note)
    return {"count": len(set(body.ids)), "set": draft.eval_set_id}


@router.post("/failures/dismiss", response=Changed)
def dismiss(request: Request, body: Dismissal) -> Json:
    return {"count": queue.dismiss(body.ids, note=body.reason, by=actor(request))}


@router.post("/failures/undo", response=Changed)
def undo(request: Request, body: Failures) -> Json:
    """Take back a dismissal, or a promotion that is not yet published."""
    return {"count": promotion.undo(body.ids)}


@router.post("/failures/review", response=Changed)
def send_to_review(request: Request, body: Failures) -> Json:
    """Send suspected failures to blind review."""
    return {"count": queue.send_to_review(body.ids)}
