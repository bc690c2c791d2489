import json
import os

import lxml.html
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evalhub.clock import see_to_chores
from evalhub.demo import sets as demo
from scoring.evalsets import results, versions
from scoring.jobs import running
from scoring.jobs.models import Job
from tests.making_sets import add, answer, case, contents, draft, logged, published

TABS = ("", "cases/", "coverage/", "health/", "regressions/")
LOG = [
    {"messages": [{"role": "user", "content": text}], "reply": "Done.", "scenario": scenario}
    for text, scenario in [
        *((f"Where is my order {10_000 + n}?", "orders") for n in range(30)),
        ("Write to ada@example.com about E-123456.", "mail"),
        ("I am Ada Lovelace.", "mail"),
    ]
]


@pytest.fixture(autouse=True)
def uploads(settings, tmp_path):
    settings.WORKSPACE = tmp_path
    return tmp_path / "uploads"


def page(response):
    return lxml.html.fromstring(response.content)


def heading(response):
    return page(response).findtext(".//h1")


def press(client, response, label, **typed):
    """Submit the form of the button with this label, as a browser would."""
    [button] = page(response).xpath("//button[normalize-space(text()) = $label]", label=label)
    form, here = next(button.iterancestors("form")), response.wsgi_request.get_full_path()
    data = {}
    for name, value in form.form_values():
        data.setdefault(name, []).append(value)
    data |= {button.get("name"): button.get("value", "")} if button.get("name") else {}
    send = client.post if form.method == "POST" else client.get
    return send(form.action or here, data | typed, follow=True, headers={"Referer": here})


def upload(client, rows=LOG):
    file = SimpleUploadedFile("log.jsonl", "\n".join(map(json.dumps, rows)).encode())
    return press(client, client.get("/sets/collect/"), "Upload", file=file)


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_log_is_previewed_masked_deleted_and_then_accepted(as_lead, uploads):
    preview = press(as_lead, upload(as_lead), "Preview", patterns=r"staff=E-\d{6}")

    assert heading(preview) == "3 cases from 32 rows: 2 values masked, 29 duplicates merged"
    stored = on_disk(uploads) + preview.content + json.dumps(Job.objects.get().result).encode()
    assert b"ada@example" not in stored
    assert not versions.with_sizes()
    press(as_lead, preview, "Accept all but the ticked", set_name="qa", leave_out=32)
    prompts = sorted(row["prompt"][:17] for row in contents(draft()).values())
    assert prompts == ["Where is my order", "Write to [EMAIL] "]
    assert on_disk(uploads) == b""


def test_a_later_log_does_not_add_a_frequent_request_again(as_lead):
    for rows in (LOG[:1], LOG[1:2]):
        preview = press(as_lead, upload(as_lead, rows), "Preview")
        press(as_lead, preview, "Accept all but the ticked", set_name="qa")
    assert len(contents(draft())) == 1


def test_a_wrong_mapping_can_be_corrected_and_a_forgotten_log_is_swept(as_lead, uploads):
    refused = press(as_lead, upload(as_lead), "Preview", basis="nowhere")
    assert "Check the mapping" in refused.text
    form = as_lead.get(page(refused).xpath("//a[text() = 'Correct the mapping']/@href")[0])
    assert page(form).xpath("//input[@name = 'basis']/@value") == ["nowhere"]
    os.utime(next(uploads.glob("*/*")), (0, 0))
    see_to_chores()
    assert on_disk(uploads) == b""


def test_a_benchmarks_file_becomes_checked_cases(as_lead):
    rows = [{"question": f"{n} + 1?", "answer": f"Add one.\n#### {n + 1}"} for n in range(3)]
    preview = press(as_lead, upload(as_lead, rows), "Preview")
    press(as_lead, preview, "Accept all but the ticked", set_name="qa")
    assert [row["expect"] for row in contents(draft()).values()] == [
        {"number": n} for n in (1, 2, 3)
    ]


