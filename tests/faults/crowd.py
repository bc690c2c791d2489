"""A busy workspace: reviewers who rate, and a lead who imports, publishes and runs a model.

Each notes what the server acknowledged. `check` holds the database to that.
"""

import json
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count

import httpx

from tests.making import grid
from tests.workspaces import review_fields

OVERLAP = 3
IMPORTED, VERSIONED, CALLED = 600, 200, 20  # An import of outputs takes two batches.
PATIENCE_S = 300
CONFIG = """
[providers.local]
kind = "openai"
base_url = "{}"
[models.fast]
provider = "local"
snapshot = "sim-fast"
max_output_tokens = 50
"""


def questions(number, label):
    return [
        {"case": f"{label}-{n}", "prompt": f"Say yes, {label} {n}.", "expect": {"exact": "yes"}}
        for n in range(number)
    ]


def lines(rows):
    return "\n".join(map(json.dumps, rows))


def upload(number):
    name, in_worker = f"round{number}", number % 2 == 0
    rows = [row | {"model": name, "output": "yes"} for row in questions(IMPORTED, name)]
    rows[0]["output"] += " " * 5_000_000 * in_worker  # Too much for a web server.
    return {
        "params": {"study": name, "cases": 1, "rubric": "Drawing quality"},
        "content": lines(rows),
    }


def inside(workspace, function, *arguments):
    """What a function of tests/faults/inside.py gives, in a process on that workspace."""
    call = f"print(json.dumps(inside.{function}(*{arguments!r})))"
    return json.loads(workspace.python(f"import json; from tests.faults import inside; {call}"))


class Crowd:
    def __init__(self, workspace, models_url, *, reviewers, cases, pause=0.0):
        self.workspace, self.pause = workspace, pause
        (workspace.folder / "evalhub.toml").write_text(CONFIG.format(models_url))
        outputs = str(workspace.write("outputs.jsonl", grid(cases)))
        asked = str(workspace.write("asked.jsonl", questions(CALLED, "asked")))
        self.sessions, self.token = inside(workspace, "fill", outputs, asked, OVERLAP, reviewers)
        self.ratings, self.imports, self.drafts, self.versions, self.runs = [], [], [], [], []
        self.errors, self.refusals = Counter(), []
        self.going_home = threading.Event()

    def browser(self, name):
        http = self.workspace.client()
        http.cookies.set("evalhub_session", self.sessions[name], "127.0.0.1")
        return http

    def script(self):
        http = self.workspace.client()
        http.headers["Authorization"] = f"Bearer {self.token}"
        return http

    @contextmanager
    def at_work(self):
        """Gives the reviewers' futures. At the end, everyone finishes what they have begun."""
        self.deadline = time.monotonic() + 3600
        with ThreadPoolExecutor(len(self.sessions) + 1) as pool:
            lead = pool.submit(self._lead)
            reviewers = [pool.submit(self._review, name) for name in self.sessions]
            try:
                yield reviewers
                self.deadline = time.monotonic() + PATIENCE_S
            except BaseException:
                self.deadline = 0
                raise
            finally:
                self.going_home.set()
        for each in (lead, *reviewers):
            each.result()

    def _try(self, request, *arguments, **options):
        """The answer, or None if the request failed."""
        assert time.monotonic() < self.deadline, "The server did not come back."
        try:
            response = request(*arguments, **options)
        except httpx.TransportError:
            self.errors["no answer"] += 1
        else:
            if response.is_success:
                return response
            self.errors[response.status_code] += 1
            if response.is_client_error:
                self.refusals.append(f"{response.url}: {response.text[:300]}")
        time.sleep(0.5)
        return None

    def _insist(self, request, *arguments, **options):
        """Repeats the request until it is answered, as the review page does."""
        while (response := self._try(request, *arguments, **options)) is None:
            assert not self.refusals, self.refusals
        return response

    def _review(self, name):
        with self.browser(name) as http:
            page = self._insist(http.get, "/review/")
            for number in count():
                comment, score = f"{name} {number}", 2 + number % 2
                if not (fields := review_fields(page, score)) or self.going_home.wait(self.pause):
                    return
                page = self._insist(http.post, "/review/", data=fields | {"comment": comment})
                self.ratings.append([name, comment, [score] * 5])

    def _lead(self):
        """Never repeats a request, so that whatever a fault left half-made would stay so."""
        with self.script() as http:
            for number in count():
                self._insist(http.get, "/healthz")
                self._round(http, number)
                with suppress(httpx.HTTPError):  # One run at a time, or the queue grows for ever.
                    while self._is_running(http) and not self.going_home.wait(0.5):
                        pass
                if self.going_home.wait(5 * self.pause):
                    return

    def _is_running(self, http):
        runs = http.get("/api/runs").raise_for_status().json()["items"]
        return any(run["state"] in ("queued", "running") for run in runs)

    def _round(self, http, number):
        name = f"round{number}"

        def post(path, **options):
            return self._try(http.post, f"/api/{path}", **options)

        if post("import/outputs", **upload(number)):
            self.imports.append(name)
        if run := post("runs", json={"set": "asked", "model": "fast", "fresh": True}):
            self.runs.append(run.json()["id"])
        if post("import/cases", params={"set": name}, content=lines(questions(VERSIONED, name))):
            self.drafts.append(name)
            [draft] = self._insist(http.get, "/api/sets", params={"name": name}).json()["items"]
            if post(f"sets/{draft['set']}/publish", json={}):
                self.versions.append(name)

    def _ask_again(self, job):
        """A job that is cut short three times running may be the cause, so it waits for a lead."""
        assert "interrupted 3 times" in job["error"], job
        with self.script() as http:
            if run := job["arguments"].get("run_id"):
                http.post(f"/api/runs/{run}/resume").raise_for_status()
            else:
                again = upload(int(job["arguments"]["name"].removeprefix("round")))
                http.post("/api/import/outputs", **again).raise_for_status()

    def check(self):
        """Waits for the jobs, and holds the database to what was acknowledged. Gives figures."""
        found = inside(self.workspace, "stock", PATIENCE_S)
        if given_up := found["unfinished_jobs"]:
            for job in given_up:
                self._ask_again(job)
            found = inside(self.workspace, "stock", PATIENCE_S)

        assert not self.refusals, self.refusals
        assert self.ratings and sorted(found["ratings"]) == sorted(self.ratings)
        assert max(found["people_per_item"]) <= OVERLAP
        assert found["miscounted_slots"] == 0
        assert found["unfinished_jobs"] == given_up, found["unfinished_jobs"]
        assert set(self.imports) <= found["imports"].keys() == set(found["studies"]) - {"suns"}
        assert all(sizes == [IMPORTED] * 3 for sizes in found["imports"].values())
        assert set(map(str, self.runs)) <= found["runs"].keys()
        assert all(sizes == [CALLED] * 3 for sizes in found["runs"].values())
        assert set(self.drafts) <= found["sets"].keys()
        assert all(sizes == [VERSIONED] for sizes in found["sets"].values())
        assert set(self.versions) <= found["hash_is_right"].keys()
        assert all(found["hash_is_right"].values())
        assert found["integrity"] == "ok"
        return {
            **{kind: len(found[kind]) for kind in ("ratings", "imports", "runs")},
            "versions": len(found["hash_is_right"]),
            "jobs": found["jobs"],
            "given up": len(given_up),
            "people per item": dict(Counter(found["people_per_item"])),
            "failed requests": dict(self.errors),
        }
