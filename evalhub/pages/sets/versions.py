"""The list of sets, and a set's versions: comparing, publishing, exporting and importing them."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from annotation.studies import set_uploads, uploads
from annotation.studies.exports import cases_in
from annotation.studies.models import Study
from evalhub.pages.access import Request
from evalhub.pages.responses import cleaned, download, number, page_of, table_format
from evalhub.pages.sets.frame import frame, start, work
from evalhub.pages.sets.reports import scene_templates
from scoring.evalsets import drafts, exporting, versions
from scoring.evalsets.health import health
from scoring.evalsets.models import EvalSet, Version
from scoring.ratings.models import Rubric

QUICK_BYTES = 300_000  # Of a zip.


def sets(request: Request) -> HttpResponse:
    if request.method == "POST":
        study = get_object_or_404(Study, pk=number(request.POST.get("study")))
        added = drafts.add_cases(cases_in(study), set_name=request.POST.get("name", ""))
        messages.success(request, str(added))
        return redirect("set", added.draft.eval_set_id)
    by_set: dict[EvalSet, list[Version]] = {}
    for version in versions.with_sizes():
        by_set.setdefault(version.eval_set, []).append(version)
    page = page_of(request, list(by_set.items()), 20)
    rows = [
        {
            "set": eval_set,
            "draft": None if every[0].number else every[0],
            "published": next((version for version in every if version.number), None),
            "health": health(every[0]),
        }
        for eval_set, every in page
    ]
    studies = Study.objects.filter(waves__gt=0).order_by("-pk")
    return render(request, "sets/list.html", {"rows": rows, "page": page, "studies": studies})


def detail(request: Request, pk: int) -> HttpResponse:
    context = frame(request, pk)
    every, version = context["versions"], context["version"]
    against = number(request.GET.get("against"))
    earlier = every[every.index(version) + 1 :]
    base = next((each for each in every if each.pk == against), next(iter(earlier), None))
    if base:
        page = page_of(request, versions.changed_names(base, version))
    else:
        page = page_of(request, version.members.order_by("name").values_list("name", flat=True))
    context |= {"base": base, "page": page, "changes": versions.changes(base, version, list(page))}
    context["rubrics"] = Rubric.objects.filter(inferred=False).order_by("name", "-number")
    return render(request, "sets/detail.html", context | {"health": health(version)})


@require_POST
def publish(request: Request, pk: int) -> HttpResponse:
    name, seen = get_object_or_404(EvalSet, pk=pk).name, request.POST.get("seen")
    version = drafts.publish(name, by=request.user.username, seen=seen)
    messages.success(request, f"Published {version}, with the hash {version.hash[:12]}.")
    return redirect("set", pk)


@require_POST
def discard(request: Request, pk: int) -> HttpResponse:
    name, seen = get_object_or_404(EvalSet, pk=pk).name, request.POST.get("seen")
    version = drafts.discard_draft(name, by=request.user.username, seen=seen)
    messages.success(request, f"The draft is gone. The set is {version} again.")
    return redirect("set", pk)


class GenerateForm(forms.Form):
    name = forms.CharField()
    count = forms.IntegerField(min_value=1, max_value=10_000)
    seed = forms.IntegerField(required=False, min_value=0)
    private = forms.IntegerField(required=False, min_value=0, max_value=100)
    templates = forms.FileField(required=False)


@require_POST
def generate(request: Request) -> HttpResponse:
    from scoring.evalsets.generating import add_probes

    data = cleaned(GenerateForm(request.POST, request.FILES))
    added = add_probes(
        data["count"],
        seed=data["seed"],
        templates=scene_templates(data["templates"]) or None,
        set_name=data["name"],
        private_share=(data["private"] or 0) / 100,
    )
    messages.success(request, str(added))
    return redirect("set", added.draft.eval_set_id)


def export(request: Request, pk: int) -> HttpResponseBase:
    version, by = get_object_or_404(Version, pk=pk), request.user.username
    name, private = str(version).replace("@", " v"), "private" in request.GET
    if request.GET.get("format") != "git":
        form = table_format(request)
        table = exporting.export_cases(version, format=form, include_private=private, by=by)
        return download(table, name, form)
    from scoring.evalsets import set_files
    from scoring.providers.config import load_config

    files = set_files.files_of(
        version,
        templates=load_config(settings.WORKSPACE).templates,
        rubric=Rubric.objects.filter(pk=number(request.GET.get("rubric"))).first(),
        include_private=private,
        by=by,
    )
    filename = f"{slugify(name, allow_unicode=True)}.zip"
    return FileResponse(set_files.as_zip(files), as_attachment=True, filename=filename)


class ImportForm(forms.Form):
    file = forms.FileField()
    set_name = forms.CharField(required=False)
    as_draft = forms.BooleanField(required=False)


@require_POST
def import_files(request: Request) -> HttpResponse:
    data = cleaned(ImportForm(request.POST, request.FILES))
    file = data.pop("file")
    upload = uploads.keep_upload([("set.zip", file)])
    quick = file.size < QUICK_BYTES
    return start(request, set_uploads.import_files, quick=quick, upload=upload, **data)


urlpatterns = [
    path("sets/", sets, name="sets"),
    path("sets/generate", generate, name="generate"),
    path("sets/import", import_files, name="import_set"),
    path("sets/work/<int:pk>/", work, name="set_work"),
    path("sets/<int:pk>/", detail, name="set"),
    path("sets/<int:pk>/publish", publish, name="publish"),
    path("sets/<int:pk>/discard", discard, name="discard_draft"),
    path("sets/versions/<int:pk>/export", export, name="export_version"),
]
