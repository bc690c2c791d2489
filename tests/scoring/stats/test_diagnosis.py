import numpy as np
import pytest

from scoring.stats.agreement import audit
from scoring.stats.diagnosis import Action
from scoring.stats.verdicts import Verdict


def slipped(outputs, every):
    """Scores 1, 2, 3, 1, … with every so many moved one level on. Kappa is 1 − 1.5 / every."""
    place = np.arange(outputs)
    return (place + (place % every < 1)) % 3 + 1


def steady(outputs):
    return np.arange(outputs) % 3 + 1


def test_a_judge_that_agrees_is_to_be_used(rated):
    judge = audit(rated(ann=steady(300), eye=slipped(300, 20))).judges[0]

    assert (judge.decision.verdict, judge.diagnosis.action) == (Verdict.AGREES, Action.USE_JUDGE)
    assert judge.decision.more is None


def test_when_people_disagree_the_rubric_is_mended_at_the_levels_they_confuse(rated):
    ratings = rated(ann=[1, 2, 3, 2, 3] * 40, bob=[1, 3, 2, 2, 3] * 40, eye=steady(200))

    diagnosis = audit(ratings).judges[0].diagnosis

    assert (diagnosis.action, diagnosis.levels) == (Action.MEND_RUBRIC, (2, 3))
    assert "levels 2 and 3" in diagnosis.sentence


@pytest.mark.parametrize(("shift", "lean"), [(1, "lenient"), (-1, "harsh")])
def test_when_people_agree_the_judge_is_mended(rated, shift, lean):
    ratings = rated(ann=steady(90), bob=steady(90), eye=(steady(90) + shift).clip(1, 3))

    diagnosis = audit(ratings).judges[0].diagnosis

    assert diagnosis.action is Action.MEND_JUDGE
    assert diagnosis.sentence.startswith("People agree") and lean in diagnosis.sentence


def test_a_judge_shown_worse_than_a_person_is_mended_without_saying_that_people_agree(rated):
    result = audit(rated(ann=steady(80), bob=slipped(80, 4), eye=[3] * 80))

    assert result.people.decision.verdict is Verdict.UNSURE
    assert result.judges[0].diagnosis.action is Action.MEND_JUDGE
    assert "People agree" not in result.judges[0].diagnosis.sentence


def test_a_failing_judge_is_not_blamed_while_peoples_own_agreement_is_open(rated):
    result = audit(rated(ann=steady(300), bob=steady(4), eye=slipped(300, 2)))

    diagnosis = result.judges[0].diagnosis
    assert diagnosis.action is Action.MORE_RATINGS
    assert diagnosis.more == result.people.decision.more


def test_one_person_cannot_tell_a_poor_judge_from_a_poor_rubric(rated):
    result = audit(rated(ann=steady(100), eye=slipped(100, 2)))

    assert result.judges[0].diagnosis.action is Action.SECOND_PERSON
    assert result.people.diagnosis.action is Action.SECOND_PERSON


def test_people_who_agree_are_ready_for_a_judge(rated):
    assert audit(rated(ann=steady(60), bob=steady(60))).people.diagnosis.action is Action.ADD_JUDGE


@pytest.mark.parametrize("outputs", [2, 5, 9])
def test_a_handful_of_outputs_never_earns_a_verdict(rated, outputs):
    scores = dict.fromkeys(["ann", "bob", "cat", "eye"], steady(outputs))

    result = audit(rated(**scores), threshold=0.05)

    assert result.people.decision.verdict is result.judges[0].decision.verdict is Verdict.UNSURE


def test_an_estimate_under_the_threshold_is_marked_even_when_unsure(rated):
    decision = audit(rated(ann=steady(28), eye=slipped(28, 3.5))).judges[0].decision

    assert (decision.verdict, decision.under_threshold) == (Verdict.UNSURE, True)


def test_the_ratings_asked_for_settle_the_verdict_and_a_fifth_of_them_do_not(rated):
    def decision(outputs):
        ratings = rated(ann=steady(outputs), bob=steady(outputs), eye=slipped(outputs, 5))
        return audit(ratings, pairs=False).judges[0].decision

    more = decision(45).more

    assert more.ratings == 2 * more.cases
    assert decision(45 + more.cases).verdict is Verdict.AGREES
    assert decision(45 + more.cases // 5).verdict is Verdict.UNSURE


def test_no_practical_number_settles_a_kappa_on_the_threshold(rated):
    ratings = rated(ann=steady(60), bob=steady(60), eye=slipped(60, 5))

    judge = audit(ratings, threshold=0.701).judges[0]

    assert judge.decision.more.ratings is None
    assert "no practical number" in judge.decision.more.sentence
    assert judge.diagnosis.action is Action.MEND_JUDGE
