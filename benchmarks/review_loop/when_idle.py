"""evalhub alone, once background scoring has stopped: when_idle.py OUTPUTS TASKS

Scoring 100,000 drawings takes hours, so it is cancelled after the first seconds.
"""

import sys
import tempfile
import time
from pathlib import Path

import psutil
from driver_evalhub import Evalhub
from review_loop import Seat, load_outputs, measure_concurrent, measure_single

SECONDS = 15
CANCEL = """
from evalhub.workspace import open_workspace
open_workspace()
from scoring.jobs import models, running
for job in models.Job.objects.all():
    running.cancel(job)
"""


def is_scoring(app):
    return any("worker" in child.cmdline() for child in psutil.Process(app.server.pid).children())


def main(outputs, tasks):
    with tempfile.TemporaryDirectory() as home:
        app = Evalhub(Path(sys.prefix), Path(home))
        try:
            app.import_before_start(load_outputs(outputs, tasks))
            app.start()
            names = [f"reviewer{number}" for number in range(10)]
            for name in names:  # Long enough for the worker to have started.
                app.add_reviewer(name)
            seats = [Seat(app.sign_in(name)) for name in names]
            app.run("python", "-c", CANCEL)
            while is_scoring(app):
                time.sleep(1)
            seats[0].open()
            figures = measure_single(seats[0], SECONDS) | measure_concurrent(seats, tasks, SECONDS)
            print(figures | {"loaded_rss_mb": app.resident_mb(), "scoring": is_scoring(app)})
        finally:
            app.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
