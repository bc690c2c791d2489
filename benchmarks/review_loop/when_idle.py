"""evalhub alone, on 1,000 outputs, once background scoring is over: when_idle.py OUTPUTS"""

import sys
import tempfile
import time
from pathlib import Path

import psutil
from driver_evalhub import Evalhub
from review_loop import Seat, load_outputs, measure_concurrent, measure_single

TASKS = 1000
LONGEST_WAIT_S = 600


def is_scoring(app):
    return any("worker" in child.cmdline() for child in psutil.Process(app.server.pid).children())


def main():
    with tempfile.TemporaryDirectory() as home:
        app = Evalhub(Path(sys.prefix), Path(home))
        try:
            app.import_before_start(load_outputs(Path(sys.argv[1]), TASKS))
            app.start()
            names = [f"reviewer{number}" for number in range(10)]
            for name in names:  # Long enough for the worker to have started.
                app.add_reviewer(name)
            seats = [Seat(app.sign_in(name)) for name in names]
            deadline = time.monotonic() + LONGEST_WAIT_S
            while is_scoring(app) and time.monotonic() < deadline:
                time.sleep(1)
            seats[0].open()
            figures = measure_single(seats[0], 60) | measure_concurrent(seats, TASKS, 60)
            print(figures | {"loaded_rss_mb": app.resident_mb(), "scoring": is_scoring(app)})
        finally:
            app.stop()


if __name__ == "__main__":
    main()
