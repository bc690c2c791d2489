"""The whole loop in a browser, from an empty workspace to version 2 of a set."""

import csv
import re

from playwright.sync_api import expect

from tests.making import DIMENSIONS
from tests.workspaces import PASSWORD


def join(page, link, name):
    page.goto(link)
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Continue").click()


def upload(page, kind, path, **fields):
    page.goto(f"/import/?what={kind}")
    page.get_by_label("File", exact=True).set_input_files(path)
    page.get_by_role("button", name="Preview").click()
    for name, value in fields.items():
        page.locator(f"[name={name}]").fill(value)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("heading", name="Imported")).to_be_visible()


def review_all(page, level_of):
    """`level_of` is given the blinded drawing, which is all that a reviewer has."""
    page.goto("/review/")
    page.wait_for_load_state("networkidle")
    while True:
        page.locator("img[data-drawing], #desk .empty h2").wait_for()
        if not page.locator("img[data-drawing]").count():
            return expect(page.locator("#status")).to_have_text("✓ Saved")
        drawing = page.request.get(page.locator("img[data-drawing]").get_attribute("src")).text()
        page.keyboard.type(str(level_of(drawing)) * len(DIMENSIONS) + "\n")


def walk(workspace, new_page, outputs, *, cases, level_of, look=lambda page, name: None):
    """Gives the lead's page, on the published set."""
    lead, reviewer = new_page(workspace), new_page(workspace)
    join(lead, workspace.start(), "lee")
    look(lead, "home")
    lead.goto("/people/")
    lead.get_by_role("button", name="Invite a reviewer").click()
    join(reviewer, lead.locator("input[readonly]").input_value(), "ann")
    expect(reviewer.get_by_role("heading", name="Nothing to review yet")).to_be_visible()

    upload(lead, "cases", outputs, name="drawings")
    lead.get_by_role("link", name="Open the set").click()
    lead.get_by_role("button", name="Publish v1").click()
    upload(lead, "outputs", outputs, name="First look", cases=str(cases))
    lead.get_by_role("link", name="Open the study").click()
    look(lead, "study")
    for page in (reviewer, lead):
        review_all(page, level_of)
    expect(lead.get_by_role("heading", name="All done")).to_be_visible()

    judged = workspace.folder / "judge.csv"
    with judged.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["item", "rater", "rater_kind", "dimension", "score"])
        for row in workspace.export("outputs"):
            score = max(2, level_of(row["output"]))  # A lenient judge.
            table.writerows([row["item"], "eye", "judge", name, score] for name in DIMENSIONS)
    upload(lead, "ratings", judged, name="First look")
    lead.get_by_role("link", name="Open the audit").click()
    expect(lead.get_by_role("heading", level=1)).to_contain_text("“eye”")
    expect(lead.locator(".verdicts tbody tr").first).to_contain_text(re.compile(r"1\.00"))
    expect(lead.get_by_role("heading", name="People said 1, the judge said 2")).to_be_visible()
    expect(lead.locator(".gallery img").first).to_be_visible()
    look(lead, "audit")

    lead.goto("/failures/")
    look(lead, "failures")
    for key, said in [("p", "promoted"), ("u", "put back"), ("p", "promoted")]:
        lead.wait_for_load_state()
        lead.keyboard.press(key)
        expect(lead.locator(".notice")).to_contain_text(said)
    lead.wait_for_load_state()
    lead.keyboard.type("dNot the model's fault\n")
    expect(lead.locator(".notice")).to_contain_text("dismissed")
    lead.wait_for_load_state()
    lead.keyboard.press("e")
    lead.get_by_label("Prompt").fill("Draw it again, whole.")
    lead.get_by_role("button", name="Promote with these edits").click()
    expect(lead.locator(".notice")).to_contain_text("promoted")
    lead.wait_for_load_state()
    lead.keyboard.type("ap")
    expect(lead.get_by_role("heading", name="No failure waits")).to_be_visible()
    lead.get_by_role("link", name="See the changes").click()
    look(lead, "draft")
    lead.get_by_role("button", name="Publish v2").click()
    expect(lead.locator(".notice").first).to_contain_text("Published drawings@2")
    return lead
