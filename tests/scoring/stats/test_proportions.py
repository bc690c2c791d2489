import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from statsmodels.stats.proportion import proportion_confint

from scoring.stats.proportions import rate


@pytest.mark.parametrize(("hits", "n"), [(1, 3), (9, 10), (40, 200)])
def test_independent_trials_get_jeffreys_interval(hits, n):
    found = rate(np.arange(n) < hits)

    assert (found.hits, found.n, found.share.value) == (hits, n, hits / n)
    assert found.share.interval == approx(proportion_confint(hits, n, method="jeffreys"))


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_trials_that_only_repeat_their_case_add_nothing(hits):
    cases = np.arange(20)

    repeated = rate(np.repeat(cases < hits, 50), np.repeat(cases, 50))

    assert repeated.share.interval == approx(rate(cases < hits).share.interval)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 30)), min_size=1))
def test_an_interval_is_never_empty_and_holds_its_rate(trials):
    share = rate(*zip(*trials, strict=True)).share

    low, high = share.interval
    assert 0 <= low <= share.value <= high <= 1
    assert low < high


def test_no_trials_give_no_rate():
    assert rate([], []).share.value is None
