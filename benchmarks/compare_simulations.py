"""False alarms, coverage and the gate's error rates, on simulated scores.

    python benchmarks/compare_simulations.py [--trials N] [--ratings FILE]

With a ratings file that people rated in full, it also hides all but 150 outputs' human ratings,
many times over, and measures what each judge was worth.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.special import ndtr

from evalhub.decisions.compare.files import of_ratings
from evalhub.decisions.compare.results import CaseFacts, Kind, Metric, Provenance, Results
from evalhub.decisions.gate.policy import Policy
from evalhub.decisions.gate.rules import decide
from scoring.formats.ratings import read_ratings
from scoring.stats.comparing import compare_all, difference
from scoring.stats.means import Series, plain_mean, with_interval
from scoring.stats.powered import gain, mean_of

CUTS = np.array([-0.8, 0.5])  # Of a normal quality, into the levels 1, 2 and 3.
SHARED = 0.5  # The share of its variance that lies in the case.
rng = np.random.default_rng(7)


def quality(hardness, samples):
    """A model's own knack for each case is part of it, so that samples are not independent."""
    knack = rng.normal(size=len(hardness))
    case = np.repeat(np.sqrt(SHARED) * hardness + 0.5 * knack, samples)
    return case + 0.5 * rng.normal(size=len(case))


def levels(values):
    return 1.0 + np.searchsorted(CUTS, values)


def true_mean(broken):
    return 1 + (1 - broken) * ndtr(-CUTS).sum()


def model(hardness, samples=1, rated=None, broken=0.0, judge=None):
    hidden, case = quality(hardness, samples), np.repeat(np.arange(len(hardness)), samples)
    score = np.where(case < (rated or len(hardness)), levels(hidden), np.nan)
    lost = rng.random(len(case)) < broken
    return Series(case, score, lost, (1, 3), judge and levels(judge(hidden)))


def holds(estimate, truth):
    return estimate.interval[0] <= truth <= estimate.interval[1]


def false_alarms(trials):
    print("Five identical models: comparisons with any pair called different")
    for cases, samples, rated, broken in [
        *((cases, 3, None, 0) for cases in (10, 30, 100)),
        (300, 3, 30, 0.1),
    ]:
        alarms = 0
        for _ in range(trials):
            hardness = rng.normal(size=cases)
            models = {name: model(hardness, samples, rated, broken) for name in "abcde"}
            alarms += any(pair.winner for pair in compare_all(models))
        setting = f"{cases} cases x {samples}, {rated or cases} rated, {broken:.0%} broken"
        print(f"  {setting}: {alarms / trials:.1%}")


def coverage(trials):
    print("Coverage of a mean's 95% interval")
    for cases in (10, 30, 200):
        found = []
        for _ in range(trials):
            rubric = model(rng.normal(size=cases), 3, broken=0.1)
            passed = Series(
                np.arange(cases), 1.0 * (rng.random(cases) < 0.95), np.zeros(cases, bool)
            )
            both = [(rubric, true_mean(0.1)), (passed, 0.95)]
            found.append([holds(with_interval(plain_mean(s), s.scale), truth) for s, truth in both])
        print(
            "  {} cases: rubric {:.1%}, a pass rate of 95% {:.1%}".format(cases, *np.mean(found, 0))
        )


JUDGES = {
    "good": lambda hidden: hidden + 0.3 * rng.normal(size=len(hidden)),
    "lenient": lambda hidden: hidden + 0.8 + 0.7 * rng.normal(size=len(hidden)),
    "random": lambda hidden: rng.normal(size=len(hidden)),
    "contrary": lambda hidden: -hidden,
}


def judges(trials):
    print("Judge-corrected means: 400 cases, 5% broken")
    for rated in (30, 150):
        for name, judge in JUDGES.items():
            rows, truth = [], true_mean(0.05)
            for _ in range(trials):
                hardness = rng.normal(size=400)
                a, b = (model(hardness, 1, rated, 0.05, judge) for _ in "ab")
                mean = mean_of(a)
                covered = (
                    holds(with_interval(mean, a.scale), truth),
                    holds(difference(a, b).estimate, 0),
                )
                rows.append([mean.value - truth, plain_mean(a).value - truth, *covered])
            error, alone, covered, paired = np.array(rows).T
            print(
                f"  {rated} rated, {name} judge: bias {error.mean():+.3f}, coverage "
                f"{covered.mean():.1%}, of a difference {paired.mean():.1%}, "
                f"gain {np.mean(alone**2) / np.mean(error**2):.2f}"
            )


def gate(trials):
    print("The gate on one check that the baseline passes on 90%: pass / inconclusive / fail")

    def results(passed):
        case = np.arange(len(passed))
        series = {Metric(Kind.CHECK, "exact"): Series(case, 1.0 * passed, case < 0)}
        names = dict.fromkeys(case.tolist(), CaseFacts("a case"))
        return Results("a model", Provenance("a model"), case, names, series)

    for cases in (50, 200, 1000):
        cells = []
        for drop in (0, 0.05, 0.15):
            verdicts = []
            for _ in range(trials):
                # Half the cases are as hard for one model as for the other.
                luck = rng.random(cases)
                own = np.where(rng.random(cases) < 0.5, luck, rng.random(cases))
                outcome = decide(results(own < 0.9 - drop), results(luck < 0.9), Policy())
                verdicts.append(outcome.verdict)
            shares = (verdicts.count(v) / trials for v in ("pass", "inconclusive", "fail"))
            cells.append(f"drop {drop:.0%}: " + " / ".join(f"{share:.1%}" for share in shares))
        print(f"  {cases} cases: {'; '.join(cells)}")


def real_judges(path, trials):
    print(f"{path.name}, with 150 outputs human-rated")
    rows = list(read_ratings(path))
    for judge in sorted({row.rater for row in rows if row.rater_kind == "judge"}):
        models = of_ratings(rows, judge=judge)
        for metric in models[0].series:
            whole, found, said = [each.series[metric] for each in models], [], []
            cases = np.unique(np.concatenate([series.case for series in whole]))
            for _ in range(trials):
                sample = rng.choice(cases, 150 // len(whole), replace=False)
                parts = [
                    Series(
                        s.case,
                        np.where(np.isin(s.case, sample), s.score, np.nan),
                        s.broken,
                        s.scale,
                        s.judge,
                    )
                    for s in whole
                ]
                said.append(gain(parts))
                for part, full in zip(parts, whole, strict=True):
                    mean, truth = mean_of(part), plain_mean(full).value
                    covered = holds(with_interval(mean, part.scale), truth)
                    found.append([mean.value - truth, plain_mean(part).value - truth, covered])
            error, alone, covered = np.array(found).T
            print(
                f"  {judge}, {metric.name}: bias {error.mean():+.3f}, "
                f"coverage {covered.mean():.1%}, gain as reported {np.mean(said):.2f}, "
                f"against the file's own mean {np.mean(alone**2) / np.mean(error**2):.2f}"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--ratings", type=Path)
    given = parser.parse_args()
    if given.ratings:
        real_judges(given.ratings, given.trials // 10)
    else:
        for simulate in (false_alarms, coverage, judges, gate):
            simulate(given.trials)
