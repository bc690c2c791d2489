from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotation.studies.models import Study
from annotation.triage.queue import Filter
from evalhub.accounts.models import Person
from evalhub.decisions.alerts.models import Alert
from evalhub.decisions.rollouts.models import Rollout
from evalhub.pages.access import Request, for_anyone, for_reviewers
from scoring.evalsets.models import Version
from scoring.jobs.models import Job

MOST_ALERTS = 5


@for_reviewers
def home(request: Request) -> HttpResponse:
    if not request.user.is_lead:
        return redirect("review")
    studies = list(Study.objects.select_related("population__rubric").order_by("-pk")[:12])
    context = {
        "studies": studies,
        "unfinished": [s for s in studies if s.state == Study.State.OPEN and s.outstanding],
        "failures": Filter().failures().count(),
        "suspected": Filter("suspected").failures().count(),
        "drafts": Version.objects.filter(number=None).select_related("eval_set"),
        "alerts": Alert.objects.open().order_by("-pk")[:MOST_ALERTS],
        "alert_count": Alert.objects.open().count(),
        "rollouts": Rollout.objects.filter(state=Rollout.State.RUNNING).order_by("pk"),
        "alone": Person.objects.filter(is_active=True).count() == 1,
        "jobs": Job.objects.filter(state__in=(Job.State.QUEUED, Job.State.RUNNING)).order_by("pk"),
    }
    return render(request, "home.html", context)


@for_anyone
def health(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return HttpResponse("ok\n", content_type="text/plain")


urlpatterns = [path("", home, name="home"), path("healthz", health)]
