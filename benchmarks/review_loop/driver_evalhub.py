"""evalhub: its command line, and its review form posted without JavaScript."""

from __future__ import annotations

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

import httpx
from common import (
    DIMENSIONS,
    OVERLAP,
    PASSWORD,
    App,
    AppError,
    Output,
    Rating,
    Reviewer,
    Scores,
    checked,
    parse,
    post_form,
    write_jsonl,
)

REVIEW = "/review/"


def position(dimension: str) -> int:
    """Place a dimension in the rubric, whether it is given by title or by key."""
    for index, title in enumerate(DIMENSIONS):
        if any(word[:5] in dimension.lower() for word in title.lower().split()):
            return index
    raise AppError(f"unknown dimension in the export: {dimension}")


class EvalhubReviewer(Reviewer):
    action: httpx.URL
    hidden: dict[str, str]
    groups: list[str]
    reply: httpx.Response

    def open(self) -> str | None:
        return self.read(self.http.get(REVIEW))

    def save(self, scores: Scores) -> None:
        data = self.hidden | dict(zip(self.groups, map(str, scores), strict=True))
        self.reply = checked(self.http.post(self.action, data=data, follow_redirects=False))

    def advance(self) -> str | None:
        redirect = self.reply.next_request
        return self.read(self.http.send(redirect) if redirect else self.reply)

    def read(self, response: httpx.Response) -> str | None:
        page = parse(response)
        forms = page.xpath("//form[@data-review]")
        if not forms:
            return None
        form = forms[0]
        self.action = response.url.join(form.get("action", ""))
        hidden = form.xpath(".//input[@type='hidden'][@name]")
        self.hidden = {field.name: field.get("value", "") for field in hidden}
        self.groups = list(dict.fromkeys(form.xpath(".//input[@type='radio']/@name")))
        shown = "//img[@data-drawing][not(ancestor-or-self::*[@hidden] or ancestor::template)]"
        source = str(page.xpath(shown)[0].get("src"))
        return source if source.startswith("data:") else str(response.url.join(source))


class Evalhub(App):
    distribution = "evalhub"
    ready_paths = ("/healthz", "/accounts/login/")
    review_path = REVIEW
    drawing_selector = "img[data-drawing]"
    chosen_selector = "form[data-review] input[type=radio]:checked"
    submit_key = "Enter"

    def settings(self) -> dict[str, str]:
        return {"EVALHUB_HOME": str(self.home / "data")}

    def score_keys(self, scores: Scores) -> list[str]:
        return list(map(str, scores))

    def serve_command(self) -> list[str]:
        return ["evalhub", "serve", "--port", str(self.port)]

    def import_before_start(self, outputs: Sequence[Output]) -> None:
        write_jsonl(self.home / "outputs.jsonl", (output._asdict() for output in outputs))
        options = ["--study", "bench", "--overlap", str(OVERLAP)]
        self.run("evalhub", "import", "outputs", "outputs.jsonl", *options)

    def add_reviewer(self, name: str) -> None:
        options = ["--role", "reviewer", "--password-stdin"]
        self.run("evalhub", "user", "add", name, *options, stdin=PASSWORD + "\n")

    def sign_in(self, name: str) -> Reviewer:
        http = self.client()
        post_form(http, "/accounts/login/", {"username": name, "password": PASSWORD})
        return EvalhubReviewer(http, name)

    def export(self) -> str:
        return self.run("evalhub", "export", "ratings", "--format", "csv")

    def read_export(self, text: str) -> list[Rating]:
        found: dict[tuple[str, str], list[list[int]]]
        found = defaultdict(lambda: [[] for _ in DIMENSIONS])
        for row in csv.DictReader(io.StringIO(text)):
            found[row["item"], row["rater"]][position(row["dimension"])].append(int(row["score"]))
        return [
            Rating(item, rater, scores)
            for (item, rater), columns in found.items()
            for scores in zip_longest(*columns, fillvalue=0)
        ]
