from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.studies.answer_imports import import_ratings
from annotation.studies.from_runs import into_study
from annotation.studies.lifecycle import Plan, open_study
from annotation.studies.models import Study
from annotation.triage.models import Failure
from scoring.errors import BadInput
from scoring.formats.ratings import RatingRow
from scoring.jobs.running import run_waiting
from scoring.runs import launching
from scoring.runs.importing import sweep_abandoned
from scoring.runs.models import Output, Run, Scorecard
from scoring.runs.summary import dollars, spending
from tests import model_server as ms
from tests.calling import config_text, publish_set


@pytest.fixture
def configure(server, db, tmp_path, monkeypatch):
    path = tmp_path / "evalhub.toml"
    monkeypatch.setenv("EVALHUB_CONFIG", str(path))
    path.write_text(config_text(server))
    publish_set(kind="text", expect={"exact": "Paris"})
    server.reply = lambda call: "Paris"
    return lambda **settings: path.write_text(config_text(server, **settings))


pytestmark = pytest.mark.usefixtures("configure")


def run(study=None, set_name="core", **terms):
    return launching.run_now(
        launching.plan(set_name, "fast", **terms), by="lee", **into_study(study)
    )


def test_a_run_stores_scored_outputs_and_counts_cut_off_replies_apart(server):
    publish_set(name="suns")
    answers = [ms.Answer(), ms.TRUNCATED, ms.Answer("", finish="truncated"), ms.REFUSAL]
    server.reply = lambda call: answers[int(call.text[-2])]
    made = run(set_name="suns", template="terse")

    outputs = made.outputs.order_by("case__name")
    assert [o.problem for o in outputs] == ["", "cut_off", "cut_off", "no_svg"]
    assert (outputs[0].reply.text, outputs[0].tags) == (ms.SVG, {"n": "0"})
    assert (made.ready, made.model, made.template) == (True, "m-1", "terse")
    assert (Scorecard.objects.count(), Failure.objects.count()) == (4, 3)
    summary = made.launch.summary
    assert summary["finishes"] == {"complete": 1, "truncated": 2, "refused": 1, "empty": 0}
    assert (summary["otherwise_broken"], spending(summary)) == (1, "$0.008")
    assert "SVG only: Draw sun 0." in {call.text for call in server.calls}


def test_a_repeat_is_the_same_run_and_a_fresh_one_is_new(server):
    first, again, fresh = run(), run(), run(fresh=True)

    assert first.pk == again.pk != fresh.pk != run(fresh=True).pk
    assert len(server.calls) == 12


def test_more_samples_add_only_the_new_ones_to_a_study(server):
    run("spot")
    more = run("spot", samples=3)

    assert (len(server.calls), more.launch.summary["from_cache"]) == (12, 4)
    assert Study.objects.get().population.items.count() == 12


def test_an_error_is_no_output_and_resuming_makes_that_call_alone(server):
    server.script(ms.Answer("No.", status=400))
    made = run("spot")
    assert (made.ready, made.size, made.errors, Failure.objects.count()) == (True, 3, 1, 0)

    server.reply = lambda call: "Lyon"
    made = launching.resume_now(made, by="lee")

    assert (made.size, made.errors, made.failed_calls.count(), len(server.calls)) == (4, 0, 0, 5)
    assert (Study.objects.get().population.items.count(), Failure.objects.count()) == (4, 1)


def test_a_stopped_run_stays_hidden_and_whole_until_its_cap_is_raised(server):
    made = run(spending_cap=0.005)
    Run.objects.update(written_at=timezone.now() - timedelta(days=9))
    sweep_abandoned()
    assert (made.launch.state, made.outputs.count()) == ("stopped", 2)
    assert not Run.objects.visible().exists()

    made = launching.resume_now(made, by="lee", spending_cap=1)

    assert (made.ready, made.size, len(server.calls)) == (True, 4, 4)


def test_a_run_that_is_ended_early_counts_what_it_lacks_as_errors():
    launching.settle(run(spending_cap=0.003), by="lee")
    run_waiting()

    assert list(Run.objects.visible().values_list("size", "errors")) == [(1, 3)]


def test_a_run_never_goes_on_with_another_model(configure):
    made = run(spending_cap=0.003)
    configure(model="temperature = 1.0")

    with pytest.raises(BadInput, match="have changed since run"):
        launching.resume(made, by="lee")


def test_an_unknown_cost_is_not_zero(configure):
    configure(model="")

    assert launching.estimate(launching.plan("core", "fast")).estimate.cost_usd is None
    assert spending(run().launch.summary) == "cost unknown"


def test_a_closed_study_is_refused_before_any_call(server):
    run("spot")
    Study.objects.update(state=Study.State.CLOSED)

    with pytest.raises(BadInput, match="is closed"):
        run("spot", samples=2)
    assert len(server.calls) == 4


@pytest.mark.parametrize(
    "terms",
    [{"samples": 0}, {"samples": 10**9}, {"template": "nope"}]
    + [{"spending_cap": cap} for cap in (0, -1, float("nan"), float("inf"))],
)
def test_a_bad_plan_is_refused(terms):
    with pytest.raises(BadInput):
        launching.plan("core", "fast", **terms)


def test_a_small_sum_is_never_shown_as_nothing():
    sums = (0, 0.0000123, 0.05, 0.0999, 1234.5)
    assert list(map(dollars, sums)) == ["$0.00", "$0.000012", "$0.05", "$0.10", "$1,234.50"]


def test_a_study_of_a_run_of_texts_gets_the_rubric_for_texts():
    run("new")

    assert Study.objects.get().rubric.name == "Answer quality"


def test_one_snapshot_asked_in_several_ways_is_several_models_in_a_study(configure):
    run("all")
    terse = run("all", template="terse")
    run("all", template="terse", fresh=True)
    configure(model="temperature = 1.0")
    warm = run("all")

    items = Study.objects.get().population.items
    assert Counter(items.values_list("model", flat=True)) == {
        "m-1": 4,
        "m-1 (terse)": 8,
        f"m-1 (run {warm.pk})": 4,
    }
    output = terse.outputs.first()
    row = RatingRow(2, output.item, output.case.name, "m-1", "ann", "human", "Clarity", 3)
    import_ratings([row], study_name="all")
    assert items.get(ratings__isnull=False).output == output


def test_two_templates_of_one_snapshot_meet_side_by_side():
    run(), run(template="terse")

    assert open_study("pairs", Output.objects.all(), Plan(kind="votes")).size == 4
