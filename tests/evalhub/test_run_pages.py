import json

import lxml.html
import pytest

from evalhub.demo import runs as demo_runs
from scoring.jobs.running import run_waiting
from scoring.runs.calls.models import Call
from scoring.runs.models import FailedCall, Launch, Output, Run
from tests import making
from tests import model_server as ms
from tests.calling import config_text, publish_set

ASKED = {"set": "core@1", "model": "fast", "templates": "-", "samples": 1}


@pytest.fixture
def server(db, tmp_path, monkeypatch):
    with ms.ModelServer() as server:
        (tmp_path / "evalhub.toml").write_text(config_text(server))
        monkeypatch.setenv("EVALHUB_CONFIG", str(tmp_path))
        yield server


def words(response):
    return " ".join(lxml.html.fromstring(response.content).text_content().split())


def test_the_estimate_comes_first_and_suggests_the_drawing_template(server, as_lead):
    publish_set()
    page = words(as_lead.get("/runs/new/", ASKED))

    # Four calls of 12 tokens in and 100 out.
    assert "4 calls to “fast”, for about $0.0085" in page
    assert "Use the drawing template" in page
    assert "drawing template" not in words(as_lead.get("/runs/new/", ASKED | {"templates": "draw"}))
    assert (server.calls, Run.objects.count()) == ([], 0)


def test_a_run_is_started_cancelled_and_resumed_in_the_browser(server, as_lead):
    publish_set(kind="text", expect={"exact": "Paris"})
    server.script(ms.Answer("<b>No.</b>", status=400), ms.Answer("Paris"))
    estimate = lxml.html.fromstring(as_lead.get("/runs/new/", ASKED).content)
    for _ in "12":  # A double click.
        page = as_lead.post("/runs/new/", dict(estimate.get_element_by_id("estimate").fields)).url
    run = Run.objects.get()
    assert "is under way" in words(as_lead.get(page))

    as_lead.post(f"/jobs/{run.launch.job_id}/cancel")
    run_waiting()
    assert "was cancelled at 0 of 4 outputs" in words(as_lead.get(page))

    as_lead.post(f"/runs/{run.pk}/resume")
    run_waiting()
    shown = words(as_lead.get(page))
    assert "3 outputs and 1 error" in shown
    assert "exact33%" in shown
    assert "4 calls made: $0.006" in shown
    assert "Output tokens 50505050" in shown
    assert "bad_request<b>No.</b>" in shown
    answer = as_lead.get(f"/runs/failed/{FailedCall.objects.get().call_id}/answer")
    assert json.loads(answer.getvalue())["error"]["message"] == "<b>No.</b>"


def test_an_outputs_archive_is_covered_with_it(server, as_lead, signed_in, person):
    publish_set(1, kind="text")
    as_lead.post("/runs/new/", ASKED | {"study": "spot"})
    run_waiting()
    output = Output.objects.get()
    address = f"/outputs/{output.pk}/call/request"

    assert as_lead.get(address).status_code == 403
    assert as_lead.get(f"/runs/failed/{output.call_id}/answer").status_code == 404
    as_lead.post("/outputs/uncover", {"output": output.pk})
    assert json.loads(as_lead.get(address).getvalue()) == server.calls[0].body
    assert "100 in, 50 out, 10 of them reasoning" in words(as_lead.get(f"/outputs/{output.pk}/"))
    assert signed_in(person("ann")).get(address).status_code == 403


def test_a_mistake_is_shown_in_the_form_and_starts_nothing(server, as_lead):
    publish_set()
    wrong = ASKED | {"spending_cap": -1}

    assert "above 0" in words(as_lead.get("/runs/new/", wrong))
    assert as_lead.post("/runs/new/", wrong).status_code == 400
    assert not Run.objects.exists()


def test_empty_pages_name_the_next_step(server, as_lead, tmp_path):
    assert "Run a model" in words(as_lead.get("/runs/"))
    assert "A run needs an eval set" in words(as_lead.get("/runs/new/"))
    (tmp_path / "evalhub.toml").write_text("")
    assert "Name a model first" in words(as_lead.get("/runs/new/"))


def test_an_imported_runs_page_leads_from_its_weakest_line_to_the_output(as_lead):
    rows = making.grid(2, models=["alpha-1"])
    making.import_outputs([rows[0], rows[1] | {"output": making.BROKEN}])
    run, broken = Run.objects.get(), Output.objects.exclude(problem="").get()
    assert "2 outputs are still being scored" in words(as_lead.get(f"/runs/{run.pk}/"))

    run_waiting()
    failing = words(as_lead.get(f"/runs/{run.pk}/", {"line": "parseability"}))

    assert "alpha-1 is weakest on" in failing
    assert ("Draw sun 0." in failing, "Draw sun 1." in failing) == (False, True)
    assert making.BROKEN in words(as_lead.get(f"/outputs/{broken.pk}/"))
    assert as_lead.get(f"/outputs/{broken.pk}/reply").getvalue() == making.BROKEN.encode()


def test_the_demos_run_finishes_from_its_records_alone(as_lead, tmp_path, monkeypatch):
    monkeypatch.setenv("EVALHUB_HOME", str(tmp_path))
    monkeypatch.setattr(demo_runs, "CASES", 4)
    monkeypatch.setattr("scoring.runs.making.score", lambda *_: None)
    demo_runs.fill()
    run_waiting()

    launch = Launch.objects.get()
    assert (launch.state, launch.run.size, launch.summary["attempts"]) == ("done", 4, 5)
    assert "Simulated" in Call.objects.exclude(failure="").get().message
    assert as_lead.get(f"/runs/{launch.pk}/").context["calls"]["spent_usd"] > 0


def test_a_runs_pass_rates_are_marked_under_twenty_cases(as_lead):
    def page(cases):
        text = {"kind": "text", "expect": {"exact": "4"}, "output": "4"}
        making.import_outputs([row | text for row in making.grid(cases, [f"m{cases}"])])
        return as_lead.get(f"/runs/{Run.objects.latest('pk').pk}/").text

    assert "under 20 cases" in page(19)
    assert "under 20 cases" not in page(20)
