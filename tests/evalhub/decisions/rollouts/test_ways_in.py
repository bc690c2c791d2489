import json
import subprocess
import sys
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from evalhub.decisions.rollouts.models import Rollout
from tests.making import grid
from tests.releasing import MODELS, bearer, candidate, event, serve, start, users_in

EXAMPLE = Path(__file__).parents[4] / "examples" / "canary_app.py"


def post(client, path, body, headers):
    return client.post(f"/api/{path}", body, content_type="application/json", headers=headers)


def test_an_applications_token_resolves_and_reports_and_does_nothing_else(client, lead):
    rollout, app = start(), bearer(lead, "app")
    [user] = users_in(rollout, "candidate", 1)
    batch = {"events": [event(rollout, user, "candidate", success=True, latency_ms=80, own=None)]}

    assert (
        post(client, "resolve", {"alias": "chat", "user": user}, app).json()["snapshot"] == "new-2"
    )
    assert post(client, "events", batch, app).json()["counted"] == 1
    steer = post(client, f"rollouts/{rollout.pk}/steer", {"action": "roll_back"}, app)
    reads = [client.get(f"/api/{path}", headers=app) for path in ("rollouts", "alerts", "metrics")]
    assert {response.status_code for response in [steer, *reads]} == {403}


@pytest.mark.parametrize(
    "fault",
    [
        {"metrics": {"success": 2}},
        {"metrics": {"latency_ms": -1}},
        {"metrics": {"latency_ms": "80"}},
        {"metrics": {"latency_ms": 1e300}},
        {"metrics": {"A b": 1}},
        {"user": "a\0"},
        {"user": "\ud800"},
        {"rollout": None},
        {"rollout": 999_999},
        {"alias": "next"},
    ],
)
def test_one_bad_event_refuses_its_batch(client, lead, fault):
    rollout = start()
    good = event(rollout, users_in(rollout, "control", 1)[0], "control", success=True)

    response = post(client, "events", {"events": [good, good | fault]}, bearer(lead, "app"))

    assert response.status_code in (400, 422)
    assert not rollout.events.exists()


def test_a_script_starts_reads_and_ends_a_rollout(client, lead):
    token = bearer(lead, "release", "read")
    new = {"alias": "chat", "run": candidate("pass").pk, "steps": [50]}
    pk = post(client, "rollouts", new, token).json()["id"]
    serve(Rollout.objects.get(), 100, candidate=0.8)

    success = client.get(f"/api/rollouts/{pk}", headers=token).json()["metrics"]["success"]
    post(client, f"rollouts/{pk}/steer", {"action": "roll_back"}, token)

    assert (success["status"], success["change"]["value"]) == ("undecided", pytest.approx(-0.1))
    assert client.get("/api/rollouts", headers=token).json()["items"][0]["state"] == "rolled_back"


def test_prometheus_needs_a_token_and_gets_the_rollouts_figures(client, lead):
    serve(start(steps=[50]), 100, candidate=0.8)

    text = client.get("/api/metrics", headers=bearer(lead, "metrics")).text

    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert samples["evalhub_rollout_metric", "chat", "candidate", "success"] == 0.8
    assert client.get("/api/metrics").status_code == 401


def test_a_lead_starts_watches_and_rolls_back_in_the_browser(as_lead):
    form = {"alias": "chat", "run": candidate().pk, "steps": "50", "step_users": 9, "step_hours": 1}
    assert "has not passed the gate" in as_lead.post("/decisions/rollouts/new", form).text
    address = as_lead.post("/decisions/rollouts/new", form | {"override": "<b>Now</b>"}).url
    serve(Rollout.objects.get(), 100, candidate=0.8)

    page = as_lead.get(address).text
    assert "−10.0 points" in page
    assert "<b>Now" not in page
    assert "Answers 50% of the users of “chat”" in as_lead.get("/").text
    as_lead.post(f"{address}steer", {"action": "roll_back"})
    assert "Stopped by lee." in as_lead.get("/decisions/rollouts/").text


def test_the_example_goes_on_while_evalhub_is_down_and_its_events_arrive_later(workspace):
    (workspace.folder / "evalhub.toml").write_text(MODELS.format(url="http://unused.invalid/v1"))
    workspace.environment.pop("EVALHUB_CONFIG", None)
    rows = [row | {"kind": "text"} for row in grid(1, ["new-2"])]
    workspace.add_person("lee", "lead")
    workspace.run("import", "outputs", workspace.write("o.jsonl", rows), "--study", "s")
    token = workspace.run("token", "create", "shop", "--user", "lee", "--scope", "app").stdout
    workspace.run(
        "rollout", "start", "new-2", "--alias", "chat", "--steps", 50, "--override", "Try."
    )

    def application(users):
        words = [EXAMPLE, "chat", "--users", str(users), "--candidate-success", "0.3"]
        environment = {"EVALHUB_URL": workspace.url, "EVALHUB_TOKEN": token.strip()}
        command = [sys.executable, "-I", "-S", *words]  # With no package but the standard library.
        return json.loads(subprocess.check_output(command, env=environment, cwd=workspace.folder))

    assert application(5) == {"built-in": 5}
    workspace.start()
    served = application(40)
    workspace.kill()
    assert application(40) == served
    cached = application(1500)
    workspace.start()

    assert application(10) == {"old-1": 10}
    rollout = workspace.json("rollout", "show", 1)
    assert (rollout["state"], rollout["misassigned"]) == ("rolled_back", 0)
    assert 600 < cached["new-2"] < 900
