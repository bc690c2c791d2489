import pytest
from playwright.sync_api import expect

expect.set_options(timeout=30_000)


@pytest.fixture
def new_page(browser):
    """Opens a page in a profile of its own. A script's error or a broken policy fails the test."""
    contexts, errors = [], []

    def watch(page):
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda said: "Security Policy" in said.text and errors.append(said.text))

    def open_page(workspace, name=None, **options):
        options = {"viewport": {"width": 1280, "height": 800}} | options
        context = browser.new_context(base_url=workspace.url, **options)
        contexts.append(context)
        context.on("page", watch)
        if name:
            cookies = workspace.sign_in(name).cookies.items()
            context.add_cookies([{"name": k, "value": v, "url": workspace.url} for k, v in cookies])
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not errors
