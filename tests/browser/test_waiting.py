import time
from types import SimpleNamespace

from evalhub import assets

PAGE = (
    '<progress data-job="/job"></progress><a href="/slow">On</a><script src="/pages.js"></script>'
)


def test_a_job_that_ends_does_not_cancel_a_click_on_a_slow_link(new_page):
    page, clicked, answers = new_page(SimpleNamespace(url="http://127.0.0.1")), [], []

    def answer(route):
        match route.request.url.rpartition("/")[2]:
            case "pages.js":
                route.fulfill(path=assets.STATIC / "pages.js")
            case "job":
                answers.append(not clicked)
                route.fulfill(json={"active": not clicked, "progress": 0})
            case "slow":
                clicked.append(route)
            case _:
                route.fulfill(body=PAGE, content_type="text/html")

    page.route("**/*", answer)
    page.goto("/waiting")
    page.get_by_role("link").click(no_wait_after=True)
    deadline = time.monotonic() + 30
    while answers.count(False) < 2:
        assert time.monotonic() < deadline
        page.wait_for_timeout(50)
    clicked[0].fulfill(body="Arrived", content_type="text/html")

    page.wait_for_url("/slow")
    assert page.inner_text("body") == "Arrived"
