"""The background worker. A message only says "look at the job table", so one can be lost."""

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
from django.db import close_old_connections

from scoring.jobs.running import run_waiting, waiting
from scoring.runs.importing import sweep_abandoned

IDLE_S = 10
SWEEP_EVERY_S = 0.25

app = Celery("evalhub", fixups=[])
app.conf.update(
    broker_url=settings.BROKER_URL,
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)
_idle = threading.Event()


@app.task
def work() -> None:
    try:
        close_old_connections()
        sweep_abandoned()
        run_waiting()
    finally:
        _idle.set()


def run_worker(*, until_idle: bool) -> None:
    def start_sweep(**_: Any) -> None:
        signal.signal(signal.SIGTERM, _leave)
        signal.signal(signal.SIGINT, _leave)
        threading.Thread(target=_sweep, args=[until_idle, parent], daemon=True).start()

    # Celery warns about root at every start, and this worker is started again and again.
    warnings.simplefilter("ignore", SecurityWarning)
    parent = os.getppid()
    worker_ready.connect(start_sweep, weak=False)
    app.Worker(pool="solo", loglevel="WARNING", quiet=True, without_heartbeat=True).start()


def _sweep(until_idle: bool, parent: int) -> None:
    _idle.set()
    last_busy = time.monotonic()
    while not until_idle or (time.monotonic() - last_busy < IDLE_S and os.getppid() == parent):
        if _idle.is_set() and waiting().exists():
            _idle.clear()
            work.delay()
        if not _idle.is_set():
            last_busy = time.monotonic()
        time.sleep(SWEEP_EVERY_S)
    os.kill(os.getpid(), signal.SIGTERM)


def _leave(*_: Any) -> None:
    """Stop now, not after the job: it is put back, and resumes where it was."""
    raise SystemExit(0)
