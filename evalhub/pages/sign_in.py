"""Getting in: by password, by a one-time link, or through the team's OpenID Connect provider."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView, LogoutView
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse

from evalhub.accounts import people, throttle
from evalhub.accounts.demo import visitor_for
from evalhub.accounts.identities import person_for
from evalhub.pages.access import for_anyone, local, refusal
from evalhub.pages.responses import Form
from scoring.errors import BadInput

ERRAND = "single_sign_on"  # In the session: what the visitor came for.


class PasswordForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "That name and password don’t match an account."
    }

    def clean(self) -> dict[str, Any]:
        if self.errors or not self.request:
            return self.cleaned_data
        name, address = self.cleaned_data["username"], _address(self.request)
        if not throttle.may_try(name, address):
            raise forms.ValidationError(
                f"Too many wrong passwords. Wait {throttle.WINDOW.seconds // 60} minutes, "
                "or ask a lead for a password link.",
                code="throttled",
            )
        cleaned = super().clean()
        throttle.attempts_on(name).filter(address=address).delete()
        return cleaned


def _address(request: HttpRequest) -> str:
    """Of the forwarded addresses, only the last is the proxy's own word."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.BEHIND_TLS else ""
    return (forwarded.rpartition(",")[2].strip() or request.META.get("REMOTE_ADDR", ""))[:64]


class SignIn(LoginView):
    template_name = "accounts/login.html"
    form_class = PasswordForm

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"label_suffix": ""}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(has_provider=bool(settings.OIDC_ISSUER), **context)

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error("__all__", "throttled"):
            response.status_code = 429
        return response


class JoinForm(Form):
    username = forms.CharField(max_length=150, help_text="Letters and digits, no spaces.")
    password = forms.CharField(
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="At least 8 characters.",
    )


@for_anyone
def join(request: HttpRequest, secret: str) -> HttpResponse:
    if (invitation := people.find_invitation(secret)) is None:
        return refusal(request, people.DEAD_LINK, 404)
    form = JoinForm(request.POST or None, initial={"username": invitation.person or ""})
    form.fields["username"].disabled = invitation.person is not None
    if form.is_valid():
        try:
            login(request, people.accept(invitation, *form.cleaned_data.values()))
            return redirect("/")
        except BadInput as error:
            form.add_error(None, str(error))
    context = {"form": form, "invitation": invitation, "has_provider": bool(settings.OIDC_ISSUER)}
    return render(request, "accounts/join.html", context | {"secret": secret})


@for_anyone
def to_provider(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    from evalhub.accounts.provider import send_to_provider

    invitation = None
    if "link" in request.GET and not (invitation := people.find_invitation(request.GET["link"])):
        return refusal(request, people.DEAD_LINK, 404)
    then = local(request, request.GET.get("next", ""))
    request.session[ERRAND] = {"invitation": invitation and invitation.pk, "then": then}
    return send_to_provider(request, reverse("from_provider"))


@for_anyone
def from_provider(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    from evalhub.accounts.provider import claims_from

    claims = claims_from(request)
    errand = request.session.pop(ERRAND, {})
    invitation = people.open_invitations().filter(pk=errand.get("invitation")).first()
    if errand.get("invitation") and not invitation:
        return refusal(request, people.DEAD_LINK, 404)
    try:
        login(request, person_for(claims, invitation))
    except BadInput as error:
        return refusal(request, str(error), 403)
    return redirect(errand.get("then", "/"))


@for_anyone
def visit_demo(request: HttpRequest, secret: str) -> HttpResponse:
    if (visitor := visitor_for(secret)) is None:
        return refusal(request, "Use the link that `evalhub demo` printed.", 404)
    login(request, visitor)
    return redirect("/")


urlpatterns = [
    path("accounts/login/", for_anyone(SignIn.as_view())),
    path("accounts/logout/", for_anyone(LogoutView.as_view())),
    path("accounts/join/<str:secret>/", join),
    path("accounts/demo/<str:secret>/", visit_demo),
    path("accounts/oidc/", to_provider, name="to_provider"),
    path("accounts/oidc/callback/", from_provider, name="from_provider"),
]
