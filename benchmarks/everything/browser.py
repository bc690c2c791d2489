"""Timing requests, through the whole web application but without a socket."""

import statistics
import sys
import time
from typing import NamedTuple

import httpx

CSRF = "c" * 32
REPEATS = 3
SLOW_MS = 500  # What takes longer is repeated only once.


class Timed(NamedTuple):
    kind: str  # "pages", "page posts", "API reads", "API writes" or "downloads"
    request: str
    queries: int
    ms: float  # For a page or an API read, just after a reviewer has saved a rating.
    again_ms: float | None = None
    cold_ms: float | None = None  # With nothing kept, as in a web worker that has just started.

    def __str__(self):
        others = "".join(f"{ms:7.0f}" if ms else " " * 7 for ms in (self.again_ms, self.cold_ms))
        return f"{self.ms:7.0f}{others}{self.queries:8}  {self.request}"


class Browser:
    """A lead, signed in and with a token of every scope, for whom the large study is covered."""

    def __init__(self, stage):
        from django.test import Client

        from evalhub.accounts.models import Person
        from evalhub.api import tokens
        from evalhub.api.models import Scope
        from evalhub.wsgi import application

        self.stage, self.timed = stage, []
        self.lead, self.reviewer = (Person.objects.get(username=n) for n in ("timer", "rater"))
        client = Client()
        client.force_login(self.lead)
        _, secret = tokens.create(self.lead, "timing", Scope.values, by="timer")
        self.http = httpx.Client(
            transport=httpx.WSGITransport(application),
            base_url="http://127.0.0.1",
            cookies={name: each.value for name, each in client.cookies.items()}
            | {"csrftoken": CSRF},
            headers={"Authorization": f"Bearer {secret}", "X-CSRFToken": CSRF},
            follow_redirects=True,
        )

    def read(self, address):
        from tests.making import review

        _forget()
        cold = self._send("GET", address)[0]
        review(self.reviewer, limit=1)
        ms, queries, _ = self._send("GET", address)
        again = [self._send("GET", address)[0] for _ in range(1 if ms > SLOW_MS else REPEATS)]
        kind = "API reads" if address.startswith("/api/") else "pages"
        self._note(Timed(kind, f"GET {address}", queries, ms, statistics.median(again), cold))

    def download(self, address):
        ms, queries, _ = self._send("GET", address, keep=False)
        self._note(Timed("downloads", f"GET {address}", queries, ms))

    def write(self, method, address, **body):
        """A page's time includes that of the page which it leads to. Gives the answer."""
        ms, queries, response = self._send(method, address, **body)
        kind = "API writes" if address.startswith("/api/") else "page posts"
        self._note(Timed(kind, f"{method} {address}", queries, ms))
        return response

    def _note(self, timed):
        self.timed.append(timed)
        print(timed, flush=True)

    def _send(self, method, address, keep=True, **body):
        from django.db import connection

        queries = []
        with connection.execute_wrapper(lambda run, *query: queries.append(1) or run(*query)):
            began = time.perf_counter()
            with self.http.stream(method, address, **body) as response:
                if keep or not response.is_success:
                    response.read()
                for _ in response.iter_bytes():
                    pass
            ms = 1000 * (time.perf_counter() - began)
        if not response.is_success:
            raise SystemExit(f"{method} {address} gave {response.status_code}: {response.text}")
        return ms, len(queries), response


def _forget():
    """Drop the results that this process keeps."""
    for name, module in list(sys.modules.items()):
        if name.startswith(("annotation.", "evalhub.decisions.", "scoring.runs.")):
            for value in list(vars(module).values()):
                if hasattr(value, "cache_clear") and value.__module__ == name:
                    value.cache_clear()
