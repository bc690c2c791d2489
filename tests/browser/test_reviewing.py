"""No rating is lost or doubled, whatever happens between the keys and the database."""

import itertools
import json

import pytest
from playwright.sync_api import expect

from tests.making import grid
from tests.workspaces import PASSWORD, Workspace, eventually

NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("reviewing"))
    workspace.run(
        "import", "outputs", workspace.write("o.jsonl", grid(40)), "--study", "s", "--overlap", 1
    )
    workspace.add_people(15)
    workspace.start()
    yield workspace
    workspace.kill()


class Desk:
    def __init__(self, workspace, new_page, name=None):
        self.workspace, self.name = workspace, name or f"reviewer{next(NUMBERS)}"
        self.page = new_page(workspace, self.name)
        self.open(self.page)

    def open(self, page):
        """Wait until the next item has been loaded ahead."""
        with page.expect_response(lambda response: response.request.method == "POST"):
            page.goto("/review/")
        page.wait_for_load_state("networkidle")

    @property
    def shown(self):
        return self.page.locator("img[data-drawing]").get_attribute("src")

    def press(self, *keys, page=None):
        for key in keys:
            (page or self.page).keyboard.press(key)

    def saved(self):
        expect(self.page.locator("#status")).to_have_text("✓ Saved")

    def stored(self):
        """Every revision: its scores, whether it is current, its flag and its comment."""
        return json.loads(
            self.workspace.python(
                "import json; from scoring.ratings.models import Rating\n"
                f"mine = Rating.objects.filter(rater__name={self.name!r}).order_by('pk')\n"
                "rows = mine.values_list('scores', 'current', 'flagged', 'comment')\n"
                "print(json.dumps(list(rows)))"
            )
        )

    def scores(self):
        return [scores for scores, current, *_ in self.stored() if current]


@pytest.fixture
def desk(workspace, new_page):
    return Desk(workspace, new_page)


def test_six_keys_rate_an_item_and_a_second_enter_does_nothing(desk):
    first = desk.shown

    desk.press(*"12321", "Enter", "Enter")

    assert desk.shown != first
    desk.saved()
    assert desk.scores() == [[1, 2, 3, 2, 1]]
    expect(desk.page.locator("#progress")).to_contain_text("1 of")
    assert desk.page.locator("form[data-review], img[data-drawing]").count() == 2


def test_keys_work_on_azerty_and_the_number_pad_and_are_quiet_in_a_comment(desk):
    for key, code in [("&", "Digit1"), ("é", "Digit2"), ("PageDown", "Numpad3"), ("1", "Numpad1")]:
        desk.page.dispatch_event("body", "keydown", {"key": key, "code": code})
    desk.press("x", "f")
    desk.page.keyboard.type("3 suns\nus")
    desk.press("Escape", "Enter")

    desk.saved()
    assert desk.stored() == [[[1, 2, 3, 1, None], True, True, "3 suns\nus"]]


def test_undo_corrects_the_last_rating_and_keeps_the_work_on_the_next(desk):
    first = desk.shown
    desk.press(*"11111", "Enter", "3")
    second = desk.shown

    desk.press("u")
    assert desk.shown == first
    desk.press("2", "Enter")
    assert desk.shown == second
    desk.press(*"3333", "Enter")

    desk.saved()
    assert [row[:2] for row in desk.stored()] == [
        [[1] * 5, False],
        [[2, 1, 1, 1, 1], True],
        [[3] * 5, True],
    ]


def test_a_skip_saves_nothing_and_an_earlier_rating_is_corrected_from_the_list(desk):
    skipped = desk.shown
    desk.press("s")
    assert desk.shown != skipped
    desk.press("u")
    assert desk.shown == skipped
    desk.press("s")
    desk.press(*"11111", "Enter")
    desk.saved()

    desk.page.get_by_role("link", name="My ratings").click()
    desk.page.get_by_role("link", name="Correct this answer").click()
    desk.page.wait_for_load_state("networkidle")
    desk.press("3", "Enter")

    expect(desk.page.locator("figcaption")).to_contain_text("3 · 1 · 1 · 1 · 1")


def test_two_tabs_a_reload_and_the_back_button_make_one_rating(desk):
    other = desk.page.context.new_page()
    desk.open(other)
    desk.press(*"22222", "Enter")
    desk.saved()
    following = desk.shown

    desk.press(*"22222", "Enter", page=other)
    expect(other.locator("#status")).to_have_text("✓ Saved")
    desk.page.reload()
    desk.page.goto("/review/mine/")
    desk.page.go_back()

    assert (desk.shown, len(desk.stored())) == (following, 1)


