"""Starting a judge's work once its cost is known, and following it."""

from itertools import groupby
from typing import Any

from django import forms
from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from annotation.studies.models import Study
from evalhub.pages.access import Request
from evalhub.pages.responses import cleaned, number, page_of
from evalhub.pages.studies import find
from evalhub.pages.tiles import tiles
from scoring.errors import BadInput
from scoring.judges.errors import count_errors, errors_in
from scoring.judges.halves import veil
from scoring.judges.models import Damage, Judging, Prompt
from scoring.judges.wording import in_words
from scoring.ratings.models import Rater

Scope = Judging.Scope
OFFERED = (Scope.ALL, Scope.SAMPLE, Scope.CHECKUP)  # The halves belong to a prompt's page.


class CapForm(forms.Form):
    max_cost = forms.FloatField(label="Spending cap", required=False)


def _judgings() -> QuerySet[Judging]:
    related = ("setup__rater", "setup__prompt", "population__study", "population__rubric", "job")
    return Judging.objects.select_related(*related).order_by("-pk")


def studies_to_judge() -> QuerySet[Study]:
    return Study.objects.filter(waves__gt=0).select_related("population__rubric").order_by("-pk")


def overview(request: Request) -> HttpResponse:
    from scoring.providers.config import load_config

    try:
        configured, mistake = load_config(settings.WORKSPACE).judges, ""
    except BadInput as error:
        configured, mistake = {}, str(error)
    prompts = list(Prompt.objects.defer("text"))
    models = dict(Rater.objects.values_list("setup__prompt__judge", "snapshot").order_by("pk"))
    models |= {name: judge.model.snapshot for name, judge in configured.items()}
    judges = [
        {
            "name": name,
            "snapshot": models.get(name, ""),
            "is_configured": name in configured,
            "prompts": [p for p in prompts if p.judge == name and p.state != p.State.RETIRED],
        }
        for name in sorted({*configured, *(prompt.judge for prompt in prompts)})
    ]
    context = {
        "judges": judges,
        "configured": configured,
        "mistake": mistake,
        "imported": Rater.objects.filter(is_judge=True, setup=None).order_by("name"),
        "studies": studies_to_judge(),
        "chosen": number(request.GET.get("study")),
        "scopes": OFFERED,
        "page": page_of(request, _judgings(), 20),
    }
    return render(request, "judges/overview.html", context)


def begin(request: Request) -> HttpResponse:
    """The estimate; and when it is posted, the work."""
    from annotation.audit.judging import plan, start

    asked = request.GET
    if (scope := asked.get("scope", Scope.ALL)) not in Scope.values:
        raise BadInput(f"The scope is one of: {', '.join(Scope.values)}.")
    study, version = find(number(asked.get("study"))), number(asked.get("version")) or None
    order = plan(study, asked.get("judge", ""), scope=Scope(scope), version=version)
    if request.method != "POST":
        return render(
            request, "judges/estimate.html", {"order": order, "cap": asked.get("cap", "")}
        )
    cap = cleaned(CapForm(request.POST))["max_cost"]
    return redirect("judging", start(order, max_cost_usd=cap, by=request.user.username).pk)


def detail(request: Request, pk: int) -> HttpResponse:
    from scoring.judges.costs import spent_on

    judging = get_object_or_404(_judgings(), pk=pk)
    study = judging.population.study
    context: dict[str, Any] = {"judging": judging, "job": judging.job, "study": study}
    context["spent"] = spent_on(judging)
    if judging.is_checkup:
        return render(request, "judges/checkup.html", context | _checkup(request, judging))
    failed = errors_in(study.pk).filter(setup=judging.setup).order_by("pk")
    page = page_of(
        request,
        failed.select_related("item__output__case", "item__output__run", "other__output"),
        20,
    )
    outputs = [item.output for each in page for item in (each.item, each.other) if item]
    shown = {tile.output.pk: tile for tile in tiles(request, outputs) if tile.output}
    hides, rater = veil().hides, judging.setup.rater.name
    errors = [
        {
            "question": each,
            "tile": shown[each.item.output_id],
            # What it said may tell what it would score.
            "withheld": hides(rater, each.item.case_name)
            or any(shown[item.output_id].covered for item in (each.item, each.other) if item),
        }
        for each in page
    ]
    classes = count_errors(study.pk).get(rater)
    context |= {"page": page, "errors": errors, "classes": classes and in_words(classes)}
    return render(request, "judges/judging.html", context)


def _checkup(request: Request, judging: Judging) -> dict[str, Any]:
    from scoring.judges.noticing import findings_of

    related = ("item__output__case", "item__output__run")
    specimens = judging.specimens.select_related(*related).order_by("item")
    groups = [list(own) for _, own in groupby(specimens, lambda specimen: specimen.item_id)]
    page = page_of(request, groups, 5)
    hides, rater = veil().hides, judging.setup.rater.name
    shown = tiles(request, (own[0].item.output for own in page))
    drawings = [
        {
            "tile": tile,
            "hidden": hides(rater, own[0].item.case_name),
            "specimens": sorted(own, key=lambda specimen: Damage.values.index(specimen.damage)),
        }
        for own, tile in zip(page, shown, strict=True)
    ]
    return {"found": findings_of(judging), "page": page, "drawings": drawings}


urlpatterns = [
    path("judges/", overview, name="judges"),
    path("judges/start/", begin, name="start_judging"),
    path("judges/work/<int:pk>/", detail, name="judging"),
]
