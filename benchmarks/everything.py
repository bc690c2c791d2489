"""Time every page, every API read and the main commands on a workspace of a given size.

    python -m benchmarks.everything 100000

It uses SQLite, or the PostgreSQL server that TEST_DATABASE_URL names. The workspace holds the
demo, and a simulated study of that many outputs with as many ratings.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psutil

from benchmarks.simulated import JUDGE, MODELS, SCENES, write_files
from tests.crawling import one_of_each_page
from tests.workspaces import PASSWORD, Workspace

BUDGET_MS = 200
REPEATS = 3
FIRST_MODEL, *_, LAST_MODEL = MODELS
LOADING = [
    "import cases outputs.jsonl --set large",
    "set publish large",
    "import outputs outputs.jsonl --study large --set large --overlap 3",
    "import ratings ratings.csv --study large",
]
COMMANDS = [
    "--help",
    "study list",
    "agreement ratings.csv --json",
    "agreement --study large --json",
    "compare --study large --json",
    f"compare --study large --judge {JUDGE} --json",
    f"gate {FIRST_MODEL} --baseline {LAST_MODEL} --json",
    "failures list --json",
    "export ratings --study large",
    "export outputs --study large --format jsonl",
    "export cases --set large",
    "backup backup.zip",
]


def time_command(workspace, line):
    began = time.perf_counter()
    process = psutil.Popen(
        workspace.command(*line.split()),
        cwd=workspace.folder,
        env=workspace.environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    most = 0
    while process.poll() is None:
        most = max(most, process.memory_info().rss)
        time.sleep(0.01)
    said = process.stderr.read()
    assert process.returncode != 2 and b"Traceback" not in said, said.decode()
    print(f"{time.perf_counter() - began:7.2f} s {most // 10**6:5} MB  evalhub {line}")


def copy_scorecards(run_ids):
    """The drawings repeat, so each is scored once and its scorecard stands for its copies."""
    from scoring.db import batches
    from scoring.runs.models import Output
    from scoring.runs.scoring import store_scorecards
    from scoring.svg.scorecard.batch import Task, score_all

    outputs = Output.objects.filter(run__in=run_ids).order_by("pk")
    distinct = [Task(output.reply.text, {}) for output in outputs[: SCENES * len(MODELS)]]
    cards = list(score_all(distinct))
    for batch in batches(enumerate(outputs.values_list("pk", flat=True)), 500):
        store_scorecards({pk: cards[place % len(cards)] for place, pk in batch})


def time_request(http, address):
    """The first time, and the median of later ones, which may find results kept."""
    from django.db import connection

    times, queries = [], []
    with connection.execute_wrapper(lambda run, *query: queries.append(1) or run(*query)):
        for _ in range(1 + REPEATS):
            queries.clear()
            began = time.perf_counter()
            response = http.get(address)
            times.append(1000 * (time.perf_counter() - began))
    assert response.status_code < 500, address
    return statistics.median(times[1:]), times[0], len(queries), response.status_code, address


def api_reads(http, ids):
    for path, operations in http.get("/api/openapi.json").json()["paths"].items():
        pk = ids.get(path.split("/")[2], 1)
        if "get" in operations and "/export" not in path and not re.search(r"\{(?!id)", path):
            yield path.replace("{id}", str(pk))


def time_requests(workspace, ids):
    from django.test import Client

    from evalhub.accounts.models import Person
    from evalhub.wsgi import application

    client = Client()
    client.force_login(Person.objects.get(username="timer"))
    secret = workspace.run(
        "token", "create", "t", "--user", "timer", "--scope", "read,review,app,metrics"
    )
    http = httpx.Client(
        transport=httpx.WSGITransport(application),
        base_url="http://127.0.0.1",
        cookies={name: morsel.value for name, morsel in client.cookies.items()},
        headers={"Authorization": f"Bearer {secret.stdout.strip()}"},
        follow_redirects=True,
    )
    large = [f"/audit/{ids['studies']}/", *(f"/{kind}/{pk}/" for kind, pk in ids.items())]
    http.get("/healthz")
    print(f"\nThe audit, with nothing kept yet: {time_request(http, large[0])[1]:.0f} ms")
    # Finding the pages opens them, so even a page's first timed view may find results kept.
    pages = one_of_each_page(http, start=[*large, "/"])
    for title, addresses in [("pages", pages.values()), ("API reads", api_reads(http, ids))]:
        rows = sorted((time_request(http, address) for address in addresses), reverse=True)
        again, first = (sum(row[place] < BUDGET_MS for row in rows) for place in (0, 1))
        print(f"\nOf {len(rows)} {title}, under {BUDGET_MS} ms: {first} at first, {again} again")
        for median, first, queries, status, address in rows:
            print(f"{median:7.0f} ms {first:7.0f} first {queries:4} queries  {status} {address}")


def main(size, folder):
    workspace = Workspace(folder)
    write_files(folder, outputs=size, ratings=size)
    os.environ.update(workspace.environment)
    from evalhub.workspace import open_workspace

    open_workspace()
    from annotation.studies.models import Study
    from evalhub.demo import fill
    from scoring.evalsets.models import EvalSet
    from scoring.runs.models import Run

    fill()
    workspace.run("user", "add", "timer", "--role", "lead", "--password-stdin", stdin=PASSWORD)
    for line in LOADING:
        time_command(workspace, line)
    runs = list(Run.objects.filter(model__in=MODELS).values_list("pk", flat=True))
    copy_scorecards(runs)
    for line in COMMANDS:
        time_command(workspace, line)
    large = {"studies": Study.objects.get(name="large"), "sets": EvalSet.objects.get(name="large")}
    time_requests(workspace, {kind: row.pk for kind, row in large.items()} | {"runs": runs[0]})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]), Path(scratch))
