"""Pages lead on to the next step, with what is known already filled in."""

import json

import lxml.html
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.studies.exports import cases_in
from annotation.studies.models import Study
from scoring.evalsets.drafts import add_cases
from scoring.runs.models import Output, Run
from tests import making
from tests.folders import own_folders  # noqa: F401

VOTE = {"case": "c0", "model_a": "alpha-1", "model_b": "beta-2", "winner": "a"}
SCORE = {"item": "elsewhere", "dimension": "Charm", "score": 2}
RATER = {"rater": "ann", "rater_kind": "human"}


def read(response):
    return lxml.html.fromstring(response.content)


def preview(client, rows, what, query=""):
    file = SimpleUploadedFile("sent.jsonl", "\n".join(map(json.dumps, rows)).encode())
    return client.post(f"/import/{query}", {"what": what, "file": file}).url


def offered(client, address):
    return read(client.get(address)).xpath("//input[@name='name']/@value")


def test_votes_sent_as_outputs_are_taken_for_votes_on_the_study_that_has_them(as_lead):
    study = making.import_outputs(making.grid(cases=1), "suns")
    making.import_outputs(making.grid(cases=1, first=5), "newer")

    address = preview(as_lead, [VOTE | RATER], "outputs")

    assert offered(as_lead, address) == ["suns"]
    as_lead.post(address, {"name": "suns"})
    assert study.population.votes.count() == 1


@pytest.mark.parametrize(("query", "name"), [("", "sent"), ("?name=suns", "suns")])
def test_ratings_of_unknown_items_get_a_new_study_unless_one_was_chosen(as_lead, query, name):
    making.import_outputs(making.grid(cases=1), "suns")

    assert offered(as_lead, preview(as_lead, [SCORE | RATER], "ratings", query)) == [name]


def test_a_file_refused_by_one_study_goes_into_another_without_a_new_upload(as_lead):
    making.import_outputs(making.grid(cases=1), "suns")
    address = preview(
        as_lead, [SCORE | RATER, SCORE | RATER | {"item": "b", "score": 3}], "ratings"
    )
    refused = read(as_lead.post(address, {"name": "suns"}, follow=True))

    [again] = refused.xpath("//a[.='Import it into another study']/@href")

    assert "Added 2 ratings" in as_lead.post(again, {"name": "apart"}, follow=True).text


def test_uploaded_texts_get_the_rubric_for_texts(as_lead):
    rows = [{"prompt": "Hello?", "model": "alpha-1", "output": "Hello.", "kind": "text"}]

    as_lead.post(preview(as_lead, rows, "outputs"), {"name": "chat", "kind": "ratings"})

    assert Study.objects.get().rubric == making.default_rubric("text")


def test_a_text_is_shown_on_its_tile_once_the_lead_leaves_reviewing_to_others(as_lead, person):
    person("ann")
    row = {"case": "sum", "prompt": "1 + 1?", "model": "alpha-1", "output": "Three, café."}
    study = making.import_outputs([row | {"kind": "text", "expect": {"exact": "2"}}])
    address = f"/runs/{Run.objects.get().pk}/"
    assert "Three" not in as_lead.get(address).text

    as_lead.post(f"/studies/{study.pk}/change", {"leave": ""})

    assert read(as_lead.get(address)).xpath("//a[@class='tile']//text()")[0] == "Three, café."
    assert [rater.name for rater in study.reviewers.all()] == ["ann"]


def test_the_only_reviewer_cannot_leave_a_study(as_lead):
    study = making.import_outputs(making.grid(cases=1))

    assert as_lead.post(f"/studies/{study.pk}/change", {"leave": ""}).status_code == 400


def test_a_failure_is_offered_to_the_set_that_has_its_case(as_lead):
    broken = making.import_outputs([making.grid(cases=1)[0] | {"output": making.BROKEN}])
    other = making.import_outputs(making.grid(cases=1, first=5), "other")
    add_cases(cases_in(broken), set_name="its own")
    add_cases(cases_in(other), set_name="newer")

    assert read(as_lead.get("/failures/")).xpath("//input[@name='set']/@value") == ["its own"]


def test_a_run_leads_to_its_study_and_the_gate_and_a_study_to_judges_and_comparing(as_lead):
    study = making.import_outputs(making.grid(cases=1))
    run = Output.objects.earliest("pk").run_id

    def links(address):
        return set(read(as_lead.get(address)).xpath("//main//a/@href"))

    assert {f"/studies/{study.pk}/", f"/decisions/candidates/{run}/"} <= links(f"/runs/{run}/")
    onward = {f"/judges/?study={study.pk}", f"/decisions/compare/?study={study.pk}"}
    assert onward <= links(f"/studies/{study.pk}/")
