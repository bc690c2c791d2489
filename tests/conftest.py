import os
import shutil

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from tests.workspaces import PASSWORD, Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Needs Chromium on PATH: `apt install chromium`, or `brew install chromium`.")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS) as chromium,
    ):
        yield chromium


@pytest.fixture
def workspace(tmp_path):
    workspace = Workspace(tmp_path)
    yield workspace
    workspace.kill()


@pytest.fixture
def person(db):
    """Adds a person: `person("ann")`, `person("lee", "lead")`."""
    from evalhub.accounts.people import add_person

    return lambda name, role="reviewer": add_person(name, role, PASSWORD)


@pytest.fixture
def signed_in():
    """Gives a test client for a person."""
    from django.test import Client

    def sign_in(someone, **options):
        client = Client(**options)
        client.force_login(someone)
        return client

    return sign_in


@pytest.fixture
def lead(person):
    return person("lee", "lead")


@pytest.fixture
def as_lead(lead, signed_in):
    return signed_in(lead)
