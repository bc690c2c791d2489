import pytest

from scoring.formats.ratings import RatingRow, read_ratings
from scoring.formats.tables import write_table
from scoring.formats.votes import VoteRow, read_votes

RATING = {
    "item": "i",
    "rater": "ana",
    "rater_kind": "human",
    "dimension": "Fine detail",
    "score": 2,
}
VOTE = {
    "case": "c",
    "model_a": "m1",
    "model_b": "m2",
    "rater": "ana",
    "rater_kind": "human",
    "winner": "a",
}


def test_optional_columns_have_defaults(file):
    assert list(read_ratings(file([RATING]))) == [
        (
            1,
            "i",
            None,
            None,
            "ana",
            "human",
            "Fine detail",
            2,
            "",
            "random",
            True,
            False,
            False,
            None,
            None,
        )
    ]


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_a_rating_reads_back_as_it_was_written(file, format):
    rating = RatingRow(
        0,
        None,
        "c",
        "-m",
        "eye",
        "judge",
        "Shape",
        -1,
        "=no,\r\nlegs",
        "gold",
        False,
        True,
        True,
        "Default@2",
        "May",
    )
    content = b"".join(write_table([rating._asdict()], RatingRow._fields[1:], format))

    assert [found[1:] for found in read_ratings(file(content))] == [rating[1:]]


def test_zero_is_a_score_and_an_empty_score_is_passed_over(file):
    scores = [0, "", None, "NA", "#N/A", float("nan"), 3.0, "3,0", " −1 "]

    found = read_ratings(file([RATING | {"score": score} for score in scores]))

    assert [rating.score for rating in found] == [0, 3, 3, -1]


def test_a_numbered_item_is_the_same_with_a_decimal_point(file):
    found = read_ratings(file([RATING | {"item": item} for item in (7, 7.0, "7.0", "7.10", "007")]))

    assert [rating.item for rating in found] == ["7", "7", "7", "7.10", "007"]


def test_a_dimension_keeps_its_first_spelling(file):
    found = read_ratings(file([RATING, RATING | {"dimension": " FINE  Detail"}]))

    assert {rating.dimension for rating in found} == {"Fine detail"}


@pytest.mark.parametrize(
    ("change", "column"),
    [
        *(({"score": score}, "score") for score in (2.5, "2,5", "good", True, "1e999", 10**9)),
        ({"rater_kind": "judge"}, "rater_kind"),
        ({"rater_kind": ""}, "rater_kind"),
        ({"item": "", "case": "c"}, "item"),
        ({"blind": "maybe"}, "blind"),
        ({"drawn": "by hand"}, "drawn"),
    ],
)
def test_a_bad_rating_is_refused_with_its_row_and_column(file, refusal, change, column):
    error = refusal(read_ratings, file([RATING, RATING | change]))

    assert (error.row, error.column) == (2, column)


def test_a_file_with_no_score_at_all_is_refused(file, refusal):
    assert refusal(read_ratings, file([RATING | {"score": ""}])).column == "score"


def test_a_vote_is_read_in_any_letter_case(file):
    path = file([VOTE | {"winner": " Tie", "rater_kind": "Human", "blind": "FALSE"}])

    assert list(read_votes(path)) == [
        VoteRow(1, "c", "m1", "m2", "ana", "human", "tie", blind=False)
    ]


@pytest.mark.parametrize(
    ("change", "column"),
    [
        ({"model_b": "m1"}, "model_b"),
        ({"winner": "m1"}, "winner"),
        ({"rater_kind": "judge"}, "rater_kind"),
    ],
)
def test_a_bad_vote_is_refused_with_its_row_and_column(file, refusal, change, column):
    error = refusal(read_votes, file([VOTE, VOTE | change]))

    assert (error.row, error.column) == (2, column)
