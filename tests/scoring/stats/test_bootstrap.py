import numpy as np
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.inter_rater import cohens_kappa

from scoring.stats import bootstrap, measures
from scoring.stats.bootstrap import estimate
from scoring.stats.breakdown import paired_agreement
from scoring.stats.measures import Kappa
from scoring.stats.pairs import among_people

SCALE = (1, 2, 3)


def test_the_interval_is_that_of_a_plain_bayesian_bootstrap(noisy):
    a, b, case = noisy(36, 0.9), noisy(36, 0.8), np.arange(36) // 3
    tables = np.zeros((12, 3, 3))
    np.add.at(tables, (case, a - 1, b - 1), 1)
    rng = np.random.default_rng(0)
    drawn = np.tensordot(rng.exponential(size=(50_000, 12)), tables, 1)
    drawn = np.stack([drawn, drawn + rng.gamma(1 / 9, size=drawn.shape)])
    drawn /= drawn.sum(axis=(2, 3), keepdims=True)
    chance = (drawn.sum(axis=2) * drawn.sum(axis=3)).sum(axis=2)
    kappas = (drawn.trace(axis1=2, axis2=3) - chance) / (1 - chance)
    tail = stats.norm.sf(stats.t.ppf(0.975, 11) * np.sqrt(13 / 11))

    interval = paired_agreement(a, b, case, SCALE).kappa.interval

    ends = np.quantile(kappas, [tail, 1 - tail], axis=1)
    assert interval == approx((ends.min(), ends.max()), abs=0.02)


def test_many_independent_outputs_give_the_textbook_interval(noisy):
    found = paired_agreement(noisy(4000, 0.9), noisy(4000, 0.7), np.arange(4000), SCALE)

    textbook = cohens_kappa(np.array(found.table))
    assert found.kappa.interval == approx((textbook.kappa_low, textbook.kappa_upp), abs=0.002)


@pytest.mark.parametrize("weights", ["none", "quadratic"])
def test_the_shortcuts_for_many_cases_agree_with_the_exact_draw(rated, noisy, monkeypatch, weights):
    scores = {"ann": noisy(800, 0.9), "bob": noisy(800, 0.8).clip(2), "cat": noisy(500, 0.7)}
    pairs = among_people(rated(**scores))
    quick = estimate(Kappa(pairs, weights)).interval

    monkeypatch.setattr(bootstrap, "EXACT_CASES", 800)
    monkeypatch.setattr(measures, "EXACT_CASES", 800)
    exact = estimate(Kappa(pairs, weights)).interval

    assert quick == approx(exact, abs=0.05 * np.ptp(exact))


def test_copying_outputs_within_their_cases_barely_narrows_the_interval(noisy):
    columns = noisy(60, 0.8), noisy(60, 0.8), np.arange(60)

    once = paired_agreement(*columns, SCALE).kappa.interval
    tenfold = paired_agreement(*np.tile(columns, 10), SCALE).kappa.interval

    assert np.ptp(tenfold) == approx(np.ptp(once), rel=0.1)


def test_perfect_agreement_on_few_outputs_leaves_room_for_doubt():
    scores = [1, 2, 3] * 4

    low, high = paired_agreement(scores, scores, range(12), SCALE).kappa.interval

    assert low < 0.7
    assert high == 1


def test_one_output_has_no_interval():
    kappa = paired_agreement([1], [2], [0], SCALE).kappa

    assert (kappa.value, kappa.interval) == (0, None)
    assert "too few" in kappa.why
