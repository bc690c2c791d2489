"""Upload a file, see what it holds, then import it."""

import json
from pathlib import PurePosixPath
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from annotation.studies import uploads
from annotation.studies.models import Study
from evalhub.pages.access import Request
from evalhub.pages.responses import Form
from evalhub.pages.study_forms import PlanForm
from scoring.errors import BadInput
from scoring.evalsets.models import EvalSet
from scoring.jobs import running
from scoring.jobs.models import Job

KINDS = {  # With the columns that each needs.
    "outputs": "prompt, model, output",
    "ratings": "item (or case and model), rater, rater_kind, dimension, score",
    "votes": "case, model_a, model_b, rater, rater_kind, winner",
    "cases": "prompt",
}
QUICK_BYTES = 5_000_000  # A file this small is done before a worker could start.


class TargetForm(Form):
    name = forms.CharField(
        label="Study",
        max_length=200,
        widget=forms.TextInput({"list": "names"}),
        help_text="Choose one, or type a new name.",
    )


class OutputsForm(PlanForm):
    name = forms.CharField(
        label="Study",
        max_length=200,
        widget=forms.TextInput({"list": "names"}),
        help_text="Reviewers see this name. An existing study keeps its kind and rubric.",
    )
    eval_set = forms.ModelChoiceField(
        EvalSet.objects.order_by("name"),
        required=False,
        to_field_name="name",
        empty_label="None",
        label="Match cases by name with a set",
        help_text="Its prompts, expectations and privacy then apply.",
    )


def upload(request: Request) -> HttpResponse:
    what = request.POST.get("what", request.GET.get("what", "outputs"))
    if request.method != "POST":
        return render(request, "imports/upload.html", {"kinds": KINDS, "what": what})
    files = request.FILES.getlist("folder") or request.FILES.getlist("file")
    if what not in KINDS or not files:
        raise BadInput("Choose a file, and say what it holds.")
    names = _folder_paths(request) if "folder" in request.FILES else [files[0].name or ""]
    if len(names) != len(files):
        raise BadInput("This browser didn't send the folder's layout. Upload it as a zip.")
    kept = uploads.keep_upload(list(zip(names, files, strict=True)))
    job = running.enqueue(uploads.preview, upload=kept, what=what)
    if sum(file.size or 0 for file in files) < QUICK_BYTES:
        running.run(job)
    target = {"name": name} if (name := request.GET.get("name")) else None
    return redirect(reverse("import_preview", args=[job.pk], query=target))


def _folder_paths(request: Request) -> list[str]:
    """Browsers upload a folder's files without their paths, so the page sends those beside them."""
    try:
        return [str(name) for name in json.loads(request.POST.get("paths", ""))]
    except (ValueError, TypeError):
        return []


def preview(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, work=running.work_name(uploads.preview))
    what, kept = job.result.get("what", job.arguments["what"]), job.arguments["upload"]
    source, lacking = kept.partition("/")[2], job.result.get("lacking", [])
    name = request.GET.get("name") or job.result.get("study") or PurePosixPath(source).stem
    form = _form(request, what, name, lacking)
    if job.state == Job.State.DONE and form.is_valid():
        terms = _outputs_terms(form, lacking) if isinstance(form, OutputsForm) else {}
        terms |= {"upload": kept, "what": what, "name": form.cleaned_data["name"]}
        importing = running.enqueue(uploads.import_upload, **terms)
        if job.result.get("bytes", 0) < QUICK_BYTES:
            running.run(importing)
        return redirect("import_result", importing.pk)
    targets = EvalSet.objects if what == "cases" else Study.objects
    context = {"job": job, "source": source, "what": what, "form": form}
    context["names"] = targets.values_list("name", flat=True)
    return render(request, "imports/preview.html", context)


def _form(request: Request, what: str, name: str, lacking: list[str]) -> Form:
    kind = OutputsForm if what == "outputs" else TargetForm
    form: Form = kind(request.POST or None, initial={"name": name})
    if what == "cases":
        form.fields["name"].label = "Eval set"
    for place, case in enumerate(lacking):
        form.fields[f"prompt{place}"] = forms.CharField(
            label=f"Prompt for “{case}”",
            required=not request.POST.get("eval_set"),
            widget=forms.Textarea({"rows": 2}),
        )
    form.use_required_attribute = not lacking  # A set may supply the prompts instead.
    return form


def _outputs_terms(form: OutputsForm, lacking: list[str]) -> dict[str, Any]:
    data = form.cleaned_data
    plan = {"cases": data["cases"], "overlap": data["overlap"]}
    if not Study.objects.filter(name=data["name"]).exists():
        plan |= {"kind": data["kind"], "rubric": data["rubric"] and data["rubric"].pk}
    typed = {case: data[f"prompt{place}"] for place, case in enumerate(lacking)}
    return {
        "plan": plan,
        "set_name": data["eval_set"] and data["eval_set"].name,
        "prompts": {case: prompt for case, prompt in typed.items() if prompt},
    }


def result(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, work=running.work_name(uploads.import_upload))
    previews = Job.objects.filter(work=running.work_name(uploads.preview))
    before = previews.filter(arguments__upload=job.arguments["upload"]).first()
    return render(request, "imports/result.html", {"job": job, "preview": before})


urlpatterns = [
    path("import/", upload, name="import"),
    path("import/<int:pk>/", preview, name="import_preview"),
    path("import/<int:pk>/result/", result, name="import_result"),
]
