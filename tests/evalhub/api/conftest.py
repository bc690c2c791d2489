import json

import pytest
from django.test import Client

from evalhub.api import tokens


class Script:
    """Calls the API as a script does: with a token, and with no cookie or CSRF token."""

    def __init__(self, secret):
        self.secret = secret
        self.client = Client(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"}
        )

    def send(self, method, path, body=None, status=200, **query):
        data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body)
        response = self.client.generic(
            method, f"/api{path}", data, "application/json", query_params=query
        )
        assert response.status_code == status, response.content
        is_json = response.get("Content-Type", "").partition(";")[0] == "application/json"
        return response.json() if is_json and response.content else response

    def get(self, path, **options):
        return self.send("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.send("POST", path, body, **options)

    def items(self, path, **options):
        return self.get(path, **options)["items"]

    def lines(self, path, **options):
        return list(map(json.loads, self.get(path, **options).getvalue().splitlines()))


@pytest.fixture
def script():
    return lambda who, *scopes: Script(tokens.create(who, "test", scopes, by="test")[1])


@pytest.fixture
def api(script, lead):
    return script(lead, "read", "write", "run", "release")
