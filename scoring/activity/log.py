from scoring.activity.models import Entry


def record(action: str, subject: str, *, by: str) -> None:
    """Call it inside the transaction of what it records, so that both happen or neither."""
    Entry.objects.create(by=by, action=action, subject=subject)
