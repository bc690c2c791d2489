import pytest

from annotation.triage import regressions
from annotation.triage.models import Failure
from annotation.triage.promotion import promote, undo
from scoring.evalsets import editing
from scoring.evalsets.models import Case
from scoring.evalsets.versions import headline_case_ids
from scoring.runs.models import Output
from tests.making import grid, import_outputs, import_scores
from tests.making_sets import add, answer, case, contents, logged, published

pytestmark = pytest.mark.django_db


def promote_all(**terms):
    return promote(Failure.objects.values_list("pk", flat=True), set_name="qa", by="lee", **terms)


def told(version, **terms):
    rows = regressions.report(version, include_private=True, **terms).rows()
    return {row["model"]: (row["passed"], row["samples"], row["verdict"]) for row in rows}


def test_only_cases_that_joined_by_failing_stay_out_of_the_headline():
    published("old", "fine")
    answer("m", {"old": ["no"], "new": ["no"]}, to=None)
    version = promote_all()
    add(case("fine", origin="promoted"), "new")
    names = Case.objects.filter(pk__in=headline_case_ids(version)).values_list("name", flat=True)
    assert sorted(names) == ["fine", "old"]
    report = regressions.report(version, include_private=False)
    assert {each.member.name: each.in_headline for each in report.cases} == {
        "new": False,
        "old": True,
    }


def test_a_model_passes_only_on_every_one_of_several_samples():
    published("a")
    answer("first", {"a": ["no"]})
    version = promote_all(note="Seen in support.")
    for model, replies in {"good": "yes yes yes", "mixed": "yes no yes", "once": "yes"}.items():
        answer(model, {"a": replies.split()})

    assert told(version) == {
        "first": (0, 1, "fails"),
        "good": (3, 3, "passes"),
        "mixed": (2, 3, "flaky"),
        "once": (1, 1, "too few"),
    }
    [step] = regressions.report(version, include_private=False).rows()[0]["lineage"]
    assert (step["model"], step["by"], step["note"]) == ("first", "lee", "Seen in support.")


def test_the_run_that_a_case_was_picked_from_gives_way_to_later_ones():
    published("a")
    answer("m", {"a": ["no"]})
    version = promote_all()
    answer("m", {"a": ["yes"] * 3})
    assert told(version) == {"m": (3, 3, "passes")}


def test_a_dimension_is_read_from_people_and_else_from_judges():
    study = import_outputs(grid(1, ["bad", "better", "judged", "unrated"]), overlap=1)
    import_scores(study, "ann", {("c0", "bad"): [1, 2, 2, 2, 2], ("c0", "better"): 2}, kind="human")
    version = promote_all()
    import_scores(study, "eye", {("c0", "better"): 1, ("c0", "judged"): 3})

    rows = regressions.report(version, include_private=False).rows()

    assert {row["kept_for"] for row in rows} == {"Structural correctness at 2 or more"}
    assert {row["model"]: (row["passed"], row["samples"], row["judged"]) for row in rows} == {
        "bad": (0, 1, False),
        "better": (1, 1, False),
        "judged": (1, 1, True),
        "unrated": (0, 0, False),
    }
    assert list(told(version, covered=Output.objects.exclude(run__model="bad"))) == ["bad"]


def test_the_report_leaves_private_cases_out_unless_asked():
    published(case("a", private=True))
    answer("m", {"a": ["no"]})
    version = promote_all()
    assert regressions.export_rows(version, include_private=False, by="lee") == ([], 1)
    assert len(regressions.export_rows(version, include_private=True, by="lee")[0]) == 1
    assert logged("released private cases") == [
        ("lee", "1 case in the regression report of qa@draft")
    ]


def test_undoing_a_promotion_keeps_tags_that_were_set_since():
    published("a")
    answer("m", {"a": ["no"]})
    version = promote_all()
    editing.tag("qa", editing.Selection({"a": None}), {"topic": "x"}, by="kim")
    undo([Failure.objects.get().pk])
    row = contents(version)["a"]
    assert (row["tags"], row["regression"]) == ({"topic": "x"}, [])
