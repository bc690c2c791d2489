"""What a server or a standing worker does by the clock."""

import logging
import threading

from django.db import connection

FIRST_AFTER_S = 10
EVERY_S = 60

logger = logging.getLogger(__name__)


def keep_time(stop: threading.Event) -> None:
    """In a thread of its own, so that a slow tick holds up no job."""
    threading.Thread(target=_tick_until, args=[stop], daemon=True).start()


def _tick_until(stop: threading.Event) -> None:
    wait = FIRST_AFTER_S
    while not stop.wait(wait):
        wait = EVERY_S
        see_to_chores()
        connection.close()


def see_to_chores() -> None:
    """One that fails doesn't stop the next."""
    for chore in (_sweep_logs, _tick):
        try:
            chore()
        except Exception:
            logger.exception("Could not see to the schedule")


def _sweep_logs() -> None:
    from annotation.studies.uploads import uploads
    from scoring.evalsets.collecting import sweep_logs

    sweep_logs(uploads())


def _tick() -> None:
    from evalhub.decisions.alerts.schedule import tick

    tick()
