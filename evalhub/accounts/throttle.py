"""Limits on guessing passwords. They are kept in the database, so all processes share them."""

from datetime import timedelta

from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from evalhub.accounts.models import Attempt

WINDOW = timedelta(minutes=15)
FOR_A_NAME_FROM_AN_ADDRESS = 10
FOR_A_NAME = 50  # Higher, so that one stranger can't lock a person out.
FROM_AN_ADDRESS = 100  # A whole office may share it.


def may_try(name: str, address: str) -> bool:
    """The attempt counts before its password is checked, so guessing in parallel gains nothing."""
    Attempt.objects.filter(at__lt=timezone.now() - WINDOW).delete()
    attempt = Attempt.objects.create(name_hash=_hashed(name), address=address)
    named, placed = Q(name_hash=attempt.name_hash), Q(address=address)
    limits = {
        "both": (named & placed, FOR_A_NAME_FROM_AN_ADDRESS),
        "named": (named, FOR_A_NAME),
        "placed": (placed, FROM_AN_ADDRESS),
    }
    counts = Attempt.objects.aggregate(**{k: Count("pk", filter=q) for k, (q, _) in limits.items()})
    if all(counts[key] <= most for key, (_, most) in limits.items()):
        return True
    attempt.delete()  # A refusal doesn't lengthen the wait.
    return False


def attempts_on(name: str) -> QuerySet[Attempt]:
    return Attempt.objects.filter(name_hash=_hashed(name))


def _hashed(name: str) -> str:
    return salted_hmac("attempt", name, algorithm="sha256").hexdigest()
