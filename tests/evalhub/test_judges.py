import re
import subprocess

import lxml.html
import pytest

from annotation.audit.findings import own_models
from annotation.audit.loading import scores_of, votes_of
from annotation.audit.scores import TUNED_ON
from annotation.studies.lifecycle import set_state
from annotation.studies.models import Study
from scoring.jobs.running import run_waiting
from scoring.judges.halves import is_working
from scoring.judges.models import Judging, Question, Specimen
from scoring.judges.prompts import find_prompt, save_prompt
from tests.judging import answer, configure, judge, judge_server, pngs, system_of
from tests.making import grid, import_outputs, import_scores, review
from tests.model_server import Answer, ModelServer
from tests.workspaces import eventually

CASES = [f"c{number}" for number in range(24)]
WORKING = {case for case in CASES if is_working(case)}
HELD_OUT = set(CASES) - WORKING


@pytest.fixture
def server(db, tmp_path, monkeypatch):
    with judge_server(tmp_path, monkeypatch) as server:
        yield server


def truth(case):
    return 1 + int(case[1:]) % 3


def case_of(call):
    return "c" + re.search(r"Draw sun (\d+)", call.text)[1]


def texts(models):
    return [row | {"kind": "text", "output": row["model"][-1]} for row in grid(24, models)]


@pytest.fixture
def rated(db):
    study = import_outputs(texts(["m"]), overlap=1)
    import_scores(study, "ann", {(case, "m"): truth(case) for case in CASES}, kind="human")
    return study


def words(response):
    assert response.status_code == 200
    return " ".join(lxml.html.fromstring(response.content).text_content().split())


def listed(response):
    return {tile.item.case_name for tile in response.context["tiles"]}


def test_a_lead_sees_the_cost_then_starts_cancels_and_resumes(server, as_lead, rated):
    address = f"/judges/start/?judge=eye&study={rated.pk}"
    assert "1 judge is ready" in words(as_lead.get("/judges/"))
    assert "About 24 calls, for $0.0" in words(as_lead.get(address))
    assert not Judging.objects.exists()

    work = as_lead.post(address).url
    assert as_lead.post(address).url == work  # A second click starts nothing more.
    as_lead.post(f"/jobs/{Judging.objects.get().job_id}/cancel")
    run_waiting()
    assert not server.calls
    [resume] = lxml.html.fromstring(as_lead.get(work).content).xpath("//a[.='Resume']/@href")
    as_lead.post(resume)
    run_waiting()

    assert "“eye” rated 24 outputs" in words(as_lead.get(work))
    assert "Nothing is left to ask" in words(as_lead.get(address))


@pytest.mark.parametrize("query", ["judge=ear", "judge=eye&scope=some", "judge=eye&version=9"])
def test_a_wrong_judge_scope_or_version_is_refused(server, as_lead, rated, query):
    assert as_lead.get(f"/judges/start/?study={rated.pk}&{query}").status_code == 400


def test_a_prompt_that_learnt_the_working_half_by_heart_gains_nothing(server, as_lead, rated):
    server.reply = lambda call: answer(truth(case_of(call)) if case_of(call) in WORKING else 2)
    page = f"/judges/prompt/?judge=eye&study={rated.pk}"

    as_lead.post(as_lead.post(page, {"text": "Learnt by heart.", "try": ""}).url)
    run_waiting()
    assert {case_of(call) for call in server.calls} == WORKING
    assert "Learnt by heart." in system_of(server.calls[0])
    assert "has no verdict yet" in words(as_lead.get(page))
    assert scores_of(rated).judges == []

    judge(rated, version=2)
    trial = as_lead.get(page).context["trial"]
    assert trial.working.kappas["eye v2"]["Editability"].value == pytest.approx(1)
    assert trial.held_out.kappas["eye v2"]["Editability"].value == pytest.approx(0)
    audit = as_lead.get(f"/audit/{rated.pk}/?judge=eye+v2")
    assert audit.context["row"].judge.agreement.n == len(HELD_OUT)
    assert audit.context["scores"].left_out == {TUNED_ON: len(WORKING)}
    assert "from the held-out half alone" in words(audit)
    assert find_prompt("eye").number == 1  # A trial changes nothing for others.


