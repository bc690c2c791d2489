"""Starting a run, after its estimate; resuming one; and the archive of its failed calls."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, re_path
from django.views.decorators.http import require_POST

from annotation.studies.models import Study
from evalhub.pages.access import Request
from evalhub.pages.outputs import archived
from evalhub.pages.responses import Form, cleaned
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.evalsets.versions import with_sizes
from scoring.names import counted
from scoring.ratings.models import Rubric
from scoring.runs.calls.models import Call
from scoring.runs.models import Launch

AS_IT_IS = "-"  # Stands for no template, since a checkbox needs a value.


class CapForm(Form):
    spending_cap = forms.FloatField(
        required=False,
        label="Spending cap, in US dollars",
        help_text="For each run. It stops before a call that could pass the cap.",
    )


class RunForm(CapForm):
    set = forms.ChoiceField(label="Eval set")
    model = forms.ChoiceField()
    templates = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        initial=[AS_IT_IS],
        label="Prompt templates",
        help_text="Each makes a run of its own.",
    )
    samples = forms.IntegerField(initial=1, min_value=1, label="Samples of each case")
    study = forms.CharField(
        required=False,
        max_length=200,
        widget=forms.TextInput({"list": "studies"}),
        help_text="Optional. Opens a study on the outputs, or adds them to one.",
    )
    rubric = forms.ChoiceField(required=False, label="Rubric of a new study")
    batch = forms.BooleanField(required=False, label="Send as a batch: cheaper, within a day")
    fresh = forms.BooleanField(required=False, label="Make new calls, whatever the cache holds")
    field_order = ["set", "model", "templates", "samples", "study", "rubric", "spending_cap"]

    def __init__(self, data: Any, config: Any, **options: Any) -> None:
        super().__init__(data, **options)
        self.config = config
        versions = sorted(with_sizes(), key=lambda version: version.number is None)
        rubrics = sorted(set(Rubric.objects.filter(inferred=False).values_list("name", flat=True)))
        self.choices = {
            "set": [(str(v), f"{v} · {counted(v.size, 'case')}") for v in versions],
            "model": [(name, f"{name} · {m.snapshot}") for name, m in config.models.items()],
            "templates": [(AS_IT_IS, "The prompt as it is"), *((t, t) for t in config.templates)],
            "rubric": [
                ("", "The built-in one for these outputs"),
                *((name, name) for name in rubrics),
            ],
        }
        for name, choices in self.choices.items():
            self.fields[name].choices = choices  # type: ignore[attr-defined]

    def afterwards(self) -> dict[str, Any]:
        from annotation.studies.from_runs import into_study

        return into_study(self.cleaned_data["study"], self.cleaned_data["rubric"])

    def plans(self) -> list[Any]:
        from scoring.runs.launching import plan

        data = cleaned(self)
        terms = {key: data[key] for key in ("samples", "fresh", "batch", "spending_cap")}
        names = (None if name == AS_IT_IS else name for name in dict.fromkeys(data["templates"]))
        return [
            plan(data["set"], data["model"], template=name, config=self.config, **terms)
            for name in names
        ]


def new_run(request: Request) -> HttpResponse:
    from scoring.providers import load_config
    from scoring.runs import launching

    config = load_config(settings.WORKSPACE)
    if request.method == "POST":
        form = RunForm(request.POST, config)
        plans, afterwards = form.plans(), form.afterwards()
        with exclusive():
            runs = [launching.start(p, by=request.user.username, **afterwards) for p in plans]
        return redirect("runs") if runs[1:] else redirect("run", runs[0].pk)
    asked = request.GET if "samples" in request.GET else None
    form = RunForm(asked, config, initial={k: request.GET.get(k) for k in ("set", "model")})
    studies = Study.objects.exclude(state=Study.State.CLOSED).values_list("name", flat=True)
    context = {"form": form, "studies": studies.order_by("-pk")[:100], "home": settings.WORKSPACE}
    if form.is_valid():
        try:
            form.afterwards()
            context |= _estimates(request, form.plans())
        except BadInput as refusal:
            form.add_error(None, str(refusal))
    return render(request, "runs/new.html", context)


def _estimates(request: Request, plans: list[Any]) -> dict[str, Any]:
    from scoring.providers import Estimate
    from scoring.runs.launching import estimate
    from scoring.runs.summary import expected_cost

    found = [estimate(plan) for plan in plans]
    costs = [each.estimate.cost_usd for each in found]
    known = [cost for cost in costs if cost]
    cost = (sum(c[0] for c in known), sum(c[1] for c in known)) if known == costs else None
    calls = sum(each.estimate.calls for each in found)
    drawing = request.GET.copy()
    drawing.setlist("templates", ["draw"])
    cap = plans[0].spending_cap
    return {
        "rows": list(zip(plans, found, strict=True)),
        "calls": calls,
        "cost": expected_cost(Estimate(calls, 0, (0, 0), cost)),
        "is_priced": cost is not None,
        "may_reach_cap": cap and any(high > cap for _, high in known),
        "with_drawing": all(plan.never_asks_for_svg for plan in plans) and drawing.urlencode(),
    }


@require_POST
def resume(request: Request, pk: int) -> HttpResponse:
    from scoring.runs import launching

    run, by = get_object_or_404(Launch, pk=pk).run, request.user.username
    if "keep" in request.POST:
        launching.settle(run, by=by)
    else:
        launching.resume(run, by=by, **cleaned(CapForm(request.POST)))
    return redirect("run", pk)


def failed_call(request: Request, pk: str, part: str) -> HttpResponseBase:
    """Replies go by their outputs, which may be covered."""
    calls = Call.objects.filter(purpose__startswith="run:").exclude(failure="")
    return archived(get_object_or_404(calls, pk=pk), part)


urlpatterns = [
    path("runs/new/", new_run, name="new_run"),
    path("runs/<int:pk>/resume", resume, name="resume_run"),
    re_path(r"^runs/failed/(?P<pk>\d+)/(?P<part>request|answer)$", failed_call, name="failed_call"),
]
