import sys
import tempfile
import time
from pathlib import Path

from benchmarks.everything import commands, requests, summary
from benchmarks.everything.browser import Browser
from benchmarks.everything.stage import staged

if __name__ == "__main__":
    size, began = int(sys.argv[1]), time.perf_counter()
    commands.refuse_untimed()
    with tempfile.TemporaryDirectory() as scratch, staged(Path(scratch), size) as stage:
        browser = Browser(stage)
        requests.refuse_untimed(browser)
        ran = commands.time_all(stage, commands.LOADING)
        stage.copy_scorecards()
        ran += commands.time_all(stage, commands.READING)
        requests.time_all(browser)
        ran += commands.time_all(stage, commands.CHANGING)
        summary.show(size, ran, browser)
    print(f"\nThe benchmark took {time.perf_counter() - began:.0f} s.")
