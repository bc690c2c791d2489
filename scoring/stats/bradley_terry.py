"""Bradley–Terry strengths, with intervals that treat the votes of a case as dependent."""

import numpy as np

from scoring.stats.estimates import Estimate, Floats, Ints, independent_units, student

NEWTON_STEPS = 200


def strengths(a: Ints, b: Ints, won: Floats, case: Ints) -> list[Estimate]:
    """The centred log strengths of models 0, 1, …, which the votes must connect.

    `won` is 1 where model a won, 0 where b did, and a half for a tie.
    """
    models = max(a.max(), b.max()) + 1
    wins = np.zeros((models, models))
    np.add.at(wins, (a, b), won)
    np.add.at(wins, (b, a), 1 - won)
    # About one imaginary tie for each model keeps one that never wins, or never loses, finite.
    met = wins + wins.T > 0
    imagined = met * models / met.sum() / 2
    strength = fit(wins + imagined)

    contest = (case * models + np.minimum(a, b)) * models + np.maximum(a, b)
    unit, units, resampled = independent_units(case, contest)
    if units < 2:
        why = "One pair of outputs is too few for an interval."
        return [Estimate(value, units=units, why=why) for value in strength.tolist()]

    # The sandwich estimator: how far each case pulls the strengths, squared and summed.
    chances = _chances(strength)
    surprise = won - chances[a, b]
    pulls = np.zeros((units, models))
    np.add.at(pulls, (unit, a), surprise)
    np.add.at(pulls, (unit, b), -surprise)
    scatter = pulls.T @ pulls * units / (units - 1) + _laplacian(imagined * (1 - chances) ** 2)
    inverse = _inverse_information(wins + imagined, chances)
    reach = student(units) * np.sqrt(np.diag(inverse @ scatter @ inverse))
    return [
        Estimate(value, (value - margin, value + margin), units, resampled)
        for value, margin in zip(strength.tolist(), reach.tolist(), strict=True)
    ]


def fit(wins: Floats) -> Floats:
    """The most likely centred strengths, given how often each row's model beat each column's."""
    strength = np.zeros(len(wins))
    for _ in range(NEWTON_STEPS):
        chances = _chances(strength)
        unexpected_wins = (wins - (wins + wins.T) * chances).sum(axis=1)
        step = _inverse_information(wins, chances) @ unexpected_wins
        size = np.abs(step).max()
        strength += step / max(size, 1)  # A full step can overshoot on lopsided votes.
        if size < 1e-10:
            break
    return strength


def _chances(strength: Floats) -> Floats:
    return (1 + np.tanh(np.subtract.outer(strength, strength) / 2)) / 2  # The logistic curve.


def _inverse_information(wins: Floats, chances: Floats) -> Floats:
    # Only differences of strengths are known. Adding and removing a constant inverts the rest.
    constant = 1 / len(wins)
    return np.linalg.inv(_laplacian(wins * chances * (1 - chances)) + constant) - constant


def _laplacian(weights: Floats) -> Floats:
    """The covariance that results when each cell's weight pushes its two models apart."""
    both_ways = weights + weights.T
    return np.diag(both_ways.sum(axis=1)) - both_ways
