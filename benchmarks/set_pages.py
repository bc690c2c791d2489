"""How long a set's pages take to open, on a published version of generated cases and its draft.

python benchmarks/set_pages.py [CASES]

The workspace is a temporary one. Set BENCHMARK_DATABASE_URL to an empty PostgreSQL database to
measure that instead of SQLite.
"""

import os
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace

REPEATS = 5
SCENES = 5_000  # Repeated under other names, which is quicker to set up and as slow to read.


@contextmanager
def timed(what):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{what}: {wall:.2f} s, {cpu:.2f} s of CPU", flush=True)


def build(count):
    from scoring.evalsets import drafts, editing
    from scoring.evalsets.browsing import Search
    from scoring.evalsets.generating import as_row
    from scoring.probes.generate import generate

    scenes = [as_row(probe, private=False) for probe in generate(min(count, SCENES), 1)]
    rows = [
        replace(
            scenes[n % len(scenes)],
            case=f"{scenes[n % len(scenes)].case}-{n}",
            private=n % 2 == 0,
            regression=[{"check": "parseable"}] if n % 500 == 0 else [],
        )
        for n in range(count)
    ]
    with timed(f"Add {count:,} cases"):
        drafts.add_cases(rows, set_name="large")
    with timed("Publish"):
        drafts.publish("large", by="benchmark")
    with timed("First edit, which opens the draft"):
        editing.edit_case("large", rows[0].case, prompt="Draw a sun.", by="benchmark")
    with timed("A further edit"):
        member = editing.edit_case("large", rows[1].case, prompt="Draw a moon.", by="benchmark")
    with timed("Tag a third of the cases"):
        hard = editing.Selection(search=Search(tags={"difficulty": "hard"}))
        editing.tag("large", hard, {"team": "red"}, by="benchmark")
    return member


def measure(count):
    from django.test import Client

    from evalhub.accounts.people import add_person

    member = build(count)
    client, at = Client(HTTP_HOST="127.0.0.1"), f"/sets/{member.version.eval_set_id}/"
    client.force_login(add_person("lead", "lead", None))
    for warming in ("/sets/", f"{at}coverage/?down=input&across=task"):
        client.get(warming)  # A process's first request loads Django's own parts.
    pages = {
        "list of sets": "/sets/",
        "overview and changes": at,
        "cases": f"{at}cases/",
        "cases, last page": f"{at}cases/?page={count // 50}",
        "search, a common word": f"{at}cases/?q=pelican",
        "search, no match": f"{at}cases/?q=zeppelin",
        "filter, two tags": f"{at}cases/?tag=difficulty=hard&tag=light=top",
        "filter, no match": f"{at}cases/?tag=language=fr",
        "one case": f"/sets/cases/{member.pk}/",
        "coverage": f"{at}coverage/",
        "coverage, other tags": f"{at}coverage/?down=subject&across=light",
        "health": f"{at}health/",
        "regressions": f"{at}regressions/",
    }
    print(f"{'page':24}{'first ms':>10}{'its CPU':>9}{'median ms':>11}{'its CPU':>9}")
    for name, address in pages.items():
        walls, cpus = [], []
        for _ in range(REPEATS + 1):
            wall, cpu = time.perf_counter(), time.process_time()
            status = client.get(address).status_code
            walls.append(1000 * (time.perf_counter() - wall))
            cpus.append(1000 * (time.process_time() - cpu))
            assert status == 200, (address, status)
        wall, cpu = statistics.median(walls[1:]), statistics.median(cpus[1:])
        print(f"{name:24}{walls[0]:10.0f}{cpus[0]:9.0f}{wall:11.0f}{cpu:9.0f}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        database = os.environ.get("BENCHMARK_DATABASE_URL", "")
        os.environ.update(EVALHUB_HOME=home, DATABASE_URL=database)
        from evalhub.workspace import open_workspace

        open_workspace()
        measure(int(sys.argv[1]) if sys.argv[1:] else 100_000)
