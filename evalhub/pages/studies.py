from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.studies import exports, lifecycle, progress
from annotation.studies.cover import covered_outputs, uncover_by_choice
from annotation.studies.imports import unmixed_warning
from annotation.studies.models import Study
from evalhub.pages.access import Request, back
from evalhub.pages.responses import cleaned, download, table_format
from evalhub.pages.study_forms import ExtendForm, NewStudyForm, SettingsForm
from scoring.errors import BadInput
from scoring.names import counted
from scoring.ratings.models import Rater
from scoring.runs.models import Output, Run


def find(pk: int) -> Study:
    return get_object_or_404(Study.objects.select_related("population__rubric"), pk=pk)


def studies(request: Request) -> HttpResponse:
    everything = Study.objects.select_related("population__rubric").order_by("-pk")
    return render(request, "studies/list.html", {"studies": everything})


def new(request: Request) -> HttpResponse:
    form = NewStudyForm(request.POST or None, initial={"runs": request.GET.getlist("run")})
    if form.is_valid():
        outputs = Output.objects.filter(run__in=form.cleaned_data["runs"])
        try:
            return redirect(
                "study", lifecycle.open_study(form.cleaned_data["name"], outputs, form.plan()).pk
            )
        except BadInput as error:
            form.add_error(None, str(error))
    return render(
        request, "studies/new.html", {"form": form, "has_runs": Run.objects.visible().exists()}
    )


def forecast(request: Request) -> HttpResponse:
    form = NewStudyForm(request.GET)
    form.is_valid()
    sentence = "Choose runs to see how long the study will take."
    if runs := form.cleaned_data.get("runs"):
        sentence = progress.forecast(Output.objects.filter(run__in=runs), form.plan())
    return HttpResponse(sentence, content_type="text/plain; charset=utf-8")


def detail(request: Request, pk: int) -> HttpResponse:
    study = find(pk)
    sampled, cases = progress.sampled_cases(study)
    items = study.population.items.filter(gold=False)
    runs = list(filter(None, items.values_list("output__run", flat=True).distinct()))
    extend_form = ExtendForm(initial={"cases": sampled})
    extend_form.offer(Run.objects.visible().exclude(pk__in=runs))
    settings = {
        "overlap": None if study.overlap_is_default else study.overlap,
        "reviewers": study.reviewers.all(),
        "gold_percent": study.gold_percent,
        "training_items": study.training_items,
    }
    context = {
        "study": study,
        "sampled": sampled,
        "cases": cases,
        "runs": Run.objects.filter(pk__in=runs).order_by("model", "pk"),
        "time_left": progress.time_left(study),
        "workers": progress.workers(study),
        "settings_form": SettingsForm(study, initial=settings),
        "extend_form": extend_form,
        "has_covered": covered_outputs(request.user.rater_id).filter(items__population=pk).exists(),
    }
    return render(request, "studies/detail.html", context)


def _other_reviewers(request: Request, study: Study) -> list[Rater]:
    everyone = study.reviewers.all() or Rater.objects.filter(reviews=True)
    if not (others := [rater for rater in everyone if rater != request.user.rater]):
        raise BadInput("Nobody else reviews this study. Invite someone first.")
    return others


@require_POST
def change(request: Request, pk: int) -> HttpResponse:
    study = find(pk)
    if (state := request.POST.get("state")) in Study.State.values:
        lifecycle.set_state(study, Study.State(state))
        messages.success(request, f"The study is {state}.")
    elif "leave" in request.POST:
        lifecycle.set_reviewers(study, _other_reviewers(request, study))
        messages.success(request, "The others review it, so nothing in it is covered for you.")
    else:
        lifecycle.configure(study, **cleaned(SettingsForm(study, request.POST)))
        messages.success(request, "Saved.")
    return back(request)


@require_POST
def extend(request: Request, pk: int) -> HttpResponse:
    study, data = find(pk), cleaned(ExtendForm(request.POST))
    outputs = Output.objects.filter(run__in=data["runs"]).values_list("pk", flat=True)
    is_more = data["cases"] and data["cases"] > progress.sampled_cases(study)[0]
    wave = lifecycle.extend(study, output_ids=outputs, cases=data["cases"] if is_more else None)
    unit = "pair" if study.is_side_by_side else "output"
    messages.success(request, f"{counted(wave.size, f'more {unit}')} to review.")
    if wave.unmixed:
        messages.warning(request, unmixed_warning(wave.unmixed))
    return redirect("study", pk)


@require_POST
def uncover_all(request: Request, pk: int) -> HttpResponse:
    covered = covered_outputs(request.user.rater_id).filter(items__population=find(pk).pk)
    uncover_by_choice(request.user.rater, list(covered.values_list("pk", flat=True)))
    messages.success(
        request, "Uncovered. Your later ratings of these outputs stay out of the audit."
    )
    return back(request)


def export(request: Request, pk: int, what: str) -> HttpResponseBase:
    if what not in ("ratings", "votes", "outputs"):
        raise Http404
    study, form = find(pk), table_format(request)
    private = "private" in request.GET
    chunks = exports.export(
        what, study, format=form, include_private=private, viewer_id=request.user.rater_id
    )
    return download(chunks, f"{study.name} {what}", form)


urlpatterns = [
    path("studies/", studies, name="studies"),
    path("studies/new/", new, name="new_study"),
    path("studies/forecast", forecast, name="forecast"),
    path("studies/<int:pk>/", detail, name="study"),
    path("studies/<int:pk>/change", change, name="change_study"),
    path("studies/<int:pk>/extend", extend, name="extend_study"),
    path("studies/<int:pk>/uncover", uncover_all, name="uncover_study"),
    path("studies/<int:pk>/export/<str:what>", export, name="export_study"),
]
