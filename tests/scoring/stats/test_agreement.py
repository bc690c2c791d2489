import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from scoring.stats.agreement import as_json, audit
from scoring.stats.estimates import Unit
from scoring.stats.ratings import Rater, Ratings
from tests.scoring.stats.parts import part_of


def rows_of(*columns):
    return st.lists(st.tuples(*columns), min_size=1, max_size=25)


SCORE = st.sampled_from([0, 1, 4])
SCALE = range(5)  # Two of its levels are never used.


@settings(max_examples=30)
@given(rows_of(SCORE, SCORE).filter(lambda rows: np.ptp(rows)))
def test_the_three_kappas_match_scikit_learn(rated, rows):
    ann, bob = zip(*rows, strict=True)

    pair = audit(rated(ann=ann, bob=bob, labels=SCALE)).pairs[0].agreement

    expected = [
        cohen_kappa_score(ann, bob, labels=list(SCALE), weights=weights)
        for weights in (None, "linear", "quadratic")
    ]
    assert [pair.kappa.value, pair.kappa_linear, pair.kappa_quadratic] == approx(expected)


@settings(max_examples=30)
@given(rows_of(SCORE, SCORE, SCORE).filter(lambda rows: np.ptp(rows)))
def test_fleiss_matches_statsmodels(rated, rows):
    ann, bob, cat = zip(*rows, strict=True)

    people = audit(rated(ann=ann, bob=bob, cat=cat, labels=SCALE), pairs=False).people

    assert people.reliability.fleiss == approx(fleiss_kappa(aggregate_raters(rows)[0]))


@settings(max_examples=40)
@given(rows_of(*[st.none() | SCORE] * 4), st.sampled_from(["none", "linear", "quadratic"]))
def test_any_ratings_give_strict_json_whose_intervals_hold_their_estimates(rated, rows, weights):
    scores = dict(zip(["ann", "bob", "eye", "eye2"], zip(*rows, strict=True), strict=True))

    result = as_json(audit(rated(**scores, labels=SCALE), weights=weights, pairs=False))

    assert json.loads(json.dumps(result, allow_nan=False)) == result
    for part in [result["humans"], *result["judges"].values()]:
        if part["interval"]:
            assert part["interval"][0] <= part["kappa"] <= part["interval"][1] <= 1
        else:
            assert part["why"]


def test_alpha_counts_each_score_once_and_skips_lone_ones(rated):
    ratings = rated(ann=[1, 2, 3, 1], bob=[1, 3, 3, None], cat=[2, None, None, None])

    found = audit(ratings).people.reliability

    # Seven scores pair up: two 1s, two 2s and three 3s, so mid-ranks 1, 3 and 5.5. The cells
    # 1–2 and 2–3 hold one coincidence each.
    assert found.alpha_nominal == approx(1 - 6 * 2 / (4 + 6 + 6))
    assert found.alpha_interval == approx(1 - 6 * 2 / (4 + 6 + 6 * 4))
    assert found.alpha_ordinal == approx(1 - 6 * (4 + 6.25) / (4 * 4 + 6 * 6.25 + 6 * 20.25))
    assert found.fleiss is None


def test_two_people_pooled_are_their_pair(rated, noisy):
    result = audit(rated(ann=noisy(60, 0.8), bob=noisy(50, 0.6).clip(2)))

    assert result.people.agreement.kappa == result.pairs[0].agreement.kappa


def test_people_who_rate_once_each_can_still_agree():
    item = np.repeat(np.arange(30), 2)
    crowd = [Rater(f"p{number}", False) for number in range(60)]
    score = np.where(np.arange(60) == 0, 1, item % 2)

    kappa = audit(Ratings(item, item, range(60), score, crowd, [0, 1])).people.agreement.kappa

    assert kappa.value == approx(1 - (1 / 30) / (2 * 31 * 29 / (60 * 59)))


def test_peoples_kappa_ignores_their_names_and_order(rated, noisy):
    one, two, three = noisy(40, 0.9), noisy(30, 0.7), noisy(40, 0.5).clip(2)

    first = audit(rated(ann=one, bob=two, cat=three)).people
    second = audit(rated(xia=three, zoe=one, yan=two)).people

    assert first == second


@pytest.mark.parametrize("outputs", [12, 90, 900])
def test_json_ignores_row_order_and_codes(rated, noisy, outputs):
    scores = {name: noisy(outputs, 0.8) for name in ("ann", "bob", "cat", "eye", "eye2")}
    ratings = rated(**scores, outputs_a_case=3)
    rng = np.random.default_rng(0)
    ids = rng.choice(10**12, outputs, replace=False)

    shuffled = part_of(ratings, rng.permutation(len(ratings)))
    recoded = replace(shuffled, item=ids[shuffled.item], case=ids[shuffled.case])

    assert as_json(audit(recoded, weights="linear")) == as_json(audit(ratings, weights="linear"))


