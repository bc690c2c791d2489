"""Blind review, and one's own answers. Nothing here tells a model, a run or another's score."""

import uuid
from dataclasses import asdict
from datetime import datetime
from typing import Any, Literal

from django.http import Http404, HttpResponse, QueryDict
from ninja import Field, Path, Query, Router, Schema

from annotation.review import cards, dealing, history, saving
from annotation.studies.models import Assignment, Study
from evalhub.api.access import Request, needs
from evalhub.api.models import Scope
from evalhub.api.paging import Page, Paging, page
from evalhub.api.schemas import PICTURE, Count, Input, Json
from evalhub.api.tokens import Refused
from evalhub.pages import review_form
from evalhub.pages.responses import picture
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.ratings.models import Rating

router = Router(tags=["review"], auth=needs(Scope.REVIEW))
Winner = Literal["a", "b", "tie"]
Scores = dict[str, int | None]


class Side(Schema):
    drawing: str | None = Field(description="Its address; null for a text case.")
    text: str | None
    outline: Json | None


class Level(Schema):
    score: int
    label: str
    description: str


class Dimension(Schema):
    name: str
    summary: str
    levels: list[Level]


class CardOut(Schema):
    token: uuid.UUID
    prompt: str
    basis: str
    reference: str | None = Field(description="Its address, if the case has one.")
    sides: list[Side] = Field(description="One to score, or a and b to choose between.")
    dimensions: list[Dimension]
    training: bool
    progress: Json


class Next(Schema):
    card: CardOut | None
    all_done: bool = Field(description="No card, and nothing that could come back.")


class Answer(Input):
    scores: Scores = Field({}, max_length=100, description="Each dimension; null is can't tell.")
    winner: Winner | None = None
    comment: str = Field("", max_length=review_form.MAX_COMMENT)
    flagged: bool = False
    revision: Count = Field(1, description="One more than before, to correct an answer.")


class Saved(Schema):
    feedback: list[Json] = Field(description="For a training item, the lead's ruling.")


class Own(Schema):
    token: uuid.UUID
    prompt: str
    scores: Scores = {}
    winner: Winner | None = None
    comment: str
    flagged: bool = False
    revision: int
    saved_at: datetime


@router.post("/review/next", response=Next)
def next_item(request: Request) -> Json:
    """Deal the next item. Until it is answered or skipped, this gives the same one."""
    rater_id = request.auth.person.rater_id
    held = dealing.hold(rater_id)
    if not (held and (card := cards.card_for(rater_id, held[0]))):
        return {"card": None, "all_done": dealing.remaining(rater_id).all_done}
    address = f"/api/review/{card.token}"
    sides = [
        asdict(side) | {"drawing": f"{address}/drawing/{name}" if side.text is None else None}
        for name, side in zip("ab", card.sides, strict=False)
    ]
    shown = {
        **{key: getattr(card, key) for key in ("token", "prompt", "basis", "training")},
        "reference": f"{address}/reference" if card.has_reference else None,
        "sides": sides,
        "dimensions": [] if card.is_pair else list(card.rubric.spec.dimensions),
        "progress": asdict(card.progress),
    }
    return {"card": shown, "all_done": False}


@router.get("/review/mine", response=Page[Own])
def own_answers(request: Request, paging: Query[Paging]) -> Json:
    """Newest first."""
    rater_id = request.auth.person.rater_id

    def present(rows: Any) -> list[Json]:
        rows = rows.select_related("slot__study__population__rubric")
        return [_own(*pair) for pair in history.with_answers(rows, rater_id)]

    return page(request, paging, history.saved_by(rater_id), present)


@router.put("/review/{token}", response=Saved)
def save_answer(request: Request, token: uuid.UUID, body: Answer) -> Json:
    """Sending the same revision again changes nothing."""
    with exclusive():
        assignment = _assignment(request, token)
        saving.save(assignment, _checked(body, assignment.slot.study))
    lessons = history.feedback(assignment) if assignment.training else ()
    return {"feedback": [asdict(lesson) for lesson in lessons]}


@router.post("/review/{token}/skip", response={204: None})
def skip_item(request: Request, token: uuid.UUID) -> None:
    dealing.skip(_assignment(request, token))


@router.get("/review/{token}/drawing/{side}", openapi_extra=PICTURE)
def drawing(request: Request, token: uuid.UUID, side: Path[Literal["a", "b"]]) -> HttpResponse:
    output = cards.output_of(request.auth.person.rater_id, token, "ab".index(side))
    return picture(output.drawing() if output else None)


@router.get("/review/{token}/reference", openapi_extra=PICTURE)
def reference(request: Request, token: uuid.UUID) -> HttpResponse:
    output = cards.output_of(request.auth.person.rater_id, token, 0)
    if found := output and output.reference():
        return picture(*found)
    raise Http404


def _assignment(request: Request, token: uuid.UUID) -> Assignment:
    if found := saving.find_assignment(request.auth.person.rater_id, token):
        return found
    raise Refused(404, "That item was not dealt to you.")


def _names(study: Study) -> list[str]:
    return [dimension.name for dimension in study.rubric.spec.dimensions]


def _checked(body: Answer, study: Study) -> saving.Answer:
    """By way of the page's form, so that both hold an answer to the same rules."""
    names, scale = _names(study), study.rubric.spec.scale
    form = QueryDict(mutable=True)
    form.update({"winner": body.winner or "", "comment": body.comment})
    form.update({"revision": str(body.revision)} | ({"flagged": "on"} if body.flagged else {}))
    for name, score in body.scores.items():
        if name not in names:
            raise BadInput(f"There is no dimension “{name}”. There are: {', '.join(names)}.")
        if score is not None and score not in scale:
            raise BadInput(f"{name} is scored {', '.join(map(str, scale))}, or null.")
        form[f"{'unsure' if score is None else 'd'}{names.index(name)}"] = str(score)
    answer = review_form.read_answer(form, study)
    review_form.refuse_incomplete(answer, form, study)
    return answer


def _own(assignment: Any, said: Any) -> Json:
    own = {
        "token": assignment.token,
        "prompt": assignment.slot.item.output.case.prompt,
        "comment": said.comment,
        "revision": said.revision,
        "saved_at": assignment.saved_at,
    }
    if not isinstance(said, Rating):
        return own | {"winner": said.winner}
    scores = dict(zip(_names(assignment.slot.study), said.scores, strict=False))
    return own | {"scores": scores, "flagged": said.flagged}
