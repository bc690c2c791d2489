import itertools

import pytest
from scipy import stats

from scoring.stats import distributions

SHAPES = [0.05, 0.5, 1, 2.5, 30, 1e3, 1e6]
DEGREES = [1, 1.5, 2, 3, 9, 29, 199, 200, 5e3, 1e6]


def test_the_beta_distribution_is_scipys():
    for a, b, p in itertools.product(SHAPES, SHAPES, [0.025, 0.5, 0.975]):
        x = stats.beta.ppf(p, a, b)
        assert distributions.beta_quantile(p, a, b) == pytest.approx(x, abs=1e-8)
        assert distributions.beta_cdf(x, a, b) == pytest.approx(stats.beta.cdf(x, a, b), abs=1e-7)


def test_students_distribution_is_scipys_far_into_the_tail():
    for degrees in DEGREES:
        for p in (0.8, 0.95, 0.975, 0.9999):
            expected = stats.t.ppf(p, degrees)
            assert distributions.student_quantile(p, degrees) == pytest.approx(expected, rel=1e-8)
        for t in (-30, -4, -0.3, 0, 2):
            expected = stats.t.cdf(t, degrees)
            assert distributions.student_cdf(t, degrees) == pytest.approx(expected, rel=1e-7)


def test_the_binomial_quantile_and_the_normal_tail_are_scipys():
    for trials, chance, p in itertools.product([1, 7, 60, 100_000], [0.5, 0.95], [0.025, 0.975]):
        assert distributions.binomial_quantile(p, trials, chance) == stats.binom.ppf(
            p, trials, chance
        )
    for z in (-20, -2, 0, 1):
        assert distributions.normal_cdf(z) == pytest.approx(stats.norm.cdf(z), rel=1e-10, abs=0)
