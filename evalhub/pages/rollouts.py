"""Rollouts and aliases. Views import their use cases late, to keep web workers small."""

from typing import TYPE_CHECKING, Any

from django import forms
from django.contrib import messages
from django.db.models import OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from evalhub import workspace
from evalhub.decisions.gate.models import GateResult, Pin
from evalhub.decisions.rollouts.guardrails import DEFAULTS
from evalhub.decisions.rollouts.models import Move, Rollout
from evalhub.pages import routing
from evalhub.pages.access import Request
from evalhub.pages.responses import Form, cleaned, page_of
from scoring.errors import BadInput
from scoring.runs.models import Run

if TYPE_CHECKING:
    from evalhub.decisions.rollouts.evidence import Reading
    from scoring.stats.estimates import Estimate

MOST_CHOICES = 200
PILLS = {"holds": "pass", "broken": "fail", "undecided": "unsure"}


def rollouts(request: Request) -> HttpResponse:
    from evalhub.decisions.rollouts import aliases
    from scoring.providers import load_config

    context = {
        "page": page_of(request, Rollout.objects.order_by("-pk"), 20),
        "running": Rollout.objects.filter(state=Rollout.State.RUNNING).count(),
        "aliases": aliases.listed(config := load_config(workspace.home())),
        "models": sorted(config.models),
        "moves": Move.objects.order_by("-pk")[:20],
    }
    return render(request, "rollouts/list.html", context)


class StartForm(Form):
    run = forms.TypedChoiceField(label="Candidate", coerce=int)
    override = forms.CharField(
        required=False,
        label="Reason to override the gate",
        help_text="Only for a candidate that has not passed it. It goes on record.",
    )
    alias = forms.ChoiceField(
        label="For the users of", help_text="The alias that your application asks for."
    )
    steps = forms.CharField(
        help_text="Percentages of users, up to 50. As many again are measured as the control."
    )
    step_users = forms.IntegerField(label="New users on the candidate in each step", min_value=1)
    step_hours = forms.FloatField(label="Hours in each step", min_value=0)
    guardrails = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "success=higher\ncost_usd=off"}),
        label="Guardrails of your own",
        help_text=f"They change or add to the defaults, which count where they are reported: "
        f"{', '.join(DEFAULTS)}. For an A/B test, name a goal: success=higher.",
    )
    automatic = forms.BooleanField(
        required=False, label="Ramp and ship by itself (it always rolls back by itself)"
    )


def new(request: Request) -> HttpResponse:
    from evalhub.decisions.rollouts import aliases, steering
    from scoring.providers import load_config

    config, usual = load_config(workspace.home()), steering.Plan()
    initial = vars(usual) | {"steps": ", ".join(map(str, usual.steps)), "guardrails": ""}
    form: Any = StartForm(request.POST or None, initial=initial | request.GET.dict())
    newest = GateResult.objects.filter(run=OuterRef("pk")).order_by("-pk").values("verdict")[:1]
    runs = Run.objects.visible().annotate(gate=Subquery(newest)).order_by("-pk")[:MOST_CHOICES]
    form.fields["run"].choices = [
        (run.pk, f"{run.model}, run {run.pk} (gate: {run.gate or 'not yet'})")
        for run in sorted(runs, key=lambda run: run.gate != "pass")
    ]
    # An alias that means a baseline is most likely the one in production, so it comes first.
    pinned = set(Pin.objects.values_list("run__model", flat=True))
    form.fields["alias"].choices = [
        (each.alias, f"{each.alias} (now {each.target.snapshot})")
        for each in sorted(aliases.listed(config), key=lambda a: a.target.snapshot not in pinned)
    ]
    if request.method == "POST":
        try:
            data = cleaned(form)
            plan = steering.Plan(
                steering.read_steps(data["steps"]),
                data["step_users"],
                data["step_hours"],
                data["guardrails"].replace(",", " ").split(),
                data["automatic"],
            )
            terms = {"override": data["override"], "by": request.user.username}
            run = Run.objects.get(pk=data["run"])
            return redirect(steering.start(data["alias"], run, plan, config, **terms).address)
        except BadInput as refusal:  # Shown here, so that nothing typed is lost.
            messages.error(request, str(refusal))
    return render(request, "rollouts/new.html", {"form": form})


def detail(request: Request, pk: int) -> HttpResponse:
    from evalhub.decisions.rollouts import steering

    rollout = get_object_or_404(Rollout, pk=pk)
    evidence = steering.evidence_of(rollout)
    shown = [reading for reading in evidence.readings if reading.status != "not reported"]
    context = {
        "rollout": rollout,
        "evidence": evidence,
        "rows": list(map(_row, shown)),
        "unreported": [each.metric for each in evidence.readings if each not in shown],
        "waits": steering.waits_for(rollout, evidence),
        "notes": rollout.notes.order_by("-pk"),
        "is_pinned": Pin.objects.filter(run=rollout.run_id).exists(),
    }
    return render(request, "rollouts/detail.html", context)


def _row(reading: "Reading") -> dict[str, Any]:
    def figures(found: "Estimate", show: Any) -> list[str]:
        values = [] if found.value is None else [found.value, *(found.interval or ())]
        return [show(value).replace("-", "−") for value in values]

    limit = reading.guardrail.limit if reading.guardrail else 0
    reach = 1.2 * max(
        map(abs, [limit, reading.change.value or 0, *(reading.change.interval or ())])
    )
    worse = reading.guardrail.worse if reading.guardrail else -1
    return {
        "reading": reading,
        "figures": [
            figures(reading.control, reading.show_mean),
            figures(reading.candidate, reading.show_mean),
            figures(reading.change, reading.show_change),
        ],
        "pill": PILLS.get(reading.status, ""),
        "chart": _better_to_the_right(reading.change, worse),
        "bar": -abs(limit) if reading.guardrail else None,
        "low": -reach or -1,
        "high": reach or 1,
    }


def _better_to_the_right(change: "Estimate", worse: int) -> "Estimate":
    if worse < 0 or change.value is None:
        return change
    ends = change.interval and (-change.interval[1], -change.interval[0])
    return type(change)(-change.value, ends)


@require_POST
def steer(request: Request, pk: int) -> HttpResponse:
    from evalhub.decisions.rollouts import steering

    action, why = request.POST.get("action", ""), request.POST.get("why", "")
    return redirect(steering.steer(pk, action, why, by=request.user.username).address)


@require_POST
def move(request: Request) -> HttpResponse:
    from evalhub.decisions.rollouts import aliases
    from scoring.providers import load_config

    alias, to, why = (request.POST.get(name, "") for name in ("alias", "to", "why"))
    config = load_config(workspace.home())
    moved = aliases.move(alias, to, config, why=why, by=request.user.username)
    messages.success(request, f"“{alias}” now means {moved.after['snapshot']}.")
    return redirect("rollouts")


urlpatterns = [
    path("decisions/rollouts/", rollouts, name="rollouts"),
    path("decisions/rollouts/new", new, name="new_rollout"),
    path("decisions/rollouts/move", move, name="move_alias"),
    path("decisions/rollouts/<int:pk>/", detail, name="rollout"),
    path("decisions/rollouts/<int:pk>/steer", steer, name="steer_rollout"),
    *routing.urlpatterns,
]
