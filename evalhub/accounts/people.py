"""Adding people, and the one-time links by which they choose a password."""

import secrets
from datetime import timedelta

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone

from annotation.studies.lifecycle import follow_team_size
from evalhub.accounts.models import Invitation, Person, Role
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.hashing import digest
from scoring.ratings.models import Rater

INVITATION_LIFE = timedelta(days=7)


def add_person(name: str, role: str, password: str | None) -> Person:
    """Ratings imported under the same name become theirs."""
    person = Person(username=Person.normalize_username(name.strip()), role=role)
    try:
        person.clean_fields(exclude=["password", "rater"])
    except ValidationError as error:
        raise BadInput(
            "A name has up to 150 letters, digits and @ . + - _, and no spaces."
        ) from error
    _set_password(person, password)  # Hashing is slow, so it comes before the lock.
    with exclusive():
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


def find_person(name: str) -> Person:
    if person := Person.objects.filter(username=name).first():
        return person
    raise BadInput(f"There is nobody named “{name}”.")


def invite(role: str, *, by: str = "", person: Person | None = None) -> str:
    """The path of a link that adds someone or, given a person, lets them set a new password."""
    secret = secrets.token_urlsafe(24)
    Invitation.objects.create(
        secret_hash=digest(secret),
        role=role,
        person=person,
        invited_by=by,
        expires_at=timezone.now() + INVITATION_LIFE,
    )
    return f"/accounts/join/{secret}/"


def invite_first_lead() -> str | None:
    """None once there is a lead. Each call ends the link before it."""
    Invitation.objects.filter(invited_by="", person=None).delete()
    return None if Person.objects.filter(role=Role.LEAD).exists() else invite(Role.LEAD)


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now())


def find_invitation(secret: str) -> Invitation | None:
    return open_invitations().filter(secret_hash=digest(secret)).first()


@exclusive()
def accept(invitation: Invitation, name: str, password: str) -> Person:
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise BadInput("This link has been used.")
    if person := invitation.person:
        _set_password(person, password)
        person.save()
        return person
    # Only a lead, by command, may say that an imported rater and a newcomer are one person.
    if Rater.objects.filter(name__iexact=Person.normalize_username(name.strip())).exists():
        raise BadInput(f"The name “{name}” is taken.")
    return add_person(name, invitation.role, password)


def _set_password(person: Person, password: str | None) -> None:
    if password is not None:
        try:
            validate_password(password, person)
        except ValidationError as error:
            raise BadInput(" ".join(error.messages)) from error
    person.set_password(password)
