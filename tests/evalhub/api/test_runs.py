import json

import pytest

from annotation.studies.lifecycle import set_state
from scoring.jobs.running import run_waiting
from tests import making
from tests.model_server import ModelServer

CONFIG = """
[providers.local]
kind = "openai"
base_url = "{url}"
[models.fast]
provider = "local"
snapshot = "m-1"
[judges.eye]
model = "fast"
"""
VERDICT = {name: {"reason": "Plain.", "score": 3} for name in making.DIMENSIONS}


def reply(call):
    return making.svg() if call.text.startswith("Draw") else json.dumps(VERDICT)


@pytest.mark.django_db(transaction=True)
def test_a_script_runs_a_model_has_it_judged_and_gates_it(api, tmp_path, monkeypatch):
    monkeypatch.setenv("EVALHUB_CONFIG", str(tmp_path))
    pk = api.post("/import/cases", b"prompt\nDraw a sun.\nDraw a moon.\n", set="core")["set"]
    api.post(f"/sets/{pk}/publish")
    wanted = {"set": "core", "model": "fast", "samples": 2, "study": "s"}
    with ModelServer(reply) as server:
        (tmp_path / "evalhub.toml").write_text(CONFIG.format(url=server.url))
        assert api.post("/runs/estimate", wanted)["calls"] == 4
        run = api.post("/runs", wanted, status=202)
        address = f"/runs/{run['id']}"
        assert (run["state"], api.post(f"{address}/cancel")["state"]) == ("queued", "cancelled")
        api.post(f"{address}/resume", status=202)
        run_waiting()
        study = api.items("/studies", name="s")[0]["id"]
        assert api.post(f"/studies/{study}/judgings/estimate", {"judge": "eye"})["calls"] == 4
        judging = api.post(f"/studies/{study}/judgings", {"judge": "eye"}, status=202)
        run_waiting()

    assert api.get(address).items() >= {"state": "done", "outputs": 4, "set": "core@1"}.items()
    assert api.get(f"{address}/scorecards")["lines"]["parseability"]["passed"] == 4
    judged = api.get(f"/judgings/{judging['id']}")
    assert (judged["job"]["state"], judged["answered"], judged["errors"]) == ("done", 4, 0)
    result = api.post(f"{address}/gate", status=201)
    assert result["by"] == "lee" and api.items(f"{address}/gate") == [result]


def test_a_run_with_broken_drawings_compares_worse_and_fails_the_gate(api, monkeypatch):
    rows = making.grid(12)
    study = making.import_outputs(
        [row | {"output": making.BROKEN} if row["model"] == "beta-2" else row for row in rows]
    )
    good, broken = (run["id"] for run in api.items("/runs"))
    api.post("/baselines", {"name": "shipped", "run": good})
    with monkeypatch.context() as patch:
        patch.setattr("evalhub.decisions.gate.running.SCORED_AT_ONCE", 11)
        assert "12 outputs" in api.post(f"/runs/{good}/gate", {}, status=409)["error"]

    result = api.post(f"/runs/{broken}/gate", {"baseline": "shipped"}, status=201)

    assert result["verdict"] == "fail" and "parseable" in result["reasons"][0]
    assert [(pin["name"], pin["run"]) for pin in api.items("/baselines")] == [("shipped", good)]
    api.get(f"/runs/{good}/baseline", status=403)
    for found in (
        api.get("/comparison", runs=[good, broken]),
        api.get(f"/studies/{study.pk}/comparison"),
    ):
        [pair] = found["checks"]["parseable"]["pairs"]
        assert (pair["a"], pair["difference"], pair["moved_most"]) == ("alpha-1", 1, [])

    set_state(study, study.State.CLOSED)  # Which uncovers its outputs.

    [pair] = api.get(f"/studies/{study.pk}/comparison")["checks"]["parseable"]["pairs"]
    assert len(pair["moved_most"]) == 5
    assert b"alpha-1" in api.client.get(f"/api/runs/{good}/baseline").getvalue()
