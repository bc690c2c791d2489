import json
import re
from importlib import import_module

import lxml.html
import pytest
from django.apps import apps

from annotation.studies.lifecycle import set_state
from annotation.studies.models import Study
from evalhub.api import tokens
from evalhub.decisions.gate.baselines import pin
from evalhub.decisions.gate.models import GateResult
from evalhub.decisions.gate.running import gate_run, outcome_of
from scoring.activity.models import Entry
from scoring.errors import BadInput
from scoring.evalsets.drafts import add_cases, publish
from scoring.formats.cases import CaseRow
from scoring.jobs.running import run_waiting
from scoring.runs import launching
from scoring.runs.models import Run
from tests.deciding import answers
from tests.making import DIMENSIONS, import_outputs, import_scores
from tests.model_server import Answer, ModelServer

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("folder")]
CASES = 80


def make_set(name="core", count=CASES, **special):
    """`special` gives some cases, by name, other fields."""
    usual = {"tags": {}, "private": False, "origin": None, "regression": []}
    rows = [
        CaseRow(
            2,
            row["case"],
            row["prompt"],
            "text",
            row["expect"],
            **usual | special.get(row["case"], {}),
        )
        for row in answers("", count)
    ]
    add_cases(rows, set_name=name)
    publish(name, by="lee")


def run_of(model, wrong=(), cases=CASES, study=None, set_name="core"):
    import_outputs(answers(model, cases, wrong), study or model, set_name)
    return Run.objects.latest("pk")


def rate(model, rater, level, cases=CASES, study=None):
    scores = {(f"q{n:03}", model): level(n) for n in range(cases)}
    import_scores(study or model, rater, scores, "judge" if rater == "eye" else "human")


def good(n):
    return 2 + n % 2


def poor(n):
    return 1 + n % 2


def test_a_run_is_held_against_the_newest_pin_and_the_result_is_stored(folder):
    make_set()
    weak, strong, new = run_of("weak", range(40)), run_of("strong"), run_of("new", range(30))
    folder.run("baseline", "pin", "weak")
    folder.run("gate", "new")
    folder.run("baseline", "pin", strong.pk)
    folder.run("gate", new.pk, status=1)

    assert list(new.gate_results.order_by("pk").values_list("baseline", "verdict")) == [
        (f"production (weak, run {weak.pk})", "pass"),
        (f"production (strong, run {strong.pk})", "fail"),
    ]
    pins = [(each["model"], each["current"]) for each in folder.json("baseline", "list")]
    assert pins == [("strong", True), ("weak", False)]


def test_an_unknown_baseline_is_refused_and_nothing_is_stored():
    make_set()

    with pytest.raises(BadInput, match="“staging” is no file, run id"):
        gate_run(run_of("new"), baseline="staging", by="lee")
    assert not GateResult.objects.exists()


def test_an_older_run_never_stands_in_for_an_unfinished_one(folder):
    make_set()
    run_of("m-1")
    with ModelServer() as server:
        folder.configure(
            f'[providers.here]\nkind = "openai"\nbase_url = "{server.url}"\n'
            '[models.fast]\nprovider = "here"\nsnapshot = "m-1"'
        )
        queued = launching.start(launching.plan("core", "fast"), by="lee")

    with pytest.raises(BadInput, match=f"Run {queued.pk} of “m-1” is not finished"):
        folder.run("gate", "m-1")


def test_cases_missing_from_the_set_and_provider_errors_are_inconclusive():
    make_set()
    short, erring = run_of("short", cases=CASES - 1), run_of("erring")
    erring.errors = 2

    results = [gate_run(run, by="lee") for run in (short, erring)]

    assert [result.verdict for result in results] == ["inconclusive"] * 2
    assert "no output for 1 case of core@1: q079" in results[0].reasons[0]
    assert "2 calls ended in a provider error" in results[1].reasons[0]


def test_a_fixed_regression_case_must_not_break_again():
    kept = {"regression": [{"check": "exact"}], "origin": "promoted"}
    make_set(q000=kept, q001=kept)
    old = run_of("old", wrong=[1])

    still_failing = gate_run(run_of("same", wrong=[1]), baseline=old, by="lee")
    broken_again = gate_run(run_of("new", wrong=[0]), baseline=old, by="lee")

    assert (still_failing.verdict, broken_again.verdict) == ("pass", "fail")
    assert "q000 was fixed in the baseline, and breaks again" in broken_again.reasons[0]


