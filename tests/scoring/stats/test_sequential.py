from math import comb, exp, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.stats import sequential
from scoring.stats.sequential import Arm


def arm(values, is_rate=False):
    values = np.asarray(values, dtype=float)
    return Arm(len(values), float(values.sum()), float((values**2).sum()), is_rate)


@given(st.integers(50, 10**7), st.floats(0.001, 0.2))
def test_the_boundary_is_where_the_mixture_martingale_reaches_one_over_alpha(users, alpha):
    z = sequential.critical_value(users, alpha)
    spread = users * (-2 * np.log(alpha) + np.log(1 - 2 * np.log(alpha))) / sequential.TIGHTEST_AT

    assert exp(z**2 * spread / (2 * (1 + spread))) / sqrt(1 + spread) == pytest.approx(1 / alpha)


def test_a_difference_has_welchs_error_times_the_boundary():
    found = sequential.difference(arm([2, 4] * 50), arm([0, 2] * 50))

    margin = sequential.critical_value(100, 0.05) * sqrt(2 / 99)
    assert found.interval == pytest.approx((2 - margin, 2 + margin))


def test_looking_a_hundred_times_stays_under_five_percent_where_a_fixed_interval_does_not():
    rng, users, ours, fixed = np.random.default_rng(1), np.arange(1, 101) * 50, 0, 0
    for hits in rng.binomial(50, 0.9, (200, 2, 100)).cumsum(axis=2):
        looks = [[Arm(n, h, h, True) for h in two] for n, two in zip(users, hits.T, strict=True)]
        ours += any((d := sequential.difference(*two)).above(0) or d.below(0) for two in looks)
        fixed += any(
            abs(a.mean - b.mean) > 1.96 * sqrt(a.error_variance + b.error_variance)
            for a, b in looks
        )

    assert ours <= 10 < 40 <= fixed


def test_few_users_get_no_interval_and_no_failure_yet_is_no_proof():
    assert sequential.difference(arm([1] * 49, True), arm([0] * 500, True)).interval is None
    assert sequential.difference(arm([1] * 60, True), arm([1] * 60, True)).interval[0] < -0.05


def test_the_ends_of_a_relative_change_are_where_the_contrast_meets_the_boundary():
    new, old = arm([100, 200] * 100), arm([80, 120] * 100)

    found = sequential.relative_change(new, old)

    assert found.value == pytest.approx(0.5)
    for ratio in np.add(found.interval, 1):
        error = sqrt(new.error_variance + ratio**2 * old.error_variance)
        assert abs(150 - ratio * 100) / error == pytest.approx(sequential.critical_value(200, 0.05))


def test_one_extreme_user_proves_no_rise():
    assert not sequential.relative_change(arm([100] * 199 + [1e9]), arm([90, 110] * 100)).above(0)


def test_a_change_from_zero_is_undefined_unless_both_are_zero():
    assert sequential.relative_change(arm([1] * 60), arm([0] * 60)).value is None
    assert sequential.relative_change(arm([0] * 60), arm([0] * 60)).interval == (0, 0)


@given(st.integers(0, 300), st.integers(0, 300))
def test_the_split_p_is_one_over_the_bayes_factor(one, other):
    users = one + other
    expected = min(1, (users + 1) * comb(users, one) / 2**users)

    assert sequential.even_split_p(one, other) == pytest.approx(expected)
