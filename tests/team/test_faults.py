"""Faults on a PostgreSQL and a Redis that each test starts for itself, so that it may kill them."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest
import redis

from tests.faults import trials
from tests.workspaces import Workspace, eventually, free_port


class Server:
    def __init__(self, command, greet, **options):
        self.command, self.greet, self.options = list(map(str, command)), greet, options
        self.process = None

    def start(self):
        eventually(self._answers, 120)

    def _answers(self):
        if self.process is None or self.process.poll() is not None:  # Its port may not be free yet.
            self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL, **self.options)
        with suppress(psycopg.OperationalError, redis.ConnectionError):
            self.greet()
            return True

    def kill(self):
        self.process.send_signal(signal.SIGSTOP)  # So that it starts no more children.
        for pid in trials.children(self.process.pid):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.process.kill()
        self.process.wait()

    def crash(self):
        self.kill()
        time.sleep(0.5)
        self.start()


@pytest.fixture
def database():
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    data, port = tempfile.mkdtemp(prefix="evalhub-postgres-"), free_port()
    options = {"cwd": "/", "stderr": subprocess.DEVNULL}
    if os.geteuid() == 0:  # PostgreSQL refuses to be root.
        shutil.chown(data, "postgres")
        options["user"] = "postgres"
    terms = ["-U", "postgres", "--auth", "trust", "--locale", "C.UTF-8", "--no-sync"]
    subprocess.check_output([programs / "initdb", "-D", data, *terms], **options)
    command = [programs / "postgres", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", ""]
    # A killed server can't give its shared memory back, so it keeps that in its own folder.
    command += ["-c", "dynamic_shared_memory_type=mmap"]
    server = Server(command, lambda: psycopg.connect(server.url).close(), **options)
    server.url = f"postgresql://postgres@127.0.0.1:{port}/postgres"
    server.start()
    yield server
    server.process.send_signal(signal.SIGQUIT)
    server.process.wait()
    shutil.rmtree(data)


@pytest.fixture
def broker(tmp_path):
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    server = Server(command, lambda: redis.from_url(server.url).ping(), cwd=tmp_path)
    server.url = f"redis://127.0.0.1:{port}/0"
    server.start()
    yield server
    server.kill()


@pytest.fixture
def workspace(tmp_path, database, broker):
    workspace = Workspace(tmp_path, DATABASE_URL=database.url, REDIS_URL=broker.url)
    yield workspace
    workspace.kill()


def test_fifty_reviewers_lose_nothing_beside_imports_and_runs(workspace):
    trials.fifty_reviewers(workspace)


def test_kills_at_random_moments_lose_nothing_and_leave_nothing_half_made(
    workspace, database, broker
):
    victims = {"database": database.crash, "broker": broker.crash}
    victims |= trials.program_victims(workspace)

    trials.kills(workspace, victims, trials.KILLS - trials.KILLS * 2 // 5)
