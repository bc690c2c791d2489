"""The pictures that judges saw."""

from collections.abc import Iterable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path

from annotation.studies import cover
from evalhub.pages.access import Request, refusal
from evalhub.pages.outputs import COVERED
from evalhub.pages.responses import picture
from evalhub.pages.tiles import rated_tiles
from scoring.judges.models import Question, Specimen
from scoring.judges.pictures import kept


def judged_tiles(request: Request, item_ids: Iterable[int], judge: str | None) -> dict[str, Any]:
    """`tiles`, and in `seen` the question behind each item's picture: any judge's, without one."""
    tiles = rated_tiles(request, item_ids)
    asked = Question.objects.filter(item__in=[t.item for t in tiles if not t.covered])
    asked = asked.filter(setup__rater__name=judge) if judge else asked
    seen = asked.exclude(picture="").order_by("pk").values_list("item", "pk")
    return {"tiles": tiles, "seen": dict(seen)}


def png(request: Request, pk: int, model: type[Question] | type[Specimen]) -> HttpResponse:
    row: Any = get_object_or_404(model, pk=pk)
    if cover.show(request.user.rater_id, [row.item.output_id]):
        return refusal(request, COVERED, 403)
    return picture(kept(row.picture), "image/png")


urlpatterns = [
    path("judges/seen/<int:pk>.png", png, {"model": Question}, name="seen_by_judge"),
    path("judges/specimens/<int:pk>.png", png, {"model": Specimen}, name="specimen"),
]
