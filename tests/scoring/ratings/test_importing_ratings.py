import pytest

from annotation.studies import answer_imports
from annotation.studies.exports import export
from scoring.errors import BadInput
from scoring.formats.ratings import RatingRow, read_ratings
from scoring.formats.votes import VoteRow
from scoring.ratings.models import Rater, Rating, Vote
from scoring.runs.models import Run
from tests.making import grid, import_outputs, import_scores, review

pytestmark = pytest.mark.django_db


def row(score, dimension="Editability", item=None, case="c0", model="alpha-1", rater="eye", **rest):
    return RatingRow(
        7, item, case, model, rater, rest.pop("kind", "judge"), dimension, score, **rest
    )


def current():
    return list(Rating.objects.filter(current=True).order_by("pk").values_list("scores", flat=True))


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (row(4), 'row 7, column "score": 4 is not on the scale 1, 2, 3'),
        (row(1, "Beauty"), 'column "dimension".*no dimension “Beauty”'),
        (row(1, case="c9"), "no output with case “c9”"),
        (row(1, item="nothing", case=None, model=None), 'column "item"'),
        (row(2, case="c1"), "a 3 for Editability in row 7, and a 2 here"),
        (row(1, rater="ann"), "“ann” is a human in this workspace"),
    ],
)
def test_a_bad_row_refuses_the_whole_file(person, bad, message):
    person("ann")
    import_outputs(grid(2), "s")

    with pytest.raises(BadInput, match=message):
        answer_imports.import_ratings([row(3, case="c1"), bad], study_name="s")

    assert not Rating.objects.exists()
    assert not Rater.objects.filter(name="eye").exists()


def test_case_and_model_cannot_stand_for_one_of_several_samples():
    import_outputs(grid(1) * 2, "s")

    with pytest.raises(BadInput, match="has 2 outputs with case “c0”"):
        answer_imports.import_ratings([row(1)], study_name="s")


def test_a_dimension_matches_whatever_its_spelling():
    import_outputs(grid(1), "s")

    answer_imports.import_ratings([row(2, "detail_richness")], study_name="s")

    assert current() == [[None, None, 2, None, None]]


def test_a_changed_score_is_a_revision_that_the_old_file_does_not_take_back():
    study = import_outputs(grid(1))
    for score in (1, 1, 3, 1):
        import_scores(study, "eye", {("c0", "alpha-1"): score})

    assert current() == [[3] * 5]
    assert Rating.objects.count() == 2


def test_ratings_stand_alone_with_a_scale_and_dimensions_that_grow_file_by_file():
    answer_imports.import_ratings([row(0, "tone", "x"), row(1, "tone", "y")], study_name="s")

    study = answer_imports.import_ratings([row(3, "wit", "x")], study_name="s").study

    assert study.rubric.spec.scale == (0, 1, 2, 3)
    assert [dimension.name for dimension in study.rubric.spec.dimensions] == ["tone", "wit"]
    assert current() == [[1], [0, 3]]
    with pytest.raises(BadInput, match="stand alone"):
        import_outputs(grid(1), "s")


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_an_export_imports_back_as_nothing_new_and_elsewhere_as_the_same(person, tmp_path, form):
    study = import_outputs(grid(2), "s", overlap=1)
    review(person("ann"), (1, None, 3, 2, 2), comment="=1+1")
    answer_imports.import_ratings(
        [row(1, comment="flat"), row(2, "Detail richness", comment="some")], study_name="s"
    )
    path = tmp_path / f"ratings.{form}"
    path.write_bytes(b"".join(export("ratings", study, format=form, include_private=False)))
    rows = list(read_ratings(path))

    again = answer_imports.import_ratings(rows, study_name="s")
    copy = answer_imports.import_ratings(rows, study_name="copy").study

    assert "Added 0 ratings" in str(again)
    path.write_bytes(b"".join(export("ratings", copy, format=form, include_private=False)))
    assert sorted(r[1:9] for r in read_ratings(path)) == sorted(r[1:9] for r in rows)
    assert {r.comment for r in rows} == {"=1+1", "flat", "some"}


