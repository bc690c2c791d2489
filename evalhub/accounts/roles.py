"""Changing what a person may do. Their ratings always stay, and so does one lead."""

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db.models import Q
from django.utils import timezone

from annotation.studies.lifecycle import follow_team_size
from annotation.studies.models import Assignment
from annotation.studies.slots import reopen
from evalhub.accounts.models import Invitation, Person, Role
from evalhub.accounts.people import leads
from scoring.activity.log import record
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.ratings.models import Rater


@exclusive()
def set_role(person: Person, role: Role, *, by: str) -> None:
    person.refresh_from_db()
    if person.role == role:
        return
    if person.is_lead:
        _step_down(person)
    person.role = role
    person.save(update_fields=["role"])
    record("changed the role of", f"{person.username} to {role}", by=by)


@exclusive()
def set_active(person: Person, active: bool, *, by: str) -> None:
    person.refresh_from_db()
    if person.is_active == active:
        return
    if not active:
        _step_down(person)
        _sign_out(person)
        held = Assignment.objects.filter(rater=person.rater_id, state=Assignment.State.HELD)
        for assignment in held.select_related("slot"):
            reopen(assignment, Assignment.State.LAPSED)
    person.is_active = active
    person.save(update_fields=["is_active"])
    Rater.objects.filter(pk=person.rater_id).update(reviews=active)
    follow_team_size()
    record("reactivated" if active else "deactivated", person.username, by=by)


def _step_down(person: Person) -> None:
    if list(leads()[:2]) == [person]:
        raise BadInput(f"{person.username} is the last lead. Make someone else a lead first.")
    # A link that they made, or that was made for them, would be a way back.
    Invitation.objects.filter(Q(person=person) | Q(invited_by=person.username)).delete()


def _sign_out(person: Person) -> None:
    """For good: reactivating them must not wake a browser that they left signed in."""
    for session in Session.objects.filter(expire_date__gt=timezone.now()):
        if session.get_decoded().get(SESSION_KEY) == str(person.pk):
            session.delete()
