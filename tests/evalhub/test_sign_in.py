from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from evalhub.accounts import people, roles, throttle
from evalhub.accounts.models import Attempt, Identity, Person
from scoring.ratings.models import Rater
from tests.identity_provider import CLIENT_ID, CLIENT_SECRET, IdentityProvider, new_key
from tests.workspaces import PASSWORD, free_port

pytestmark = pytest.mark.django_db


def attempt(name, password="wrong", **request):
    fields = {"username": name, "password": password}
    return Client().post("/accounts/login/", fields, **request).status_code


def test_after_ten_wrong_passwords_even_the_right_one_waits_a_quarter_hour(lead):
    assert [attempt("lee") for _ in range(11)] == [200] * 10 + [429]
    assert attempt("lee", PASSWORD) == 429
    assert attempt("lee", PASSWORD, REMOTE_ADDR="127.0.0.2") == 302

    Attempt.objects.update(at=F("at") - timedelta(minutes=15))

    assert attempt("lee", PASSWORD) == 302
    assert not Attempt.objects.exists()


def test_spreading_guesses_over_addresses_or_names_is_limited_too():
    assert sum(throttle.may_try("lee", f"address {n}") for n in range(55)) == 50
    assert sum(throttle.may_try(f"name {n}", "one address") for n in range(105)) == 100


@pytest.mark.parametrize(("behind_tls", "seen"), [(True, "127.0.0.3"), (False, "127.0.0.1")])
def test_only_the_proxy_is_believed_about_the_address(settings, behind_tls, seen):
    settings.BEHIND_TLS = behind_tls

    attempt("lee", headers={"X-Forwarded-For": "127.0.0.2, 127.0.0.3"})

    assert Attempt.objects.get().address == seen


def test_a_password_link_ends_the_wait(lead):
    for _ in range(10):
        attempt("lee")

    Client().post(people.invite("lead", by="kim", person=lead), {"password": PASSWORD})

    assert attempt("lee", PASSWORD) == 302


@pytest.fixture(scope="module")
def provider():
    with pytest.MonkeyPatch.context() as patch, IdentityProvider() as provider:
        patch.setenv("no_proxy", "127.0.0.1")
        yield provider


@pytest.fixture
def at_provider(provider, settings):
    """Signs in there as a subject with some claims. Gives the address that it sends us back to."""
    settings.OIDC_ISSUER = provider.url
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = CLIENT_ID, CLIENT_SECRET

    def visit(browser, subject, query=None, **claims):
        return provider.approve(browser.get("/accounts/oidc/", query).url, subject, **claims)

    return visit


@pytest.fixture
def arrive(at_provider):
    """The name under which a subject ends up signed in, or None."""

    def arrive(subject, link=None, **claims):
        browser = Client()
        query = link and {"link": link.split("/")[-2]}
        response = browser.get(at_provider(browser, subject, query, **claims))
        pk = browser.session.get("_auth_user_id")
        assert response.status_code == (302 if pk else 403)
        return pk and Person.objects.get(pk=pk).username

    return arrive


def test_a_stranger_gets_no_access_by_default_whatever_they_are_called(arrive, lead):
    claims = {"preferred_username": "lee", "email": "lee@team.test", "email_verified": True}

    assert arrive("lee", **claims) is None
    assert (Person.objects.count(), Identity.objects.count()) == (1, 0)


def test_an_invitation_admits_one_identity_which_then_needs_no_link(arrive, lead):
    link = people.invite("lead", by="lee")

    assert arrive("s1", link, name="Ann Ong") == "Ann-Ong"
    assert arrive("s1", preferred_username="lee", email="new@else.test") == "Ann-Ong"
    assert people.find_person("Ann-Ong").is_lead
    assert not people.find_person("Ann-Ong").has_usable_password()
    assert Client().get("/accounts/oidc/", {"link": link.split("/")[-2]}).status_code == 404


def test_the_teams_domain_admits_a_new_reviewer_never_a_namesake(arrive, settings, lead):
    settings.OIDC_DOMAINS = ["team.test"]
    Rater.objects.create(name="lee-2")

    assert arrive("s1", email="Lee@Team.test", email_verified=True) == "Lee-3"
    assert arrive("s2", profile={"email": "Lee@Team.test", "email_verified": True}) == "Lee-4"
    assert list(people.leads()) == [lead]


@pytest.mark.parametrize(
    "claims",
    [
        {"email": "ann@team.test"},
        {"email": "ann@team.test", "email_verified": False},
        {"email": "ann@team.test", "email_verified": "false"},
        {"email": "ann@notteam.test", "email_verified": True},
        {"email": "team.test", "email_verified": True},
    ],
)
def test_an_unverified_or_outside_address_admits_nobody(arrive, settings, claims):
    settings.OIDC_DOMAINS = ["team.test"]

    assert arrive("s1", **claims) is None


def test_a_password_link_ties_an_identity_to_its_person_until_deactivated(arrive, lead, person):
    ann = person("ann")

    assert arrive("s1", people.invite("reviewer", by="lee", person=ann)) == "ann"
    assert arrive("s1", people.invite("lead", by="lee", person=lead)) is None
    roles.set_active(ann, False, by="lee")
    assert arrive("s1") is None


def test_an_answer_works_once_in_the_browser_that_asked_and_stays_on_site(arrive, at_provider):
    arrive("s1", people.invite("lead", by="lee"))
    browser = Client()
    answer = at_provider(browser, "s1", {"next": "https://else.test/"})

    assert Client().get(answer).status_code == 400
    assert browser.get(answer).url == "/"
    assert browser.get(answer).status_code == 400
    assert browser.get(at_provider(browser, "s1", {"next": "/sets/"})).url == "/sets/"


def test_a_token_that_is_not_the_providers_answer_to_us_signs_nobody_in(arrive, at_provider):
    arrive("s1", people.invite("lead", by="lee"))
    faults = [
        {"key": new_key()},
        {"iss": "http://127.0.0.1:1"},
        {"aud": "another client"},
        {"nonce": "another visit"},
        {"exp": 1000},
        {"profile": {"sub": "s2"}},
    ]
    for fault in faults:
        browser = Client()

        assert browser.get(at_provider(browser, "s1", **fault)).status_code == 400, fault
        assert "_auth_user_id" not in browser.session


def test_a_profile_of_another_subject_than_the_tokens_signs_nobody_in(arrive, at_provider):
    arrive("ann", people.invite("lead", by="lee"))
    browser = Client()

    browser.get(at_provider(browser, "bob", profile={"sub": "ann"}))

    assert "_auth_user_id" not in browser.session


def test_a_provider_that_is_absent_or_down_is_said_to_be(client, settings):
    assert client.get("/accounts/oidc/").status_code == 404
    assert "single sign-on" not in client.get("/accounts/login/").text

    settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID = f"http://127.0.0.1:{free_port()}", "hub"

    assert "single sign-on" in client.get("/accounts/login/").text
    assert "did not go through" in client.get("/accounts/oidc/").text
