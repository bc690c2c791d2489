"""The few distribution functions that intervals need. Tests hold each to SciPy's.

SciPy itself would be a third of the whole install, and is slow to import into a web worker.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from statistics import NormalDist

normal_quantile = NormalDist().inv_cdf

PRECISION = 1e-14
MANY_DEGREES = 200  # From here on, the expansion of t's quantile needs no refining.


def normal_cdf(z: float) -> float:
    return math.erfc(-z / math.sqrt(2)) / 2


def beta_cdf(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22)."""
    if not 0 < x < 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):  # The fraction converges quickly only below this point.
        return 1 - _lower_tail(1 - x, b, a)
    return _lower_tail(x, a, b)


def _lower_tail(x: float, a: float, b: float) -> float:
    fraction, above, below = 1.0, 1.0, 0.0
    for step in range(1, 100_000):  # Lentz's method; it needs about √(a + b) steps.
        m, is_odd = divmod(step, 2)
        term = -(a + m) * (a + b + m) if is_odd else m * (b - m)
        term *= x / ((a + step - 1) * (a + step))
        below = 1 / (1 + term * below or PRECISION**2)
        above = 1 + term / above or PRECISION**2
        fraction *= above * below
        if abs(above * below - 1) < PRECISION:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)


def beta_quantile(p: float, a: float, b: float) -> float:
    return _where(lambda x: beta_cdf(x, a, b) >= p, 0.0, 1.0)


def binomial_quantile(p: float, trials: int, chance: float) -> int:
    """The fewest successes k for which P(X ≤ k) reaches p."""

    def reaches(k: int) -> bool:
        return 1 - beta_cdf(chance, k + 1, trials - k) >= p

    return bisect_left(range(trials), True, key=reaches)


def student_cdf(t: float, degrees: float) -> float:
    tail = beta_cdf(degrees / (degrees + t * t), degrees / 2, 0.5) / 2
    return tail if t < 0 else 1 - tail


@lru_cache(maxsize=4096)
def student_quantile(p: float, degrees: float) -> float:
    """For p above one half: the Cornish–Fisher expansion, then Newton's method."""
    if degrees <= 0:
        return math.nan
    z = normal_quantile(p)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    t = z + sum(term / degrees**power for power, term in enumerate(terms, 1))
    scale = math.exp(math.lgamma((degrees + 1) / 2) - math.lgamma(degrees / 2))
    for _ in range(100 * (degrees < MANY_DEGREES)):
        density = (
            scale / math.sqrt(degrees * math.pi) * (1 + t * t / degrees) ** (-(degrees + 1) / 2)
        )
        step = (p - student_cdf(t, degrees)) / density
        t += step
        if abs(step) < 1e-7 * t:  # The error after a step is about its square.
            break
    return t


def _where(is_past: Callable[[float], bool], low: float, high: float) -> float:
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (low, middle) if is_past(middle) else (middle, high)
    return (low + high) / 2
