import pytest

from annotation.studies import lifecycle, progress
from annotation.studies.lifecycle import Plan
from annotation.studies.models import Slot
from scoring.errors import BadInput
from scoring.runs.models import Output
from tests.making import BROKEN, grid, import_outputs, review

pytestmark = pytest.mark.django_db


def sample(study):
    return set(study.slots.values_list("item__case_name", flat=True))


def test_a_sample_is_whole_cases_and_depends_on_the_seed_alone():
    one = import_outputs(grid(30), "one", cases=8, seed=5)
    same = import_outputs(grid(30)[::-1], "same", cases=8, seed=5)
    other = import_outputs(grid(30), "other", cases=8, seed=6)

    assert (one.size, len(sample(one))) == (16, 8)
    assert sample(one) == sample(same) != sample(other)


def test_an_extended_sample_is_the_sample_that_it_would_have_been_at_first(person):
    study = import_outputs(grid(30), "grown", cases=5, seed=5, overlap=1)
    review(person("ann"), limit=3)

    wave = lifecycle.extend(study, cases=12)

    assert (wave.size, study.size, study.outstanding) == (14, 24, 21)
    assert sample(study) == sample(import_outputs(grid(30), "at once", cases=12, seed=5))
    assert progress.sampled_cases(study) == (12, 30)


def test_added_cases_are_sampled_at_the_studys_rate():
    study = import_outputs(grid(400, ["alpha-1"]), cases=100, seed=1)

    study = import_outputs(grid(400, ["alpha-1"], first=400))

    assert 170 < study.size < 230


def test_a_late_model_is_mixed_with_what_has_not_been_dealt(person):
    ann = person("ann")
    import_outputs(grid(75), overlap=1, seed=1)
    review(ann, limit=50)

    import_outputs(grid(75, ["late-3"]))

    following = [item.model for item in review(ann, limit=50)]
    assert 10 < following.count("late-3") < 35


def test_a_finished_sample_takes_fresh_cases_to_mix_a_late_model_with(person):
    ann = person("ann")
    import_outputs(grid(40), cases=10, overlap=1, seed=1)
    review(ann)

    study = import_outputs(grid(40, ["late-3"]))

    models = [item.model for item in review(ann)]
    assert (len(sample(study)), models.count("late-3"), len(models)) == (15, 15, 25)


def test_a_late_model_that_nothing_is_left_to_hide_is_named_to_the_lead(person):
    study = import_outputs(grid(4), overlap=1)
    review(person("ann"))
    import_outputs(grid(4, ["late-3"]), "elsewhere")

    wave = lifecycle.extend(study, output_ids=Output.objects.values_list("pk", flat=True))

    assert (wave.size, wave.unmixed) == (4, ("late-3",))


def test_one_case_with_many_samples_is_cut_into_blocks():
    import_outputs(grid(1, ["alpha-1"]) * 120)

    assert [Slot.objects.filter(block=block).count() for block in (1, 2, 3)] == [50, 50, 20]


def test_a_study_with_nothing_to_show_is_refused():
    import_outputs([grid(1)[0] | {"output": BROKEN}])

    with pytest.raises(BadInput, match="nothing to review"):
        lifecycle.open_study("again", Output.objects.all(), Plan())


def test_the_forecast_counts_drawable_outputs_overlap_and_dimensions():
    import_outputs(grid(100))

    sentence = progress.forecast(Output.objects.all(), Plan(cases=90, overlap=2))

    assert (
        sentence == "About 360 ratings on 90 cases: 2.3 hours of work in all, at 23 seconds each."
    )


def test_a_late_model_side_by_side_is_named_to_the_lead_too(person):
    study = import_outputs(grid(4), kind="votes", overlap=1)
    review(person("ann"), winner="a")
    import_outputs(grid(4, ["late-3"]), "elsewhere")

    wave = lifecycle.extend(study, output_ids=Output.objects.values_list("pk", flat=True))

    assert (wave.size, wave.unmixed) == (8, ("late-3",))
