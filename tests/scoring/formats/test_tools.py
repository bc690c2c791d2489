import json
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.studies.answer_imports import import_ratings
from annotation.studies.imports import import_outputs_file
from annotation.studies.lifecycle import Plan
from scoring.errors import BadInput
from scoring.formats import limits
from scoring.formats.outputs import read_outputs
from scoring.formats.ratings import read_ratings
from scoring.ratings.models import Rating

MADE = Path(__file__).with_name("made_by_tools")
MOON = "Draw the moon over a café."


def made(name):
    return json.loads((MADE / name).read_text())


def scores(path):
    return sorted((r.case, r.model, r.rater, r.dimension, r.score) for r in read_ratings(path))


def test_label_studio_tasks_are_outputs_with_the_drawing_from_its_data_uri():
    rows = list(read_outputs(MADE / "label-studio.json"))

    assert [(r.item, r.case, r.prompt, r.model, r.tags) for r in rows] == [
        ("task-1", "kite", "Draw a kite.", "alpha-1", {"topic": "sky"}),
        ("task-2", "kite", "Draw a kite.", "beta-2", {"topic": "sky"}),
        ("task-3", "moon", MOON, "alpha-1", {"topic": "sky"}),
    ]
    assert rows[2].output.endswith('<circle cx="20" cy="12" r="7" fill="gold"/></svg>')


@pytest.mark.django_db
def test_label_studio_ratings_land_on_its_outputs_newest_first_and_without_skips():
    path = MADE / "label-studio.json"
    import_outputs_file(path, study_name="moved", plan=Plan())

    import_ratings(read_ratings(path), study_name="moved")

    found = Rating.objects.values_list("item__model", "rater__name", "scores", "comment")
    assert sorted(found) == [
        ("alpha-1", "Label Studio user 1", [3, None, 2, None, 3], ""),
        ("alpha-1", "Label Studio user 2", [3, None, 3, None, 2], "No string."),
        ("beta-2", "Label Studio user 1", [2, None, 1, None, 2], ""),
    ]


def test_a_label_studio_snapshot_names_people_and_has_predictions_as_a_judge():
    raters = {(r.rater, r.rater_kind) for r in read_ratings(MADE / "label-studio-snapshot.json")}

    people = {("owner@example.com", "human"), ("second@example.com", "human")}
    assert raters == {("eye-1", "judge"), *people}


def test_an_annotation_that_began_as_a_prediction_is_not_blind(file):
    tasks = made("label-studio.json")[:1]
    tasks[0]["annotations"][1]["parent_prediction"] = 1

    blind = {r.rater[-1]: r.blind for r in read_ratings(file(json.dumps(tasks)))}

    assert blind == {"1": True, "2": False}


def test_a_task_that_only_links_to_its_drawing_gives_ratings_but_no_output(file, refusal):
    tasks = made("label-studio.json")[:1]
    tasks[0]["data"]["image"] = "/data/local-files/?d=kite.svg"
    path = file(json.dumps(tasks))

    assert "not fetched" in str(refusal(read_outputs, path))
    assert len(scores(path)) == 6


def test_label_studios_csv_gives_the_scores_of_its_json_and_each_output_once(file):
    assert set(scores(MADE / "label-studio.json")) <= set(scores(MADE / "label-studio.csv"))
    twice = file("annotation_id,annotator,prompt,model,output\n1,1,p,m,a\n2,2,p,m,a\n3,1,p,m,b\n")
    assert [row.output for row in read_outputs(twice)] == ["a", "b"]


@pytest.mark.parametrize("name", ["promptfoo.json", "promptfoo.jsonl"])
def test_promptfoo_gives_its_replies_and_graders_but_no_errors_or_checks(name):
    rows = read_outputs(MADE / name)

    assert sorted((r.prompt, r.model, r.kind, r.latency_ms, r.cost_usd) for r in rows) == [
        ("Draw a storm.", "alpha-1", "svg", 120, 0.002),
        (MOON, "alpha-1", "svg", 120, 0.002),
        (MOON, "beta-2", "svg", 120, 0.002),
    ]
    assert scores(MADE / name) == [
        ("draw-a-storm-da596f698e", "alpha-1", "file://grader.js", "llm-rubric", 1),
        ("moon", "alpha-1", "file://grader.js", "Roundness", 1),
        ("moon", "beta-2", "file://grader.js", "Roundness", 0),
    ]


def test_promptfoo_templates_are_models_that_share_a_text_case():
    rows = list(read_outputs(MADE / "promptfoo-templates.json"))

    assert sorted(row.model for row in rows) == ["echo (chat)"] * 2 + ["echo (plain)"] * 2
    assert {(r.case, r.prompt, r.kind) for r in rows} == {
        ("norway", "Name the capital of Norway.", "text")
    }
    assert len(scores(MADE / "promptfoo-templates.json")) == 4  # In a set, yet counted once.


