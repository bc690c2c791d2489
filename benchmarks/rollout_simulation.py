"""False alarms and time to detection of a rollout's tests, on simulated users.

1,000 new users a day for 14 days, at 5%, then 25%, then 50%, with a look every three hours.
Users come back, differ from each other, and share good and bad days.
"""

import numpy as np

from evalhub.decisions.rollouts.evidence import Status, weigh
from evalhub.decisions.rollouts.guardrails import read_guardrails
from scoring.stats.sequential import Arm

TRIALS, DAYS, LOOKS_A_DAY, USERS_A_DAY, VISITS = 500, 14, 8, 1000, 4
LOOKS = DAYS * LOOKS_A_DAY
SHARE = np.repeat([0.05, 0.25] + [0.5] * DAYS, LOOKS_A_DAY)
GUARDRAILS = read_guardrails([])
SCENARIOS = {  # The candidate's success (control's is 0.9), latency factor and users reported.
    "identical": (0.9, 1, 1),
    "at both limits: success -2 points, latency +20%": (0.88, 1.2, 1),
    "success -5 points": (0.85, 1, 1),
    "success -10 points": (0.8, 1, 1),
    "success -30 points": (0.6, 1, 1),
    "latency +50%": (0.9, 1.5, 1),
    "10% of the candidate's users never report": (0.9, 1, 0.9),
}


def by_look(look, values):
    return np.bincount(look.ravel(), values.ravel(), LOOKS + 1)[:LOOKS].cumsum()


def simulate_arm(rng, days, success, slower, reported):
    """For each look: its metrics, its users, and its events' successes and count."""
    users = rng.binomial(DAYS * USERS_A_DAY, reported / 2)
    gaps = rng.geometric(1 / (2 * LOOKS_A_DAY), (users, VISITS))
    gaps[:, 0] = rng.integers(LOOKS, size=users)
    look = gaps.cumsum(axis=1).clip(max=LOOKS)
    stays = np.arange(VISITS) < rng.geometric(0.4, (users, 1))
    seen = stays & (rng.uniform(0, 0.5, (users, 1)) < SHARE[look])
    count, day = seen.cumsum(axis=1), days[look // LOOKS_A_DAY]
    own = rng.beta(4 * success, 4 * (1 - success), (users, 1))
    latency = rng.lognormal(6.5, 0.6, (users, 1)) * rng.lognormal(day, 0.6) * slower
    values = {"success": rng.random(look.shape) < own, "latency_ms": latency}
    joined, metrics = by_look(look, seen & (count == 1)).astype(int).tolist(), {}
    for name, value in values.items():
        mean = (value * seen).cumsum(axis=1) / count.clip(1)
        sums = (by_look(look, np.diff(mean**power, prepend=0)).tolist() for power in (1, 2))
        metrics[name] = [Arm(*row, name == "success") for row in zip(joined, *sums, strict=True)]
    return metrics, joined, (by_look(look, values["success"] & seen), by_look(look, seen))


def trial(rng, scenario):
    """The first look at which each thing was found, with the candidate's users by then."""
    days = rng.normal(0, 0.15, DAYS + 1)
    old, old_users, old_events = simulate_arm(rng, days, 0.9, 1, 1)
    new, new_users, new_events = simulate_arm(rng, days, *scenario)
    first = {}
    for look in range(LOOKS):
        arms = ({name: rows[look] for name, rows in arm.items()} for arm in (old, new))
        evidence = weigh(GUARDRAILS, *arms, (old_users[look], new_users[look]))
        when = (look + 1) / LOOKS_A_DAY, new_users[look]
        if evidence.having(Status.BROKEN):
            first["rolled back"] = when
            break
        if evidence.is_lopsided:
            first.setdefault("held for its ratio", when)
        if not evidence.doubts:
            first.setdefault("fit to ship", when)
    (a, m), (b, n) = (np.array(events)[:, 7::LOOKS_A_DAY] for events in (new_events, old_events))
    pooled = (a + b) / (m + n)
    if (abs(a / m - b / n) > 1.96 * np.sqrt(pooled * (1 - pooled) * (1 / m + 1 / n))).any():
        first["a daily z-test on events calls success different"] = (np.nan, np.nan)
    return first


def main():
    for number, (name, scenario) in enumerate(SCENARIOS.items()):
        rng = np.random.default_rng(number)
        trials = [trial(rng, scenario) for _ in range(TRIALS)]
        print(name)
        for outcome in sorted({outcome for each in trials for outcome in each}):
            times = [each[outcome] for each in trials if outcome in each]
            days, users = np.median(times, axis=0)
            when = "" if np.isnan(days) else f", median day {days:.1f}, {users:,.0f} users"
            print(f"  {outcome}: {len(times) / TRIALS:.1%}{when}")


if __name__ == "__main__":
    main()
