import pytest

from annotation.studies.lifecycle import set_state
from evalhub.decisions.compare.kept import comparison_of
from evalhub.decisions.gate.policy import Gate, Policy
from scoring.evalsets.models import Case, keep_private
from scoring.runs.models import Output
from scoring.runs.scoring import score_now
from tests.deciding import answers
from tests.making import DIMENSIONS, grid, import_outputs, import_scores

pytestmark = pytest.mark.django_db


def kept(study, **gate):
    return comparison_of([], study, None, Policy(Gate(**gate)))


def test_a_kept_comparison_follows_ratings_outputs_privacy_and_the_policy():
    study = import_outputs(answers("a", 12) + answers("b", 12, wrong=[3]), "s")
    first = kept(study)
    assert kept(study) is first
    assert kept(study, rate_tolerance=0.2).comparison.table("exact").tolerance == 0.2

    import_scores("s", "ann", {("q000", "a"): 3}, "human")
    assert kept(study).json["dimensions"][DIMENSIONS[0]]["models"]["a"]["mean"] == 3

    keep_private([Case.objects.get(name="q003").pk])
    [moved] = kept(study).json["checks"]["exact"]["pairs"][0]["moved_most"]
    assert moved["case"].startswith("private-")

    import_outputs(answers("c", 12), "s")
    assert list(kept(study).json["provenance"]) == ["a", "b", "c"]


def test_a_kept_comparison_follows_scoring():
    study = import_outputs(grid(1))
    assert not kept(study).json["lines"]

    score_now(Output.objects.earliest("pk"))

    assert "parseability" in kept(study).json["lines"]


def test_the_report_names_no_case_whose_outputs_are_covered(as_lead):
    study = import_outputs(answers("a", 12) + answers("b", 12, wrong=[3]), "s")

    def report():
        return as_lead.get(f"/decisions/compare/report?study={study.pk}").getvalue()

    assert b"q003" not in report()
    set_state(study, study.State.CLOSED)
    assert b"q003" in report()
