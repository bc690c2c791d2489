import re
from datetime import timedelta

import lxml.html
import pytest
from django.utils import timezone

from evalhub.accounts.models import Person
from evalhub.api import routes, tokens
from evalhub.api.models import Scope, Token
from scoring.activity.models import Entry
from scoring.errors import BadInput


def operations():
    """Each one's method, a path that reaches it, and the scopes of which it takes one."""
    for path, methods in routes.api.get_openapi_schema()["paths"].items():
        for method, operation in methods.items():
            scopes = {scope for each in operation["security"] for scope in each["Bearer"]}
            yield method.upper(), re.sub(r"\{\w+\}", "1", path).removeprefix("/api"), scopes


def test_no_operation_answers_without_a_token_even_for_a_signed_in_lead(as_lead):
    answers = {as_lead.generic(verb, f"/api{path}").status_code for verb, path, _ in operations()}

    assert answers == {401}
    assert as_lead.get("/api/openapi.json").json()["info"]["title"] == "evalhub"


def test_each_operation_refuses_a_token_with_every_scope_but_its_own(script, lead):
    for verb, path, scopes in operations():
        if path != "/me":
            assert scopes, path
            script(lead, *set(Scope.values) - scopes).send(verb, path, status=403)


def test_only_review_is_open_to_a_reviewer_and_reading_changes_nothing():
    for verb, path, scopes in operations():
        assert ("review" in scopes) == path.startswith("/review/"), path
        assert not (verb != "GET" and scopes & {"read", "metrics"}), path


def test_a_reviewer_gets_no_other_scope_and_a_demoted_lead_loses_theirs(script, person, lead):
    with pytest.raises(BadInput, match="reviewer"):
        script(person("ann"), "review", "read")
    reader = script(lead, "read")
    reader.get("/studies")

    Person.objects.filter(pk=lead.pk).update(role="reviewer")

    reader.get("/studies", status=403)


@pytest.mark.parametrize(
    "end",
    [
        lambda: tokens.revoke(Token.objects.get().pk, by="test"),
        lambda: Token.objects.update(expires_at=timezone.now() - timedelta(seconds=1)),
        lambda: Person.objects.update(is_active=False),
    ],
    ids=["revoked", "expired", "deactivated"],
)
def test_a_token_stops_at_once(api, end):
    assert api.get("/me")["person"] == "lee"

    end()

    api.get("/me", status=401)


def test_the_page_shows_a_secret_once_keeps_only_its_hash_and_revokes_it(as_lead, lead, client):
    form = {"name": "<b>CI</b>", "person": lead.pk, "scopes": ["read"], "days": 30}
    page = lxml.html.fromstring(as_lead.post("/people/tokens/", form).content)
    [secret] = page.xpath("//input[@readonly]/@value")
    headers = {"Authorization": f"Bearer {secret}"}

    assert client.get("/api/me", headers=headers).json()["token"] == "<b>CI</b>"
    assert not page.xpath("//b")
    assert secret not in as_lead.get("/people/tokens/").text
    assert secret[4:] not in str([*Token.objects.values(), *Entry.objects.values()])

    as_lead.post(f"/people/tokens/{Token.objects.get().pk}/revoke")

    assert client.get("/api/me", headers=headers).status_code == 401
    assert [e.action for e in Entry.objects.order_by("pk") if "token" in e.action] == [
        "made a token",
        "revoked a token",
    ]


def test_a_token_opens_no_page(api):
    assert api.client.get("/people/tokens/").url.startswith("/accounts/login/")
