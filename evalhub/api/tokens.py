"""Making, revoking and checking tokens."""

import secrets
from collections.abc import Collection
from datetime import timedelta

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from evalhub.accounts.models import Person
from evalhub.api.models import Scope, Token
from scoring.activity.log import record
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.hashing import digest
from scoring.names import clean_name

PREFIX = "evh_"  # Lets secret scanners, and people, know one when they see it.
MAX_DAYS = 3650


class Refused(Exception):
    """A request that gets no further, with its HTTP status."""

    def __init__(self, status: int, message: str) -> None:
        self.status = status
        super().__init__(message)


@exclusive()
def create(
    person: Person, name: str, scopes: Collection[str], *, days: int | None = None, by: str
) -> tuple[Token, str]:
    """The token and its secret, which can't be had again."""
    if not scopes or not set(scopes) <= set(Scope.values):
        raise BadInput(f"A token has one or more of these scopes: {', '.join(Scope.values)}.")
    if days is not None and not 1 <= days <= MAX_DAYS:
        raise BadInput(f"A token lasts from 1 to {MAX_DAYS:,} days, or until it is revoked.")
    if not person.is_active:
        raise BadInput(f"{person.username} is deactivated.")
    secret = PREFIX + secrets.token_urlsafe(32)
    token = Token(
        person=person,
        name=clean_name(name, "token"),
        scopes=[scope for scope in Scope.values if scope in scopes],
        secret_hash=digest(secret),
        ending=secret[-4:],
        expires_at=timezone.now() + timedelta(days=days) if days else None,
    )
    if not all(map(token.allows, scopes)):
        raise BadInput(f"{person.username} is a reviewer, whose only scope is “review”.")
    token.save()
    record("made a token", f"{token} ({', '.join(token.scopes)})", by=by)
    return token, secret


@exclusive()
def revoke(pk: int, *, by: str) -> Token:
    if not (token := listed().filter(pk=pk).first()):
        raise BadInput(f"There is no token {pk}.")
    if Token.objects.filter(pk=pk, revoked_at=None).update(revoked_at=timezone.now()):
        record("revoked a token", str(token), by=by)
    return token


def listed() -> QuerySet[Token]:
    return Token.objects.select_related("person").order_by("-pk")


def authorize(request: HttpRequest, *scopes: Scope) -> Token:
    """The request's token, if it works and has any of these scopes. Cookies count for nothing."""
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise Refused(401, "Send a token, in the header `Authorization: Bearer TOKEN`.")
    token = listed().filter(secret_hash=digest(secret.strip())).first()
    if token is None or token.state != "active":
        raise Refused(401, "This token is unknown, revoked or expired, or its person has left.")
    if token.used_on != (today := timezone.localdate()):
        Token.objects.filter(pk=token.pk).update(used_on=today)
    if scopes:
        require(token, *scopes)
    return token


def require(token: Token, *scopes: Scope) -> None:
    if not any(map(token.allows, scopes)):
        whose = "a token" if Scope.REVIEW in scopes else "a lead's token"
        raise Refused(403, f"This takes {whose} with the scope {' or '.join(scopes)}.")