def test_identical_votes_all_count_but_only_once_for_each_file():
    vote = VoteRow(2, "c0", "alpha-1", "beta-2", "ann", "human", "a", "", True, False)

    for count in (2, 2, 3):
        answer_imports.import_votes([vote] * count, study_name="s")
        assert Vote.objects.count() == count


def test_votes_must_match_a_studys_outputs():
    import_outputs(grid(1), "s")
    vote = VoteRow(5, "c0", "alpha-1", "gamma", "ann", "human", "a", "", True, False)

    with pytest.raises(BadInput, match='row 5, column "model_b"'):
        answer_imports.import_votes([vote], study_name="s")


def test_ratings_of_another_rubric_version_are_never_pooled():
    import_outputs(grid(1), "with outputs")
    answer_imports.import_ratings([row(1, rubric="Drawing quality v1")], study_name="alone")

    for study in ("with outputs", "alone"):
        answer_imports.import_ratings([row(2, rubric="Drawing quality v1")], study_name=study)
        with pytest.raises(BadInput, match="never pooled"):
            answer_imports.import_ratings([row(3, rubric="Drawing quality v2")], study_name=study)


def test_a_second_file_of_votes_keeps_one_that_happens_to_match_the_first():
    votes = [VoteRow(2, f"c{n}", "alpha-1", "beta-2", "ann", "human", "a") for n in range(7)]

    for file in (votes[:4], votes[3:], votes[3:], votes[:4]):
        answer_imports.import_votes(file, study_name="s")

    assert Vote.objects.count() == 8


def test_a_sheets_rows_may_lie_far_apart_and_name_their_item_in_part():
    rows = [row(1, "tone", "x"), row(2, "tone", "y", None, None), row(3, "wit", "x")]
    rows += [row(1, "wit", "y", None, None), row(2, "tone", "y", "c1", rater="other")]

    study = answer_imports.import_ratings(rows, study_name="s").study

    assert current() == [[1, 3], [2, 1], [2, None]]
    assert sorted(study.population.items.values_list("name", "case_name")) == [
        ("x", "c0"),
        ("y", "c1"),
    ]


def test_one_output_rated_under_two_names_is_refused():
    item = import_outputs(grid(1), "s").population.items.get(model="alpha-1").name
    again = row(2, item=item, case=None, model=None)._replace(row=9)

    with pytest.raises(BadInput, match=r"row 9.*rates the same output in row 7"):
        answer_imports.import_ratings([row(1), again], study_name="s")


@pytest.mark.parametrize("kind", ["ratings", "votes"])
def test_a_file_that_is_imported_twice_at_once_is_stored_once(monkeypatch, kind):
    import_outputs(grid(1), "s")
    vote = VoteRow(2, "c0", "alpha-1", "beta-2", "ann", "human", "a")
    load = getattr(answer_imports, f"import_{kind}")
    rows = [row(1) if kind == "ratings" else vote]

    def after_the_other_import():
        monkeypatch.undo()
        load(rows, study_name="s")
        return answer_imports.exclusive()

    monkeypatch.setattr(answer_imports, "exclusive", after_the_other_import)

    assert "was there already" in str(load(rows, study_name="s"))
    assert Rating.objects.count() + Vote.objects.count() == 1


def test_a_model_is_not_taken_for_one_whose_name_goes_on_in_brackets():
    outputs = [each | {"item": "q1"} for each in grid(1, models=("alpha-1", "alpha-1 (high)"))]
    import_outputs(outputs, "s")

    rows = [row(1, item="q1"), row(3, item="q1", model="alpha-1 (high)")]
    answer_imports.import_ratings(rows, study_name="s")

    given = dict(Rating.objects.values_list("item__model", "scores__4"))
    assert given == {"alpha-1": 1, "alpha-1 (high)": 3}


def test_a_snapshot_finds_its_only_output_of_a_case_whatever_the_study_calls_it():
    import_outputs(grid(1, models=["alpha-1"]), "s")
    Run.objects.update(template="terse", template_hash="0" * 64)
    import_outputs(grid(1, models=["alpha-1"], first=1), "s")

    answer_imports.import_ratings([row(1), row(3, case="c1")], study_name="s")

    given = dict(Rating.objects.values_list("item__model", "scores__4"))
    assert given == {"alpha-1": 1, f"alpha-1 (run {Run.objects.latest('pk').pk})": 3}
