from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from annotation.studies.answer_imports import import_ratings
from evalhub.decisions.alerts import raising, runs, schedule
from evalhub.decisions.alerts.models import Alert, Check, Chore
from evalhub.decisions.rollouts import aliases
from scoring.evalsets.drafts import add_cases, publish
from scoring.formats.cases import CaseRow
from scoring.formats.ratings import RatingRow
from scoring.jobs.models import Job
from scoring.jobs.running import run_waiting
from scoring.providers import load_config
from scoring.ratings.models import Rating
from scoring.runs.models import Output, Run
from tests.model_server import Answer, ModelServer
from tests.releasing import configure

# Real calls on a busy machine vary widely in time, so only the test of latency watches it.
NIGHTLY = '[alerts]\nlatency_tolerance = 1000\n[[alerts.reruns]]\nmodel = "chat"\nset = "core"\n'


@pytest.fixture
def model(transactional_db, tmp_path, monkeypatch):
    """Set `model.says` to change how it answers."""
    cases = [
        CaseRow(0, f"c{n}", f"Secret {n}", "text", {"exact": "yes"}, {}, True, None, [])
        for n in range(24)
    ]
    add_cases(cases, set_name="core")
    publish("core", by="lee")
    with ModelServer(lambda call: server.says(int(call.text.split()[-1]))) as server:
        server.says = lambda case: "yes"
        configure(tmp_path, monkeypatch, NIGHTLY, server.url)
        yield server


def next_day():
    Chore.objects.update(queued_at=timezone.now() - timedelta(days=1))
    schedule.tick()
    run_waiting()
    return {alert.kind: alert.sentence for alert in Alert.objects.open()}


def test_a_rerun_is_queued_once_a_period_and_nothing_else_is(model):
    schedule.tick()
    schedule.tick()
    assert Job.objects.count() == 1
    run_waiting()
    jobs = Job.objects.count()

    schedule.tick()

    assert (Job.objects.count(), Run.objects.count()) == (jobs, 1)


def test_a_drop_alerts_once_without_a_prompt_and_the_alert_ends_with_it(model):
    assert next_day() == next_day() == {}
    model.says = lambda case: "yes" if case % 2 else "no"

    sentence = next_day()["metric"]
    next_day()

    assert "exact went from 100.0% to 50.0% (-50.0 points" in sentence
    assert "Secret" not in sentence
    assert Alert.objects.count() == 1
    model.says = lambda case: "yes"
    assert next_day() == {}


def test_an_accepted_run_is_the_new_normal(model, as_lead):
    next_day()
    model.says = lambda case: "no"
    next_day()
    check = Check.objects.order_by("pk").last()
    assert "-100.0 points" in as_lead.get(check.address).text
    assert "“chat” drifted on core@1" in as_lead.get("/").text

    as_lead.post(f"{check.address}accept")

    assert next_day() == {}
    assert "No drift found" in as_lead.get("/decisions/alerts/").text


def test_errors_and_another_snapshot_alert(model):
    next_day()
    refused = Answer("No.", status=400)
    model.says = lambda case: Answer("yes", snapshot="old-1-june") if case % 2 else refused

    alerts = next_day()

    assert set(alerts) == {"errors", "snapshot"}
    assert "Error rate went from 0.0% to 50.0%" in alerts["errors"]


def test_latency_is_compared_as_a_ratio(model):
    next_day()
    next_day()
    Check.objects.all().delete()
    for run, time in zip(Run.objects.order_by("pk"), (400, 600), strict=True):
        Output.objects.filter(run=run).update(latency_ms=time)
        runs.check(run, runs.Policy())

    assert "from 400 ms to 600 ms (+50%" in Alert.objects.get(kind="latency").sentence


def test_a_move_on_record_is_not_drift(model, tmp_path):
    next_day()
    aliases.move("chat", "next", load_config(), why="Chosen.", by="lee")
    file = tmp_path / "evalhub.toml"
    file.write_text(file.read_text().replace("old-1", "new-2"))
    model.says = lambda case: "no"

    assert next_day() == {}


def test_a_rerun_that_cannot_be_made_alerts(model, tmp_path, monkeypatch):
    model.says = lambda case: Answer("Secret 1 is refused.", status=400)
    assert next_day()["schedule"].startswith("The re-run of “chat” on core stopped, with 0 of 24")

    configure(tmp_path, monkeypatch, NIGHTLY + "every_hour = 1")

    assert "alerts.reruns[1].every_hour is not a known key" in next_day()["schedule"]


@pytest.mark.parametrize(("later", "alerts"), [(0.85, 0), (0.2, 1)])
def test_a_judge_that_agrees_less_than_it_did_alerts_until_dismissed(
    db, tmp_path, monkeypatch, later, alerts
):
    configure(tmp_path, monkeypatch)
    rng = np.random.default_rng(3)
    for first, faithful in ((0, 0.85), (100, later)):
        Rating.objects.update(created_at=timezone.now() - timedelta(days=7))
        rows = []
        for item in range(first, first + 100):
            person, guess = rng.integers(1, 4, 2).tolist()
            scores = {"human": person, "judge": person if rng.random() < faithful else guess}
            rows += [
                RatingRow(2, f"i{item}", None, None, k, k, "Tone", s) for k, s in scores.items()
            ]
        import_ratings(rows, study_name="weekly")

    next_day()

    assert Alert.objects.filter(kind="kappa").count() == alerts
    for alert in Alert.objects.all():
        raising.dismiss(alert.pk, by="lee")
    schedule.catch_up(rerun=False)
    assert not Alert.objects.open().exists()
