"""What a set's pages share: the version on show, and running work on it."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from evalhub.pages.access import Request
from evalhub.pages.responses import number
from scoring.errors import BadInput
from scoring.evalsets import versions
from scoring.evalsets.models import EvalSet
from scoring.jobs import running
from scoring.jobs.models import Job

QUICK_CASES = 3_000  # Work on so few is done before a worker could start.


def frame(request: Request, pk: int) -> dict[str, Any]:
    """The context of sets/base.html. Without `?version=`, the draft or else the newest."""
    eval_set = get_object_or_404(EvalSet, pk=pk)
    every = versions.with_sizes(eval_set)
    asked = number(request.GET.get("version"))
    version = next((each for each in every if each.pk == asked), every[0])
    return {
        "set": eval_set,
        "versions": every,
        "version": version,
        "editable": version == every[0],
        "kept": "" if version == every[0] else f"?version={version.pk}",
        "next_number": sum(each.number is not None for each in every) + 1,
    }


def start(request: Request, work: Callable[..., Any], *, quick: bool, **terms: Any) -> HttpResponse:
    """Do a job now if it is `quick`; else show its progress."""
    job = running.enqueue(work, by=request.user.username, **terms)
    if quick:
        running.run(job)
        job.refresh_from_db()
    if job.state == Job.State.FAILED:
        raise BadInput(job.error)
    if job.state != Job.State.DONE:
        return redirect("set_work", job.pk)
    page = request.POST.get("next", "")
    return _done(request, job, page if url_has_allowed_host_and_scheme(page, None) else "")


def work(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, work__regex=r"\.(evalsets|set_uploads)\.")
    if "said" in job.result:
        return _done(request, job)
    return render(request, "sets/work.html", {"job": job})


def _done(request: Request, job: Job, page: str = "") -> HttpResponse:
    messages.success(request, job.result["said"])
    return redirect(page if page.startswith("/sets/") else reverse("set", args=[job.result["set"]]))
