"""Which jobs one worker does side by side. Each kind of work has places of its own."""

import threading

from scoring.jobs.models import Job
from scoring.jobs.running import leaving, run, waiting

MOST_OF_A_KIND = 8
MOST_AT_ONCE = 48


class Crew:
    def __init__(self) -> None:
        self._doing: dict[int, str] = {}
        self._choosing = threading.RLock()

    @property
    def is_busy(self) -> bool:
        return bool(self._doing)

    def next_job(self) -> Job | None:
        with self._choosing:
            kinds = list(self._doing.values())
            if len(kinds) >= MOST_AT_ONCE or leaving.is_set():
                return None
            full = {kind for kind in kinds if kinds.count(kind) >= MOST_OF_A_KIND}
            return waiting().exclude(work__in=full).exclude(pk__in=list(self._doing)).first()

    def do_next(self) -> bool:
        """Do one job in this thread, if there is one that this worker has room for."""
        with self._choosing:
            if (job := self.next_job()) is None:
                return False
            self._doing[job.pk] = job.work
        try:
            run(job)
        finally:
            with self._choosing:
                del self._doing[job.pk]
        return True
