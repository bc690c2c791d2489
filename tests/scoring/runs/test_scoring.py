from scoring.jobs.models import Job
from scoring.jobs.running import run_waiting
from scoring.runs.models import Output, Scorecard
from scoring.runs.results import line_rates
from scoring.runs.scoring import queue_scoring
from scoring.svg.scorecard import card
from tests import making


def test_imports_are_scored_in_the_background_and_again_by_a_new_scorer(db, monkeypatch):
    making.import_outputs(making.grid(1))
    making.import_outputs([making.grid(1, first=1)[0] | {"output": making.BROKEN}])
    assert (Job.objects.count(), Scorecard.objects.count()) == (1, 0)

    run_waiting()
    queue_scoring()
    parseability = line_rates(Output.objects.all())[0].passed
    assert (parseability.hits, parseability.n, Job.objects.count()) == (2, 3, 1)

    monkeypatch.setattr(card, "SCORER_VERSION", newer := card.SCORER_VERSION + 1)
    queue_scoring()
    run_waiting()
    assert list(Scorecard.objects.values_list("scorer_version", flat=True)) == [newer] * 3
