import json

from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.studies.exports import cases_in
from annotation.studies.models import Study
from annotation.triage.models import Promotion
from evalhub.pages.access import Request
from evalhub.pages.responses import cleaned, download, number, page_of, table_format
from evalhub.pages.tiles import tiles
from scoring.evalsets import drafts, versions
from scoring.evalsets.models import EvalSet, Member, Version
from scoring.formats.tables import write_table


def sets(request: Request) -> HttpResponse:
    if request.method == "POST":
        study = get_object_or_404(Study, pk=number(request.POST.get("study")))
        added = drafts.add_cases(cases_in(study), set_name=request.POST.get("name", ""))
        messages.success(request, str(added))
        return redirect("set", added.draft.eval_set_id)
    rows: dict[EvalSet, list[Version]] = {}
    for version in versions.with_sizes():
        rows.setdefault(version.eval_set, []).append(version)
    studies = Study.objects.filter(waves__gt=0).order_by("-pk")
    return render(request, "sets/list.html", {"sets": rows.items(), "studies": studies})


def detail(request: Request, pk: int) -> HttpResponse:
    eval_set = get_object_or_404(EvalSet, pk=pk)
    every = versions.with_sizes(eval_set)
    by_id = {version.pk: version for version in every}
    version = by_id.get(number(request.GET.get("version")), every[0])
    base = by_id.get(number(request.GET.get("against")))
    if base is None:
        base = next(iter(every[every.index(version) + 1 :]), None)
    context = {"set": eval_set, "versions": every, "version": version, "base": base}
    context["next_number"] = sum(each.number is not None for each in every) + 1
    if base and "cases" not in request.GET:
        context["changes"] = context["page"] = page_of(request, versions.diff(base, version))
    else:
        context["page"] = page_of(request, version.members.select_related("case").order_by("name"))
    return render(request, "sets/detail.html", context)


def member(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(Member.objects.select_related("case", "version__eval_set"), pk=pk)
    promotions = Promotion.objects.filter(
        version__eval_set=found.version.eval_set_id, name=found.name
    )
    promotions = promotions.filter(version__lte=found.version_id).order_by("pk")
    promotions = promotions.select_related(
        "failure__output__run", "failure__output__case", "version__eval_set"
    )
    lineage = zip(promotions, tiles(request, (p.failure.output for p in promotions)), strict=True)
    expect = json.dumps(found.case.expect, indent=2, ensure_ascii=False)
    return render(
        request, "sets/member.html", {"member": found, "lineage": list(lineage), "expect": expect}
    )


@require_POST
def publish(request: Request, pk: int) -> HttpResponse:
    version = drafts.publish(get_object_or_404(EvalSet, pk=pk).name, by=request.user.username)
    messages.success(request, f"Published {version}, with the hash {version.hash[:12]}.")
    return redirect("set", pk)


class GenerateForm(forms.Form):
    name = forms.CharField()
    count = forms.IntegerField(min_value=1, max_value=10_000)
    seed = forms.IntegerField(required=False, min_value=0)
    templates = forms.FileField(required=False)


@require_POST
def generate(request: Request) -> HttpResponse:
    from scoring.evalsets.generating import add_probes

    data = cleaned(GenerateForm(request.POST, request.FILES))
    templates = data["templates"] and data["templates"].read()
    added = add_probes(data["count"], seed=data["seed"], templates=templates, set_name=data["name"])
    messages.success(request, str(added))
    return redirect("set", added.draft.eval_set_id)


def export(request: Request, pk: int) -> HttpResponseBase:
    version, form = get_object_or_404(Version, pk=pk), table_format(request)
    rows = versions.case_rows(version, include_private="private" in request.GET)
    return download(
        write_table(rows, versions.CASE_COLUMNS, form), str(version).replace("@", " v"), form
    )


urlpatterns = [
    path("sets/", sets, name="sets"),
    path("sets/generate", generate, name="generate"),
    path("sets/<int:pk>/", detail, name="set"),
    path("sets/<int:pk>/publish", publish, name="publish"),
    path("sets/cases/<int:pk>/", member, name="member"),
    path("sets/versions/<int:pk>/export", export, name="export_version"),
]
