import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.errors import BadInput
from scoring.formats import json_rows, limits
from scoring.formats.columns import Column
from scoring.formats.tables import read_table, write_table

COLUMNS = [Column("case", required=True), Column("rater_kind", required=True), Column("note")]
CLEAN = "case,rater_kind\nCafé crème,human\n2,judge\n"
VALUES = [("Café crème", "human", ""), ("2", "judge", "")]
OBJECTS = [{"case": "Café crème", "rater_kind": "human"}, {"Rater kind": "judge", "case": 2.0}]


def read(source):
    if isinstance(source, str):
        source = source.encode()
    return list(read_table(io.BytesIO(source) if isinstance(source, bytes) else source, COLUMNS))


def values(source):
    return [row[1:] for row in read(source)]


def written(rows, format):
    return b"".join(write_table(rows, ["case", "rater_kind", "note"], format))


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace(",", separator) for separator in (",", ";", "\t", "|", ", ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",\n", "\n\n", "\n , \n")),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-32", "cp1252")),
        "sep=:\r\n" + CLEAN.replace(",", ":"),
        "[Draft] Ratings, May\n\n" + CLEAN,
        CLEAN.replace("case,rater_kind", " CASE ,Rater Kind"),
        ",rater_kind,extra,case\n0,human,x,Café crème\n1,judge,y,2",
        "case,rater_kind\nCafé crème,human\ncase,rater_kind\n2,judge\n",
        json.dumps(OBJECTS),
        json.dumps(OBJECTS, indent=2).encode("utf-16"),
        json.dumps({"title": "May", "rows": OBJECTS}),
        "\n\n".join(map(json.dumps, OBJECTS)),
        "```json\n// May\n" + "\r".join(map(json.dumps, OBJECTS)) + "\n```",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert values(content) == VALUES


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ('Title\ncase,rater_kind\n"a\nb",human\n\nc,human\n', [3, 5]),
        ("sep=;\ncase;rater_kind\na;human\n", [2]),
        ("\r\n\r\n".join(map(json.dumps, OBJECTS)), [1, 3]),
        (json.dumps(OBJECTS, indent=2), [1, 2]),
    ],
)
def test_rows_are_numbered_as_a_spreadsheet_or_an_editor_shows_them(content, rows):
    assert [row[0] for row in read(content)] == rows


@pytest.mark.parametrize(
    ("content", "row", "cause"),
    [
        (CLEAN + "a, b,human\n", 4, "quotes around"),
        (CLEAN + "a, b,\n", 4, "quotes around"),
        (CLEAN + "a", 4, "cut off"),
        (CLEAN + 'a,"human\nb,human\n', 4, "never closes"),
        (CLEAN + 'a,"human\nb,"human"\n', 4, "not closed"),
        ("case,rater_kind,Case\na,b,c\n", 1, "twice"),
        ("Title\ncase,kind\na,b\n", 2, "missing"),
        ("case,rater_kind\n", None, "no rows"),
        (" \n", None, "empty"),
        ("[]", None, "no rows"),
        ("[[1, 2]]", 1, "must be an object"),
        (json.dumps(OBJECTS)[:-1], 3, "cut off"),
        (json.dumps(OBJECTS) + "[]", None, "holds more"),
        (json.dumps(OBJECTS[0]) + '\n{"case": "a', 2, "cut off"),
        ('{"case": "a", "rater_kind": "b",}', 1, "not valid JSON"),
        ('{"case": "a", "case": "b", "rater_kind": "c"}', 1, "twice"),
        ('{"case": ["a"], "rater_kind": "c"}', 1, "not a list"),
        pytest.param('{"case": ' + "[" * 100_000, 1, "nested", id="deep"),
        ((CLEAN + "a,é").encode()[:-1], None, "cut off"),
        (b"\xd0\xcf\x11\xe0....", None, "xlsx"),
        (b"PK\3\4....", None, "damaged"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_row_and_cause(refusal, content, row, cause):
    error = refusal(read, content)

    assert error.row == row
    assert cause in error.cause


def test_a_missing_file_is_refused(refusal, tmp_path):
    assert "can't be read" in refusal(read, tmp_path / "absent.csv").cause


@pytest.mark.parametrize(
    "note",
    ["a\0" * 500 + "é", '<?xml version="1.0" encoding="cp1251"?>é', "x" * 300_000 + "é", "é\ud800"],
    ids=["NULs", "declaration", "late accent", "surrogate"],
)
def test_utf8_is_never_taken_for_another_encoding(note):
    content = f"case,rater_kind,note\na,b,{note}\n".encode(errors="surrogatepass")

    assert values(content) == [("a", "b", note)]


def test_a_legacy_encoding_is_found_however_late_it_shows():
    content = f"case,rater_kind\n{'x' * 300_000},human\nCafé crème,human\n".encode("cp1252")

    assert values(content)[1][0] == "Café crème"


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_a_cell_of_several_megabytes_is_read_whole(format):
    note = '<g id="a"/>\r\n' * 250_000

    assert values(written([{"case": "a", "note": note}], format)) == [("a", "", note)]


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_a_row_over_the_limit_is_refused(refusal, monkeypatch, format):
    monkeypatch.setattr(limits, "ROW_SIZE", 300_000)

    error = refusal(read, written([{"case": "a", "note": "x" * 700_000}], format))

    assert "over the limit" in error.cause


@pytest.mark.parametrize("size", range(1, 60, 7))
def test_json_reads_the_same_wherever_its_chunks_end(monkeypatch, size):
    monkeypatch.setattr(json_rows, "_CHUNK", size)

    assert values(json.dumps(OBJECTS * 3, indent=1)) == VALUES * 3


def test_progress_rises_to_one_while_rows_stream():
    shares = []
    content = written([{"case": "a", "note": "x" * 100}] * 3000, "csv")
    rows = read_table(io.BytesIO(content), COLUMNS, progress=shares.append)

    next(rows)
    assert 0 < shares[-1] < 0.5
    assert len(list(rows)) == 2999
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_csv_keeps_formulas_as_text_and_negative_numbers_as_numbers():
    rows = [{"case": "=1+1", "rater_kind": -2, "note": {"a": [1]}}, {"case": "'tis", "note": "'@"}]

    assert written(rows, "csv").splitlines()[1:] == [b'\'=1+1,-2,"{""a"": [1]}"', b"'tis,,''@"]


def test_only_json_lines_can_hold_a_lone_surrogate():
    rows = [{"case": "a", "note": "\udc00"}]

    assert values(written(rows, "jsonl"))[0][2] == "\udc00"
    assert values(written(rows, "csv"))[0][2] == "\ufffd"


def test_json_lines_are_strict_json():
    assert json.loads(written([{"note": float("nan")}], "jsonl"))["note"] is None


awkward_text = st.text("'=+-@\t\r\n\0\" ,;|é\ufeff\x1fa1") | st.text()


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@given(cells=st.lists(st.tuples(awkward_text, awkward_text), min_size=1, max_size=5))
def test_what_is_written_reads_back_exactly(format, cells):
    rows = [{"case": case, "rater_kind": "human", "note": note} for case, note in cells]

    assert values(written(rows, format)) == [(case, "human", note) for case, note in cells]


@pytest.mark.parametrize("content", [CLEAN, json.dumps(OBJECTS)])
@given(at=st.integers(0, 100), cut=st.integers(0, 9), noise=st.binary(max_size=6))
def test_a_damaged_table_gives_rows_or_a_refusal(content, at, cut, noise):
    data = content.encode()
    try:
        assert read(data[:at] + noise + data[at + cut :])
    except BadInput as error:
        assert error.cause
