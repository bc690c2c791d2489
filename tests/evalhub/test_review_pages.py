"""The review page as a browser without JavaScript uses it."""

import re

import lxml.html
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.audit.rulings import rule
from annotation.studies.lifecycle import configure, set_state
from annotation.studies.models import Assignment, Study
from scoring.formats.rubrics import rubric_from_yaml
from scoring.ratings.models import Rating
from scoring.ratings.rubrics import inferred_spec, save_rubric
from scoring.runs.models import Output
from tests.making import DIMENSIONS, grid, import_outputs, import_scores
from tests.planted import planted
from tests.workspaces import PASSWORD

SCORES = {f"d{place}": "2" for place in range(5)}


@pytest.fixture
def ann(person, signed_in):
    return signed_in(person("ann"))


def form_of(response):
    forms = lxml.html.fromstring(response.content).xpath("//form[@data-review]")
    return forms[0] if forms else None


def hidden(response):
    return {
        field.name: field.value for field in form_of(response).xpath(".//input[@type='hidden']")
    }


def test_the_answer_to_a_save_is_the_next_item_and_a_repeat_changes_nothing(ann):
    import_outputs(grid(1))
    first = hidden(ann.get("/review/"))
    assert hidden(ann.get("/review/"))["token"] == first["token"]

    second, repeated = (ann.post("/review/", first | SCORES) for _ in range(2))

    assert hidden(second)["token"] == hidden(repeated)["token"] != first["token"]
    assert (Rating.objects.count(), "✓ Saved" in second.text) == (1, True)
    last = ann.post("/review/", hidden(second) | SCORES)
    assert (form_of(last), "All done" in last.text) == (None, True)


def test_zero_is_a_score_and_cant_tell_is_none(ann):
    import_outputs(grid(1), rubric=save_rubric(inferred_spec("r", ["Tone", "Wit"], [0, 1, 2])))
    page = ann.get("/review/")
    assert form_of(page).xpath(".//input[@type='radio']/@value") == ["0", "1", "2"] * 2

    ann.post("/review/", hidden(page) | {"d0": "0", "unsure1": "on"})

    assert Rating.objects.get().scores == [0, None]
    correction = form_of(ann.get("/review/undo/", follow=True))
    assert (correction.fields["d0"], correction.fields["unsure1"]) == ("0", "on")


@pytest.mark.parametrize("score", ["", "4", "2.5", "two"])
def test_an_incomplete_answer_comes_back_with_what_was_entered(ann, score):
    import_outputs(grid(1))

    page = ann.post(
        "/review/", hidden(ann.get("/review/")) | SCORES | {"d3": score, "comment": "Hm"}
    )

    assert (page.status_code, Rating.objects.count()) == (422, 0)
    assert "Visual plausibility needs a score" in page.text
    assert (form_of(page).fields["d0"], form_of(page).fields["comment"]) == ("2", "Hm")


def test_another_persons_token_saves_and_shows_nothing(ann, person, signed_in):
    import_outputs(grid(1))
    fields, bob = hidden(ann.get("/review/")), signed_in(person("bob"))

    assert bob.post("/review/", fields | SCORES).status_code == 422
    assert bob.get(f"/review/{fields['token']}/drawing/0").status_code == 404
    assert not Rating.objects.exists()


def test_an_answer_posted_after_the_sign_in_expired_is_saved_on_signing_in(ann):
    import_outputs(grid(1))
    fields = hidden(ann.get("/review/"))
    ann.session.delete()

    sign_in = ann.post("/review/", fields | SCORES).url
    ann.post(sign_in, {"username": "ann", "password": PASSWORD}, follow=True)

    assert Rating.objects.get().scores == [2] * 5


def test_an_answer_with_a_stale_csrf_token_is_offered_again(person, signed_in):
    import_outputs(grid(1))
    ann = signed_in(person("ann"), enforce_csrf_checks=True)
    stale = hidden(ann.get("/review/")) | SCORES | {"csrfmiddlewaretoken": "x" * 32}

    page = ann.post("/review/", stale)
    assert (page.status_code, Rating.objects.count()) == (403, 0)
    ann.post("/review/", dict(form_of(page).form_values()))

    assert Rating.objects.count() == 1


def test_a_save_with_its_next_item_takes_as_many_queries_at_any_size(ann):
    counts = []
    for cases in (3, 200):
        import_outputs(grid(cases))
        page = ann.post("/review/", hidden(ann.get("/review/")) | SCORES)
        with CaptureQueriesContext(connection) as queries:
            ann.post("/review/", hidden(page) | SCORES)
        counts.append(sum(not re.search("SAVEPOINT|advisory", query["sql"]) for query in queries))

    assert counts[0] == counts[1] <= 25


