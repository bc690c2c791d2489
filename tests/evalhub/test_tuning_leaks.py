"""What a lead can learn of the held-out half, outside the audit, while a prompt is on trial."""

import json

import pytest

from annotation.audit.scores import votes_in
from annotation.studies.exports import export
from annotation.studies.lifecycle import set_state
from annotation.studies.models import Study
from annotation.triage.models import Reason
from evalhub.api import tokens
from scoring.formats.votes import read_votes
from scoring.judges.errors import first_reason
from scoring.judges.prompts import put_in_use, save_prompt
from tests.evalhub.test_judges import CASES, HELD_OUT, WORKING, texts, words
from tests.judging import answer, judge, judge_server
from tests.making import import_outputs, import_scores, review


@pytest.fixture
def server(db, tmp_path, monkeypatch):
    with judge_server(tmp_path, monkeypatch) as server:
        yield server


def exported(what, study):
    return b"".join(export(what, study, format="jsonl", include_private=False, by="lee"))


def cases_of(rater, what, study):
    rows = map(json.loads, exported(what, study).splitlines())
    return {row["case"] for row in rows if row["rater"] == rater}


def suspects():
    return set(Reason.objects.values_list("failure__case__name", "detail"))


def test_held_out_scores_stay_out_of_exports_the_api_and_the_queue(server, lead, client):
    study = import_outputs(texts(["m"]), overlap=1)
    server.reply = lambda call: answer(1)
    judge(study)
    assert suspects() == {(case, "eye gave 1") for case in CASES}

    edit = save_prompt("eye", "Be strict.", by="lee")
    judge(study, version=2)
    set_state(study, Study.State.CLOSED)
    assert suspects() == {(case, "eye gave 1") for case in WORKING}
    assert cases_of("eye", "ratings", study) == cases_of("eye v2", "ratings", study) == WORKING
    bearer = {"Authorization": f"Bearer {tokens.create(lead, 't', ['read'], by='lee')[1]}"}
    listed = client.get(f"/api/studies/{study.pk}/ratings", headers=bearer).json()["items"]
    assert {rating["case"] for rating in listed} == WORKING

    put_in_use(edit, by="lee")
    assert suspects() == {(case, "eye v2 gave 1") for case in CASES}
    assert cases_of("eye", "ratings", study) == set(CASES)


def test_a_file_of_votes_counts_an_edited_prompt_as_its_study_does(server, person, tmp_path):
    study = import_outputs(texts(["m1", "m2"]), kind="votes", overlap=1)
    review(person("ann"), winner="a")
    server.reply = lambda call: '{"reason": "The first one.", "winner": "A"}'
    edit = save_prompt("eye", "Be strict.", by="lee")
    judge(study, version=2)
    assert cases_of("eye v2", "votes", study) == WORKING

    put_in_use(edit, by="lee")
    (tmp_path / "votes.jsonl").write_bytes(exported("votes", study))
    counted = votes_in(read_votes(tmp_path / "votes.jsonl"))
    assert {vote.case for vote in counted if vote.is_judge} == HELD_OUT


def test_the_command_quotes_no_held_out_answer(server):
    study = import_outputs([row for row in texts(["m"]) if row["case"] == min(HELD_OUT)])
    server.reply = lambda call: "I would give it a 3."
    judging = judge(study)
    assert "give it a 3" in first_reason(judging)

    save_prompt("eye", "Be strict.", by="lee")
    assert first_reason(judging) is None


def test_a_judge_that_is_not_configured_says_so_in_place_of_a_dead_link(server, as_lead):
    study = import_outputs(texts(["m"]), overlap=1)
    import_scores(study, "ann", {(case, "m"): 2 for case in CASES}, kind="human")
    save_prompt("gone", "Be strict.", by="lee")

    page = as_lead.get("/judges/prompt/?judge=gone")
    assert "has no [judges.gone]" in words(page)
    assert "/judges/start/" not in page.text
