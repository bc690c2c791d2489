"""Noticing, from applications' events, that another snapshot has started to answer."""

from collections.abc import Iterable

from evalhub.decisions.alerts.models import Alert, Sighting
from evalhub.decisions.alerts.raising import raise_alert

MOST_SIGHTINGS = 20  # For one snapshot: a field that differs in every reply must not flood people.


def note_answers(answers: Iterable[tuple[str, str, str]]) -> None:
    """Each is an alias, the snapshot asked for and the one that answered. The first is normal."""
    for alias, asked, answered in dict.fromkeys(answers):
        seen = Sighting.objects.filter(alias=alias, asked=asked).order_by("pk")
        known = list(seen.values_list("answered", flat=True))
        if answered in known or len(known) >= MOST_SIGHTINGS:
            continue
        Sighting.objects.create(alias=alias, asked=asked, answered=answered)
        if known:
            alert_snapshot(alias, answered, known[-1], "in production")


def alert_snapshot(alias: str, new: str, old: str, where: str) -> None:
    sentence = f"{new} has started to answer for “{alias}” {where}. Before, it was {old}."
    raise_alert(Alert.Kind.SNAPSHOT, [alias, new], sentence)
