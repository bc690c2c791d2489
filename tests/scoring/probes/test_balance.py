from itertools import combinations
from math import prod

import pytest
from scipy.stats import chi2_contingency
from scipy.stats.contingency import crosstab

from scoring.probes.balance import balanced
from scoring.probes.chance import Chance


@pytest.mark.parametrize("sizes", [(2, 2, 2), (3, 1, 4, 6), (4, 2, 4, 5)])
def test_every_count_up_to_the_last_is_balanced_and_has_no_repeats(sizes):
    parameters = [range(size) for size in sizes]

    for count in range(1, prod(sizes) + 1):
        rows = balanced(parameters, count, Chance(count))

        assert len(set(rows)) == len(rows) == count
        for values, column in zip(parameters, zip(*rows, strict=True), strict=True):
            uses = [column.count(value) for value in values]
            assert max(uses) - min(uses) <= 1


@pytest.mark.parametrize("count", [200, 720, 3000])
def test_no_parameter_predicts_another(count):
    rows = balanced([range(size) for size in (15, 2, 4, 8, 9, 6, 6)], count, Chance(1))

    for a, b in combinations(zip(*rows, strict=True), 2):
        assert chi2_contingency(crosstab(a, b).count).pvalue > 0.001
