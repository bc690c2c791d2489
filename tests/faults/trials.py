"""The two trials that each database goes through. `pytest -s` shows their figures."""

import os
import random
import signal
import time
from collections import Counter
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

from tests.faults.crowd import OVERLAP, Crowd
from tests.model_server import ModelServer
from tests.workspaces import eventually

KILLS = int(os.environ.get("FAULT_KILLS", "10"))  # In all, on both databases.
SEED = int(os.environ.get("FAULT_SEED", "1"))


def children(parent):
    """The command line of each child of a process, by its id."""
    found = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, its_parent = stat.read_text().rpartition(")")[2].split()[:2]
            if int(its_parent) == parent and state != "Z":
                found[int(stat.parent.name)] = stat.with_name("cmdline").read_text().split("\0")
    return found


def program_victims(workspace):
    """Ways to kill `evalhub serve` and its parts. It must bring the parts back by itself."""

    def kill_a_child(is_wanted):
        def find():
            assert workspace.server.poll() is None, workspace.log.read_text()[-2000:]
            return [
                pid for pid, words in children(workspace.server.pid).items() if is_wanted(words)
            ]

        with suppress(ProcessLookupError):
            os.kill(random.choice(eventually(find, 120)), signal.SIGKILL)

    def web():
        kill_a_child(lambda words: "serve" in words or "spawn_main" in str(words))

    def everything():
        workspace.kill()
        workspace.start()

    return {
        "web": web,
        "worker": lambda: kill_a_child(lambda words: "worker" in words),
        "everything": everything,
    }


def fifty_reviewers(workspace):
    with ModelServer(lambda call: "yes", delay=0.2) as models:
        crowd = Crowd(workspace, models.url, reviewers=50, cases=150)
        workspace.start()
        with crowd.at_work() as reviewers:
            eventually(lambda: all(each.done() for each in reviewers), 600)
        figures = crowd.check()
    print(figures)

    assert (figures["failed requests"], figures["given up"]) == ({}, 0), figures
    assert figures["people per item"][OVERLAP] >= 300
    assert len({name for name, *_ in crowd.ratings}) == 50
    assert crowd.imports and crowd.runs and crowd.versions
    assert "Traceback" not in workspace.log.read_text()


def kills(workspace, victims, number):
    chance = random.Random(SEED)
    order = list(islice(cycle(victims), number))
    chance.shuffle(order)
    with ModelServer(lambda call: "yes", delay=0.2) as models:
        crowd = Crowd(workspace, models.url, reviewers=4, cases=50 + 10 * number, pause=0.4)
        workspace.start()
        with crowd.at_work() as reviewers:
            for victim in order:
                # Each kill meets a program that has recovered from the last, and is at work.
                saved = len(crowd.ratings)
                eventually(lambda saved=saved: len(crowd.ratings) > saved + len(reviewers), 120)
                time.sleep(chance.uniform(0, 2))
                victims[victim]()
        figures = crowd.check()
    print(dict(Counter(order)), figures)

    assert crowd.errors, "No kill was felt."
    assert 500 not in crowd.errors
