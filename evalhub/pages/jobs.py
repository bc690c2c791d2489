"""Background work: what is under way, what failed, and cancelling it."""

from dataclasses import dataclass
from datetime import timedelta

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path, reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from evalhub.pages.access import Request, back
from evalhub.pages.responses import page_of
from scoring.jobs import running
from scoring.jobs.models import Job

RECENT = timedelta(days=2)
TITLES = {  # By the name of a job's function.
    "carry_out": "Running a model",
    "run_into_study": "Running a model",
    "rerun": "Re-running a model",
    "do_judging": "Judging",
    "score_outputs": "Scoring outputs",
    "preview": "Reading an upload",
    "import_upload": "Importing a file",
    "import_files": "Importing a set",
    "preview_log": "Reading a log",
    "accept_held": "Accepting collected cases",
    "bulk_edit": "Editing cases",
    "hold_back": "Holding cases back",
    "rotate": "Rotating a set",
    "work_out_results": "Checking a set’s health",
    "find_poor_kappas": "Working out kappa",
    "replay_later": "Replaying routing rules",
    "review_later": "Reviewing a rollout",
    "deliver_due": "Sending alerts",
    **dict.fromkeys(("check_all", "check_runs", "check_judges"), "Checking for drift"),
    **dict.fromkeys(("simulated", "add_pictures", "check_up", "gate_all"), "Simulating"),
}
PAGES = {
    "import_upload": "import_result",
    "preview_log": "collect_preview",
    "import_files": "set_work",
}


@dataclass(frozen=True)
class Listed:
    job: Job

    @property
    def name(self) -> str:
        return self.job.work.rpartition(".")[2]

    @property
    def title(self) -> str:
        return TITLES.get(self.name, "Background work")

    @property
    def subject(self) -> str:
        """The page of the run or the judging that it is for, if any."""
        pages = (page for page in ("run", "judging") if f"{page}_id" in self.job.arguments)
        return next((reverse(p, args=[self.job.arguments[f"{p}_id"]]) for p in pages), "")

    @property
    def address(self) -> str:
        return reverse(PAGES[self.name], args=[self.job.pk]) if self.name in PAGES else self.subject


def active() -> list[Listed]:
    jobs = Job.objects.filter(state__in=(Job.State.QUEUED, Job.State.RUNNING))
    return list(map(Listed, jobs.defer("result").order_by("pk")))


def failed() -> list[Listed]:
    """Recent failures that nobody has tried again. A refused preview was seen, and lost nothing."""
    recent = Job.objects.filter(created_at__gt=timezone.now() - RECENT).defer("result")
    failing = recent.filter(state=Job.State.FAILED).values("work")
    alike = map(Listed, recent.filter(work__in=failing).order_by("pk"))
    newest = {(each.name, each.subject): each for each in alike}
    return [
        each
        for each in newest.values()
        if each.job.state == Job.State.FAILED and not each.name.startswith("preview")
    ]


def jobs(request: Request) -> HttpResponse:
    page = page_of(request, Job.objects.defer("result").order_by("-pk"))
    context = {"page": page, "rows": list(map(Listed, page)), "active": len(active())}
    return render(request, "jobs/list.html", context)


def progress(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk)
    return JsonResponse({"active": job.is_active, "progress": job.progress})


@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    running.cancel(get_object_or_404(Job, pk=pk))
    return back(request)


urlpatterns = [
    path("jobs/", jobs, name="jobs"),
    path("jobs/<int:pk>/progress", progress, name="job_progress"),
    path("jobs/<int:pk>/cancel", cancel, name="cancel_job"),
]
