"""What an alias means in production, and for whom."""

from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import Any

from evalhub.decisions.rollouts.models import CANDIDATE, CONTROL, Move, Rollout
from scoring.activity.log import record
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.providers import Config, Model

MAX_AGE_S = 60  # How long an application may go on with a rule before it asks again.


@dataclass(frozen=True)
class Target:
    """What an application needs to make the call."""

    snapshot: str
    provider: str | None
    parameters: dict[str, Any]

    @classmethod
    def of(cls, model: Model) -> "Target":
        return cls(model.snapshot, model.provider.name, model.parameters)


@dataclass(frozen=True)
class Split:
    id: int
    salt: str
    percent: float
    candidate: Target


@dataclass(frozen=True)
class Rule:
    """All that it takes to choose for any user, so that an application can cache it."""

    alias: str
    current: Target
    rollout: Split | None
    max_age_seconds: int = MAX_AGE_S


@dataclass(frozen=True)
class Choice(Target):
    alias: str
    rollout: int | None
    arm: str | None  # None for a user whom no rollout measures.


def arm_of(user: str, salt: str, percent: float) -> str | None:
    """The arms are of one size and grow from opposite ends, so no user ever changes arms."""
    lot = int(sha256(f"{salt}:{user}".encode()).hexdigest()[:8], 16) / 2**32
    if lot < percent / 100:
        return CANDIDATE
    return CONTROL if lot >= 1 - percent / 100 else None


def running(alias: str) -> Rollout | None:
    return Rollout.objects.filter(alias=alias, state=Rollout.State.RUNNING).first()


def meaning(alias: str, config: Config) -> Target:
    moved = Move.objects.filter(alias=alias).order_by("pk").last()
    return Target(**moved.after) if moved else Target.of(config.model(alias))


def rule(alias: str, config: Config) -> Rule:
    if not alias.isprintable():
        raise BadInput("An alias is made of printable characters.")
    if not (rollout := running(alias)):
        return Rule(alias, meaning(alias, config), None)
    split = Split(rollout.pk, rollout.salt, rollout.percent, Target(**rollout.candidate))
    return Rule(alias, Target(**rollout.control), split)


def resolve(alias: str, user: str, config: Config) -> Choice:
    found = rule(alias, config)
    split = found.rollout
    arm = arm_of(user, split.salt, split.percent) if split else None
    target = split.candidate if split and arm == CANDIDATE else found.current
    return Choice(**asdict(target), alias=alias, rollout=split.id if split else None, arm=arm)


@dataclass(frozen=True)
class Listed:
    alias: str
    target: Target
    move: Move | None
    in_file: Target | None

    @property
    def differs_from_file(self) -> bool:
        return self.target != self.in_file


def listed(config: Config) -> list[Listed]:
    moves = {move.alias: move for move in Move.objects.order_by("pk")}
    in_file = {alias: Target.of(model) for alias, model in config.models.items()}
    targets = in_file | {alias: Target(**move.after) for alias, move in moves.items()}
    return [Listed(a, targets[a], moves.get(a), in_file.get(a)) for a in sorted(targets)]


def record_move(alias: str, before: Target, after: Target, *, why: str, by: str) -> Move:
    record("moved an alias", f"“{alias}” from {before.snapshot} to {after.snapshot}: {why}", by=by)
    return Move.objects.create(
        alias=alias, before=asdict(before), after=asdict(after), why=why, by=by
    )


@exclusive()
def move(alias: str, to: str | None, config: Config, *, why: str, by: str) -> Move:
    """At once, to a model of evalhub.toml or, without one, back to before the last move."""
    before = rule(alias, config)
    if before.rollout:
        raise BadInput(f"Rollout {before.rollout.id} is running on “{alias}”. End it first.")
    if to:
        after = Target.of(config.model(to))
    elif last := Move.objects.filter(alias=alias).order_by("pk").last():
        after = Target(**last.before)
    else:
        raise BadInput(f"“{alias}” has never been moved, so there is no way back.")
    if after == before.current:
        raise BadInput(f"“{alias}” means {after.snapshot} already.")
    return record_move(alias, before.current, after, why=reason(why), by=by)


def reason(text: str) -> str:
    text = " ".join(text.split())
    if not 0 < len(text) <= 1000 or not text.isprintable():
        raise BadInput("Give a reason for the record, in 1 to 1,000 printable characters.")
    return text