def test_a_promptfoo_grader_keeps_a_whole_scale_and_its_error_is_no_score(file):
    document = made("promptfoo.json")
    results = [r for r in document["results"]["results"] if r["testIdx"] == 0]
    good, failed = (r["gradingResult"]["componentResults"] for r in results)
    good[0]["score"] = 3
    good.append({"pass": False, "score": 0, "comment": "Flat.", "assertion": {"type": "human"}})
    failed[0] |= {"score": 0, "metadata": {"graderError": True}}

    rows = [r for r in read_ratings(file(json.dumps(document))) if r.case == "moon"]

    assert [(r.rater_kind, r.dimension, r.score, r.blind) for r in rows] == [
        ("judge", "Roundness", 3, True),
        ("human", "Overall", 0, False),
    ]


@pytest.mark.parametrize("name", ["inspect.eval", "inspect.json"])
def test_inspect_gives_epochs_as_samples_graders_as_judges_and_edits_as_people(name, file):
    path = file((MADE / name).read_bytes())
    rows = sorted(read_outputs(path), key=lambda row: (row.case, row.sample))

    assert [(r.case, r.sample) for r in rows] == [
        ("kite", 1),
        ("kite", 2),
        ("moon", 1),
        ("moon", 2),
    ]
    assert (rows[2].prompt, rows[2].model, rows[2].tags, rows[2].expect) == (
        *(MOON, "mockllm/alpha-1", {"topic": "sky"}),
        {"basis": "Expected: A round moon"},
    )
    sample = {row.item: (row.case, row.sample) for row in rows}
    assert sorted((*sample[r.item], r.rater, r.score, r.blind) for r in read_ratings(path)) == [
        ("kite", 1, "mockllm/eye-1", 1, True),
        ("kite", 2, "mockllm/eye-1", 1, True),
        ("kite", 2, "simulated-person", 0, False),
        ("moon", 1, "mockllm/eye-1", 2, True),
        ("moon", 2, "mockllm/eye-1", 2, True),
    ]


def test_a_log_larger_than_a_row_may_be_is_streamed(file, monkeypatch):
    log = made("inspect.json")
    log["samples"] = [log["samples"][0] | {"id": n, "uuid": None} for n in range(60)]
    monkeypatch.setattr(limits, "ROW_SIZE", 300_000)
    path = file(json.dumps(log))

    assert path.stat().st_size > 2 * limits.ROW_SIZE
    assert [row.case for row in read_outputs(path)] == [str(n) for n in range(60)]


def test_a_sample_that_unzips_past_the_limit_is_refused(tmp_path, monkeypatch, refusal):
    with zipfile.ZipFile(tmp_path / "log", "w", zipfile.ZIP_DEFLATED) as log:
        log.writestr("_journal/start.json", json.dumps({"eval": {"model": "m"}}))
        log.writestr("samples/1_epoch_1.json", " " * 2_000_001)
    monkeypatch.setattr(limits, "ROW_SIZE", 2_000_000)

    assert "limit of 2 MB" in str(refusal(read_outputs, tmp_path / "log"))


@pytest.mark.parametrize("name", ["label-studio.json", "promptfoo.json", "inspect.json"])
def test_a_file_that_windows_saved_again_reads_the_same(name, file):
    document = made(name)
    document = dict(reversed(document.items())) if isinstance(document, dict) else document
    text = json.dumps(document, indent=2, ensure_ascii=False)

    assert scores(file(text.replace("\n", "\r\n").encode("utf-16"))) == scores(MADE / name)


@pytest.mark.parametrize(
    "path", [*MADE.glob("*.json"), MADE / "inspect.eval"], ids=lambda p: p.name
)
@pytest.mark.parametrize("kept", [0.3, 0.7, 0.99])
def test_a_file_that_is_cut_off_is_refused(path, kept, file):
    whole = path.read_bytes()

    with pytest.raises(BadInput):
        list(read_outputs(file(whole[: int(len(whole) * kept)])))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)
@given(
    name=st.sampled_from(["label-studio-snapshot.json", "promptfoo.json", "inspect.json"]),
    odd=st.sampled_from([None, [], {}, [[]], {"a": {}}, "", "\ud800", -1, 1e400, 10**400, True]),
    random=st.randoms(use_true_random=False),
)
def test_an_odd_value_anywhere_is_read_or_refused_and_never_crashes(file, name, odd, random):
    document = made(name)
    rows = document if name[0] == "l" else document.get("samples") or document["results"]["results"]
    place, key = rows, 0
    while isinstance(inner := place[key], dict | list) and inner and random.random() < 0.85:
        place, key = (
            inner,
            random.choice([*inner] if isinstance(inner, dict) else range(len(inner))),
        )
    place[key] = odd
    path = file(json.dumps(document))

    with suppress(BadInput):
        assert all(row.model and row.case for row in read_outputs(path))
    with suppress(BadInput):
        assert all(type(row.score) is int for row in read_ratings(path))
