"""The team: who is in it, what each may do, and a backup of its work."""

from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.http import require_POST

from evalhub.accounts import people, roles
from evalhub.accounts.models import Identity, Person, Role
from evalhub.pages import sign_in
from evalhub.pages.access import Request
from evalhub.pages.responses import download, number
from scoring.activity.log import record


def team(request: Request) -> HttpResponse:
    link = whose = None
    if request.method == "POST":
        if "person" in request.POST:
            whose = get_object_or_404(Person, pk=number(request.POST["person"]))
        link = request.build_absolute_uri(
            people.invite(_role(request), by=request.user.username, person=whose)
        )
    has_identity = Exists(Identity.objects.filter(person=OuterRef("pk")))
    everyone = Person.objects.annotate(has_identity=has_identity).order_by("role", "username")
    context = {
        "people": [person for person in everyone if person.is_active],
        "deactivated": [person for person in everyone if not person.is_active],
        "has_one_lead": people.leads().count() == 1,
        "invitations": people.open_invitations().select_related("person").order_by("-pk"),
        "link": link,
        "whose": whose,
    }
    return render(request, "accounts/people.html", context)


def _role(request: Request) -> Role:
    return Role.LEAD if request.POST.get("role") == Role.LEAD else Role.REVIEWER


@require_POST
def change_role(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=pk)
    roles.set_role(person, _role(request), by=request.user.username)
    messages.success(request, f"{person.username} is a {person.role}.")
    return redirect("/" if person == request.user else "people")


@require_POST
def set_active(request: Request, pk: int, active: bool) -> HttpResponse:
    person = get_object_or_404(Person, pk=pk)
    roles.set_active(person, active, by=request.user.username)
    if person != request.user:  # Otherwise there is no session left to hold a message.
        news = "can sign in again" if active else "is deactivated. Their ratings stay"
        messages.success(request, f"{person.username} {news}.")
    return redirect("people")


@require_POST
def withdraw(request: Request, pk: int) -> HttpResponse:
    people.open_invitations().filter(pk=pk).delete()
    messages.success(request, "That link no longer works.")
    return redirect("people")


@require_POST
def backup(request: Request) -> StreamingHttpResponse:
    from evalhub.backups.writing import Backup

    record("downloaded", "a backup of the workspace", by=request.user.username)
    response = download(iter(Backup()), f"evalhub-{timezone.now():%Y-%m-%d-%H%M}", "zip")
    response["Content-Type"] = "application/zip"
    return response


urlpatterns = [
    *sign_in.urlpatterns,
    path("people/", team, name="people"),
    path("people/<int:pk>/role", change_role, name="change_role"),
    path("people/<int:pk>/deactivate", set_active, {"active": False}, name="deactivate"),
    path("people/<int:pk>/reactivate", set_active, {"active": True}, name="reactivate"),
    path("people/invitations/<int:pk>/withdraw", withdraw, name="withdraw"),
    path("people/backup", backup, name="backup"),
]
