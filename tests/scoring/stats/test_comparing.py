import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from scoring.stats.amounts import beaten_by, percentile
from scoring.stats.comparing import compare_all, difference, holm, wilcoxon
from scoring.stats.means import Series, plain_mean, sample_variance, with_interval
from scoring.stats.powered import gain, mean_of

NAN = np.nan


def series(scores, case=None, broken=(), judge=None, scale=(1, 3)):
    places = np.arange(len(scores))
    case = places if case is None else np.array(case)
    return Series(case, np.array(scores, float), np.isin(places, broken), scale, judge)


def sampled(table, **options):
    """A row of samples for each case."""
    table = np.array(table)
    return series(table.ravel(), np.repeat(range(len(table)), table.shape[1]), **options)


def test_a_case_counts_once_however_many_samples_it_has():
    assert plain_mean(series([3, 3, 3, 1], case=[0, 0, 0, 1])).value == 2


def test_broken_outputs_weigh_by_their_share_of_all_outputs_not_of_the_rated_ones():
    two_rated_of_eight = series([3, 2, *[NAN] * 8], broken=[8, 9])

    assert plain_mean(two_rated_of_eight).value == pytest.approx(0.2 * 1 + 0.8 * 2.5)


def test_broken_outputs_alone_say_nothing_of_drawings_that_nobody_rated():
    assert plain_mean(series([NAN] * 4, broken=[0, 1])) is None
    assert plain_mean(series([NAN] * 4, broken=range(4))).value == 1


@given(st.integers(0, 10_000), st.integers(3, 60), st.integers(1, 4))
def test_with_everything_rated_it_is_the_paired_t_test_on_case_means(seed, cases, samples):
    rng = np.random.default_rng(seed)
    tables, lost = rng.uniform(1, 3, (2, cases, samples)), rng.random((2, cases, samples)) < 0.15
    a, b = (sampled(t, broken=np.flatnonzero(x)) for t, x in zip(tables, lost, strict=True))

    found = difference(a, b)

    expected = stats.ttest_rel(*np.where(lost, 1, tables).mean(axis=2))
    assert found.p == pytest.approx(expected.pvalue, rel=1e-6)
    assert found.estimate.interval == pytest.approx(tuple(expected.confidence_interval()))


def test_only_cases_that_both_have_a_score_for_are_paired():
    a, b = series([3, 2, 3, 1, 1, NAN]), series([1, 2, 2, NAN, 3], case=[0, 1, 2, 3, 9])

    found = difference(a, b)

    assert (found.units, found.estimate.value) == (3, 1)
    assert found.moved_most(5) == [(0, 3, 1), (2, 3, 2)]


def test_models_rated_on_different_samples_are_still_compared():
    a, b = series([3, 2] * 10 + [NAN] * 20), series([NAN] * 20 + [1, 2] * 10)

    assert difference(a, b).estimate.value == 1
    assert difference(a, b).estimate.above(0)


@pytest.mark.parametrize("count", [6, 13, 40, 200])
@pytest.mark.parametrize("decimals", [0, 9])
def test_wilcoxon_agrees_with_scipy(count, decimals):
    moves = np.random.default_rng(count).normal(0.4, 1.5, count).round(decimals)
    moves = moves[moves != 0]

    assert wilcoxon(moves) == pytest.approx(stats.wilcoxon(moves).pvalue)


def test_holm_agrees_with_statsmodels_and_skips_tests_that_were_not_made():
    ps = [0.04, 0.001, 0.7, 0.01, 0.011, 0.01, 0.6]
    expected = multipletests(ps, method="holm")[1]

    assert holm([None, *ps]) == [None, *map(pytest.approx, expected)]


def test_the_paired_bootstrap_is_near_the_t_interval_on_many_cases():
    a, b = map(series, np.random.default_rng(1).integers(1, 4, (2, 400)))

    found = difference(a, b)

    assert found.bootstrap.interval == pytest.approx(found.estimate.interval, abs=0.01)
    assert found.bootstrap_p == pytest.approx(found.p, abs=0.04)


