"""Who may use each address. A new page or operation fails here until it is given a rule."""

import re

import lxml.html
import pytest
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, resolve

from evalhub.api import tokens
from evalhub.api.models import Scope
from tests.faults.addresses import OPERATIONS, PAGES, fill_in
from tests.faults.filled import filled

pytestmark = pytest.mark.django_db
RANKS = ["anyone", "reviewer", "lead"]
STRICT = {
    *("default-src 'self'", "base-uri 'none'", "form-action 'self'"),
    *("frame-ancestors 'none'", "object-src 'none'"),
}
SEALED = {
    *("sandbox", "default-src 'none'"),
    *("style-src 'unsafe-inline'", "img-src data:", "font-src data:"),
}
INLINE = "//script[not(@src)] | //style | //@style | //@*[starts-with(name(), 'on')]"
CSRF = "c" * 32


@pytest.fixture(scope="module")
def ids(django_db_setup, django_db_blocker, tmp_path_factory):
    with filled(tmp_path_factory.mktemp("filled"), django_db_blocker) as ids:
        yield ids


class Visitor:
    """Each request is undone, so that the next meets the same workspace."""

    def __init__(self, person=None):
        self.client = Client(enforce_csrf_checks=True, raise_request_exception=False)
        if person:
            self.client.force_login(person)
        self.cookies = {name: each.value for name, each in self.client.cookies.items()}

    def send(self, method, address, **headers):
        self.client.cookies.load(self.cookies | {"csrftoken": CSRF})
        with transaction.atomic():
            response = self.client.generic(method, address, headers=headers)
            transaction.set_rollback(True)
        return response


def routes(patterns, above=""):
    for each in patterns:
        if hasattr(each, "url_patterns"):
            yield from routes(each.url_patterns, above + str(each.pattern))
        else:
            yield above + str(each.pattern)


def pages(ids):
    return [(rule, fill_in(page, ids)) for rule, listed in PAGES.items() for page in listed]


def operations(ids):
    for scopes, listed in OPERATIONS.items():
        for method, path in listed:
            yield set(scopes.split()), method, fill_in(f"/api{path}", ids)


def unsafe(response):
    """What is wrong with a response's policy, or with a page under it."""
    policy = {part.strip() for part in response.get("Content-Security-Policy", "").split(";")}
    kind = response.get("Content-Type", "")
    if policy != (SEALED if kind.startswith("image/") else STRICT):
        yield f"the policy {policy}"
    if response.get("X-Content-Type-Options") != "nosniff":
        yield "no nosniff"
    if kind.startswith("text/html") and not response.streaming and response.content:
        page = lxml.html.fromstring(response.content)
        if page.xpath(INLINE):
            yield "inline script or style"
        if any(re.match(r"\w+:|//", url) for url in page.xpath("//@src | //link/@href")):
            yield "something from elsewhere"
        if page.xpath("//form[@method='post'][not(.//input[@name='csrfmiddlewaretoken'])]"):
            yield "a form without a CSRF token"


def test_every_page_has_a_rule(ids):
    ruled = {resolve(address.partition("?")[0]).route.lstrip("^") for _, address in pages(ids)}

    assert {route.lstrip("^") for route in routes(get_resolver().url_patterns)} == ruled


def test_every_operation_has_a_rule(ids, client):
    def shape(path):
        return re.sub(r"\{\w+\}", "{}", path.partition("?")[0])

    paths = client.get("/api/openapi.json").json()["paths"]
    offered = {(method.upper(), shape(path)) for path in paths for method in paths[path]}
    ruled = {(m, shape(f"/api{path}")) for listed in OPERATIONS.values() for m, path in listed}

    assert offered == ruled


@pytest.mark.parametrize("who", RANKS)
def test_pages_admit_whom_their_rules_name_under_a_strict_policy(ids, who):
    visitor, faults = Visitor(ids.get(who)), []
    for rule, address in pages(ids):
        rank, _, condition = rule.partition(", ")
        for method in ("GET", "POST"):
            response = visitor.send(method, address, X_CSRFToken=CSRF)
            status, to = response.status_code, response.get("Location", "")
            if RANKS.index(who) < RANKS.index(rank):
                is_right = (
                    to.startswith("/accounts/login/?next=") if who == "anyone" else status == 403
                )
            elif condition == "if switched on" or (condition == "their own" and who == "lead"):
                is_right = status == 404
            elif condition == "by POST" and method == "GET":
                is_right = status == 405
            elif method == "GET":
                is_right = status in (200, 302) and "/login/?next" not in to
            else:  # The form is empty, so it may be refused for that.
                is_right = status in (200, 302, 400, 404, 405, 409) and "/login/?next" not in to
            faults += [f"{method} {address}: {status} {to}"] * (not is_right)
            faults += [f"{method} {address}: {fault}" for fault in unsafe(response)]

    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("headers", [{}, {"X_CSRFToken": CSRF, "Origin": "https://other.invalid"}])
def test_no_page_takes_a_request_from_another_site(ids, headers):
    lead = Visitor(ids["lead"])

    taken = [
        address
        for _, address in pages(ids)
        if not address.startswith("/api/")
        and lead.send("POST", address, **headers).status_code != 403
    ]

    assert taken == []


def test_operations_take_a_token_with_their_scope_and_never_a_cookie(ids):
    def bearer(person, scopes):
        return f"Bearer {tokens.create(ids[person], 'test', list(scopes), by='test')[1]}"

    signed_in, script, faults = Visitor(ids["lead"]), Visitor(), []
    reviewer = bearer("reviewer", ["review"])
    only = {scope: bearer("lead", [scope]) for scope in Scope.values}
    for scopes, method, address in operations(ids):
        is_own = scopes == {"review"}
        tries = [("a stranger", script, "", {401}), ("a cookie", signed_in, "", {401})]
        let_in = {200} if method == "GET" else {200, 201, 202, 204, 400, 409, 422}
        tries.append(("a reviewer", script, reviewer, let_in if "review" in scopes else {403}))
        for scope, secret in only.items():
            wanted = let_in | ({404} if is_own else set()) if scope in scopes else {403}
            tries.append((f"a lead with {scope}", script, secret, wanted))
        for who, visitor, secret, wanted in tries:
            response = visitor.send(method, address, Authorization=secret, X_CSRFToken=CSRF)
            if response.status_code not in wanted:
                faults.append(f"{method} {address} by {who}: {response.status_code}")
            faults += [f"{method} {address}: {fault}" for fault in unsafe(response)]

    assert not faults, "\n".join(faults)
