from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.views.decorators.http import require_POST

from evalhub.pages.access import Request, back
from scoring.jobs import running
from scoring.jobs.models import Job


def progress(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk)
    return JsonResponse({"active": job.is_active, "progress": job.progress})


@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    running.cancel(get_object_or_404(Job, pk=pk))
    return back(request)


urlpatterns = [
    path("jobs/<int:pk>/progress", progress, name="job_progress"),
    path("jobs/<int:pk>/cancel", cancel, name="cancel_job"),
]
