import numpy as np
import pytest

from scoring.stats.ratings import Rater, Ratings


@pytest.fixture(scope="session")
def rated():
    """Ratings from each rater's list of scores. None is no score, and an "eye" is a judge."""

    def build(*, labels=(1, 2, 3), outputs_a_case=1, **scores):
        entries = [
            (item, item // outputs_a_case, rater, score)
            for rater, column in enumerate(scores.values())
            for item, score in enumerate(column)
            if score is not None
        ]
        raters = [Rater(name, name.startswith("eye")) for name in scores]
        return Ratings(*np.array(entries, dtype=int).reshape(-1, 4).T, raters, labels)

    return build


@pytest.fixture
def noisy():
    """Scores from 1 to 3 that follow one hidden truth for a share of outputs, else chance."""
    rng = np.random.default_rng(1)
    truth = rng.integers(1, 4, 5000)

    def scores(outputs, share):
        guesses = rng.integers(1, 4, outputs)
        return np.where(rng.random(outputs) < share, truth[:outputs], guesses)

    return scores
