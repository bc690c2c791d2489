import subprocess
import sys
from pathlib import Path

import pytest

from scoring.errors import BadInput
from scoring.stats.ratings import Rater, Ratings

TWO = [Rater("ann", False), Rater("eye", True)]


@pytest.mark.parametrize("score", [0, 4, 1.5])
def test_a_score_off_the_scale_is_refused(score):
    with pytest.raises(BadInput, match=f"score {score} is not on the scale 1, 2, 3"):
        Ratings([1, 1], [1, 1], [0, 1], [1, score], TWO, [1, 2, 3])


def test_a_second_score_by_the_same_rater_is_refused():
    with pytest.raises(BadInput, match="eye has more than one score"):
        Ratings([7, 7], [1, 1], [1, 1], [1, 2], TWO, [1, 2])


def test_an_item_in_two_cases_is_refused():
    with pytest.raises(BadInput, match="more than one case"):
        Ratings([7, 7], [1, 2], [0, 1], [1, 2], TWO, [1, 2])


def test_a_scale_of_over_101_levels_is_refused():
    with pytest.raises(BadInput, match="101 levels at most"):
        Ratings([1], [1], [0], [1], TWO, range(102))


def test_the_statistics_load_no_heavy_library():
    code = (
        "import sys; from scoring.stats import agreement, ranking, reviewers; print(*sys.modules)"
    )
    root = Path(__file__).parents[3]

    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True).split()

    assert not {"django", "scipy.stats", "sklearn", "statsmodels"} & set(loaded)
