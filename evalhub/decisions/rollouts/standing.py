"""Where a candidate stands in production."""

from evalhub.decisions.rollouts.models import Rollout


def rollouts_of(snapshot: str) -> list[Rollout]:
    """Newest first. Each has a `state`, a `sentence` and an `address`."""
    return list(Rollout.objects.filter(run__model=snapshot).order_by("-pk"))
