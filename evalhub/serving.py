"""`evalhub serve`: web workers, and a background worker for as long as there is work."""

import gc
import logging
import multiprocessing
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

from django.db import DatabaseError, connection
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from evalhub.clock import keep_time
from scoring.errors import BadInput

WEB_WORKERS = 2
THREADS_EACH = 4
LOOK_FOR_WORK_S = 0.3
AFTER_A_FAULT_S = 5
RESTART_AFTER_S = 1
SETTLE_S = 1  # The first pages come before any background work.
EVERY_ADDRESS = ("0.0.0.0", "::")

logger = logging.getLogger(__name__)


def claim_address(host: str, port: int) -> str:
    """The URL to print. Granian would share a busy port without a word, so try it first."""
    try:
        family = socket.getaddrinfo(host, port)[0][0]
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise BadInput(f"Can't listen on {host}, port {port}: {cause}. See --port.") from error
    named = os.environ.get("EVALHUB_ALLOWED_HOSTS")
    shown = f"[{host}]" if ":" in host else host
    if host in EVERY_ADDRESS:
        os.environ["EVALHUB_ALLOWED_HOSTS"] = named or "*"
        return f"http://{socket.gethostname()}:{port}"
    os.environ["EVALHUB_ALLOWED_HOSTS"] = f"{named},{shown}" if named else shown
    return f"http://{shown}:{port}"


def serve(host: str, port: int) -> None:
    stop = threading.Event()
    supervisor = threading.Thread(target=_supervise, args=[stop])
    supervisor.start()
    keep_time(stop)
    try:
        while not _serve_until_told(host, port):
            logger.error("Web processes died in quick succession. Starting them again.")
    finally:
        stop.set()
        supervisor.join()


def _serve_until_told(host: str, port: int) -> bool:
    """False if Granian gave up instead, as it does when a process dies twice within seconds."""
    server = Granian(
        "evalhub.wsgi:application",
        address=str(socket.getaddrinfo(host, port)[0][4][0]),
        port=port,
        interface=Interfaces.WSGI,
        workers=WEB_WORKERS,
        blocking_threads=THREADS_EACH,
        blocking_threads_idle_timeout=600,
        respawn_failed_workers=True,
        workers_kill_timeout=5,
        log_level=LogLevels.error,
    )
    try:
        server.serve(target_loader=_load_application, wrap_loader=False)
    except SystemExit:
        time.sleep(RESTART_AFTER_S)  # Its handlers still note a signal that comes meanwhile.
    return server.interrupt_signal


def _load_application() -> Callable[..., Any]:
    """Runs in each web worker, which must not outlive a server that was killed."""
    from evalhub.wsgi import application

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    import_module("evalhub.urls")  # Now, rather than during somebody's first request.
    gc.freeze()
    return application


def _supervise(stop: threading.Event) -> None:
    from scoring.jobs.running import waiting
    from scoring.runs.scoring import queue_scoring

    if not stop.wait(SETTLE_S):
        queue_scoring()  # After an upgrade, there may be a new scorer version.
    worker: subprocess.Popen[bytes] | None = None
    command = [sys.executable, "-P", "-m", "evalhub", "worker", "--until-idle"]
    while not stop.wait(LOOK_FOR_WORK_S):
        try:
            if worker and (status := worker.poll()) is not None:
                worker = None
                stop.wait(AFTER_A_FAULT_S if status > 0 else 0)  # It would only fail again.
            elif worker is None and waiting().exists():
                worker = subprocess.Popen(command, stdin=subprocess.DEVNULL)
        except DatabaseError:
            logger.exception("Could not look for background work")
            connection.close()
            stop.wait(AFTER_A_FAULT_S)
    if worker:
        worker.terminate()
        worker.wait()
