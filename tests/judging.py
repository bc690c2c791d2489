"""A judge on the loopback model server, and ways to read what it was sent."""

import base64
import io
import json
from contextlib import contextmanager

from PIL import Image

from annotation.audit.judging import plan, start
from annotation.audit.scopes import Scope
from scoring.jobs.running import run
from tests.making import DIMENSIONS
from tests.model_server import ModelServer

CONFIG = """
[providers.local]
kind = "{kind}"
base_url = "{url}"

[models.vision]
provider = "local"
snapshot = "{snapshot}"
max_output_tokens = {cap}
prices = {{ input = 1.0, output = 2.0 }}

[judges.eye]
model = "vision"
"""


def answer(*scores, reason="I looked."):
    """One score for all dimensions, or one for each."""
    both = zip(DIMENSIONS, scores * 5 if len(scores) == 1 else scores, strict=True)
    return json.dumps({name: {"reason": reason, "score": score} for name, score in both})


def configure(path, url, *, kind="openai", snapshot="seer-9", cap=500):
    path.write_text(CONFIG.format(kind=kind, url=url, snapshot=snapshot, cap=cap))


@contextmanager
def judge_server(folder, monkeypatch):
    with ModelServer(lambda call: answer(2)) as server:
        server.configure = lambda **terms: configure(folder / "evalhub.toml", server.url, **terms)
        server.configure()
        monkeypatch.setenv("EVALHUB_CONFIG", str(folder))
        yield server


def judge(study, scope="all", *, version=None, cap=None):
    order = plan(study, "eye", scope=Scope(scope), version=version)
    judging = start(order, max_cost_usd=cap, by="a test")
    run(judging.job)
    return type(judging).objects.get(pk=judging.pk)


def pngs(call):
    content = call.body["messages"][-1]["content"]
    images = [] if isinstance(content, str) else [p for p in content if "text" not in p]
    data = (p["source"]["data"] if "source" in p else p["image_url"]["url"] for p in images)
    return [base64.b64decode(text.rpartition(",")[2]) for text in data]


def ink(png):
    """The share of the picture that is not white."""
    levels = Image.open(io.BytesIO(png)).convert("L").histogram()
    return 1 - levels[255] / sum(levels)


def system_of(call):
    return json.dumps(call.body.get("system") or call.body["messages"][0]["content"])
