from annotation.audit.judging import plan
from annotation.studies.from_runs import into_study
from annotation.studies.models import Study
from annotation.triage.models import Reason
from scoring.ratings.models import Rating
from scoring.ratings.rubrics import inferred_spec, save_rubric
from scoring.runs import launching
from tests.calling import publish_set
from tests.judging import judge, pngs


def test_text_cases_are_run_checked_and_judged_against_their_expected_answer(server):
    publish_set(2, kind="text", expect={"number": {"value": 72, "tolerance": 0.5}})
    save_rubric(inferred_spec("answers", ["Right"], [0, 1]))
    server.reply = lambda call: "It is 27."
    for terms in (into_study("texts", "answers"), into_study("drawn", "Drawing quality")):
        launching.run_now(launching.plan("core", "vision"), by="lee", **terms)
    study = Study.objects.get(name="texts")
    assert "is for drawings" in plan(Study.objects.get(name="drawn"), "eye").warning
    assert not plan(study, "eye").warning

    server.reply = lambda call: '{"Right": {"reason": "It is not 72.", "score": 0}}'
    judge(study)

    asked = server.calls[-1]
    assert "Expected number: 72 ± 0.5" in asked.text
    assert "It is 27." in asked.text
    assert (len(server.calls), pngs(asked)) == (4, [])
    assert list(Rating.objects.values_list("scores", flat=True)) == [[0], [0]]
    assert set(Reason.objects.values_list("kind", "subject")) == {
        ("check", "number"),
        ("suspected", "Right"),
    }
