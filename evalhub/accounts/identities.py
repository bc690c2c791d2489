"""Which person an OpenID Connect identity is. Never the one with the same name or address."""

import re
from collections.abc import Mapping
from itertools import count
from typing import Any

from django.conf import settings

from evalhub.accounts import people
from evalhub.accounts.models import Identity, Invitation, Person, Role
from scoring.db import exclusive
from scoring.errors import BadInput

Claims = Mapping[str, Any]


@exclusive()
def person_for(claims: Claims, invitation: Invitation | None) -> Person:
    """A newcomer needs a link from a lead, or a verified address in one of the team's domains."""
    key = {"issuer": settings.OIDC_ISSUER, "subject": claims["sub"]}
    if known := Identity.objects.filter(**key).select_related("person").first():
        if not known.person.is_active:
            raise BadInput("Your account here is deactivated. A lead can reactivate it.")
        if invitation is None:
            return known.person
        if invitation.person != known.person:
            raise BadInput(f"You are {known.person.username} here already. Sign in without a link.")
    if invitation:
        person = people.accept(invitation, _free_name(claims), None)
    elif _is_of_the_team(claims):
        person = people.add_person(_free_name(claims), Role.REVIEWER, None, by="single sign-on")
    else:
        raise BadInput("You have no account here. Ask a lead for a link.")
    Identity.objects.create(person=person, **key)
    return person


def _is_of_the_team(claims: Claims) -> bool:
    mailbox, _, domain = str(claims.get("email")).rpartition("@")
    verified = claims.get("email_verified") in (True, "true")  # Some providers send text.
    return bool(verified and mailbox and domain) and domain.lower() in settings.OIDC_DOMAINS


def _free_name(claims: Claims) -> str:
    given = str(claims.get("preferred_username") or claims.get("email") or claims.get("name") or "")
    words = re.findall(r"[\w.+-]+", Person.normalize_username(given).partition("@")[0])
    wanted = "-".join(words)[:100] or "person"
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    return next(name for name in names if not people.is_taken(name))
