"""Tests that stay valid however often people look: two arms of users, and their ratio.

The intervals are asymptotic confidence sequences on Robbins' normal mixture. Each holds the truth
at every look at once, so a rollout may stop on whatever it sees.
"""

from dataclasses import dataclass
from math import exp, lgamma, log, sqrt

from scoring.stats.estimates import Estimate

FEWEST_USERS = 50  # In each arm. Under that, a variance is too unsure for the normal limit.
TIGHTEST_AT = 1000  # Users in each arm. It moves power between early and late, never validity.
TOO_FEW = f"An interval needs {FEWEST_USERS} users in each arm."


@dataclass(frozen=True)
class Arm:
    """One value for each user, summed up."""

    users: int = 0
    total: float = 0
    squares: float = 0
    is_rate: bool = False  # Every value lies from 0 to 1.

    @property
    def mean(self) -> float:
        return self.total / self.users

    @property
    def error_variance(self) -> float:
        """A rate gets an imaginary user at 0 and one at 1, so that no failure yet is no proof."""
        users, total, squares = self.users, self.total, self.squares
        if self.is_rate:
            users, total, squares = users + 2, total + 1, squares + 1
        return max(squares - total**2 / users, 0) / (users - 1) / self.users


def critical_value(users: float, alpha: float) -> float:
    """What stands in for 1.96 when there may be a look after every user."""
    surprise = -2 * log(alpha)
    spread = users * (surprise + log(1 + surprise)) / TIGHTEST_AT
    return sqrt((1 + 1 / spread) * (surprise + log(1 + spread)))


def mean(arm: Arm, alpha: float = 0.05) -> Estimate:
    if arm.users < FEWEST_USERS:
        return Estimate(arm.mean if arm.users else None, units=arm.users, why=TOO_FEW)
    margin = critical_value(arm.users, alpha) * sqrt(arm.error_variance)
    low, high = arm.mean - margin, arm.mean + margin
    return Estimate(
        arm.mean, (max(low, 0), min(high, 1)) if arm.is_rate else (low, high), arm.users
    )


def difference(new: Arm, old: Arm, alpha: float = 0.05) -> Estimate:
    """The new arm's mean minus the old one's."""
    users = min(new.users, old.users)
    if users < FEWEST_USERS:
        return Estimate(new.mean - old.mean if users else None, units=users, why=TOO_FEW)
    value = new.mean - old.mean
    margin = critical_value(users, alpha) * sqrt(new.error_variance + old.error_variance)
    return Estimate(value, (value - margin, value + margin), users)


def relative_change(new: Arm, old: Arm, alpha: float = 0.05) -> Estimate:
    """new / old - 1, with Fieller's interval, in which one extreme user proves nothing."""
    users = min(new.users, old.users)
    if not users:
        return Estimate(None, why=TOO_FEW)
    if old.mean <= 0:
        if new.squares == old.squares == 0:
            return difference(new, old, alpha)
        return Estimate(None, units=users, why="A change relative to zero or less is undefined.")
    value = new.mean / old.mean - 1
    if users < FEWEST_USERS:
        return Estimate(value, units=users, why=TOO_FEW)
    # The ratios r at which (new - r × old)² is within its error: the roots of a quadratic.
    z2 = critical_value(users, alpha) ** 2
    a, c = old.mean**2 - z2 * old.error_variance, new.mean**2 - z2 * new.error_variance
    if a <= 0:
        return Estimate(value, units=users, why="The control's mean is too unsure to divide by.")
    b = new.mean * old.mean
    root = sqrt(max(b**2 - a * c, 0))
    return Estimate(value, ((b - root) / a - 1, (b + root) / a - 1), users)


def even_split_p(one: int, other: int) -> float:
    """An always-valid p-value for users falling evenly into two arms.

    It is one over the Bayes factor of a uniform share against a half, which is a martingale.
    """
    uniform = lgamma(one + 1) + lgamma(other + 1) - lgamma(one + other + 2)
    return exp(min(-(one + other) * log(2) - uniform, 0))
