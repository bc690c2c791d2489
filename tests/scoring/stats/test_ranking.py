import json

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.special import expit

from scoring.errors import BadInput
from scoring.stats.ranking import Vote, as_json, rank


def person(case, a, b, winner):
    return Vote(case, a, b, "ann", False, winner)


def judge(case, a, b, winner):
    return Vote(case, a, b, "eye", True, winner)


def test_strengths_and_intervals_match_a_clustered_logistic_regression():
    rng = np.random.default_rng(0)
    case, a = np.arange(4000) // 20, rng.integers(4, size=4000)
    b = (a + rng.integers(1, 4, size=4000)) % 4
    quality = np.linspace(1.5, -1.5, 4) + rng.normal(size=(200, 4))
    won = rng.random(4000) < expit(quality[case, a] - quality[case, b])
    votes = map(person, case.tolist(), map(str, a), map(str, b), np.where(won, "a", "b"))

    found = [model.strength for model in rank(list(votes)).models]

    centring = np.vstack([np.eye(3), -np.ones(3)])
    regression = sm.Logit(won, centring[a] - centring[b])
    fitted = regression.fit(disp=0, cov_type="cluster", cov_kwds={"groups": case}).t_test(centring)
    assert [strength.value for strength in found] == approx(fitted.effect, abs=0.003)
    assert np.array([e.interval for e in found]) == approx(fitted.conf_int(), abs=0.005)


def test_a_tie_is_half_a_win_each():
    ranking = rank([person(1, "x", "y", "a"), person(2, "y", "x", "tie")])

    # With the imaginary tie, x has 2 wins to y's 1.
    assert [model.strength.value for model in ranking.models] == approx(np.log([2, 0.5]) / 2)
    assert (ranking.matrix.wins, ranking.matrix.ties) == (((0, 1), (0, 0)), ((0, 1), (1, 0)))


def test_a_model_that_never_wins_is_last_and_finite():
    votes = [person(case, *pair, "a") for case in range(500) for pair in ("xy", "yx", "yz")]

    last = rank(votes).models[-1]

    assert last.model == "z"
    assert -10 < last.strength.interval[0] < last.strength.interval[1] < 0


def test_groups_never_compared_are_named_and_not_ranked_across():
    ranking = rank([person(1, "w", "x", "a"), person(1, "y", "z", "b"), judge(1, "x", "y", "a")])

    assert ranking.models == ()
    assert [[model.model for model in group] for group in ranking.groups] == [
        ["w", "x"],
        ["z", "y"],
    ]
    assert "2 groups that people never compared (w, x; y, z)" in ranking.message


def test_judges_votes_alone_give_no_ranking():
    ranking = rank([judge(1, "x", "y", "a")])

    assert ranking.models == ()
    assert "No person has voted" in ranking.message
    assert (ranking.judges[0].n, ranking.judges[0].kappa.value) == (0, None)


def test_a_model_that_only_judges_saw_is_left_out_by_name():
    ranking = rank([person(1, "x", "y", "a"), judge(1, "x", "z", "a")])

    assert [model.model for model in ranking.models] == ["x", "y"]
    assert ranking.message.endswith(": z.")


def test_peoples_votes_are_turned_to_the_sides_that_the_judge_saw():
    people = [person(1, "y", "x", "b"), person(1, "x", "y", "a"), person(2, "y", "x", "a")]
    judged = [judge(1, "x", "y", "a"), judge(2, "x", "y", "b"), judge(3, "x", "y", "b")]

    eye = rank(people + judged).judges[0]

    assert (eye.votes, eye.n, eye.kappa.value) == (3, 2, 1)


def test_side_bias_leaves_ties_aside():
    votes = [person(case, "x", "y", winner) for case, winner in enumerate([*"aaab", "tie"])]

    assert rank(votes).people[0].first_rate.share.value == 0.75


def test_an_unknown_winner_is_refused():
    with pytest.raises(BadInput, match='not "left"'):
        rank([person(1, "x", "y", "left")])


MODEL = st.sampled_from("wxyz")
SIDES = st.integers(0, 12), MODEL, MODEL, st.sampled_from(["a", "b", "tie"])


@settings(max_examples=40)
@given(st.lists(st.builds(person, *SIDES) | st.builds(judge, *SIDES), max_size=60))
def test_any_votes_give_the_same_strict_json_in_any_order(votes):
    result = as_json(rank(votes))

    assert json.loads(json.dumps(result, allow_nan=False)) == as_json(rank(votes[::-1]))
    assert sum(model["strength"] for model in result["models"]) == approx(0, abs=1e-9)
