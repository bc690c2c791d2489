"""The workspace that is timed, the servers that it calls, and what each `$name` stands for."""

import os
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from string import Template

from benchmarks.simulated import JUDGE, MODELS, SCENES, write_files, write_small_files
from evalhub.workspace import open_workspace
from tests.model_server import ModelServer
from tests.workspaces import Workspace

FIRST_MODEL, *_, LAST_MODEL = MODELS
CONFIG = """
[providers.loopback]
kind = "openai"
base_url = "{models}"

[models.drawer]
provider = "loopback"
snapshot = "sim-drawer"

[models.seer]
provider = "loopback"
snapshot = "sim-seer"

[models.live]
provider = "loopback"
snapshot = "sim-live"

[judges.seer]
model = "seer"

[alerts]
webhook_url = "{webhook}"
"""


class Stage:
    def __init__(self, workspace, size):
        self.workspace, self.size = workspace, size

    def fill_in(self, text):
        return Template(text).substitute(self)

    def __getitem__(self, name):
        """Looked up when it is needed, since earlier steps make and change what later ones use."""
        fixed = {"first_model": FIRST_MODEL, "last_model": LAST_MODEL, "judge": JUDGE}
        return fixed[name] if name in fixed else _rows()[name].values_list("pk", flat=True)[0]

    def copy_scorecards(self):
        """The drawings repeat, so each is scored once and its scorecard stands for its copies."""
        from scoring.db import batches
        from scoring.runs.models import Output
        from scoring.runs.scoring import store_scorecards, unscored
        from scoring.svg.scorecard.batch import Task, score_all

        rows = Output.objects.filter(run__model__in=MODELS).values_list("pk", "case__name", "run")
        drawing = {pk: (int(case.removeprefix("case-")) % SCENES, run) for pk, case, run in rows}
        examples = {key: Output(pk) for pk, key in drawing.items()}
        tasks = [Task(output.reply.text, {}) for output in examples.values()]
        cards = dict(zip(examples, score_all(tasks), strict=True))
        for batch in batches(drawing):
            store_scorecards({pk: cards[drawing[pk]] for pk in batch})
        # The demo's get any, or `worker` would be timed on those.
        anyones = next(iter(cards.values()))
        store_scorecards(dict.fromkeys(unscored().values_list("pk", flat=True), anyones))


def _rows():
    from annotation.studies.models import Study
    from annotation.triage.models import Failure
    from evalhub.api.models import Token
    from evalhub.decisions.alerts.models import Alert, Check
    from evalhub.decisions.gate.models import GateResult
    from evalhub.decisions.rollouts.models import Rollout
    from scoring.evalsets.models import EvalSet
    from scoring.jobs.models import Job
    from scoring.judges.models import Judging
    from scoring.ratings.models import Item, Rater
    from scoring.runs.models import Output, Run

    newest = {"rollout": Rollout, "job": Job, "judging": Judging, "key": Token, "gate": GateResult}
    failures = Failure.objects.filter(output__run__model__in=MODELS).order_by("pk")
    drawings = Output.objects.filter(run__model=FIRST_MODEL, problem="").order_by("pk")
    return {name: model.objects.order_by("-pk") for name, model in newest.items()} | {
        "study": Study.objects.filter(name="large"),
        "newest_study": Study.objects.order_by("-pk"),
        "set": EvalSet.objects.filter(name="large"),
        "run": Run.objects.filter(model=FIRST_MODEL),
        "rival": Run.objects.filter(model=LAST_MODEL),
        "called_run": Run.objects.filter(alias="drawer").order_by("-pk"),
        "checked_run": Run.objects.filter(pk__in=Check.objects.values("run")),
        "output": drawings,
        "item": Item.objects.filter(output__in=drawings[:1], gold=False).order_by("pk"),
        "rater": Rater.objects.filter(name="sim-reviewer-0"),
        "failure": failures.filter(state="open", suspected=False),
        "suspected": failures.filter(state="open", suspected=True),
        "dismissed": failures.filter(state="dismissed"),
        "alert": Alert.objects.open().order_by("-pk"),
    }


@contextmanager
def staged(folder, size):
    workspace = Workspace(folder)
    write_files(folder, outputs=size, ratings=size)
    write_small_files(folder, outputs=size)
    os.environ.update(workspace.environment)
    open_workspace()
    from evalhub.accounts.people import add_person
    from evalhub.decisions.alerts.models import Alert
    from evalhub.decisions.alerts.raising import raise_alert
    from evalhub.demo import fill
    from tests.judging import answer
    from tests.making import svg

    fill()
    add_person("timer", "lead", None)
    add_person("rater", "reviewer", None)
    for number in range(3):
        raise_alert(Alert.Kind.KAPPA, [number], "A simulated alert.")
    models = ModelServer(lambda call: answer(2) if call.body["model"] == "sim-seer" else svg())
    with models, _webhook() as webhook:
        config = workspace.home / "evalhub.toml"
        demos = re.sub(r"base_url = .*", f'base_url = "{models.url}"', config.read_text())
        config.write_text(demos + CONFIG.format(models=models.url, webhook=webhook))
        os.environ["EVALHUB_CONFIG"] = str(config)
        yield Stage(workspace, size)


@contextmanager
def _webhook():
    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response_only(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
