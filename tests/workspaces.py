"""The real program on a workspace of its own: its commands, its server, and people signed in."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import suppress

import httpx
import lxml.html
import psycopg

PASSWORD = "a password for tests"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return value


def new_database():
    """An empty database on the server that TEST_DATABASE_URL names, if it names one."""
    if not (url := os.environ.get("TEST_DATABASE_URL")):
        return ""
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{url.rpartition('/')[0]}/{name}"


class Workspace:
    def __init__(self, folder, **environment):
        self.folder, self.home = folder, folder / "home"
        self.port, self.server = free_port(), None
        self.url = f"http://127.0.0.1:{self.port}"
        ours = ("EVALHUB_", "DJANGO_", "DATABASE_URL", "REDIS_URL")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(ours)}
        self.environment |= {"EVALHUB_HOME": str(self.home), "DATABASE_URL": new_database()}
        self.environment |= environment

    def command(self, *words):
        return [sys.executable, "-m", "evalhub", *map(str, words)]

    def run(self, *words, stdin="", status=0):
        done = subprocess.run(
            self.command(*words),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=self.folder,
            env=self.environment,
            timeout=240,
        )
        assert done.returncode == status, done.stderr
        return done

    def json(self, *words, status=0):
        return json.loads(self.run(*words, "--json", status=status).stdout)

    def export(self, *words):
        lines = self.run("export", *words, "--format", "jsonl").stdout.split("\n")
        return [json.loads(line) for line in lines if line]

    def write(self, name, rows):
        path = self.folder / name
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    def add_person(self, name, role="reviewer"):
        self.run("user", "add", name, "--role", role, "--password-stdin", stdin=PASSWORD + "\n")

    def python(self, source):
        """Run code on the workspace, where many commands would be slow."""
        opening = "from evalhub.workspace import open_workspace; open_workspace()\n"
        command = [sys.executable, "-c", opening + source]
        return subprocess.check_output(command, env=self.environment, text=True)

    def add_people(self, count, role="reviewer"):
        """They share one hash of the password, since hashing is slow by design."""
        names = [f"{role}{number}" for number in range(count)]
        self.python(
            "from evalhub.accounts.people import Person, add_person\n"
            f"first, *others = {names!r}\n"
            f"password = add_person(first, {role!r}, {PASSWORD!r}).password\n"
            f"for name in others: add_person(name, {role!r}, None)\n"
            "Person.objects.filter(username__in=others).update(password=password)"
        )
        return names

    def start(self, command="serve"):
        """Serve, and give the link that it printed, if any."""
        printed, self.log = self.folder / "server.out", self.folder / "server.log"
        with printed.open("w") as out, self.log.open("a") as log:
            self.server = subprocess.Popen(
                self.command(command, "--port", self.port),
                stdout=out,
                stderr=log,
                cwd=self.folder,
                env=self.environment,
                start_new_session=True,
            )
        eventually(self._answers, 120)
        return printed.read_text().strip()

    def _answers(self):
        assert self.server.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError), self.client() as http:
            return http.get("/healthz").status_code == 200

    def kill(self):
        """`kill -9` the server and all that it started."""
        if self.server:
            with suppress(ProcessLookupError):
                os.killpg(self.server.pid, signal.SIGKILL)
            self.server.wait()
            self.server = None
            eventually(self._port_is_free)

    def _port_is_free(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) != 0

    def client(self):
        options = {"follow_redirects": True, "trust_env": False, "timeout": 90, "verify": False}
        return httpx.Client(base_url=self.url, **options)

    def sign_in(self, name):
        http = self.client()
        [form] = lxml.html.fromstring(http.get("/accounts/login/").content).forms
        fields = dict(form.fields) | {"username": name, "password": PASSWORD}
        assert http.post("/accounts/login/", data=fields, follow_redirects=False).is_redirect
        return http


def review_fields(response, score=2):
    """What a browser would post for the item on show; None if there is none."""
    forms = lxml.html.fromstring(response.raise_for_status().content).xpath("//form[@data-review]")
    if not forms:
        return None
    fields = {field.name: field.value for field in forms[0].xpath(".//input[@type='hidden']")}
    return fields | dict.fromkeys(forms[0].xpath(".//input[@type='radio']/@name"), score)


def rate_all(http):
    """Rate until nothing is offered. Gives how many saves were acknowledged."""
    count, page = 0, http.get("/review/")
    while fields := review_fields(page):
        page, count = http.post("/review/", data=fields), count + 1
    return count
