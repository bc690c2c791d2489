"""A rollout's life: start, ramp, and roll back or ship."""

import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from django.utils import timezone

from evalhub.decisions.alerts.models import Alert
from evalhub.decisions.alerts.raising import clear_alert, raise_alert
from evalhub.decisions.gate.models import GateResult
from evalhub.decisions.rollouts import aliases
from evalhub.decisions.rollouts.aliases import Target, reason
from evalhub.decisions.rollouts.guardrails import Guardrail, read_guardrails
from evalhub.decisions.rollouts.models import CANDIDATE, CONTROL, Rollout
from scoring.activity.log import record
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.jobs.running import Progress
from scoring.names import counted
from scoring.providers import Config
from scoring.runs.models import Run

if TYPE_CHECKING:
    from evalhub.decisions.rollouts.evidence import Evidence

ITSELF = "evalhub"  # Who the record names for what a rollout did by itself.


@dataclass(frozen=True)
class Plan:
    steps: Sequence[float] = (5, 25, 50)
    step_users: int = 200
    step_hours: float = 24
    guardrails: Sequence[str] = ()
    automatic: bool = True


def read_steps(text: str) -> list[float]:
    try:
        return [float(step) for step in text.replace(",", " ").replace("%", " ").split()]
    except ValueError:
        raise BadInput("Steps are percentages of users, such as 5,25,50.") from None


@exclusive()
def start(
    alias: str, run: Run, plan: Plan, config: Config, *, override: str = "", by: str
) -> Rollout:
    """Give a share of the alias's users the run's snapshot and parameters."""
    now = aliases.rule(alias, config)
    if now.rollout:
        raise BadInput(f"Rollout {now.rollout.id} is running on “{alias}”. End it first.")
    candidate = _target_of(run, config)
    if (candidate.snapshot, candidate.parameters) == (now.current.snapshot, now.current.parameters):
        raise BadInput(
            f"“{alias}” means {run.model} already. Give a candidate a [models] table of its own, "
            "and leave the alias's as it is."
        )
    if not (1 <= plan.step_users <= 10**9 and 0 <= plan.step_hours <= 24 * 365):
        raise BadInput("A step waits for 1 to a billion users, and for 0 to 8,760 hours.")
    gate = GateResult.objects.filter(run=run).order_by("pk").last()
    passed = gate is not None and gate.verdict == "pass"
    standing = f"Its newest gate result is “{gate.verdict}”" if gate else "It was never gated"
    if not (passed or override):
        raise BadInput(
            f"Run {run.pk} of {run.model} has not passed the gate. {standing}. "
            "Gate it, or override that with a reason, which goes on record."
        )
    rollout = Rollout.objects.create(
        alias=alias,
        run=run,
        control=asdict(now.current),
        candidate=asdict(candidate),
        override="" if passed else reason(override),
        salt=secrets.token_hex(8),
        steps=_checked_steps(plan.steps),
        step_users=plan.step_users,
        step_hours=plan.step_hours,
        guardrails=[asdict(guardrail) for guardrail in read_guardrails(plan.guardrails)],
        automatic=plan.automatic,
    )
    if gate and passed:
        basis = f"from a passed gate. Its baseline: {gate.baseline or 'none'}."
    else:
        record("overrode the gate", f"{rollout}: {rollout.override}", by=by)
        basis = f"overriding the gate. {standing}. The reason given: {rollout.override}"
    record("started a rollout", str(rollout), by=by)
    rollout.notes.create(text=f"Started at {rollout.percent:g}%, {basis}", by=by)
    return rollout


def _target_of(run: Run, config: Config) -> Target:
    """An imported run has no parameters, so the one model of its snapshot, if any, lends them."""
    if run.alias:
        named = config.models.get(run.alias)
        return Target(run.model, named.provider.name if named else None, run.parameters)
    same = [model for model in config.models.values() if model.snapshot == run.model]
    return Target.of(same[0]) if len(same) == 1 else Target(run.model, None, {})


def _checked_steps(steps: Sequence[float]) -> list[float]:
    steps = list(steps[:-1] if steps and steps[-1] == 100 else steps)  # Shipping is that step.
    rising = all(low < high for low, high in pairwise([0, *steps]))
    if not (1 <= len(steps) <= 20 and rising and steps[-1] <= 50):
        raise BadInput(
            "Steps are 1 to 20 rising percentages, up to 50: as many users again are the control. "
            "After the last, moving the alias makes it 100."
        )
    return steps


def evidence_of(rollout: Rollout) -> "Evidence":
    from evalhub.decisions.rollouts.evidence import weigh
    from scoring.stats.sequential import Arm

    arms: dict[str, dict[str, Arm]] = {CONTROL: {}, CANDIDATE: {}}
    for sums in rollout.sums.all():
        arms[sums.arm][sums.metric] = Arm(sums.users, sums.total, sums.squares, sums.is_rate)
    guardrails = [Guardrail(**fields) for fields in rollout.guardrails]
    users = rollout.control_users, rollout.candidate_users
    return weigh(guardrails, arms[CONTROL], arms[CANDIDATE], users)