def test_a_judge_is_paired_with_every_person(rated):
    ann, bob, eye = [1, 2, 3, 3], [2, 2, 1], [1, 3, 3, 3, 2]

    judge = audit(rated(ann=ann, bob=bob, eye=eye)).judges[0]

    assert (judge.agreement.n, judge.agreement.pairs) == (4, 7)
    assert judge.agreement.table == ((1, 0, 1), (1, 0, 2), (0, 0, 2))
    assert judge.agreement.kappa.value == approx(cohen_kappa_score(ann + bob, eye[:4] + eye[:3]))
    assert judge.bias.value == approx(3 / 7)


def test_pairs_follow_the_raters_order_and_skip_those_who_never_meet(rated):
    ratings = rated(zoe=[1, 2], eye=[1, 2, 3], ann=[None, None, 3])

    assert [(pair.a, pair.b) for pair in audit(ratings).pairs] == [("zoe", "eye"), ("eye", "ann")]
    assert audit(ratings, pairs=False).pairs == ()


def test_differences_use_only_the_outputs_that_have_both(rated, noisy):
    ann, bob, eye, eye2 = noisy(300, 0.9), noisy(200, 0.9), noisy(300, 0.4), noisy(100, 0.9)

    result = audit(rated(ann=ann, bob=bob, eye=eye, eye2=eye2))

    def with_people(judge, n):
        return cohen_kappa_score([*ann[:n], *bob[:n]], [*judge[:n], *judge[:n]])

    versus, between = result.judges[0].versus_people, result.differences[0]
    assert versus.value == approx(with_people(eye, 200) - cohen_kappa_score(ann[:200], bob))
    assert between.difference.value == approx(with_people(eye, 100) - with_people(eye2, 100))
    assert between.n == 100
    assert versus.below(0) and between.difference.below(0)


def test_the_verdict_uses_its_weights_while_the_interval_stays_unweighted(rated):
    ann = np.arange(200) % 10
    ratings = rated(ann=ann, eye=ann ^ 1, labels=range(10))  # Always one level off.

    plain = as_json(audit(ratings))["judges"]["eye"]
    weighted = as_json(audit(ratings, weights="quadratic"))["judges"]["eye"]

    assert (plain["verdict"], weighted["verdict"]) == ("revise", "agrees")
    assert weighted["interval"] == plain["interval"]
    assert weighted["verdict_kappa"] == weighted["kappa_quadratic"]


def test_kappa_is_undefined_only_when_both_give_one_level_throughout(rated):
    same, other = audit(rated(ann=[3] * 20, eye=[3] * 20, eye2=[2] * 20)).judges

    assert same.agreement.kappa.value is None
    assert "every score is 3" in same.agreement.kappa.why
    assert other.agreement.kappa.value == 0


def test_a_dominant_level_is_named(rated):
    skewed = audit(rated(ann=[3] * 18 + [1, 3], eye=[3] * 18 + [3, 1]))

    assert skewed.dominance.sentence.startswith("95% of the scores are 3")
    assert audit(rated(ann=[1, 2, 3], eye=[1, 2, 3])).dominance is None


@pytest.mark.parametrize(("cases", "unit"), [(9, Unit.OUTPUTS), (10, Unit.CASES)])
def test_under_ten_cases_the_result_holds_for_these_prompts_only(rated, noisy, cases, unit):
    result = audit(rated(ann=noisy(cases * 5, 0.9), eye=noisy(500, 0.9), outputs_a_case=5))

    assert result.resampled is unit
    assert ("these prompts only" in (result.caveat or "")) == (unit is Unit.OUTPUTS)


def test_a_scale_from_0_to_100_works(rated):
    rng = np.random.default_rng(0)
    truth = rng.integers(5, 96, 400)
    ann, bob, eye = truth + rng.integers(-5, 6, (3, 400))

    result = audit(rated(ann=ann, bob=bob, eye=eye, labels=range(101)), weights="quadratic")

    expected = cohen_kappa_score(ann, bob, labels=range(101), weights="quadratic")
    assert result.people.decision.kappa.value == approx(expected)
    assert result.judges[0].decision.verdict == "agrees"


def test_many_people_on_a_long_scale_keep_the_interval_within_kappas_range(rated):
    scores = np.random.default_rng(3).integers(101, size=(8, 2))
    ratings = rated(**dict(zip("abcdefgh", scores, strict=True)), labels=range(101))

    low, high = audit(ratings, weights="quadratic", pairs=False).people.decision.kappa.interval

    assert -1 <= low < high <= 1
