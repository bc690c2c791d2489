from django import forms
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from evalhub.accounts import people
from evalhub.accounts.demo import visitor_for
from evalhub.accounts.models import Person, Role
from evalhub.pages.access import Request, for_anyone, refusal
from evalhub.pages.responses import number
from scoring.errors import BadInput

DEAD_LINK = "This link has been used or has expired. Ask a lead for a new one."


class JoinForm(forms.Form):
    username = forms.CharField(
        label="Name", max_length=150, help_text="Letters and digits, no spaces."
    )
    password = forms.CharField(
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="At least 8 characters.",
    )


@for_anyone
def join(request: HttpRequest, secret: str) -> HttpResponse:
    if (invitation := people.find_invitation(secret)) is None:
        return refusal(request, DEAD_LINK, 404)
    form = JoinForm(request.POST or None, initial={"username": invitation.person or ""})
    form.fields["username"].disabled = invitation.person is not None
    if form.is_valid():
        try:
            login(request, people.accept(invitation, *form.cleaned_data.values()))
            return redirect("/")
        except BadInput as error:
            form.add_error(None, str(error))
    return render(request, "accounts/join.html", {"form": form, "invitation": invitation})


@for_anyone
def visit_demo(request: HttpRequest, secret: str) -> HttpResponse:
    if (visitor := visitor_for(secret)) is None:
        return refusal(request, "Use the link that `evalhub demo` printed.", 404)
    login(request, visitor)
    return redirect("/")


def team(request: Request) -> HttpResponse:
    link = whose = None
    if request.method == "POST":
        role = Role.LEAD if request.POST.get("role") == Role.LEAD else Role.REVIEWER
        if "person" in request.POST:
            whose = get_object_or_404(Person, pk=number(request.POST["person"]))
        link = request.build_absolute_uri(
            people.invite(role, by=request.user.username, person=whose)
        )
    context = {
        "people": Person.objects.order_by("role", "username"),
        "invitations": people.open_invitations().select_related("person").order_by("-pk"),
        "link": link,
        "whose": whose,
    }
    return render(request, "accounts/people.html", context)


@require_POST
def withdraw(request: Request, pk: int) -> HttpResponse:
    people.open_invitations().filter(pk=pk).delete()
    messages.success(request, "That link no longer works.")
    return redirect("people")


urlpatterns = [
    path("accounts/login/", for_anyone(LoginView.as_view(template_name="accounts/login.html"))),
    path("accounts/logout/", for_anyone(LogoutView.as_view())),
    path("accounts/join/<str:secret>/", join),
    path("accounts/demo/<str:secret>/", visit_demo),
    path("people/", team, name="people"),
    path("people/invitations/<int:pk>/withdraw", withdraw, name="withdraw"),
]
