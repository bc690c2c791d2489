"""Alerts and drift. Views import their use cases late, to keep web workers small."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from evalhub.decisions.alerts import raising
from evalhub.decisions.alerts.models import Alert, Check, Chore
from evalhub.pages.access import Request, back
from evalhub.pages.responses import page_of
from scoring.errors import BadInput

LATEST = 20


def alerts(request: Request) -> HttpResponse:
    from evalhub.decisions.alerts.policy import Policy, load_policy

    try:
        policy = load_policy()
    except BadInput as mistake:  # The alerts matter most when something is wrong.
        policy = Policy()
        messages.error(request, str(mistake))
    closed = "closed" in request.GET
    chores = Chore.objects.select_related("job").in_bulk()
    reruns: list[dict[str, Any]] = []
    for rerun in policy.reruns:
        last = chores.get(rerun.key)
        due = last and last.queued_at + timedelta(hours=rerun.every_hours)
        reruns.append({"rerun": rerun, "job": last and last.job, "due": due})
    context = {
        "closed": closed,
        "open": Alert.objects.open().count(),
        "page": page_of(
            request, Alert.objects.filter(closed_at__isnull=not closed).order_by("-pk")
        ),
        "reruns": reruns,
        "checking": (last := chores.get("everything")) and last.job,
        "checks": Check.objects.select_related("run__set_version__eval_set").order_by("-pk")[
            :LATEST
        ],
        "policy": policy,
    }
    return render(request, "alerts/list.html", context)


def check(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(Check.objects.select_related("run__set_version__eval_set"), pk=pk)
    return render(request, "alerts/check.html", {"check": found, "run": found.run})


@require_POST
def accept(request: Request, pk: int) -> HttpResponse:
    from evalhub.decisions.alerts import runs

    found = runs.accept(pk, by=request.user.username)
    messages.success(request, f"Later runs will be held against run {pk}.")
    return redirect(found.address)


@require_POST
def dismiss(request: Request, pk: int) -> HttpResponse:
    raising.dismiss(pk, by=request.user.username)
    return back(request)


@require_POST
def act(request: Request) -> HttpResponse:
    from evalhub.decisions.alerts import schedule, webhook
    from evalhub.decisions.alerts.policy import load_policy

    policy = load_policy()
    if "rerun" in request.POST:
        schedule.queue_rerun(request.POST["rerun"], policy)
    elif "test" in request.POST:
        webhook.send_test(policy)
        messages.success(request, "The webhook took the test.")
    else:
        schedule.queue_check()
    return redirect("alerts")


urlpatterns = [
    path("decisions/alerts/", alerts, name="alerts"),
    path("decisions/alerts/act", act, name="alerts_act"),
    path("decisions/alerts/<int:pk>/dismiss", dismiss, name="dismiss_alert"),
    path("decisions/alerts/runs/<int:pk>/", check, name="drift_check"),
    path("decisions/alerts/runs/<int:pk>/accept", accept, name="accept_run"),
]
