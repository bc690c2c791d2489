"""The background worker. A message only says "look at the job table", so one can be lost."""

import logging
import os
import signal
import threading
import time
import warnings
from typing import Any

from celery import Celery
from celery.exceptions import SecurityWarning
from celery.signals import worker_ready
from django.conf import settings
from django.db import connection

from evalhub.clock import keep_time
from scoring.hashing import digest
from scoring.jobs.crew import MOST_AT_ONCE, Crew
from scoring.jobs.running import leaving
from scoring.runs.importing import sweep_abandoned
from scoring.runs.scoring import queue_scoring

IDLE_S = 10
SWEEP_EVERY_S = 0.25
NUDGE_AGAIN_S = 1
GRACE_S = 5

_database = [str(settings.DATABASES["default"].get(key)) for key in ("HOST", "PORT", "NAME")]
app = Celery("evalhub", fixups=[])
app.conf.update(
    broker_url=settings.BROKER_URL,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_default_queue=f"evalhub-{digest(_database)[:12]}",  # Workspaces may share a Redis.
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
if settings.BROKER_URL.startswith("memory:"):
    app.conf.broker_transport_options = {"polling_interval": 0.05}
logger = logging.getLogger(__name__)
_crew = Crew()


@app.task
def work() -> None:
    try:
        if _crew.do_next():
            sweep_abandoned()
    finally:
        connection.close()


def run_worker(*, until_idle: bool) -> None:
    def start_sweep(**_: Any) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: leaving.set())
        threading.Thread(target=_sweep, args=[until_idle, parent], daemon=True).start()

    # Celery warns about root at every start, and this worker is started again and again.
    warnings.simplefilter("ignore", SecurityWarning)
    parent = os.getppid()
    if not until_idle:
        queue_scoring()  # After an upgrade, there may be a new scorer version.
        keep_time(leaving)
    worker_ready.connect(start_sweep, weak=False)
    # Threads, since jobs wait on providers and on drawing processes, and processes are heavy.
    pool = {"pool": "threads", "concurrency": MOST_AT_ONCE}
    app.Worker(**pool, loglevel="WARNING", quiet=True, without_heartbeat=True).start()


def _sweep(until_idle: bool, parent: int) -> None:
    last_busy, nudged_at, nudged_for = time.monotonic(), 0.0, None
    while not leaving.is_set():
        now = time.monotonic()
        try:
            job = _crew.next_job()
            if job and (job.pk != nudged_for or now - nudged_at > NUDGE_AGAIN_S):
                work.delay()
                nudged_at, nudged_for = now, job.pk
            if job or _crew.is_busy:
                last_busy = now
        except Exception:
            logger.exception("Could not look for work")
            connection.close()
            leaving.wait(GRACE_S)
        if until_idle and (now - last_busy > IDLE_S or os.getppid() != parent):
            leaving.set()
        leaving.wait(SWEEP_EVERY_S)
    _leave()


def _leave() -> None:
    """Stop now, not after the jobs. Each is put back, and resumes where it was."""
    until = time.monotonic() + GRACE_S
    while _crew.is_busy and time.monotonic() < until:
        time.sleep(0.05)
    os._exit(0)  # Celery would wait for a job that is deep in a long step.