def test_one_persons_rating_shows_that_a_rubric_regression_is_back(folder):
    make_set(q000={"regression": [{"dimension": DIMENSIONS[0], "level": 2}]})
    old, new = run_of("old"), run_of("new")
    rate("old", "ann", good, cases=1)
    unrated = gate_run(new, baseline=old, by="lee")
    folder.configure('[gate]\nrequire = ["regressions"]')
    required = gate_run(new, baseline=old, by="lee")
    rate("new", "ann", poor, cases=1)

    assert (unrated.verdict, required.verdict) == ("pass", "inconclusive")
    assert f"{DIMENSIONS[0]} is under 2" in gate_run(new, baseline=old, by="lee").reasons[0]


def test_peoples_ratings_fail_a_model_that_passes_every_check():
    make_set()
    old, new = run_of("old"), run_of("new")
    rate("old", "ann", good, cases=20)
    rate("new", "ann", poor, cases=20)

    result = gate_run(new, baseline=old, by="lee")

    assert result.verdict == "fail"
    assert "1.00 of a level below the baseline" in result.reasons[0]


@pytest.mark.parametrize(
    ("people", "verdict", "words"),
    [(good, "fail", "by judge eye, whose audit agrees"), (poor, "pass", "is “revise”")],
)
def test_a_judges_own_scores_count_only_where_its_audit_agrees(folder, people, verdict, words):
    make_set()
    old, new = run_of("old"), run_of("new")
    rate("old", "ann", people, cases=40)
    rate("old", "eye", good)
    rate("new", "eye", poor)
    (folder.path / "old.json").write_text(folder.run("export", "baseline", "old"))

    result = gate_run(new, baseline=old, by="lee")
    from_file = folder.json("gate", "new", "--baseline", "old.json", status=int(verdict == "fail"))

    assert result.verdict == verdict and words in result.reasons[0]
    assert from_file["findings"] == outcome_of(result).as_json()["findings"]


def test_outputs_that_the_judge_left_unrated_cannot_help_a_candidate_pass():
    make_set()
    old, new = run_of("old"), run_of("new")
    rate("old", "ann", good, cases=40)
    rate("old", "eye", good)
    rate("new", "eye", good, cases=60)

    result = gate_run(new, baseline=old, by="lee")

    assert result.verdict == "inconclusive" and "rate the rest" in result.reasons[0]
    rate("new", "eye", good)
    assert gate_run(new, baseline=old, by="lee").verdict == "pass"


@pytest.fixture
def exported(folder):
    make_set(q000={"private": True, "regression": [{"check": "exact"}], "tags": {"who": "acme"}})
    run_of("old")
    return folder.run("export", "baseline", "old")


def test_a_baseline_file_gates_an_outputs_file_and_tells_nothing_of_a_private_case(
    folder, exported
):
    (folder.path / "old.json").write_text(exported.replace("\n", "\r\n"), encoding="utf-16")
    new = folder.write("new.jsonl", answers("new", CASES, wrong=[0]))

    found = folder.json("gate", new, "--baseline", "old.json", status=1)

    assert "q000 was fixed in the baseline" in found["reasons"][0]
    assert json.loads(exported)["cases"][0]["regression"] == [{"check": "exact", "status": "fixed"}]
    assert not any(secret in exported for secret in ("q000", "Say yes", "acme"))


def test_a_damaged_baseline_file_is_refused(folder, exported):
    damaged = {
        "Expecting|Unterminated": exported[:900],
        "baseline_format": exported.replace('"baseline_format": 1', '"baseline_format": 2'),
        "off its scale": exported.replace('"checks:exact": [1.0]', '"checks:exact": [7]'),
        "one value a sample": exported.replace('"samples": 1', '"samples": 2'),
        "finite": exported.replace('"checks:exact": [1.0]', '"checks:exact": [NaN]'),
    }
    for cause, text in damaged.items():
        (folder.path / "old.json").write_text(text)
        with pytest.raises(BadInput, match=f"not a sound baseline file .*({cause})"):
            folder.run("gate", "old.json")


