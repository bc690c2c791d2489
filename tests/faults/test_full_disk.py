"""The workspace is on a small tmpfs that the test fills. Mounting one takes root."""

import errno
import subprocess
from contextlib import contextmanager

import lxml.html
import pytest
from playwright.sync_api import expect

from tests.faults.crowd import IMPORTED, Crowd, inside, lines, questions
from tests.model_server import ModelServer
from tests.workspaces import Workspace, eventually, review_fields

MEGABYTES = 200
FULL = "The disk is full"


@pytest.fixture
def crowd(tmp_path):
    workspace = Workspace(tmp_path, DATABASE_URL="")
    workspace.home.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={MEGABYTES}m", "tmpfs", workspace.home]
    subprocess.run(mount, check=True)
    try:
        with ModelServer(lambda call: "yes", delay=0.2) as models:
            crowd = Crowd(workspace, models.url, reviewers=3, cases=300, pause=0.2)
            workspace.start()
            yield crowd
    finally:
        workspace.kill()
        subprocess.run(["umount", "--lazy", workspace.home], check=True)


@contextmanager
def full_disk(workspace, *, spare=0):
    assert workspace.home.is_mount()
    ballast = workspace.home / "ballast"
    with ballast.open("wb", buffering=0) as file, pytest.raises(OSError) as refused:
        for _ in range(MEGABYTES + 2):
            file.write(bytes(2**20))
    assert refused.value.errno == errno.ENOSPC
    with ballast.open("r+b") as file:
        file.truncate(max(0, ballast.stat().st_size - spare))
    try:
        yield
    finally:
        ballast.unlink()


def test_a_disk_that_fills_amid_work_loses_nothing_and_every_job_finishes(crowd):
    with crowd.at_work():
        for spare in (0, 300_000, 0):
            saved, refused = len(crowd.ratings), crowd.errors[503]
            eventually(lambda saved=saved: len(crowd.ratings) > saved + 20 and crowd.runs)
            with full_disk(crowd.workspace, spare=spare):
                eventually(lambda refused=refused: crowd.errors[503] > refused + 5, 120)

    figures = crowd.check()

    print(figures)
    assert figures["failed requests"].keys() == {503}


def test_without_a_script_the_page_says_why_and_keeps_the_answer(crowd):
    with crowd.browser("reviewer0") as http:
        page = http.get("/review/")
        with full_disk(crowd.workspace):
            saved = 0
            while page.is_success:  # The database's log has some room of its own.
                fields = review_fields(page, 3) | {"comment": f'"<b>\n{saved}'}
                page, saved = http.post("/review/", data=fields), saved + 1
        assert page.status_code == 503
        assert FULL in page.text
        [form] = lxml.html.fromstring(page.content).forms

        assert review_fields(http.post(form.action, data=dict(form.fields)))

    ratings = inside(crowd.workspace, "stock")["ratings"]
    assert sorted(ratings) == sorted(["reviewer0", f'"<b>\n{n}', [3] * 5] for n in range(saved))


def test_the_review_page_says_why_and_saves_by_itself_once_there_is_room(crowd, browser):
    with browser.new_context(base_url=crowd.workspace.url) as context:
        cookie = {"name": "evalhub_session", "value": crowd.sessions["reviewer0"]}
        context.add_cookies([cookie | {"url": crowd.workspace.url}])
        page, given = context.new_page(), 0
        page.goto("/review/", wait_until="networkidle")
        with full_disk(crowd.workspace):
            while FULL not in page.inner_text("#trouble"):
                page.wait_for_selector("form[data-review]")
                page.keyboard.type("33333\n")
                given += 1
                expect(page.locator("#status")).not_to_have_text("Saving…", timeout=60_000)
            expect(page.locator("#trouble")).to_contain_text("One answer is kept in this browser")

        expect(page.locator("#status")).to_have_text("✓ Saved", timeout=60_000)

    assert inside(crowd.workspace, "stock")["ratings"] == [["reviewer0", "", [3] * 5]] * given


def test_imports_say_why_and_store_nothing_until_there_is_room(crowd):
    workspace = crowd.workspace
    rows = [row | {"model": "round", "output": "yes " * 4000} for row in questions(IMPORTED, "q")]
    command = ("import", "outputs", workspace.write("more.jsonl", rows), "--study", "round")

    with full_disk(workspace, spare=200_000), crowd.script() as http:
        said = workspace.run(*command, status=2).stderr
        answer = http.post("/api/import/outputs?study=round", content=lines(rows))

    assert FULL in said and "Traceback" not in said
    assert answer.status_code == 503 and FULL in answer.json()["error"]
    assert inside(workspace, "stock")["imports"] == {}
    workspace.run(*command)
    assert inside(workspace, "stock")["imports"] == {"round": [IMPORTED] * 3}
