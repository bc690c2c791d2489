"""Label Studio Community: its own server, SQLite, drawings from local file storage."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

import httpx
import lxml.html
from common import (
    COMMAND_TIMEOUT,
    DIMENSIONS,
    FIELDS,
    HOST,
    HOTKEYS,
    LEVELS,
    MEDIA,
    OVERLAP,
    PASSWORD,
    App,
    Output,
    Rating,
    Reviewer,
    Scores,
    checked,
    post_form,
    write_drawings,
)

OWNER = "owner"
DOMAIN = "@example.com"
PROJECT = "/api/projects/1"


def question(title: str, field: str, keys: str) -> str:
    choices = "".join(f'<Choice value="{n}" hotkey="{keys[n - 1]}"/>' for n in LEVELS)
    options = 'toName="drawing" choice="single-radio" showInline="true" required="true"'
    return f'<Header value="{title}"/><Choices name="{field}" {options}>{choices}</Choices>'


def label_config() -> str:
    # HyperText shows a real <img>; the Image tag repaints the drawing, blurred, on a canvas.
    prompt = '<Text name="prompt" value="$prompt"/>'
    drawing = '<HyperText name="drawing" value="$image" inline="true"/>'
    questions = "".join(map(question, DIMENSIONS, FIELDS, HOTKEYS))
    return (
        '<View style="display:flex;gap:24px">'
        f'<View style="flex:0 0 480px">{prompt}{drawing}</View><View>{questions}</View></View>'
    )


def task(output: Output, file: str) -> dict[str, Any]:
    image = f'<img alt="drawing" width="480" height="360" src="/data/local-files/?d={file}">'
    labels = {"case": output.case, "prompt": output.prompt, "model": output.model}
    return {"data": {**labels, "image": image}}


def answer(field: str, score: int) -> dict[str, Any]:
    value = {"choices": [str(score)]}
    return {"from_name": field, "to_name": "drawing", "type": "choices", "value": value}


def scores_of(annotation: dict[str, Any]) -> Scores:
    chosen = {part["from_name"]: part["value"]["choices"][0] for part in annotation["result"]}
    return tuple(int(chosen.get(field, 0)) for field in FIELDS)


class LabelStudioReviewer(Reviewer):
    task_id = 0

    def open(self) -> str | None:
        response = self.http.get(f"{PROJECT}/next/")
        if response.status_code == 404:
            return None
        body = checked(response).json()
        self.task_id = body["id"]
        return str(lxml.html.fromstring(body["data"]["image"]).get("src"))

    def save(self, scores: Scores) -> None:
        body = {"result": list(map(answer, FIELDS, scores))}
        checked(self.http.post(f"/api/tasks/{self.task_id}/annotations/", json=body))


class LabelStudio(App):
    distribution = "label-studio"
    ready_paths = ("/user/login/",)
    review_path = "/projects/1/data?labeling=1"
    drawing_selector = "img[alt=drawing]"
    chosen_selector = ".lsf-choices .ant-radio-checked"
    submit_key = "Control+Enter"
    blocked_urls = ("*/heidi-tips*",)  # answering it makes the server call out to the internet

    owner: httpx.Client

    def settings(self) -> dict[str, str]:
        return {
            "LABEL_STUDIO_BASE_DATA_DIR": str(self.home / "data"),
            "LOCAL_FILES_SERVING_ENABLED": "true",
            "LOCAL_FILES_DOCUMENT_ROOT": str(self.home),
            "COLLECT_ANALYTICS": "false",
            "LATEST_VERSION_CHECK": "false",
            "FEATURE_FLAGS_OFFLINE": "true",
            "SENTRY_DSN": "",
            "FRONTEND_SENTRY_DSN": "",
        }

    def serve_command(self) -> list[str]:
        address = ["--internal-host", HOST, "--port", str(self.port)]
        owner = ["--username", OWNER + DOMAIN, "--password", PASSWORD]
        return ["label-studio", "start", "--no-browser", *address, *owner]

    def import_after_start(self, outputs: Sequence[Output]) -> None:
        self.owner = self.sign_in(OWNER).http
        self.owner.timeout = httpx.Timeout(COMMAND_TIMEOUT)
        project = {"title": "Bench", "label_config": label_config(), "maximum_annotations": OVERLAP}
        checked(self.owner.post("/api/projects/", json=project))
        tasks = list(map(task, outputs, write_drawings(self.home, outputs)))
        storage = {"project": 1, "path": str(self.home / MEDIA)}
        checked(self.owner.post("/api/storages/localfiles/", json=storage))
        checked(self.owner.post(f"{PROJECT}/import", json=tasks))

    def add_reviewer(self, name: str) -> None:
        fields = {"email": name + DOMAIN, "password": PASSWORD, "how_find_us": "Other"}
        with self.client() as http:
            post_form(http, "/user/signup/", fields)

    def sign_in(self, name: str) -> Reviewer:
        http = self.client()
        fields = {"email": name + DOMAIN, "password": PASSWORD, "persist_session": "on"}
        post_form(http, "/user/login/", fields)
        return LabelStudioReviewer(http, name)

    def export(self) -> str:
        return checked(self.owner.get(f"{PROJECT}/export?exportType=JSON")).text

    def read_export(self, text: str) -> list[Rating]:
        users = checked(self.owner.get("/api/users/")).json()
        names = {user["id"]: user["email"].removesuffix(DOMAIN) for user in users}
        return [
            Rating(str(row["id"]), names[annotation["completed_by"]], scores_of(annotation))
            for row in json.loads(text)
            for annotation in row["annotations"]
        ]
