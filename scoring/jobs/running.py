"""Queueing, claiming and running jobs. A job may run twice, so its work must be idempotent."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.db import DatabaseError
from django.db.models import F, Q, QuerySet
from django.utils.module_loading import import_string

from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.formats.cells import storable
from scoring.jobs.leases import holding, is_alive, lease_end
from scoring.jobs.models import Job
from scoring.outages import outage

REPORT_EVERY_S = 0.5
MAX_ATTEMPTS = 3

Progress = Callable[[float], None]
logger = logging.getLogger(__name__)
# Set when the process is to end: its jobs are put back at their next report.
leaving = threading.Event()


class Stopped(Exception):
    """The job was cancelled, taken over, or put back."""


class Cancelled(Stopped):
    """Somebody wants the work to end, and not only to pause."""


def work_name(work: Callable[..., Any]) -> str:
    return f"{work.__module__}.{work.__name__}"


def enqueue(work: Callable[..., Any], *, background: bool = False, **arguments: Any) -> Job:
    return Job.objects.create(work=work_name(work), background=background, arguments=arguments)


def waiting() -> QuerySet[Job]:
    """Jobs that are queued, or whose worker died. Background work is done one job at a time."""
    running = Job.objects.filter(state=Job.State.RUNNING)
    dead, busy = [], []
    for job in running.only("work", "background", "holder", "lease_until"):
        if not is_alive(job.holder, job.lease_until):
            dead.append(job.holder)
        elif job.background:
            busy.append(job.work)
    free = Q(state=Job.State.QUEUED) | Q(state=Job.State.RUNNING, holder__in=dead)
    return Job.objects.filter(free).exclude(work__in=busy).order_by("background", "id")


def cancel(job: Job) -> None:
    active = (Job.State.QUEUED, Job.State.RUNNING)
    Job.objects.filter(pk=job.pk, state__in=active).update(state=Job.State.CANCELLED)


def run_waiting(**which: Any) -> None:
    while job := waiting().filter(**which).first():
        run(job)


def run(job: Job) -> None:
    """Claim the job and do it; do nothing if another worker was quicker."""
    with holding(Job.objects.filter(state=Job.State.RUNNING)) as holder:
        if _claim(job, holder):
            _do(job, holder, lambda share: None)


def run_here(make: Callable[[], Job], watch: Progress) -> Job:
    """Make a job and do it in this thread, before any worker can take it. Ctrl-C cancels it.

    If `make` gives a job that a worker has already, wait for that. `watch` may be the `progress`
    of an outer job, which then takes this one with it when it is cancelled.
    """
    with holding(Job.objects.filter(state=Job.State.RUNNING)) as holder:
        with exclusive():
            job = make()
            claimed = _claim(job, holder)
        try:
            while job.is_active:
                if claimed:
                    _do(job, holder, watch)
                else:
                    time.sleep(REPORT_EVERY_S)
                job.refresh_from_db()
                if job.state != Job.State.DONE:
                    watch(job.progress)  # Raises again if an outer job is why this one ended.
                if job.is_active and leaving.is_set():
                    raise Stopped
                claimed = job.is_active and _claim(job, holder)
        except (KeyboardInterrupt, Cancelled):
            if claimed:
                cancel(job)
            raise
    return job


def _claim(job: Job, holder: str) -> bool:
    with exclusive():
        free = waiting().filter(pk=job.pk, attempts=job.attempts)
        claim = {"state": Job.State.RUNNING, "holder": holder, "lease_until": lease_end()}
        return bool(free.update(attempts=F("attempts") + 1, error="", **claim))


def _do(job: Job, holder: str, watch: Progress) -> None:
    held = Job.objects.filter(pk=job.pk, holder=holder)
    mine = held.filter(state=Job.State.RUNNING)
    try:
        if job.attempts >= MAX_ATTEMPTS and not job.background:
            given_up = f"The work was interrupted {MAX_ATTEMPTS} times, and was given up."
            raise BadInput(f"{given_up} {job.error}".strip())
        result = import_string(job.work)(_reporter(job, held, watch), **job.arguments)
    except Cancelled:
        mine.update(state=Job.State.CANCELLED)
    except Stopped:
        mine.update(state=Job.State.QUEUED, attempts=job.attempts)
    except SystemExit:
        mine.update(state=Job.State.QUEUED, attempts=job.attempts)
        raise
    except BadInput as refusal:
        mine.update(state=Job.State.FAILED, error=storable(str(refusal)))
    except Exception as error:
        if message := outage(error):  # As after a kill, it is resumed once its lease lapses.
            with suppress(DatabaseError):
                mine.update(error=message)
            raise
        logger.exception("Job %s failed", job.pk)
        mine.update(state=Job.State.FAILED, error="An unexpected error; the server's log has it.")
    else:
        # A cancellation that came after the work's last report came too late.
        held.update(state=Job.State.DONE, progress=1, result=result or {})


def _reporter(job: Job, held: QuerySet[Job], watch: Progress) -> Progress:
    reported = time.monotonic()

    def report(share: float) -> None:
        nonlocal reported
        if leaving.is_set():
            raise Stopped
        if time.monotonic() - reported < REPORT_EVERY_S:
            return
        # Only interruptions without any gain between them count towards giving up.
        gain = {"attempts": 1} if share > job.progress else {}
        if not held.filter(state=Job.State.RUNNING).update(progress=share, **gain):
            raise Cancelled if held.filter(state=Job.State.CANCELLED).exists() else Stopped
        watch(share)
        reported = time.monotonic()  # Not after a stop, which every later report must raise too.

    return report