def test_held_out_disputes_stay_hidden_until_the_tuning_ends(server, as_lead, rated):
    disputed = {case for case in CASES if truth(case) != 2}
    held_out = rated.population.items.get(case_name=min(disputed & HELD_OUT))
    disputes = f"/audit/{rated.pk}/disputes/"
    judge(rated)
    assert listed(as_lead.get(disputes + "?judge=eye")) == disputed

    save_prompt("eye", "Be strict.", by="lee")
    judge(rated, version=2)
    assert listed(as_lead.get(disputes + "?judge=eye")) == disputed & WORKING
    assert listed(as_lead.get(disputes + "?judge=eye+v2")) == set()
    assert listed(as_lead.get(f"/audit/{rated.pk}/?judge=eye")) <= WORKING
    assert listed(as_lead.get("/judges/prompt/?judge=eye")) == disputed & WORKING
    assert "I looked." not in words(as_lead.get(f"{disputes}{held_out.pk}/"))

    as_lead.post("/judges/prompt/use?judge=eye", {"version": 2})
    assert listed(as_lead.get(disputes + "?judge=eye+v2")) == disputed & HELD_OUT
    assert "I looked." in words(as_lead.get(f"{disputes}{held_out.pk}/"))
    assert find_prompt("eye").number == 2
    assert save_prompt("eye", "Be stricter.", by="lee").informed


def test_an_edited_prompts_votes_count_on_the_held_out_half_alone(server, as_lead, person):
    study = import_outputs(texts(["m1", "m2"]), kind="votes", overlap=1)
    review(person("ann"), winner="a")
    server.reply = lambda call: '{"reason": "The first one.", "winner": "A"}'

    judge(study, version=save_prompt("eye", "Be strict.", by="lee").number)

    assert {vote.case for vote in votes_of(study) if vote.is_judge} == HELD_OUT
    page = as_lead.get(f"/judges/prompt/?judge=eye&study={study.pk}")
    assert f"differ on {len(WORKING)} votes" in words(page)  # One order of each pair.
    assert listed(page) <= WORKING


def test_the_audit_shows_errors_as_errors(server, as_lead, rated):
    server.reply = lambda call: "<b>Lovely</b>" if case_of(call) == "c0" else answer(2)
    judging = judge(rated)

    audit = as_lead.get(f"/audit/{rated.pk}/")
    assert "“eye” has 1 error (1 unreadable)" in words(audit)
    assert audit.context["row"].judge.agreement.n == 23
    assert "<b>Lovely</b>" in words(as_lead.get(f"/judges/work/{judging.pk}/"))


def test_what_a_judge_saw_and_said_is_covered_like_the_output(server, as_lead, person):
    study = import_outputs(grid(1, ["m"]), overlap=2)
    review(person("ann"), (3,) * 5)
    judge(study)
    checkup = f"/judges/work/{judge(study, 'checkup').pk}/"
    seen = f"/judges/seen/{Question.objects.get().pk}.png"
    specimen = f"/judges/specimens/{Specimen.objects.earliest('pk').pk}.png"

    assert [as_lead.get(address).status_code for address in (seen, specimen)] == [403, 403]
    for page in (checkup, "/judges/prompt/?judge=eye", f"/audit/{study.pk}/"):
        assert not re.search(r"I looked|\.png", as_lead.get(page).text)

    set_state(study, Study.State.CLOSED)
    assert as_lead.get(seen).content == pngs(server.calls[0])[0]
    assert seen in as_lead.get(f"/audit/{study.pk}/").text
    assert specimen in as_lead.get(checkup).text


def test_a_judges_own_model_is_known_from_its_snapshot_and_not_its_name():
    models = ["acme/seer-9", "seer-9-mini", "owl-judge"]

    assert own_models("owl-judge", models, "seer-9") == ["acme/seer-9"]


def test_a_killed_command_finishes_on_restart_and_repeats_only_calls_in_flight(workspace):
    outputs = workspace.write("o.jsonl", texts(["m"]))
    workspace.run("import", "outputs", outputs, "--study", "s", "--rubric", "Drawing quality")
    command = ("judge", "--study", "s", "--judge", "eye")
    with ModelServer(lambda call: Answer(answer(2), delay=600)) as server:
        configure(workspace.folder / "evalhub.toml", server.url)
        server.script(*[answer(2)] * 10)
        place = {"cwd": workspace.folder, "env": workspace.environment}
        with subprocess.Popen(workspace.command(*command), **place) as doomed:
            eventually(lambda: len(server.calls) == 10 + 8)  # Eight go at a time.
            doomed.kill()
        server.script("Lovely!", Answer("Too large.", status=400))
        server.reply = lambda call: answer(2)

        result = workspace.json(*command, status=1)

    assert (result["answered"], result["error_classes"]) == (23, {"bad_request": 1})
    assert len(server.calls) == 24 + 8 + 1  # The one is the unreadable answer's retry.
