from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.studies.imports import import_outputs_file
from annotation.studies.lifecycle import Plan
from annotation.studies.models import Study
from annotation.triage.models import Failure
from scoring.errors import BadInput
from scoring.evalsets.drafts import add_cases, publish
from scoring.evalsets.models import Case
from scoring.formats.cases import CaseRow
from scoring.runs import arrivals, importing
from scoring.runs.models import Output, Run
from tests.making import BROKEN, grid, import_outputs, svg
from tests.workspaces import Workspace

pytestmark = pytest.mark.django_db


def test_an_import_makes_one_run_for_each_model():
    study = import_outputs(grid(3))

    assert sorted(Run.objects.visible().values_list("model", "size")) == [
        ("alpha-1", 3),
        ("beta-2", 3),
    ]
    assert study.size == 6


@pytest.mark.parametrize(
    "reply", ["a\0b" + svg(), "\ud800" + svg(), "x" * 5_000_000 + svg(), ""], ids=range(4)
)
def test_a_reply_is_kept_exactly(reply):
    import_outputs([grid(1)[0] | {"output": reply}])

    assert Output.objects.get().reply.text == reply


def test_importing_again_adds_nothing_in_any_order_but_identical_rows_all_count():
    rows = grid(2) + grid(1)

    import_outputs(rows)
    study = import_outputs(rows[::-1])

    assert Output.objects.count() == study.size == 6
    assert sorted(Output.objects.values_list("sample", flat=True)) == [1, 1, 1, 1, 2, 2]
    assert len(set(Output.objects.values_list("item", flat=True))) == 6


def test_a_file_that_grew_adds_only_its_new_rows():
    import_outputs(grid(2))

    assert import_outputs(grid(3)).size == Output.objects.count() == 6


def test_a_further_numbered_sample_counts_though_its_reply_is_the_same():
    import_outputs([grid(1)[0] | {"sample": 1}])

    assert import_outputs([grid(1)[0] | {"sample": 2}]).size == 2


def test_a_second_study_shares_the_stored_outputs():
    import_outputs(grid(2), "one")

    assert import_outputs(grid(2), "two").size == Output.objects.count() == 4


def test_a_bad_row_after_many_batches_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(arrivals, "BATCH_ROWS", 2)
    rows = [
        *grid(4),
        {"prompt": "p", "model": "m", "output": BROKEN},
        {"prompt": "p", "model": "", "output": ""},
    ]
    path = Workspace(tmp_path).write("outputs.jsonl", rows)

    with pytest.raises(BadInput, match='row 10, column "model"'):
        import_outputs_file(path, study_name="s", plan=Plan())

    assert [model.objects.count() for model in (Run, Output, Case, Study, Failure)] == [0] * 5


def test_what_a_killed_import_left_is_invisible_and_then_swept(monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(importing, "_discard", lambda runs: None)
        with pytest.raises(BadInput):
            import_outputs(grid(2), overlap=0)
    assert Output.objects.count() == 4
    assert not Run.objects.visible().exists()
    Run.objects.update(written_at=timezone.now() - timedelta(hours=1))

    study = import_outputs(grid(1))

    assert (study.size, Output.objects.count(), Case.objects.count()) == (2, 2, 1)


def test_a_sets_cases_are_matched_by_name_and_their_expectations_apply():
    expect = {"basis": "It is round."}
    add_cases(
        [CaseRow(1, "c0", "The set's words.", "svg", expect, {"a": "b"}, False, None, [])],
        set_name="s",
    )
    publish("s", by="lee")

    import_outputs(grid(1), set_name="s")

    output = Output.objects.first()
    assert (output.case.prompt, output.case.expect, output.tags) == (
        "The set's words.",
        expect,
        {"a": "b"},
    )
    assert str(output.run.set_version) == "s@1"
    with pytest.raises(BadInput, match=r"row 4.*no case named “c1”"):
        import_outputs(grid(2), set_name="s")


def test_a_large_file_read_ahead_gives_the_same_outputs_progress_and_refusals(
    tmp_path, monkeypatch
):
    rows, shares = [*grid(2), grid(3)[-1] | {"output": BROKEN}], []
    import_outputs(rows, "read here")
    monkeypatch.setattr(arrivals, "READ_AHEAD_BYTES", 0)
    good = Workspace(tmp_path).write("good.jsonl", grid(3) + rows[-1:])
    bad = Workspace(tmp_path).write("bad.jsonl", [*grid(4), grid(1)[0] | {"model": ""}])

    done = import_outputs_file(good, study_name="ahead", plan=Plan(), progress=shares.append)
    with pytest.raises(BadInput, match='row 9, column "model"'):
        import_outputs_file(bad, study_name="refused", plan=Plan())

    assert str(done).startswith("Stored 2 outputs in 2 runs. 5 outputs were there already.")
    assert (Output.objects.count(), shares) == (7, [1])
