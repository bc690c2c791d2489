"""The routing rules in force, and replays of those or of a draft."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from evalhub.pages.access import Request
from evalhub.pages.responses import number
from evalhub.workspace import home
from scoring.errors import BadInput
from scoring.jobs.models import Job
from scoring.jobs.running import work_name


def routing(request: Request) -> HttpResponse:
    from evalhub.decisions.routing import rules, runs
    from scoring.providers import load_config

    config, in_force = load_config(home()), None
    replays = Job.objects.filter(work=work_name(runs.replay_later)).order_by("pk")
    job = replays.filter(pk=number(request.GET.get("replay"))).first() or replays.last()
    try:
        in_force = rules.configured(config) if config.routing else None
    except BadInput as mistake:
        messages.error(request, str(mistake))
    if request.method == "POST":
        try:
            draft = rules.read_draft(request.POST.get("rules", ""))
            given = runs.read_choices(request.POST.get("runs", "").split(","))
            return redirect(f"{request.path}?replay={runs.queue_replay(draft, given, config).pk}")
        except BadInput as refusal:  # Shown here, so that the draft is not lost.
            messages.error(request, str(refusal))
    replayed = rules.read_routing(job.arguments["rules"]) if job else None
    shown = replayed or in_force
    context = {
        "in_force": in_force,
        "is_draft": replayed != in_force,
        "job": job,
        "text": request.POST.get("rules") or (shown.as_toml() if shown else rules.EXAMPLE),
        "runs": request.POST.get("runs", ""),
    }
    if job and job.state == Job.State.DONE:
        context |= _presented(job.result, minor="all" in request.GET)
    return render(request, "rollouts/routing.html", context)


def _presented(result: dict[str, Any], *, minor: bool) -> dict[str, Any]:
    from evalhub.decisions.routing.figures import table

    shares = [(use, n, n / result["cases"]) for use, n in result["answered"].items() if n]
    return {"result": result, "rows": table(result, minor=minor), "shares": shares, "all": minor}


urlpatterns = [path("decisions/routing/", routing, name="routing")]
