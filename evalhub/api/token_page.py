"""The page on which leads make and revoke tokens."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evalhub.accounts.models import Person
from evalhub.api import tokens
from evalhub.api.models import Scope
from evalhub.pages.access import Request
from scoring.errors import BadInput
from scoring.names import MAX_LENGTH


class TokenForm(forms.Form):
    name = forms.CharField(max_length=MAX_LENGTH, help_text="What it is for, such as “nightly CI”.")
    person = forms.ModelChoiceField(
        Person.objects.filter(is_active=True).order_by("username"),
        label="Acts as",
        empty_label=None,
        help_text="A reviewer's token can only review.",
    )
    scopes = forms.MultipleChoiceField(
        choices=[(scope.value, f"{scope.value} – {scope.label}") for scope in Scope],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one."},
    )
    days = forms.IntegerField(
        label="Days until it expires",
        required=False,
        min_value=1,
        max_value=tokens.MAX_DAYS,
        help_text="Left empty, it lasts until it is revoked.",
    )


def listing(request: Request) -> HttpResponse:
    initial = {"person": request.user, "scopes": [Scope.READ]}
    form, made = TokenForm(request.POST or None, initial=initial, label_suffix=""), None
    if form.is_valid():
        try:
            made = tokens.create(**form.cleaned_data, by=request.user.username)
            form = TokenForm(initial=initial, label_suffix="")
        except BadInput as error:
            form.add_error(None, str(error))
    every = sorted(tokens.listed(), key=lambda token: token.state != "active")
    context = {
        "form": form,
        "made": made,
        "tokens": every,
        "active": sum(token.state == "active" for token in every),
        "address": request.build_absolute_uri("/api/me"),
    }
    return render(request, "api/tokens.html", context)


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    messages.success(request, f"Revoked {tokens.revoke(pk, by=request.user.username)}.")
    return redirect("tokens")
