"""Adjudication: disputed outputs, every rater's scores side by side, and the lead's ruling."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from annotation.audit import rulings
from annotation.audit.models import Ruling
from annotation.studies.models import Study
from evalhub.pages.access import Request
from evalhub.pages.audit import frame, unveiled
from evalhub.pages.judges.shown import judged_tiles
from evalhub.pages.responses import number, page_of
from evalhub.pages.studies import find
from scoring.errors import BadInput


def _listed(request: Request, study: Study) -> tuple[dict, list[int]]:
    """The items that the query string asks for: one cell of the matrix, or all disputes."""
    from annotation.audit.disputes import cell_items, disputed_items
    from annotation.audit.loading import scores_of

    scores = scores_of(study)
    context = frame(request, study, scores)
    context["judge"] = judge = context["judge"] if request.GET.get("judge") else None
    if "row" in request.GET:
        cell = [
            min(number(request.GET.get(key)), len(scores.scale) - 1) for key in ("row", "column")
        ]
        context["cell"], items = cell, cell_items(scores, context["dimension"], judge, *cell)
    else:
        if not request.GET.get("dimension"):
            context["dimension"] = None
        items = disputed_items(scores, judge, context["dimension"])
    items, context["tuning"] = unveiled(study, judge, items)
    return context, items


def _ruled(study: Study) -> set[int]:
    return set(Ruling.objects.filter(item__population=study.pk).values_list("item", flat=True))


def disputes(request: Request, pk: int) -> HttpResponse:
    study = find(pk)
    context, items = _listed(request, study)
    ruled = _ruled(study)
    page = page_of(request, sorted(items, key=ruled.__contains__), 24)
    context |= {
        "page": page,
        **judged_tiles(request, page.object_list, context["judge"]),
        "ruled": len(ruled.intersection(items)),
    }
    return render(request, "audit/disputes.html", context)


def dispute(request: Request, pk: int, item_id: int) -> HttpResponse:
    study = find(pk)
    item = get_object_or_404(study.population.items, pk=item_id)
    shown = judged_tiles(request, [item.pk], request.GET.get("judge", "").replace("\0", ""))
    [tile] = shown["tiles"]
    spec = study.rubric.spec
    if request.method != "POST":
        context = {"study": study, "tile": tile, "spec": spec, "seen": shown["seen"]}
        return render(request, "audit/dispute.html", context)
    if tile.covered:
        raise BadInput("Uncover the output before you rule on it.")
    levels = {str(score): score for score in spec.scale}
    places = range(len(spec.dimensions))
    rulings.rule(
        item,
        [levels.get(request.POST.get(f"d{place}", "")) for place in places],
        note=request.POST.get("note", "").replace("\0", "").strip(),
        gold="gold" in request.POST,
        examples=[
            spec.dimensions[place].name for place in places if f"example{place}" in request.POST
        ],
        by=request.user.username,
    )
    messages.success(request, "Ruling saved. It changes no kappa.")
    ruled = _ruled(study)
    following = next((each for each in _listed(request, study)[1] if each not in ruled), None)
    address = (
        reverse("dispute", args=[pk, following]) if following else reverse("disputes", args=[pk])
    )
    return redirect(f"{address}?{request.GET.urlencode()}")


urlpatterns = [
    path("audit/<int:pk>/disputes/", disputes, name="disputes"),
    path("audit/<int:pk>/disputes/<int:item_id>/", dispute, name="dispute"),
]
