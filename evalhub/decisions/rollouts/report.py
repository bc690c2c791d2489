"""A rollout as the command and the API give it."""

from typing import Any

from evalhub.decisions.rollouts import steering
from evalhub.decisions.rollouts.models import Rollout


def summary(rollout: Rollout) -> dict[str, Any]:
    return {
        "id": rollout.pk,
        "alias": rollout.alias,
        "run": rollout.run_id,
        "state": str(rollout.state),
        "sentence": rollout.sentence,
        "percent": rollout.percent if rollout.is_running else 100 * (rollout.state == "shipped"),
        "steps": rollout.steps,
        "control": rollout.control,
        "candidate": rollout.candidate,
        "override": rollout.override or None,
        "users": {"control": rollout.control_users, "candidate": rollout.candidate_users},
    }


def details(rollout: Rollout) -> dict[str, Any]:
    evidence = steering.evidence_of(rollout)
    metrics = {
        reading.metric: {
            "status": reading.status.value,
            "guardrail": reading.guardrail and str(reading.guardrail),
            "relative": reading.is_relative,
            **{
                part: {"value": found.value, "interval": found.interval, "users": found.units}
                for part in ("control", "candidate", "change")
                for found in [getattr(reading, part)]
            },
        }
        for reading in evidence.readings
    }
    return summary(rollout) | {
        "metrics": metrics,
        "sample_ratio": {
            "p": evidence.ratio_p,
            "mismatch": evidence.is_lopsided,
            "may_hide_a_loss": evidence.may_hide_a_loss,
        },
        "misassigned": rollout.misassigned,
        "waits_for": steering.waits_for(rollout, evidence) if rollout.is_running else [],
        "history": [
            {"at": note.at.isoformat(), "by": note.by, "text": note.text}
            for note in rollout.notes.order_by("pk")
        ],
    }
