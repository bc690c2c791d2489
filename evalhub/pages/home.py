import json

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotation.audit.watching import find_poor_kappas
from annotation.studies.models import Study
from evalhub.accounts.models import Person
from evalhub.decisions.rollouts.models import Rollout
from evalhub.pages import attention, jobs
from evalhub.pages.access import Request, for_anyone, for_reviewers
from scoring.jobs.running import work_name
from scoring.runs.models import Run

MOST_STUDIES = 8
TOUR_FILE = "tour.json"  # The demo writes it.


@for_reviewers
def home(request: Request) -> HttpResponse:
    if not request.user.is_lead:
        return redirect("review")
    studies = Study.objects.select_related("population__rubric").order_by("-pk")
    unfinished = studies.filter(state=Study.State.OPEN, outstanding__gt=0)
    running = Rollout.objects.filter(state=Rollout.State.RUNNING).order_by("pk")
    tour = settings.WORKSPACE / TOUR_FILE
    matters, active = attention.matters(), jobs.active()
    auditing = next((a.job for a in active if a.job.work == work_name(find_poor_kappas)), None)
    context = {
        "matters": matters,
        "auditing": auditing,
        "jobs": [each for each in active if each.job != auditing],
        "rollouts": [rollout for rollout in running if not attention.awaits_decision(rollout)],
        "studies": studies[:MOST_STUDIES],
        "to_review": unfinished.open_to(request.user.rater_id).exists(),
        "has_runs": Run.objects.listed().exists(),
        "alone": Person.objects.filter(is_active=True).count() == 1,
        "tour": json.loads(tour.read_bytes()) if settings.IS_DEMO and tour.exists() else None,
    }
    return render(request, "home.html", context)


@for_anyone
def health(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok\n", content_type="text/plain")


urlpatterns = [path("", home, name="home"), path("healthz", health)]
