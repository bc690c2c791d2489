"""Upload a log, map its columns, preview what was masked and merged, then accept."""

from pathlib import Path
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, re_path
from django.views.decorators.http import require_POST

from annotation.studies.uploads import keep_upload, uploads
from evalhub.pages.access import Request, back
from evalhub.pages.responses import Form, cleaned, numbers, page_of
from evalhub.pages.sets.frame import QUICK_CASES, start
from scoring.errors import BadInput
from scoring.evalsets import collecting
from scoring.evalsets.models import EvalSet
from scoring.jobs import running
from scoring.jobs.models import Job

QUICK_BYTES = 1_000_000
FOLDER = "(?P<folder>[0-9a-f]{32})"


def _column(label: str, help_text: str = "", *, required: bool = False) -> forms.CharField:
    """Typed, with suggestions: a path may lead deeper than the first rows show."""
    widget = forms.TextInput({"list": "columns", "autocomplete": "off"})
    return forms.CharField(label=label, help_text=help_text, required=required, widget=widget)


class MappingForm(Form):
    whole = forms.TypedChoiceField(
        label="This file is",
        choices=[
            ("False", "A log: mask it, merge duplicates and draw a sample"),
            ("True", "A public benchmark: take every row as it is, with nothing masked"),
        ],
        coerce=lambda text: text == "True",
        widget=forms.RadioSelect,
    )
    input = _column("Input", "Text, or an array of chat messages.", required=True)
    expected = _column("Expected output", "If empty, a chat’s last reply.")
    check = forms.ChoiceField(label="Use it as", help_text="“basis” is a note for raters.")
    basis = _column("Basis for judging")
    scenario = _column("Scenario", "The sample is stratified by it.")
    name = _column("Case name", "If empty, made from the masked input.")
    kind = forms.ChoiceField(label="Outputs are", choices=[("text", "Text"), ("svg", "Drawings")])
    tags = forms.MultipleChoiceField(
        label="Keep as tags", required=False, widget=forms.CheckboxSelectMultiple
    )
    choices = forms.MultipleChoiceField(
        label="Multiple-choice options", required=False, widget=forms.CheckboxSelectMultiple
    )
    first_index = forms.TypedChoiceField(
        label="Numbered answers start at", choices=[(0, "0"), (1, "1")], coerce=int
    )
    header = forms.BooleanField(label="The file has a header", required=False)
    size = forms.IntegerField(label="Cases to draw", initial=200)
    seed = forms.IntegerField(initial=42, min_value=0, max_value=2**53)
    even = forms.BooleanField(label="Equal shares for scenarios", required=False)
    patterns = forms.CharField(
        label="Patterns of your own to mask",
        required=False,
        widget=forms.Textarea({"rows": 2, "placeholder": r"staff=E-\d{6}"}),
        help_text="One a line: a name, then = and a regular expression.",
    )

    def offer(self, columns: list[str]) -> None:
        from scoring.traffic.options import CHECKS

        for name, values in (("check", CHECKS), ("tags", columns), ("choices", columns)):
            self.fields[name].choices = [(v, v) for v in values]  # type: ignore[attr-defined]

    def options(self) -> dict[str, Any]:
        from scoring.traffic.options import Mapping, Options, read_patterns

        data = dict(self.cleaned_data)
        terms = {key: data.pop(key) for key in ("size", "seed", "even", "whole")}
        patterns = read_patterns(data.pop("patterns").splitlines())
        return Options(Mapping(**data), patterns=patterns, **terms).to_json()


def upload(request: Request) -> HttpResponse:
    if request.method != "POST":
        return render(request, "sets/collect.html")
    from scoring.traffic.suggest import suggest_mapping

    if not (file := request.FILES.get("file")):
        raise BadInput("Choose a file.")
    log = uploads() / keep_upload([(collecting.LOG, file)])
    try:
        suggest_mapping(log)
    except BaseException:
        collecting.discard(log.parent)
        raise
    return redirect("collect_mapping", log.parent.name)


def mapping(request: Request, folder: str) -> HttpResponse:
    from scoring.traffic.suggest import suggest_mapping

    log = collecting.log_in(uploads() / folder)
    guess = suggest_mapping(log)
    initial = vars(guess.mapping) | {"whole": str(guess.whole)}
    if last := collecting.previews_of(log.parent).last():
        options = last.arguments["options"]
        patterns = "\n".join(f"{name}={text}" for name, text in options["patterns"].items())
        initial = options | options["mapping"]
        initial |= {"patterns": patterns, "whole": str(options["whole"])}
    form = MappingForm(request.POST or None, initial=initial)
    form.offer(guess.columns)
    if form.is_valid():
        try:
            job = running.enqueue(
                collecting.preview_log, folder=str(log.parent), options=form.options()
            )
        except BadInput as refusal:
            form.add_error(None, str(refusal))
        else:
            if log.stat().st_size < QUICK_BYTES:
                running.run(job)
            return redirect("collect_preview", job.pk)
    context = {"form": form, "columns": guess.columns, "folder": folder}
    return render(request, "sets/mapping.html", context)


class AcceptForm(forms.Form):
    set_name = forms.CharField(label="Set", max_length=200)
    private = forms.BooleanField(required=False)


def preview(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, work=running.work_name(collecting.preview_log))
    folder, options = Path(job.arguments["folder"]), job.arguments["options"]
    context = {"job": job, "folder": folder.name, "options": options, "found": job.result}
    if job.state == Job.State.CANCELLED:
        collecting.discard(folder)
    if job.state != Job.State.DONE:
        return render(request, "sets/preview.html", context)
    if request.method == "POST":
        collecting.leave_out(folder, set(numbers(request.POST.getlist("leave_out"))))
        if "accept" not in request.POST:
            return back(request)
        terms = cleaned(AcceptForm(request.POST)) | {"whole": options["whole"]}
        quick = collecting.held_count(folder) <= QUICK_CASES
        return start(request, collecting.accept_held, quick=quick, folder=str(folder), **terms)
    page = page_of(request, range(collecting.held_count(folder)), 200)
    cases = list(collecting.held(folder, max(0, page.start_index() - 1), page.end_index()))
    context |= {"page": page, "cases": cases, "names": EvalSet.objects.order_by("name")}
    context["masked"] = sum(each["count"] for each in job.result["masked"])
    context["merged"] = job.result["exact_duplicates"] + job.result["near_duplicates"]
    return render(request, "sets/preview.html", context)


@require_POST
def discard(request: Request, folder: str) -> HttpResponse:
    for job in collecting.previews_of(uploads() / folder):
        running.cancel(job)
    collecting.discard(uploads() / folder)
    messages.success(request, "The file and its cases were deleted.")
    return redirect("sets")


urlpatterns = [
    path("sets/collect/", upload, name="collect"),
    re_path(f"^sets/collect/log/{FOLDER}/$", mapping, name="collect_mapping"),
    re_path(f"^sets/collect/log/{FOLDER}/discard$", discard, name="collect_discard"),
    path("sets/collect/<int:pk>/", preview, name="collect_preview"),
]