def test_the_second_lead_to_save_sees_both_texts_and_can_save_again(as_lead, person, signed_in):
    address = f"/sets/cases/{published('a').members.get().pk}/"
    kim = signed_in(person("kim", "lead"))
    mine, theirs = as_lead.get(address), kim.get(address)
    press(kim, theirs, "Save in the draft", prompt="Kim's text")

    conflict = press(as_lead, mine, "Save in the draft", prompt="Lee's text")

    assert conflict.status_code == 409
    assert {"Kim's text", "Lee's text"} <= {text.strip() for text in page(conflict).itertext()}
    assert contents(draft())["a"]["prompt"] == "Kim's text"
    press(as_lead, conflict, "Save in the draft", prompt="Both")
    assert contents(draft())["a"]["prompt"] == "Both"


def test_bulk_edits_reach_the_ticked_cases_or_all_that_match(as_lead):
    version = published("a:1", *(case(f"c{n}", topic="x") for n in range(60)))
    at = f"/sets/{version.eval_set_id}/cases/"
    listing = as_lead.get(at)
    first = page(listing).xpath("//input[@name = 'pick']/@value")[0]
    press(as_lead, listing, "Tag", pick=first, new_tag="<b>=y")
    matching = as_lead.get(at, {"tag": "topic=x"})
    assert heading(matching) == "60 cases match"
    assert "Retired 60 cases" in press(as_lead, matching, "Retire", all="on").text
    assert {name: row["tags"] for name, row in contents(draft()).items()} == {"a:1": {"<b>": "y"}}
    assert "changed after you opened it" in press(as_lead, listing, "Retire", all="on").text


def test_a_set_is_generated_filled_published_rotated_and_moved_by_buttons(as_lead):
    at = press(
        as_lead, as_lead.get("/sets/"), "Generate", name="qa", count=3, seed=1
    ).wsgi_request.path
    thin = as_lead.get(f"{at}coverage/")
    assert heading(thin) == "3 of 3 cells have under 20 cases"
    cell = [value for name, value in page(thin).forms[-1].form_values() if name == "tag"]
    as_lead.post(f"{at}coverage/fill", {"tag": cell})
    assert heading(as_lead.get(f"{at}coverage/")) == "2 of 3 cells have under 20 cases"
    overview = press(as_lead, as_lead.get(at), "Publish v1")
    archive = press(as_lead, overview, "Files for git", private="on")
    file = SimpleUploadedFile("qa.zip", b"".join(archive.streaming_content))
    press(as_lead, as_lead.get("/sets/"), "Import", file=file, set_name="copy")
    assert versions.find_version("copy").hash == versions.find_version("qa").hash
    assert [by for by, _ in logged("released private cases")] == ["lee"]
    rotated = press(as_lead, as_lead.get(f"{at}health/"), "Draft next quarter’s version", bridge=50)
    assert "50% of its generated cases stayed as a bridge" in rotated.text


def test_many_outputs_are_read_by_a_job(as_lead, monkeypatch):
    monkeypatch.setattr(results, "QUICK_OUTPUTS", 1)
    at = f"/sets/{published('a').eval_set_id}/health/"
    for model in ("m1", "m2"):
        answer(model, {"a": ["yes"]})
    assert "Reading every output" in as_lead.get(at).text
    running.run_waiting()
    assert "1 of 1 case no longer tell" in as_lead.get(at).text


def test_the_demo_shows_a_leak_a_fixed_regression_and_a_rotation(as_lead, person, signed_in):
    demo.fill()
    text, scenes = (f"/sets/{versions.find_set(name).pk}/" for name in (demo.TEXT, demo.SCENES))
    assert heading(as_lead.get(f"{text}health/")).startswith("sim-leaky does better on public")
    assert heading(as_lead.get(f"{text}regressions/")).startswith("sim-large now passes")
    reviewer = signed_in(person("ann"))
    for address in (at + tab for at in (text, scenes) for tab in TABS):
        assert (as_lead.get(address).status_code, reviewer.get(address).status_code) == (200, 403)


def test_pages_take_as_many_queries_for_many_cases_as_for_few(as_lead):
    def queries(at):
        with CaptureQueriesContext(connection) as made:
            assert {as_lead.get(at + tab).status_code for tab in TABS} == {200}
        return len(made)

    counts = []
    for name, size in (("few", 2), ("many", 60)):
        rows = (case(f"c{n}", regression=[{"check": "exact"}], task=f"t{n}") for n in range(size))
        counts.append(queries(f"/sets/{add(*rows, to=name).eval_set_id}/"))
    assert counts[0] == counts[1]
