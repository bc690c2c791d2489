import pytest

from scoring.formats.ratings import read_ratings

HEADER = ["case", "model", "Rater", "Editability", "Detail richness", "seconds", "Total", "notes"]
ROWS = [
    ["kite", "m", "ann", 3, "2 - some", 14.1, 5, "No string."],
    ["moon", "m", "ann", None, "1 - none", 9, 1, None],
]


def said(path):
    return [(r.case, r.rater_kind, r.dimension, r.score, r.comment) for r in read_ratings(path)]


def test_each_column_of_scores_is_a_dimension_in_every_form(file, workbook):
    lines = [";".join(str(cell or "") for cell in row) for row in [HEADER, *ROWS]]
    objects = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    paths = [
        file("\r\n".join(["Round two", "", *lines]), "a"),
        file(objects, "b"),
        workbook(Cover=[["Read me"]], Scores=[["Round two"], HEADER, *ROWS]),
    ]

    for path in paths:
        assert said(path) == [
            ("kite", "human", "Editability", 3, "No string."),
            ("kite", "human", "Detail richness", 2, "No string."),
            ("moon", "human", "Detail richness", 1, ""),
        ]


def test_a_dimension_that_only_later_objects_have_is_kept(file):
    who = {"case": "kite", "model": "m", "rater": "eye", "rater_kind": "judge"}
    rows = [who | {"Light": 1}, who | {"Safe": "no", "Safe comment": "Sharp."}]

    assert said(file(rows)) == [
        ("kite", "judge", "Light", 1, ""),
        ("kite", "judge", "Safe", 0, "Sharp."),
    ]


@pytest.mark.parametrize("slip", ["good", "2.5", "2-3"])
def test_a_slip_in_a_dimension_is_refused_with_its_place(slip, file, refusal):
    error = refusal(read_ratings, file(f"item,rater,Light\na,ann,1\nb,ann,{slip}\n"))

    assert (error.row, error.column) == (3, "Light")


@pytest.mark.parametrize(
    "text",
    [
        "item,rater,rater_kind,score\na,ann,human,1\n",
        "item,rater,rater_kind,criterion,rating\na,ann,human,Light,1\n",
        "case,model_a,model_b,rater,rater_kind,winner\nc,m,n,ann,human,a\n",
    ],
)
def test_another_table_is_not_mistaken_for_a_wide_one(text, file, refusal):
    assert refusal(read_ratings, file(text)).column == "dimension"