def test_a_text_case_is_shown_as_masked_text(ann):
    import_outputs(
        [
            {
                "case": "c",
                "prompt": "Hi?",
                "model": "zorblax-2",
                "kind": "text",
                "output": "<b>I am Zorblax-2\0",
            }
        ]
    )

    [shown] = form_of(ann.get("/review/")).xpath(".//pre")

    assert shown.text == "<b>I am [model]\ufffd"


@pytest.mark.parametrize("kind", ["ratings", "votes"])
def test_no_byte_that_a_reviewer_receives_names_a_model_a_case_or_a_score(ann, kind):
    models = ["zorblax-2", "quuxinator-9"]
    expect = {"basis": "Better than Zorblax-2?", "reference": planted(models[0])}
    rows = [
        {
            "case": "secretcase",
            "prompt": "Draw.",
            "model": model,
            "output": planted(model),
            "expect": expect,
            "item": f"secretitem{n}",
        }
        for n, model in enumerate(models)
    ]
    study = import_outputs(rows, "Trying zorblax-2", kind=kind)
    if kind == "ratings":
        import_scores(study, "secretjudge", {("secretcase", model): 3 for model in models})
    received = []

    def fetch(response):
        received.append(response.serialize())
        for address in set(re.findall(r'(?:src|href)=\\?"(/[^"\\]+)', response.text)) - {"/"}:
            part = ann.get(address, follow=True)
            assert part.status_code == 200, address
            received.append(part.serialize_headers() + part.getvalue())
            if "/drawing/" in address:
                assert part["Content-Security-Policy"].startswith("sandbox;")
                assert part["X-Content-Type-Options"] == "nosniff"
                assert not re.search(rb"<script|\son\w+=|ETag|Last-Modified", received[-1])
        return response

    fetch(ann.post("/review/", {"person": "ann"}, HTTP_ACCEPT="application/json"))
    page = fetch(ann.get("/review/"))
    while form_of(page) is not None:
        page = fetch(ann.post("/review/", hidden(page) | SCORES | {"winner": "a"}))
    fetch(ann.get("/review/mine/"))

    everything = b"".join(received).lower()
    assert everything.count(b"image/svg+xml") > 6
    hashes = [
        value[:12] for row in Output.objects.values_list("key", "case__hash") for value in row
    ]
    for secret in ["zorblax", "quuxinator", "secret", *hashes]:
        assert secret.encode() not in everything


def test_each_assignment_has_an_address_of_its_own(ann, person, signed_in):
    import_outputs(grid(1, ["alpha-1"]), overlap=2)
    pages = [client.get("/review/") for client in (ann, signed_in(person("bob")))]

    assert len({form_of(page).xpath(".//img[@data-drawing]/@src")[0] for page in pages}) == 2
    assert Assignment.objects.values("slot").distinct().count() == 1


def test_a_rubric_is_edited_in_the_browser_into_a_new_version_and_written_as_yaml(as_lead):
    study = import_outputs(grid(1))
    address = f"/rubrics/{study.rubric.pk}/"

    def submit(page, button, **changes):
        fields = {}
        for name, value in (
            lxml.html.fromstring(page.content).xpath("//main//form")[0].form_values()
        ):
            fields.setdefault(name, []).append(value)
        return as_lead.post(address, fields | changes | {button: "4"})

    page = submit(submit(as_lead.get(address), "remove_dimension"), "remove_level")
    assert "Another level has the score 0" in submit(page, "save", score=["0", "0"]).text
    submit(page, "save", score=["0", "1"], threshold="0.7")

    newest = type(study.rubric).objects.get(number=2)
    spec = rubric_from_yaml(as_lead.get(f"/rubrics/{newest.pk}/yaml").getvalue())
    assert (spec.scale, spec.threshold) == ((0, 1), 0.7)
    assert [dimension.name for dimension in spec.dimensions] == list(DIMENSIONS[:4])
    study.refresh_from_db()
    assert study.rubric.spec.scale == (1, 2, 3)


def test_training_on_a_text_shows_it_beside_the_leads_answer(ann):
    pilot = import_outputs([grid(1)[0] | {"kind": "text", "output": "Paris, surely."}], "pilot")
    rule(pilot.population.items.get(), [2, 2, 2, 3, 3], note="", gold=True, examples=[], by="lee")
    set_state(pilot, Study.State.CLOSED)
    configure(
        import_outputs(grid(2, first=1)), overlap=1, reviewers=[], gold_percent=0, training_items=1
    )

    page = ann.post("/review/", hidden(ann.get("/review/")) | SCORES, follow=True).text

    assert "matched the lead on 3 of 5" in page
    assert ("Paris, surely." in page, "Draw sun 0." in page, "<img" in page) == (True, True, False)