def test_a_lead_pins_gates_and_downloads_in_the_browser(as_lead):
    make_set()
    old, new = run_of("old"), run_of("new", wrong=range(30))

    as_lead.post(f"/decisions/candidates/{old.pk}/pin", {"name": "live"})
    shown = as_lead.post(f"/decisions/candidates/{new.pk}/gate", {"baseline": ""}, follow=True)

    page = lxml.html.fromstring(shown.content)
    assert page.findtext(".//h1") == "new has failed the gate"
    [junit] = page.xpath("//a[.='JUnit']/@href")
    assert b'failures="2"' in as_lead.get(junit).getvalue()
    address = f"/decisions/candidates/{old.pk}/baseline"
    assert b"may still be asked to rate" in as_lead.get(address, follow=True).content
    set_state(Study.objects.get(name="old"), Study.State.CLOSED)
    assert len(json.loads(as_lead.get(address).getvalue())["cases"]) == CASES
    assert b"baseline live" in as_lead.get("/decisions/").content


@pytest.fixture
def naming_cases(folder):
    """A result that names cases under every rule that can."""
    rated = {"regression": [{"dimension": DIMENSIONS[0], "level": 2}]}
    make_set(q000={"regression": [{"check": "exact"}]}, q050=rated)
    folder.configure('[gate]\nhard_checks = ["exact"]')
    old, new = run_of("old"), run_of("new", wrong=range(30))
    import_scores("old", "ann", {("q050", "old"): 3}, "human")
    return gate_run(new, baseline=old, by="lee")


def test_a_gate_result_names_no_case_that_is_covered_for_its_reader(naming_cases, lead, as_lead):
    run, secret = naming_cases.run_id, tokens.create(lead, "t", ["read", "release"], by="t")[1]
    bearer = {"headers": {"Authorization": f"Bearer {secret}"}}
    pages = ["", f"candidates/{run}/", *(f"gates/{naming_cases.pk}.{e}" for e in ("md", "xml"))]

    def shown():
        gating = {"data": {"baseline": "old"}, "content_type": "application/json"}
        answers = [as_lead.get(f"/decisions/{page}") for page in pages]
        answers.append(as_lead.get(f"/api/runs/{run}/gate", **bearer))
        answers.append(as_lead.post(f"/api/runs/{run}/gate", **gating, **bearer))
        return [answer.getvalue().decode() for answer in answers]

    assert all("exact fails on 30" in text and not re.search(r"\bq0\d\d", text) for text in shown())
    set_state(Study.objects.get(name="new"), Study.State.CLOSED)
    assert not any("q000" in text for text in shown())  # The baseline has it covered still.
    set_state(Study.objects.get(name="old"), Study.State.CLOSED)
    assert all("q000" in text for text in shown())


def test_an_upgrade_finds_the_outputs_that_older_results_name(naming_cases):
    older = outcome_of(naming_cases).as_json()["findings"]
    GateResult.objects.update(findings=older)

    migration = import_module("evalhub.decisions.gate.migrations.0002_note_named_outputs")
    migration.note_outputs(apps, None)

    assert older != GateResult.objects.get().findings == naming_cases.findings


def test_a_pinned_run_is_gated_against_the_pin_before_it_and_not_itself(folder):
    make_set()
    pin(run_of("old"), "live", by="lee")
    pin(worse := run_of("new", wrong=range(30)), "live", by="lee")

    assert gate_run(worse, by="lee").verdict == "fail"
    folder.run("export", "baseline", "live")
    assert Entry.objects.get(action="exported").subject == f"the baseline of run {worse.pk}"


def test_a_baseline_is_not_named_like_a_run():
    make_set()

    with pytest.raises(BadInput, match="can't be a number"):
        pin(run_of("old"), "12", by="lee")


@pytest.mark.django_db(transaction=True)
def test_screening_runs_the_model_and_its_page_shows_it_ruled_out(folder, as_lead):
    make_set("public", 12)
    with ModelServer(lambda call: Answer("no" if call.body["model"] == "m-1" else "yes")) as server:
        folder.configure(
            f'[providers.here]\nkind = "openai"\nbase_url = "{server.url}"\n'
            '[models.poor]\nprovider = "here"\nsnapshot = "m-1"\n'
            '[models.good]\nprovider = "here"\nsnapshot = "m-2"\n'
            '[screen]\nset = "public"\nbar = 0.5'
        )
        assert "m-2 is worth testing" in folder.run("screen", "good")
        assert "Run “poor” on public" in as_lead.get("/decisions/").text
        as_lead.post("/decisions/screen", {"alias": "poor"})
        assert "is queued" in as_lead.get("/decisions/").text
        run_waiting()

    shown = as_lead.get(f"/decisions/candidates/{Run.objects.get(model='m-1').pk}/")
    assert lxml.html.fromstring(shown.content).findtext(".//h1") == "m-1 is ruled out by the screen"
