import numpy as np
from pytest import approx

from scoring.stats.agreement import audit
from scoring.stats.breakdown import breakdown, check_agreement, own_model_bias
from scoring.stats.reviewers import audit_reviewers
from tests.scoring.stats.parts import part_of

STEADY = [1, 2] * 30
RAISED_LATE = [1, 2] * 15 + [2, 3] * 15


def test_each_group_is_audited_as_if_it_stood_alone(rated, noisy):
    ratings = rated(ann=noisy(60, 0.9), bob=noisy(60, 0.8), eye=noisy(60, 0.7))
    model = np.where(ratings.item % 3, "large", "small")

    (_, judged), (_, people) = breakdown(ratings, 2, model), breakdown(ratings, None, model)

    alone = audit(part_of(ratings, model == "small"))
    assert (judged.group, judged.n) == ("small", 20)
    assert (judged.kappa, judged.bias) == (alone.judges[0].agreement.kappa, alone.judges[0].bias)
    assert (people.kappa, people.bias) == (alone.people.agreement.kappa, None)


def test_a_pair_belongs_to_the_week_of_its_later_person(rated):
    ratings = rated(ann=STEADY, bob=STEADY, eye=STEADY)
    week = np.array([1, 2, 9])[ratings.rater]

    assert [part.group for part in breakdown(ratings, None, week)] == [2]
    assert [part.group for part in breakdown(ratings, 2, week)] == [1, 2]


def test_a_judge_that_favours_its_own_model_is_found_out(rated):
    ratings = rated(ann=STEADY, eye=RAISED_LATE)

    bias = own_model_bias(ratings, 1, ratings.item >= 30)

    assert bias.value == 1
    assert bias.above(0)


def test_three_outputs_of_its_own_model_cannot_convict_a_judge(rated):
    ratings = rated(ann=[1] * 60, eye=[3] * 3 + [1] * 57)

    bias = own_model_bias(ratings, 1, ratings.item < 3)

    assert (bias.value, bias.units, bias.above(0)) == (2, 3, False)


def test_a_judge_lenient_to_all_has_no_own_model_bias(rated):
    ratings = rated(ann=STEADY, eye=[2, 3] * 30)

    low, high = own_model_bias(ratings, 1, ratings.item >= 30).interval

    assert low < 0 < high
    assert own_model_bias(ratings, 1, ratings.item < 0).value is None


def test_a_failed_check_is_held_against_peoples_lowest_level(rated):
    ratings = rated(ann=[0, 0, 1, 2, 2], eye=[2] * 5, labels=[0, 1, 2])

    found = check_agreement(ratings, passed=ratings.item != 0)

    assert found.table == ((1, 1), (0, 3))
    assert found.kappa.value == approx(6 / 11)


def test_a_reviewer_is_held_against_other_people_on_each_dimension_apart(rated):
    first = rated(ann=STEADY, bob=STEADY, eye=[3] * 60)
    second = rated(cat=[1], bob=STEADY, ann=STEADY[::-1])

    ann, _, cat = audit_reviewers([first, second])

    assert [standing.kappa.value for standing in ann.dimensions] == approx([1, -1], abs=0.01)
    assert [standing.n for standing in cat.dimensions] == [0, 1]


def test_a_reviewer_who_grows_lenient_has_drifted(rated):
    ratings = rated(ann=RAISED_LATE, bob=STEADY)

    drift = audit_reviewers([ratings], [ratings.item])[0].dimensions[0].drift

    assert drift.value == 1
    assert drift.above(0)


def test_scores_given_at_one_moment_have_no_drift(rated):
    ratings = rated(ann=RAISED_LATE, bob=STEADY)

    drift = audit_reviewers([ratings], [np.zeros(120)])[0].dimensions[0].drift

    assert drift.value is None
