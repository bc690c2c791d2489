"""What a rollout's users show so far. No database here, so that simulations run this very code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from evalhub.decisions.rollouts.guardrails import SAMPLE_RATIO, Guardrail, is_rate
from scoring.stats import sequential
from scoring.stats.estimates import Estimate
from scoring.stats.sequential import Arm

ALPHA = 0.05  # For all guardrails and all looks together.
RATIO_ALPHA = 0.001


class Status(StrEnum):
    HOLDS = "holds"
    BROKEN = "broken"
    UNDECIDED = "undecided"
    NOT_REPORTED = "not reported"
    WATCHED = "no guardrail"


@dataclass(frozen=True)
class Reading:
    metric: str
    guardrail: Guardrail | None
    control: Estimate
    candidate: Estimate
    change: Estimate

    @property
    def status(self) -> Status:
        if not (guardrail := self.guardrail):
            return Status.WATCHED
        if not (guardrail.required or self.control.units or self.candidate.units):
            return Status.NOT_REPORTED
        if self.change.above(guardrail.limit):
            return Status.BROKEN if guardrail.worse > 0 else Status.HOLDS
        if self.change.below(guardrail.limit):
            return Status.HOLDS if guardrail.worse > 0 else Status.BROKEN
        return Status.UNDECIDED

    @property
    def is_relative(self) -> bool:
        return bool(self.guardrail and self.guardrail.relative)

    def show_mean(self, value: float) -> str:
        return f"{value:.1%}" if is_rate(self.metric) else _short(value)

    def show_change(self, value: float) -> str:
        if self.is_relative:
            return f"{value:+.1%}"
        if is_rate(self.metric):
            return f"{value * 100:+.1f}"
        return "+" * (value >= 0) + _short(value)

    @property
    def unit(self) -> str:
        return " points" if is_rate(self.metric) and not self.is_relative else ""

    @property
    def sentence(self) -> str:
        if self.change.value is None or self.change.interval is None:
            return f"{self.metric}: {self.change.why}"
        low, high = map(self.show_change, self.change.interval)
        change = f"{self.show_change(self.change.value)}{self.unit} ({low} to {high})"
        allowed = f"; it {self.guardrail}" if self.guardrail else ""
        return f"{self.metric} changed by {change}{allowed}."


def _short(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


@dataclass(frozen=True)
class Evidence:
    readings: Sequence[Reading]
    control_users: int
    candidate_users: int
    loss_allowed: float | None  # The share of the candidate's users that may go unreported.

    def having(self, status: Status) -> list[Reading]:
        return [reading for reading in self.readings if reading.status is status]

    @property
    def ratio_p(self) -> float:
        return sequential.even_split_p(self.control_users, self.candidate_users)

    @property
    def is_lopsided(self) -> bool:
        return self.ratio_p < RATIO_ALPHA

    @property
    def may_hide_a_loss(self) -> bool:
        """Users who fail may be those who never report, so "no mismatch found" is not enough."""
        if (loss := self.loss_allowed) is None:
            return False
        users, new = self.control_users + self.candidate_users, self.candidate_users
        share = sequential.mean(Arm(users, new, new, is_rate=True), ALPHA)
        return not share.above((1 - loss) / (2 - loss))

    @property
    def is_guarded(self) -> bool:
        """Whether any guardrail has the data with which it could break."""
        return any(reading.guardrail and reading.change.interval for reading in self.readings)

    @property
    def doubts(self) -> list[str]:
        """Why the candidate is not yet shown fit to ship. Too little data is never a pass."""
        doubts = [reading.sentence for reading in self.having(Status.BROKEN)]
        if self.is_lopsided or (self.is_guarded and self.may_hide_a_loss):
            doubts.append(self.ratio_sentence)
        if not self.is_guarded:
            doubts.append(f"No guardrail has {sequential.FEWEST_USERS} users in each arm yet.")
        elif undecided := self.having(Status.UNDECIDED):
            doubts.append(f"Undecided: {', '.join(reading.metric for reading in undecided)}.")
        return doubts

    @property
    def ratio_sentence(self) -> str:
        users = (
            f"{self.candidate_users:,} users on the candidate, {self.control_users:,} on control"
        )
        if self.is_lopsided:
            return f"The arms should be even and are not ({users}): one may be losing events."
        if self.loss_allowed and self.may_hide_a_loss:
            return (
                f"It takes more users to rule out that {self.loss_allowed * 100:g}% of the "
                f"candidate's never report: {users}."
            )
        return f"The arms are as even as chance allows: {users}."


def weigh(
    guardrails: Sequence[Guardrail],
    control: Mapping[str, Arm],
    candidate: Mapping[str, Arm],
    users: tuple[int, int],
) -> Evidence:
    """`users` counts control's, then the candidate's."""
    guarded = {guardrail.metric: guardrail for guardrail in guardrails}
    ratio = guarded.pop(SAMPLE_RATIO, None)
    alpha = ALPHA / len(guarded)
    readings = []
    for metric in [*guarded, *sorted({*control, *candidate} - set(guarded))]:
        guardrail = guarded.get(metric)
        old, new = control.get(metric, Arm()), candidate.get(metric, Arm())
        relative = guardrail and guardrail.relative
        change = (sequential.relative_change if relative else sequential.difference)(
            new, old, alpha
        )
        readings.append(
            Reading(metric, guardrail, sequential.mean(old), sequential.mean(new), change)
        )
    return Evidence(readings, *users, ratio.tolerance if ratio else None)