def test_under_ten_cases_even_a_clean_sweep_is_inconclusive():
    def verdict(cases):
        return compare_all({"x": series([3] * cases), "y": series([1] * cases)})[0].verdict

    assert (verdict(9), verdict(10)) == ("inconclusive", "a")


def test_equal_scores_leave_an_interval_open():
    same = series([3] * 20)

    low, high = with_interval(plain_mean(same), same.scale).interval

    assert 2.5 < low < 2.9 and high == 3
    assert difference(same, same).worst == pytest.approx(0.05 ** (1 / 20) - 1)


def test_an_inconclusive_pair_asks_for_the_cases_that_give_80_percent_power():
    # A difference of 0.2 with a deviation of 1 takes about 199 cases.
    a, b = series([2.2 + (-1) ** n for n in range(40)], scale=(1, 4)), series([2] * 40)

    [pair] = compare_all({"x": a, "y": b})

    assert (pair.verdict, pair.settling(0.1)[0]) == ("inconclusive", 210)


def test_identical_models_are_seldom_called_different():
    rng, alarms = np.random.default_rng(2), 0
    for _ in range(300):
        hardness, knack = rng.normal(size=(30, 1)), rng.normal(size=(5, 30, 1))
        tables = np.digitize(hardness + knack + rng.normal(size=(5, 30, 3)), [-1, 1]) + 1
        pairs = compare_all(dict(zip("abcde", map(sampled, tables), strict=True)))
        alarms += any(pair.winner for pair in pairs)

    assert 0 < alarms / 300 <= 0.07


def test_the_variance_between_samples_is_pooled_within_cases():
    assert sample_variance(sampled([[1, 3], [2, 2]])) == 1
    assert sample_variance(series([1, 3])) is None


@pytest.mark.parametrize(
    ("noise", "shift", "least_gain"), [(0.2, 0, 3), (0.2, 1, 3), (100, 0.5, 0.9)]
)
def test_a_corrected_mean_is_unbiased_and_no_worse_however_poor_the_judge(noise, shift, least_gain):
    rng, errors = np.random.default_rng(3), []
    for _ in range(300):
        truth = rng.normal(2, 0.5, 300)
        judge = truth + shift + noise * rng.normal(size=300)
        partly = series(np.where(np.arange(300) < 40, truth, NAN), judge=judge)
        found = mean_of(partly)
        errors.append([found.value - 2, plain_mean(partly).value - 2, found.variance])
    corrected, alone, variance = np.array(errors).T

    assert abs(corrected.mean()) < 3 * corrected.std() / np.sqrt(300)
    assert alone.var() / corrected.var() > least_gain
    assert 0.91 < np.mean(np.abs(corrected) < 2.02 * np.sqrt(variance)) < 0.99


def test_a_perfect_judge_makes_a_tenth_count_as_the_whole():
    truth = np.tile([1.0, 2, 3], 100)

    found = gain([series(np.where(np.arange(300) < 30, truth, NAN), judge=truth)])

    assert found == pytest.approx(10, rel=0.05)


def test_a_judge_that_rated_only_what_people_did_adds_nothing():
    people = np.where(np.arange(300) < 30, np.tile([1.0, 2, 3], 100), NAN)

    assert gain([series(people, judge=people)]) == 1


def test_a_judge_that_knows_only_which_cases_are_hard_does_not_blur_a_difference():
    rng = np.random.default_rng(4)
    hardness, rated = rng.normal(2, 0.5, 400), np.arange(400) < 60
    scores = np.where(rated, hardness + rng.normal(0, 0.05, (2, 400)), NAN)
    a, b = (series(each, judge=hardness + rng.normal(0, 0.3, 400)) for each in scores)

    assert difference(a, b).error < 1.05 * difference(a.without_judge(), b.without_judge()).error


def test_the_95th_percentile_of_1_to_200_is_190():
    found = percentile(np.array([*range(200, 0, -1), NAN]), 0.95)

    assert (found.value, found.interval) == (190, (184, 197))


def test_a_model_is_beaten_only_by_one_known_to_be_as_good_on_every_count():
    losses = [[1, 5, None], [2, 5, None], [3, 1, None], [9, None, None], [1, 5, None]]

    assert beaten_by(losses) == [None, 0, None, None, None]
