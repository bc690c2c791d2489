"""False alarms and power of the drift checks, on simulated runs and ratings."""

import numpy as np

from evalhub.decisions.alerts import drift
from evalhub.decisions.alerts.policy import Policy
from evalhub.decisions.compare.results import Kind, Metric, Provenance, Results
from scoring.stats.means import Series
from scoring.stats.pairs import from_scores

TRIALS, KAPPA_TRIALS, CHECKS, DIMENSIONS = 1000, 200, 8, 5
RUNS = {  # The first check's pass rate as a share of what it was, a latency factor, errors.
    "no change": (1, 1, 0.01),
    "one check from 80% to 60%": (0.75, 1, 0.01),
    "latency +50%": (1, 1.5, 0.01),
    "errors from 1% to 15%": (1, 1, 0.15),
}


def run(rng, ease, kept, slower, errors):
    case = np.flatnonzero(rng.random(len(ease)) > errors)
    passed = rng.random(ease.shape) < ease * ([kept] + [1] * (CHECKS - 1))
    series = {
        Metric(Kind.CHECK, f"check {n}"): Series(case, column * 1.0, np.zeros(len(case), bool))
        for n, column in enumerate(passed[case].T)
    }
    latency = slower * rng.lognormal(7 + rng.normal(0, 0.05), 0.4, len(case))
    return Results("", Provenance(""), case, {}, series, {"latency_ms": latency})


def run_alerts(rng, cases, scenario):
    ease = rng.beta(0.8, 0.2, (cases, CHECKS))
    new, old = run(rng, ease, *scenario), run(rng, ease, *RUNS["no change"])
    return alerts(drift.between_runs(new, old, Policy(), cases=cases, samples=(1, 1)))


def kappa_alerts(rng, now):
    """300 outputs at a kappa of 0.7, then 100 on whose first dimension it is `now`."""
    changes, times = [], np.arange(400)
    for dimension in range(DIMENSIONS):
        person, guess = rng.integers(1, 4, (2, 400))
        kappa = np.where((times >= 300) & (dimension == 0), now, 0.7)
        judge = np.where(rng.random(400) < kappa, person, guess)
        pairs = from_scores(person, judge, times // 2, [1, 2, 3])
        changes += drift.of_kappa("", pairs, times, "none", Policy())
    return alerts(changes)


def alerts(changes):
    return any(finding["drifted"] for finding in drift.findings(changes))


def main():
    rng = np.random.default_rng(0)
    for name, scenario in RUNS.items():
        for cases in (50, 200):
            share = np.mean([run_alerts(rng, cases, scenario) for _ in range(TRIALS)])
            print(f"{name}, {cases} cases: an alert in {share:.1%}")
    for now in (0.7, 0.5, 0.3):
        share = np.mean([kappa_alerts(rng, now) for _ in range(KAPPA_TRIALS)])
        print(f"kappa from 0.7 to {now}: an alert in {share:.1%}")


if __name__ == "__main__":
    main()
