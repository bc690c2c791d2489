"""Queueing, claiming and running jobs. A job may run twice, so its work must be idempotent."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from scoring.errors import BadInput
from scoring.jobs.models import Job

LEASE = timedelta(seconds=60)
REPORT_EVERY_S = 0.5
MAX_ATTEMPTS = 3

Progress = Callable[[float], None]
logger = logging.getLogger(__name__)


class Stopped(Exception):
    """The job was cancelled, taken over, or put back so that another can go first."""


def work_name(work: Callable[..., Any]) -> str:
    return f"{work.__module__}.{work.__name__}"


def enqueue(work: Callable[..., Any], *, background: bool = False, **arguments: Any) -> Job:
    return Job.objects.create(work=work_name(work), background=background, arguments=arguments)


def waiting() -> QuerySet[Job]:
    """Jobs that are queued, or whose worker died."""
    lapsed = Q(state=Job.State.RUNNING, lease_until__lt=timezone.now())
    return Job.objects.filter(Q(state=Job.State.QUEUED) | lapsed).order_by("background", "id")


def cancel(job: Job) -> None:
    active = (Job.State.QUEUED, Job.State.RUNNING)
    Job.objects.filter(pk=job.pk, state__in=active).update(state=Job.State.CANCELLED)


def run_waiting() -> None:
    while job := waiting().first():
        run(job)


def run(job: Job) -> None:
    """Claim the job and do it; do nothing if another worker was quicker."""
    claim = {"state": Job.State.RUNNING, "lease_until": timezone.now() + LEASE}
    if (
        not waiting()
        .filter(pk=job.pk, attempts=job.attempts)
        .update(attempts=F("attempts") + 1, **claim)
    ):
        return
    mine = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts + 1)
    try:
        if job.attempts >= MAX_ATTEMPTS and not job.background:
            raise BadInput(f"The work was interrupted {MAX_ATTEMPTS} times, and was given up.")
        result = import_string(job.work)(_reporter(job, mine), **job.arguments)
    except Stopped:
        pass
    except (SystemExit, KeyboardInterrupt):
        mine.update(state=Job.State.QUEUED, attempts=job.attempts)
        raise
    except BadInput as refusal:
        mine.update(state=Job.State.FAILED, error=str(refusal))
    except Exception:
        logger.exception("Job %s failed", job.pk)
        mine.update(state=Job.State.FAILED, error="An unexpected error; the server's log has it.")
    else:
        # A cancellation that came after the work's last report came too late.
        Job.objects.filter(pk=job.pk).update(state=Job.State.DONE, progress=1, result=result or {})


def _reporter(job: Job, mine: QuerySet[Job]) -> Progress:
    reported = time.monotonic()

    def report(share: float) -> None:
        nonlocal reported
        if time.monotonic() - reported < REPORT_EVERY_S:
            return
        reported = time.monotonic()
        if job.background and waiting().filter(background=False).exists():
            mine.update(state=Job.State.QUEUED)
        if not mine.update(progress=share, lease_until=timezone.now() + LEASE):
            raise Stopped

    return report
