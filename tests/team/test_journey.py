"""Two web servers and two workers that share PostgreSQL, Redis and a bucket, and no folder."""

import json
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from itertools import cycle
from zipfile import ZipFile

import lxml.html
import psycopg
import redis

from tests import making
from tests.model_server import ModelServer
from tests.workspaces import PASSWORD, eventually, review_fields

# The web half of `evalhub serve` alone, so that all background work must go to the workers.
WEB = (
    "-m",
    "granian",
    "--interface",
    "wsgi",
    "--blocking-threads",
    "4",
    "evalhub.wsgi:application",
)
CONFIG = """
[providers.local]
kind = "openai"
base_url = "{}"
[models.fast]
provider = "local"
snapshot = "sim-fast"
max_output_tokens = 500
"""


def launch(machine, *command):
    machine.log = machine.folder / "server.log"
    with machine.log.open("w") as log:
        options = {"cwd": machine.folder, "env": machine.environment, "start_new_session": True}
        machine.server = subprocess.Popen(command, stdout=log, stderr=log, **options)


class Balanced:
    """One browser, whose requests go to each web server in turn."""

    def __init__(self, webs):
        self.http, self.urls = webs[0].client(), cycle(web.url for web in webs)

    def get(self, path):
        return self.http.get(next(self.urls) + path).raise_for_status()

    def post(self, path, files=None, **fields):
        fields = {"csrfmiddlewaretoken": self.http.cookies["csrftoken"]} | fields
        return self.http.post(next(self.urls) + path, data=fields, files=files).raise_for_status()

    def join(self, link, name):
        self.get(link)
        self.post(link, username=name, password=PASSWORD)
        return self

    def rate_all(self):
        count, page = 0, self.get("/review/")
        while fields := review_fields(page):
            page, count = self.post("/review/", **fields), count + 1
        return count


def find(page, path):
    return lxml.html.fromstring(page.content).xpath(path)


def ask(machine, query):
    with psycopg.connect(machine.environment["DATABASE_URL"]) as database:
        return database.execute(query).fetchall()


def test_from_an_upload_to_a_backup_across_four_machines(machine, bucket):
    webs, workers = [machine("web1"), machine("web2")], [machine("work1"), machine("work2")]
    desk = machine("desk")
    for web in webs:  # All four meet an empty database at once.
        launch(web, web.command()[0], *WEB, "--port", str(web.port))
    for worker in workers:
        launch(worker, *worker.command("worker"))
    for web in webs:
        eventually(web._answers, 120)

    lead = Balanced(webs).join(desk.run("user", "invite", "--role", "lead").stdout.strip(), "lee")
    people = []
    for name in ("ann", "bob", "cy"):
        [link] = find(lead.post("/people/", role="reviewer"), "//input[@readonly]/@value")
        people.append(Balanced(webs).join(link[link.index("/accounts/") :], name))

    rows = making.grid(cases=6)
    rows[0]["output"] = making.BROKEN
    rows[1]["output"] = "Prose. " * 800_000 + rows[1]["output"]  # Too much for a web server.
    file = {"file": ("suns.jsonl", "\n".join(map(json.dumps, rows)))}
    preview = lead.post("/import/", file, what="outputs").url.path
    [form] = eventually(lambda: find(lead.get(preview), "//form[.//datalist]"))
    lead.post(preview, **{name: value or "" for name, value in form.fields.items()})
    eventually(lambda: ask(desk, "SELECT count(*) FROM runs_scorecard") == [(12,)], 120)

    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(Balanced.rate_all, people)) == 11 * 2
    scores = Counter(row["item"] for row in desk.export("ratings"))
    assert list(scores.values()) == [2 * 5] * 11

    [failure] = desk.json("failures", "list")
    desk.run("failures", "promote", failure["id"], "--set", "regressions")
    assert desk.json("set", "publish", "regressions")["cases"] == 1
    with ModelServer() as models:
        (desk.folder / "evalhub.toml").write_text(CONFIG.format(models.url))
        desk.run("run", "--set", "regressions", "--model", "fast")

    keys = [found.key for found in bucket.objects.all()]
    assert [key.split("/")[:2] for key in keys] == [["hub", "calls"]] * 2  # Request and reply.
    tags = bucket.meta.client.get_object_tagging(Bucket=bucket.name, Key=keys[0])["TagSet"]
    assert {tag["Key"]: tag["Value"] for tag in tags} == {"team": "model quality", "kind": "calls"}
    backup = ZipFile(BytesIO(lead.post("/people/backup").content))
    assert backup.read("tables/ratings_rating.jsonl").count(b"\n") == 22
    assert {key.replace("hub/", "artifacts/") for key in keys} < set(backup.namelist())

    assert ask(desk, "SELECT work, error FROM jobs_job WHERE state = 'failed'") == []
    assert any((worker.home / "uploads").exists() for worker in workers)
    with redis.from_url(desk.environment["REDIS_URL"]) as broker:
        assert broker.info("commandstats")["cmdstat_lpush"]["calls"] > 0
    for each in (*webs, *workers):
        assert each.server.poll() is None
        assert "Traceback" not in each.log.read_text()
        assert not list(each.home.glob("*.sqlite3"))
