"""Adding people, and the one-time links by which they join or choose a password."""

import secrets
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone

from annotation.studies.lifecycle import follow_team_size
from evalhub.accounts.models import Invitation, Person, Role
from evalhub.accounts.throttle import attempts_on
from scoring.activity.log import record
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.hashing import digest
from scoring.ratings.models import Rater

INVITATION_LIFE = timedelta(days=7)
DEAD_LINK = "This link has been used or has expired. Ask a lead for a new one."


def add_person(name: str, role: str, password: str | None, *, by: str = "") -> Person:
    """Ratings imported under the same name become theirs. With `by`, the log names who did it."""
    hashed = _hashed(password)
    with exclusive():
        person = _create(name, role, hashed)
        if by:
            record("added", f"{person.username} as a {role}", by=by)
    return person


def find_person(name: str) -> Person:
    if name.isprintable() and (person := Person.objects.filter(username=name).first()):
        return person
    raise BadInput(f"There is nobody named “{name}”.")


def leads() -> QuerySet[Person]:
    return Person.objects.filter(role=Role.LEAD, is_active=True)


def is_taken(name: str) -> bool:
    """Only a lead, by command, may say that an imported rater and a newcomer are one person."""
    return Rater.objects.filter(name__iexact=Person.normalize_username(name.strip())).exists()


@exclusive()
def invite(role: str, *, by: str = "", person: Person | None = None) -> str:
    """The path of a link that adds someone or, given a person, lets them set a new password."""
    if person and not person.is_active:
        raise BadInput(f"{person.username} is deactivated. Reactivate them first.")
    if person:  # The last one may have gone astray.
        Invitation.objects.filter(person=person).delete()
    secret = secrets.token_urlsafe(24)
    Invitation.objects.create(
        secret_hash=digest(secret),
        role=role,
        person=person,
        invited_by=by,
        expires_at=timezone.now() + INVITATION_LIFE,
    )
    if person:
        record("made a password link for", person.username, by=by)
    elif by:
        record("invited", f"a {role}", by=by)
    return f"/accounts/join/{secret}/"


@exclusive()
def invite_first_lead() -> str | None:
    """None once there is a lead. Each call ends the link before it."""
    Invitation.objects.filter(invited_by="", person=None).delete()
    return None if leads().exists() else invite(Role.LEAD)


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now())


def find_invitation(secret: str) -> Invitation | None:
    return open_invitations().filter(secret_hash=digest(secret)).first()


def accept(invitation: Invitation, name: str, password: str | None) -> Person:
    """Use the link up. Whoever comes by single sign-on has no password."""
    hashed = _hashed(password)
    with exclusive():
        if not open_invitations().filter(pk=invitation.pk).delete()[0]:
            raise BadInput(DEAD_LINK)
        if person := invitation.person:
            # What a lost password or a lost identity opened is closed.
            person.password = hashed
            person.save(update_fields=["password"])
            person.identities.all().delete()
            attempts_on(person.username).delete()
            return person
        if is_taken(name):
            raise BadInput(f"The name “{name}” is taken.")
        person = _create(name, invitation.role, hashed)
        inviter = f", invited by {invitation.invited_by}" if invitation.invited_by else ""
        record("joined", f"as a {person.role}{inviter}", by=person.username)
        return person


def _create(name: str, role: str, hashed: str) -> Person:
    person = Person(username=Person.normalize_username(name.strip()), role=role, password=hashed)
    try:
        person.clean_fields(exclude=["rater"])
    except ValidationError as error:
        raise BadInput(
            "A name has up to 150 letters, digits and @ . + - _, and no spaces."
        ) from error
    rater, _ = Rater.objects.get_or_create(name=person.username)
    if rater.is_judge or Person.objects.filter(username__iexact=person.username).exists():
        raise BadInput(f"The name “{person.username}” is taken.")
    Rater.objects.filter(pk=rater.pk).update(reviews=True)
    person.rater = rater
    person.save()
    if person.is_lead:
        Invitation.objects.filter(invited_by="", person=None).delete()
    follow_team_size()
    return person


def _hashed(password: str | None) -> str:
    """Slow, so it comes before the lock, for which reviewers wait."""
    if password is not None:
        try:
            validate_password(password)
        except ValidationError as error:
            raise BadInput(" ".join(error.messages)) from error
    return make_password(password)
