"""Taking in what applications report. A batch counts whole or not at all, and only once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from evalhub.decisions.alerts.snapshots import note_answers
from evalhub.decisions.rollouts import steering
from evalhub.decisions.rollouts.aliases import arm_of
from evalhub.decisions.rollouts.guardrails import (
    AMOUNTS,
    METRIC_NAME,
    MOST_METRICS,
    is_rate,
    slowness,
)
from evalhub.decisions.rollouts.models import CANDIDATE, Event, Participant, Rollout, Sums
from scoring.db import batches, exclusive, insert_rows
from scoring.errors import BadInput
from scoring.hashing import digest

MOST_EVENTS = 1000
Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Metric = Annotated[str, Field(pattern=f"^{METRIC_NAME}$")]
Value = bool | Annotated[float, Field(ge=-1e12, le=1e12)] | None


class Report(BaseModel):
    """One request. `alias`, `rollout`, `arm` and `snapshot` repeat the choice that it got."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    id: Name = Field(description="Unique to the event, so that sending it again adds nothing.")
    alias: Name
    user: Name
    rollout: int | None = Field(None, ge=1, lt=2**31)
    arm: Literal["control", "candidate"] | None = None
    snapshot: Name | None = None
    answered_by: Name | None = Field(None, description="The snapshot that the reply named.")
    metrics: dict[Metric, Value] = Field({}, max_length=MOST_METRICS)

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.arm and not self.rollout:
            raise ValueError("an arm needs its rollout")
        if self.answered_by and not self.snapshot:
            raise ValueError("answered_by needs the snapshot that was asked for")
        for metric, value in self.values.items():
            if is_rate(metric) and not 0 <= value <= 1:
                raise ValueError(f"{metric} is true, false or a share from 0 to 1")
            if metric in AMOUNTS and value < 0:
                raise ValueError(f"{metric} can't be negative")
        return self

    @property
    def values(self) -> dict[str, float]:
        return {name: float(value) for name, value in self.metrics.items() if value is not None}


@dataclass
class Receipt:
    counted: int = 0
    repeated: int = 0
    outside: int = 0  # In neither arm of a running rollout.
    misassigned: int = 0  # In an arm that is not their user's.


@exclusive()
def report(events: Sequence[Report]) -> Receipt:
    if len(events) > MOST_EVENTS:
        raise BadInput(f"A batch holds at most {MOST_EVENTS:,} events.")
    receipt = Receipt()
    named = Rollout.objects.in_bulk({event.rollout for event in events if event.rollout})
    measured: dict[Rollout, list[Report]] = defaultdict(list)
    for event in events:
        rollout = named.get(event.rollout or 0)
        if event.rollout and not (rollout and rollout.alias == event.alias):
            raise BadInput(f"Event “{event.id}”: “{event.alias}” has no rollout {event.rollout}.")
        if rollout and rollout.is_running and event.arm:
            measured[rollout].append(event)
        else:
            receipt.outside += 1
    for rollout, reports in measured.items():
        _tally(rollout, _store(rollout, reports, receipt))
        steering.review(rollout.pk)
    note_answers(
        (e.alias, e.snapshot, e.answered_by) for e in events if e.snapshot and e.answered_by
    )
    return receipt


def _store(rollout: Rollout, reports: list[Report], receipt: Receipt) -> list[Event]:
    """Gives the events that count."""
    keyed = {_hash(rollout, each.id): each for each in reversed(reports)}
    for keys in batches(list(keyed)):
        for key in rollout.events.filter(key__in=keys).values_list("key", flat=True):
            del keyed[key]
    guarded = [guardrail["metric"] for guardrail in rollout.guardrails]
    rows = [
        {
            "rollout_id": rollout.pk,
            "key": key,
            "user": _hash(rollout, each.user),
            "arm": each.arm if each.arm == arm_of(each.user, rollout.salt, rollout.percent) else "",
            "metrics": each.values | slowness(guarded, each.values.get("latency_ms")),
        }
        for key, each in keyed.items()
    ]
    insert_rows(Event, rows)
    counted = [Event(**row) for row in rows if row["arm"]]
    receipt.counted += len(counted)
    receipt.repeated += len(reports) - len(rows)
    receipt.misassigned += len(rows) - len(counted)
    rollout.misassigned += len(rows) - len(counted)
    return counted


def _hash(rollout: Rollout, name: str) -> str:
    return digest(rollout.salt, name)[:32]


def _tally(rollout: Rollout, events: list[Event]) -> None:
    """A user counts once, as the mean of their events: take the old mean out, and add the new."""
    tallies: dict[str, dict[str, list[float]]] = {}
    for users in batches({event.user for event in events}):
        known = rollout.users.filter(user__in=users)
        tallies.update(known.values_list("user", "tallies"))
        known.delete()
    sums = {(each.metric, each.arm): each for each in rollout.sums.all()}
    for event in events:
        if event.user not in tallies:
            tallies[event.user] = {}
            rollout.candidate_users += event.arm == CANDIDATE
            rollout.control_users += event.arm != CANDIDATE
        for metric, value in event.metrics.items():
            if (metric, event.arm) not in sums:
                sums[metric, event.arm] = Sums(rollout=rollout, metric=metric, arm=event.arm)
            total, count = tallies[event.user].get(metric, (0, 0))
            tallies[event.user][metric] = [total + value, count + 1]
            old, new = total / (count or 1), (total + value) / (count + 1)
            arm = sums[metric, event.arm]
            arm.users += not count
            arm.total += new - old
            arm.squares += new**2 - old**2
            arm.is_rate &= 0 <= value <= 1 and metric not in ("latency_ms", "cost_usd")
    if len({metric for metric, _ in sums}) > MOST_METRICS:
        raise BadInput(f"A rollout takes at most {MOST_METRICS} different metrics.")
    rows = ({"rollout_id": rollout.pk, "user": u, "tallies": t} for u, t in tallies.items())
    insert_rows(Participant, rows)
    for arm in sums.values():
        arm.save()
    rollout.save(update_fields=["candidate_users", "control_users", "misassigned"])
