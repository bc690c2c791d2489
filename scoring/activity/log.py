from django.db.models import QuerySet

from scoring.activity.models import Entry


def record(action: str, subject: str, *, by: str) -> None:
    """Call it inside the transaction of what it records, so that both happen or neither."""
    Entry.objects.create(by=by, action=action, subject=subject)


def entries(*, by: str = "", action: str = "") -> QuerySet[Entry]:
    """Newest first."""
    if not (by + action).isprintable():  # PostgreSQL can't even be asked for a NUL.
        return Entry.objects.none()
    wanted = {name: value for name, value in (("by", by), ("action", action)) if value}
    return Entry.objects.filter(**wanted).order_by("-pk")
