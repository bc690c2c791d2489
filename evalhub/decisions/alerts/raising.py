"""Opening and closing alerts. One trouble has one open alert, however often it is seen."""

from collections.abc import Sequence

from django.db.models.functions import Coalesce
from django.utils import timezone

from evalhub.decisions.alerts.models import Alert
from scoring.activity.log import record
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.hashing import digest

PAGE = "/decisions/alerts/"


@exclusive()
def raise_alert(
    kind: Alert.Kind,
    about: Sequence[object],
    sentence: str,
    address: str = PAGE,
    *,
    once: bool = False,
) -> Alert:
    """With `once`, a dismissed alert stays away until its trouble has ended and come again."""
    key = digest(kind, *about)
    same = Alert.objects.filter(key=key)
    if once and (dismissed := same.exclude(closed_by="").first()):
        return dismissed
    if same.open().update(sentence=sentence, address=address):
        return same.open().get()
    return Alert.objects.create(
        kind=kind, key=key, sentence=sentence, address=address, send_at=timezone.now()
    )


def clear_alert(kind: Alert.Kind, about: Sequence[object]) -> None:
    """The trouble has ended."""
    found = Alert.objects.filter(key=digest(kind, *about))
    if found.exists():  # Nearly always there is none, and a read takes no lock.
        found.update(key="", closed_at=Coalesce("closed_at", timezone.now()))


@exclusive()
def dismiss(pk: int, *, by: str) -> Alert:
    if not (alert := Alert.objects.filter(pk=pk).first()):
        raise BadInput(f"There is no alert {pk}.")
    if not alert.closed_at:
        alert.closed_at, alert.closed_by = timezone.now(), by
        alert.save(update_fields=["closed_at", "closed_by"])
        record("dismissed an alert", alert.sentence, by=by)
    return alert
