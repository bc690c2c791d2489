"""Runs and judges for real, against two tiny models. pytest collects this file only by name.

    python -m venv models
    models/bin/pip install 'transformers[serving]' torch torchvision pillow num2words requests
    TRANSFORMERS=models/bin/transformers pytest -s tests/opt_in/local_models.py

It downloads about 800 MB of models. They answer badly, so the test holds only that every
call is accounted for, and prints what happened.
"""

import json
import os
import signal
import subprocess
from contextlib import suppress

import httpx
import pytest

from tests.making import svg
from tests.workspaces import eventually, free_port

CONFIG = """
[providers.local]
kind = "openai"
base_url = "{url}/v1"
max_concurrency = 1

[models.tiny]
provider = "local"
snapshot = "HuggingFaceTB/SmolLM2-135M-Instruct"
max_output_tokens = 160
temperature = 0

[models.vision]
provider = "local"
snapshot = "HuggingFaceTB/SmolVLM-256M-Instruct"
max_output_tokens = 200
temperature = 0
# A picture is one tile as it is. Left alone, the server enlarges it and cuts it into 17.
extra.chat_template_kwargs.processor_kwargs.do_image_splitting = false

[judges.eye]
model = "vision"
"""
CASES = [
    {"case": "sun", "prompt": "an orange sun"},
    {"case": "house", "prompt": "a red house"},
    {"case": "pelican", "prompt": "a pelican riding a bicycle"},
]


@pytest.fixture(scope="module")
def address():
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [os.environ.get("TRANSFORMERS", "transformers"), "serve", "--device", "cpu"]
    command += ["--host", "127.0.0.1", "--port", str(port)]

    def answers():
        assert server.poll() is None, "The model server ended."
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/health", trust_env=False).is_success

    with subprocess.Popen([*command, "--log-level", "warning"], start_new_session=True) as server:
        try:
            eventually(answers, 300)
            yield url
        finally:
            os.killpg(server.pid, signal.SIGKILL)  # It keeps each model in a process of its own.


@pytest.fixture
def evalhub(workspace, address):
    """Runs a command, however long it takes."""
    (workspace.folder / "evalhub.toml").write_text(CONFIG.format(url=address))
    place = {"cwd": workspace.folder, "env": workspace.environment}
    return lambda *words: subprocess.run(workspace.command(*words), stdout=subprocess.PIPE, **place)


def test_every_reply_is_kept_and_each_that_is_no_drawing_is_a_failure(workspace, evalhub):
    workspace.run("import", "cases", workspace.write("cases.jsonl", CASES), "--set", "tiny")
    workspace.run("set", "publish", "tiny")

    assert evalhub("run", "--set", "tiny", "--model", "tiny", "--template", "draw").returncode == 0

    outputs = workspace.export("outputs")
    cards = workspace.json("score", workspace.write("outputs.jsonl", outputs))
    failures = workspace.json("failures", "list")
    print(*(f"{row['case']}: {row['output']!r}" for row in outputs), *failures, sep="\n")
    assert sorted(row["case"] for row in outputs) == ["house", "pelican", "sun"]
    broken = {card["case"] for card in cards if not card["checks"]["parseable"]}
    assert broken <= {failure["case"] for failure in failures}


def test_a_drawing_gets_a_whole_rating_or_an_error(workspace, evalhub):
    """The drawing is ours, since the tiny model may draw nothing that can be judged."""
    rows = [CASES[0] | {"model": "by-rule", "output": svg()}]
    workspace.run("import", "outputs", workspace.write("outputs.jsonl", rows), "--study", "tiny")

    done = evalhub("judge", "--study", "tiny", "--judge", "eye", "--json")

    result, ratings = json.loads(done.stdout), workspace.export("ratings")
    print(result, *ratings, sep="\n")
    assert (done.returncode, result["errors"], len(ratings)) in [(0, 0, 5), (1, 1, 0)]
    assert all(row["score"] in (1, 2, 3) and row["comment"] for row in ratings)
    # The model may answer badly, but the server must have taken the request and its picture.
    assert set(result["error_classes"]) <= {"unreadable", "off_scale", "truncated", "empty"}
