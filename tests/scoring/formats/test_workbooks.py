from datetime import date

from scoring.formats import limits
from scoring.formats.outputs import read_outputs
from scoring.formats.ratings import read_ratings

HEADER = ["Item", "Rater", "Rater kind", "Dimension", "Score"]
TABLE = [HEADER, [7, "ana", "human", "Detail", 0]]


def test_a_table_is_found_behind_a_cover_sheet_and_below_a_title(workbook):
    path = workbook(Cover=[["Score"], ["Item"]], Data=[[], ["May"], *([None, *r] for r in TABLE)])

    assert [(r.row, r.item, r.score) for r in read_ratings(path)] == [(4, "7", 0)]


def test_two_sheets_of_data_are_refused_rather_than_one_dropped(workbook, refusal):
    assert '"May" and "June"' in refusal(read_ratings, workbook(May=TABLE, June=TABLE)).cause


def test_a_hidden_sheet_is_left_out(workbook):
    path = workbook(lambda book: setattr(book["Old"], "sheet_state", "hidden"), A=TABLE, Old=TABLE)

    assert len(list(read_ratings(path))) == 1


def test_a_cell_merged_down_belongs_to_each_of_its_rows(workbook):
    rows = [*TABLE, [None, "ana", "human", "Shape", 2]]
    path = workbook(lambda book: book["Data"].merge_cells("A2:A3"), Data=rows)

    assert [rating.item for rating in read_ratings(path)] == ["7", "7"]


def test_a_date_is_a_name_like_any_other(workbook):
    path = workbook(Data=[HEADER, [date(2026, 5, 1), "ana", "human", "Detail", 1]])

    assert next(read_ratings(path)).item == "2026-05-01"


def test_a_formula_error_is_not_taken_for_an_empty_score(workbook, refusal):
    error = refusal(read_ratings, workbook(Data=[*TABLE, [8, "ana", "human", "Detail", "#REF!"]]))

    assert (error.row, error.column) == (3, "score")


def test_a_reply_that_excel_cut_off_is_refused(workbook, refusal):
    path = workbook(Data=[["prompt", "model", "output"], ["A cat", "m", "x" * 32_767]])

    assert "Excel cut" in refusal(read_outputs, path).cause


def test_a_stray_cell_far_away_is_refused_before_it_fills_memory(workbook, refusal):
    path = workbook(lambda book: book["Data"].cell(2000, 16_384, "x"), Data=TABLE)

    assert "stray cells" in refusal(read_ratings, path).cause


def test_a_workbook_that_expands_too_far_is_refused(workbook, refusal, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)

    assert "Unzipped" in refusal(read_ratings, workbook(Data=TABLE)).cause


def test_an_empty_workbook_is_refused(workbook, refusal):
    assert "empty" in refusal(read_ratings, workbook(Data=[])).cause