def test_without_a_connection_answers_wait_in_the_browser_even_if_the_tab_is_closed(desk):
    context = desk.page.context
    context.set_offline(True)
    desk.press(*"11111", "Enter", *"22222", "Enter")
    expect(desk.page.locator("#trouble")).to_contain_text("2 answers are kept in this browser")
    expect(desk.page.locator("#status")).to_have_text("Not saved yet")
    desk.page.close()

    context.set_offline(False)
    desk.page = context.new_page()
    desk.page.goto("/review/")

    desk.saved()
    assert desk.scores() == [[1] * 5, [2] * 5]


def test_an_acknowledgement_that_is_lost_does_not_double_the_rating(desk):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    desk.page.route("**/review/", lose_the_reply, times=1)
    desk.press(*"33333", "Enter")

    desk.saved()
    assert len(desk.stored()) == 1


def test_an_answer_outlives_an_expired_sign_in(desk):
    desk.page.context.clear_cookies(name="evalhub_session")
    desk.press(*"12312", "Enter")

    desk.page.get_by_role("link", name="Sign in again").click()
    desk.page.get_by_label("Username").fill(desk.name)
    desk.page.get_by_label("Password").fill(PASSWORD)
    desk.press("Enter")

    desk.saved()
    assert desk.scores() == [[1, 2, 3, 1, 2]]


def test_an_answer_outlives_a_killed_server(desk, workspace):
    workspace.kill()
    desk.press(*"32132", "Enter")
    expect(desk.page.locator("#status")).to_have_text("Not saved yet")

    workspace.start()

    desk.saved()
    assert desk.scores() == [[3, 2, 1, 3, 2]]


def test_the_drawing_zooms_and_the_keys_are_explained(desk):
    drawing = desk.page.locator("img[data-drawing]")
    before = drawing.bounding_box()["width"]

    desk.press("z", "b", "?")

    assert drawing.bounding_box()["width"] > 2 * before
    expect(desk.page.locator("#desk")).to_have_attribute("data-backdrop", "checks")
    expect(desk.page.get_by_role("dialog")).to_be_visible()


def test_the_page_works_without_javascript(workspace, new_page):
    page = new_page(workspace, f"reviewer{next(NUMBERS)}", java_script_enabled=False)
    page.goto("/review/")

    for level in page.get_by_role("radio", name="Basically satisfied").all():
        level.check()
    page.get_by_role("button", name="Save and next").click()

    expect(page.locator("#status")).to_have_text("✓ Saved")


def test_one_key_votes_side_by_side_for_the_drawing_on_that_side(tmp_path, new_page):
    workspace = Workspace(tmp_path)
    try:
        outputs = workspace.write("o.jsonl", grid(6))
        workspace.run("import", "outputs", outputs, "--study", "s", "--side-by-side")
        [name] = workspace.add_people(1)
        workspace.start()
        page = new_page(workspace, name)
        page.goto("/review/")
        page.wait_for_load_state("networkidle")
        for _ in range(6):
            left = page.locator("img[data-drawing]").get_attribute("src")
            is_beta = 'r="11"' in page.request.get(left).text()
            page.wait_for_timeout(250)  # Any sooner, a key counts as the last one's double.
            page.keyboard.press("ArrowLeft" if is_beta else "ArrowRight")
        expect(page.get_by_role("heading", name="All done")).to_be_visible()

        votes = eventually(lambda: workspace.export("votes"))
        assert [vote[f"model_{vote['winner']}"] for vote in votes] == ["beta-2"] * 6
        assert workspace.json("rank", "--study", "s")["models"][0]["model"] == "beta-2"
    finally:
        workspace.kill()


def test_the_next_item_waits_unseen_and_out_of_reach(desk):
    waiting = desk.page.locator("form[hidden]")
    following = waiting.locator("img").get_attribute("src")
    with_it = desk.page.screenshot()

    assert not waiting.get_by_role("radio").count()
    assert desk.page.locator("form[data-review], img[data-drawing]").count() == 2
    waiting.evaluate("form => form.remove()")
    assert desk.page.screenshot() == with_it
    desk.press(*"12321", "Enter")
    assert desk.shown == following


def test_a_waiting_answer_is_sent_when_only_skipped_items_are_left(tmp_path, new_page):
    workspace = Workspace(tmp_path)
    try:
        workspace.run("import", "outputs", workspace.write("o.jsonl", grid(1)), "--study", "s")
        [name] = workspace.add_people(1)
        workspace.start()
        desk = Desk(workspace, new_page, name)
        desk.press("s", *"11111", "Enter")
        desk.saved()
        desk.page.route("/review/", lambda route: route.abort())
        desk.press("u", "3", "Enter")
        expect(desk.page.locator("#status")).to_have_text("Not saved yet")
        context = desk.page.context
        desk.page.close()

        desk.page = context.new_page()
        desk.page.goto("/review/")

        expect(desk.page.get_by_role("button", name="1 skipped item again")).to_be_visible()
        desk.saved()
        assert desk.scores() == [[3, 1, 1, 1, 1]]
    finally:
        workspace.kill()
