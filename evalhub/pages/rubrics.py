"""Rubrics in the browser. Saving makes a new version; none is ever changed."""

from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.audit import rulings
from annotation.studies.models import Study
from evalhub.pages.access import Request
from evalhub.pages.responses import download, number
from scoring.errors import BadInput
from scoring.formats import rubrics as formats
from scoring.formats.limits import RUBRIC_BYTES
from scoring.ratings.models import Rubric
from scoring.ratings.rubrics import default_rubric, save_rubric


def rubrics(request: Request) -> HttpResponse:
    default_rubric()
    versions = Rubric.objects.filter(inferred=False).annotate(studies=Count("populations"))
    return render(request, "rubrics/list.html", {"rubrics": versions.order_by("name", "-number")})


def edit(request: Request, pk: int) -> HttpResponse:
    """With `?study=`, saving also opens a study of the new version on a fresh sample."""
    rubric = get_object_or_404(Rubric, pk=pk, inferred=False)
    study = Study.objects.filter(
        pk=number(request.GET.get("study")), population__rubric=rubric
    ).first()
    draft, problem = asdict(rulings.with_proposed_examples(rubric)), None
    if request.method == "POST":
        draft = _reshaped(_draft(request.POST), request.POST)
    if "save" in request.POST:
        try:
            return _save(request, formats.parse_rubric(draft), study)
        except BadInput as error:
            problem = str(error)
    context = {"rubric": rubric, "draft": draft, "study": study, "problem": problem}
    return render(request, "rubrics/edit.html", context)


def _save(request: Request, spec: formats.RubricSpec, study: Study | None) -> HttpResponse:
    by = request.user.username
    if study is None:
        messages.success(request, f"Saved as {save_rubric(spec, by=by)}. New studies can use it.")
        return redirect("rubrics")
    revision, is_fresh = rulings.revise(study, spec, name=request.POST.get("study_name", ""), by=by)
    messages.success(request, f"“{revision}” is open, under {revision.rubric}.")
    if not is_fresh:
        messages.warning(
            request, "Too few cases are unrated, so people will see some outputs again."
        )
    return redirect("study", revision.pk)


def _draft(data: QueryDict) -> dict[str, Any]:
    """The form as the plain data that `parse_rubric` checks."""
    scores = data.getlist("score")
    dimensions = [
        {
            "name": name,
            "summary": data.get(f"summary-{d}", ""),
            "counts_as_failure": f"counts-{d}" in data,
            "levels": [
                {"score": score}
                | {key: data.get(f"{key}-{d}-{k}", "") for key in ("label", "description")}
                | {"example": number(data.get(f"example-{d}-{k}")) or None}
                for k, score in enumerate(scores)
            ],
        }
        for d, name in enumerate(data.getlist("dimension"))
    ]
    return {key: data.get(key, "") for key in ("name", "weights", "threshold")} | {
        "dimensions": dimensions
    }


def _reshaped(draft: dict[str, Any], data: QueryDict) -> dict[str, Any]:
    """The draft after a button that adds or removes a dimension or a level."""
    dimensions, scores = draft["dimensions"], data.getlist("score")
    if "add_dimension" in data:
        levels = [{"score": score} for score in scores]
        dimensions.append({"name": "", "counts_as_failure": True, "levels": levels})
    if "remove_dimension" in data and len(dimensions) > 1:
        place = number(data.get("remove_dimension"))
        del dimensions[place : place + 1]
    for dimension in dimensions:
        if "add_level" in data and scores:
            dimension["levels"].append({"score": number(scores[-1]) + 1})
        if "remove_level" in data and len(scores) > 2:
            dimension["levels"].pop()
    return draft


def as_yaml(request: Request, pk: int) -> HttpResponseBase:
    rubric = get_object_or_404(Rubric, pk=pk)
    return download([formats.rubric_to_yaml(rubric.spec).encode()], str(rubric), "yaml")


@require_POST
def from_yaml(request: Request) -> HttpResponse:
    if not (files := request.FILES.getlist("file")):
        raise BadInput("Choose a YAML file.")
    spec = formats.rubric_from_yaml(files[0].read(RUBRIC_BYTES + 1))
    messages.success(request, f"Saved as {save_rubric(spec, by=request.user.username)}.")
    return redirect("rubrics")


urlpatterns = [
    path("rubrics/", rubrics, name="rubrics"),
    path("rubrics/upload", from_yaml, name="upload_rubric"),
    path("rubrics/<int:pk>/", edit, name="rubric"),
    path("rubrics/<int:pk>/yaml", as_yaml, name="rubric_yaml"),
]
