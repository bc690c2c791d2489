import lxml.html
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.studies.lifecycle import set_state
from scoring.runs.models import Run
from tests.deciding import answers
from tests.making import BROKEN, DIMENSIONS, grid, import_outputs, import_scores, review

pytestmark = pytest.mark.django_db
FIRST = DIMENSIONS[0]


def page(client, address):
    response = client.get(address)
    assert response.status_code == 200
    return lxml.html.fromstring(response.content)


def test_a_sampled_study_weights_broken_outputs_by_their_share_of_the_run(folder, person):
    rows = answers("m1", 60) + answers("m2", 60)
    for row in rows[:12]:
        row["output"] = ""
    import_outputs(rows, cases=20, overlap=1, seed=1)
    review(person("ann"), (3, 3, 3, 3, 3))

    found = folder.json("compare", "--study", "spot check")["dimensions"][FIRST]

    m1 = found["models"]["m1"]
    assert (m1["mean"], m1["drawable"]["mean"], m1["broken"]) == (2.6, 3, 12)
    assert found["pairs"][0]["difference"] == -0.4


def test_a_study_and_its_exported_ratings_give_the_same_comparison(folder):
    study = import_outputs(answers("m1", 30) + answers("m2", 30))
    scores = {
        (f"q{n:03}", m): 1 + (n * n + n // k) % 3
        for n in range(30)
        for m, k in (("m1", 2), ("m2", 7))
    }
    import_scores(study, "ann", dict(list(scores.items())[:30]), "human")
    import_scores(study, "eye", scores)
    (folder.path / "r.csv").write_text(folder.run("export", "ratings"))

    ours, theirs = (
        folder.json("compare", *source, "--judge", "eye")["dimensions"][FIRST]
        for source in (["--study", "spot check"], ["r.csv"])
    )

    assert ours["judge_gain"] == theirs["judge_gain"] > 1.5
    assert ours["pairs"][0]["interval"] == pytest.approx(theirs["pairs"][0]["interval"])


def test_runs_of_one_snapshot_show_the_variance_between_their_templates(folder):
    import_outputs(answers("terse", 20) + answers("wordy", 20, wrong=range(10)))
    for run in Run.objects.all():
        Run.objects.filter(pk=run.pk).update(model="m", template=run.model, template_hash=run.model)

    found = folder.json("compare", *(f"--run={run.pk}" for run in Run.objects.all()))

    exact = found["checks"]["exact"]
    assert exact["models"]["m (terse)"]["template_variance"] == 0.125  # Of 1 and 0.5.
    assert exact["pairs"][0]["templates"] == "different"


def test_the_page_says_its_finding_and_covers_what_the_lead_could_still_be_dealt(folder, as_lead):
    rows = grid(12)
    rows[1]["output"] = BROKEN
    study = import_outputs(rows, overlap=2)
    scores = {(f"c{n}", m): s for n in range(12) for m, s in (("alpha-1", 3), ("beta-2", 2))}
    del scores["c0", "beta-2"]
    import_scores(study, "ann", scores, "human")

    before = page(as_lead, "/decisions/compare/")
    set_state(study, "closed")
    after = page(as_lead, "/decisions/compare/")

    assert before.findtext(".//h1") == f"alpha-1 beats beta-2 on {FIRST}"
    assert not before.xpath("//*[@id='moved']//img | //*[@id='moved']//figcaption/b")
    assert after.xpath("//*[@id='moved']//figcaption/b/text()")[:2] == ["3.00", "1.00"]
    assert len(after.xpath("//*[@id='moved']//img")) == 9


def test_more_models_take_no_more_queries(folder, as_lead):
    def queries(models):
        rows = [row for n in range(models) for row in answers(f"m{n}", 12, wrong=range(n))]
        address = f"/decisions/compare/?study={import_outputs(rows, study=f'of {models}').pk}"
        with CaptureQueriesContext(connection) as made:
            page(as_lead, address)
            page(as_lead, "/decisions/")
        return len(made)

    assert queries(2) == queries(6)


def test_empty_pages_name_the_next_step_and_reviewers_are_kept_out(
    folder, as_lead, person, signed_in
):
    assert "Import" in page(as_lead, "/decisions/compare/").text_content()
    assert page(as_lead, "/decisions/").findtext(".//h1") == "There is no candidate yet"
    assert signed_in(person("ann")).get("/decisions/compare/").status_code == 403


def test_the_report_downloads_from_the_page(folder, as_lead):
    import_outputs(answers("m1", 20) + answers("m2", 20, wrong=range(15)))

    response = as_lead.get("/decisions/compare/report?metric=checks:exact")

    assert b"<h1>m1 beats m2 on exact</h1>" in response.getvalue()
