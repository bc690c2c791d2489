"""The home page names what needs attention, and drops it once it has been dealt with."""

from datetime import timedelta

import lxml.html
import pytest
from django.utils import timezone

from annotation.audit import watching
from annotation.studies.lifecycle import set_state
from annotation.studies.models import Study
from evalhub.decisions.gate.baselines import pin
from evalhub.decisions.rollouts.models import Rollout
from scoring.jobs import running
from scoring.jobs.models import Job
from scoring.runs.models import Run
from tests import making


@pytest.fixture
def matters(as_lead):
    """Those of one kind, as sentences with their addresses."""

    def read(kind):
        page = lxml.html.fromstring(as_lead.get("/").content)
        rows = page.xpath(f"//div/ul/li[span[1]='{kind}']")
        return {row[1].text: row[2].get("href") for row in rows}

    return read


def work_out_kappa():
    for job in running.waiting().filter(work=running.work_name(watching.find_poor_kappas)):
        running.run(job)


def test_a_poor_kappa_blames_the_rubric_before_the_judge(matters):
    study = making.import_outputs(making.grid(cases=18, models=["alpha-1"]))
    levels = {(f"c{n}", "alpha-1"): 1 + n % 3 for n in range(18)}
    making.import_scores(study, "ann", levels, "human")
    making.import_scores(
        study, "bob", {k: [s, s, s, 1 + s % 3, s] for k, s in levels.items()}, "human"
    )
    making.import_scores(study, "eye", {k: [s, 1 + s % 3, s, 2, s] for k, s in levels.items()})
    assert not matters("Kappa")

    work_out_kappa()

    # Always one level on, over three equally common levels: (0 - 1/3) / (1 - 1/3).
    (people, judge), addresses = zip(*matters("Kappa").items(), strict=True)
    assert "people disagree on Visual plausibility (κ −0.50," in people
    assert "“eye” disagrees with people on Geometric precision (κ −0.50," in judge
    assert "more" not in judge
    assert addresses[1] == f"/audit/{study.pk}/?judge=eye&dimension=1"
    set_state(study, Study.State.CLOSED)
    assert not matters("Kappa")


def test_kappa_is_worked_out_again_only_after_new_ratings(matters, monkeypatch):
    def is_queued():
        matters("Kappa")
        queued = running.waiting().filter(work__endswith="find_poor_kappas").exists()
        work_out_kappa()
        return queued

    monkeypatch.setattr(watching, "LEAST_REST_S", 0)
    monkeypatch.setattr(watching, "REST_FOR_EACH_SECOND", 0)
    study = making.import_outputs(making.grid(cases=1))
    assert not is_queued()
    for name in ("ann", "bob"):
        making.import_scores(study, name, {("c0", "alpha-1"): 2}, "human")
        assert [is_queued(), is_queued()] == [True, False]


def test_a_study_is_stalled_until_somebody_reviews_it(matters, person):
    study = making.import_outputs(making.grid(cases=2))
    assert not matters("Stalled")
    Study.objects.update(created_at=timezone.now() - timedelta(days=4))

    assert list(matters("Stalled").values()) == [f"/studies/{study.pk}/"]
    making.review(person("ann"), limit=1)
    assert not matters("Stalled")


def test_a_failed_run_is_listed_until_that_run_is_tried_again(matters):
    def job(run_id, **fields):
        Job.objects.create(work="runs.carry_out", arguments={"run_id": run_id}, **fields)

    job(7, state="failed", error="No credit.")
    job(8, state="done")

    assert matters("Job") == {"Running a model stopped: No credit.": "/runs/7/"}
    job(7)
    assert not matters("Job")


def test_a_gates_newest_verdict_is_listed_until_its_run_is_pinned(matters):
    making.import_outputs(making.grid(cases=1, models=["alpha-1"]))
    run = Run.objects.get()
    for verdict in ("fail", "pass"):
        run.gate_results.create(verdict=verdict, by="lee")

    assert matters("Gate") == {"alpha-1 passed the gate.": f"/decisions/candidates/{run.pk}/"}
    pin(run, "production", by="lee")
    assert not matters("Gate")


def test_a_rollout_awaits_a_decision_once_its_step_has_its_users(matters):
    making.import_outputs(making.grid(cases=1, models=["alpha-1"]))
    plan = {"steps": [5, 50], "step_users": 10, "step_hours": 0, "guardrails": []}
    arms = {"control": {"snapshot": "old"}, "candidate": {"snapshot": "alpha-1"}}
    rollout = Rollout.objects.create(alias="draw", run=Run.objects.get(), **plan, **arms)
    assert not matters("Rollout")

    Rollout.objects.update(candidate_users=10)

    assert list(matters("Rollout").values()) == [rollout.address]