def waits_for(rollout: Rollout, evidence: "Evidence") -> list[str]:
    """What stands between a rollout and its next step. Shipping takes more than ramping does."""
    waits = []
    if (users := rollout.users_before_step + rollout.step_users - rollout.candidate_users) > 0:
        waits.append(f"This step needs {counted(users, 'more user')} on the candidate.")
    if rollout.step_ends_at > timezone.now():
        waits.append(f"This step lasts until {rollout.step_ends_at:%Y-%m-%d %H:%M} UTC.")
    if rollout.is_at_last_step or evidence.is_lopsided or not evidence.is_guarded:
        waits += evidence.doubts
    return waits


@exclusive()
def review(pk: int) -> Rollout:
    """Look at the evidence, and do what it calls for."""
    from evalhub.decisions.rollouts.evidence import Status

    rollout = find(pk)
    if not rollout.is_running:
        return rollout
    Rollout.objects.filter(pk=pk).update(reviewed_at=timezone.now())
    evidence = evidence_of(rollout)
    if broken := evidence.having(Status.BROKEN):
        why = "A guardrail broke: " + " ".join(reading.sentence for reading in broken)
        sentence = f"{rollout} was rolled back. {why}"
        raise_alert(Alert.Kind.ROLLOUT, [pk, "guardrail"], sentence, rollout.address)
        return _roll_back(rollout, why, ITSELF)
    if evidence.is_lopsided:
        sentence = f"The rollout of {rollout} is on hold. {evidence.ratio_sentence}"
        raise_alert(Alert.Kind.ROLLOUT, [pk, "ratio"], sentence, rollout.address, once=True)
        return rollout
    clear_alert(Alert.Kind.ROLLOUT, [pk, "ratio"])
    if not rollout.automatic or waits_for(rollout, evidence):
        return rollout
    return ship(pk, by=ITSELF) if rollout.is_at_last_step else advance(pk, by=ITSELF)


def review_later(progress: Progress, rollout: int) -> None:
    review(rollout)


@exclusive()
def advance(pk: int, *, by: str) -> Rollout:
    rollout = _running(pk)
    if rollout.is_at_last_step:
        raise BadInput(f"Rollout {pk} is at its last step. What is left is to ship it.")
    early = waits_for(rollout, evidence_of(rollout))
    rollout.step += 1
    rollout.step_began_at, rollout.users_before_step = timezone.now(), rollout.candidate_users
    rollout.save()
    text = f"Ramped to {rollout.percent:g}%{', ahead of its plan' if early else ''}."
    rollout.notes.create(text=text, by=by)
    record("ramped a rollout", f"{rollout} to {rollout.percent:g}%", by=by)
    return rollout


@exclusive()
def ship(pk: int, *, override: str = "", by: str) -> Rollout:
    """Move the alias to the candidate."""
    rollout = _running(pk)
    evidence = evidence_of(rollout)
    why = f"Every guardrail held, over {counted(rollout.candidate_users, 'user')}."
    if doubts := " ".join(evidence.doubts):
        if not override:
            raise BadInput(f"{doubts} To ship all the same, give a reason, which goes on record.")
        record("overrode the guardrails", f"{rollout}: {reason(override)}", by=by)
        why = f"The guardrails were overridden. {doubts} The reason given: {reason(override)}"
    before, after = Target(**rollout.control), Target(**rollout.candidate)
    aliases.record_move(rollout.alias, before, after, why=f"Rollout {pk}. {why}", by=by)
    return _end(rollout, Rollout.State.SHIPPED, why, by)


@exclusive()
def roll_back(pk: int, *, why: str = "", by: str) -> Rollout:
    """Stopping must be quick, so it needs no reason."""
    return _roll_back(_running(pk), reason(why.strip() or f"Stopped by {by}."), by)


def steer(pk: int, action: str, why: str, *, by: str) -> Rollout:
    match action:
        case "advance":
            return advance(pk, by=by)
        case "ship":
            return ship(pk, override=why, by=by)
        case "roll_back":
            return roll_back(pk, why=why, by=by)
    raise BadInput("Choose to ramp, ship or roll back.")


def _roll_back(rollout: Rollout, why: str, by: str) -> Rollout:
    record("rolled back", f"{rollout}: {why}", by=by)
    return _end(rollout, Rollout.State.ROLLED_BACK, why, by)


def _end(rollout: Rollout, state: Rollout.State, why: str, by: str) -> Rollout:
    rollout.state, rollout.outcome = state, why
    rollout.save(update_fields=["state", "outcome"])
    rollout.notes.create(text=f"{state.label}. {why}", by=by)
    clear_alert(Alert.Kind.ROLLOUT, [rollout.pk, "ratio"])
    return rollout


def find(pk: int) -> Rollout:
    if not (rollout := Rollout.objects.filter(pk=pk).first()):
        raise BadInput(f"There is no rollout {pk}.")
    return rollout


def _running(pk: int) -> Rollout:
    rollout = find(pk)
    if not rollout.is_running:
        raise BadInput(f"Rollout {pk} has ended. {rollout.sentence}")
    return rollout
