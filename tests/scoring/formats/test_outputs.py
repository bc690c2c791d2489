import zipfile

import pytest

from scoring.formats import limits
from scoring.formats.outputs import OutputRow, read_outputs

ROW = {"case": "cat", "prompt": "A cat", "model": "m1", "output": "<svg/>"}
FILES = {"m2/cat.svg": "<svg>2</svg>", "m1/cat.SVG": "<svg>é</svg>\r\n"}
PROMPTS = 'case,prompt,expect\ncat,A cat,"{""light"": ""top""}"\n'


@pytest.fixture(params=["folder", "zip"])
def drawings(request, file, tmp_path):
    def write(files):
        if request.param == "folder":
            for name, content in files.items():
                file(content, f"drawings/{name}")
        else:
            with zipfile.ZipFile(tmp_path / "drawings", "w") as archive:
                for name, content in files.items():
                    archive.writestr(name, content)
        return tmp_path / "drawings"

    return write


def test_every_column_is_read(file):
    extra = {"item": 7, "sample": "2.0", "latency_ms": "1 234,5", "cost_usd": 0}
    path = file([ROW | extra | {"expect": '{"exact": "Paris"}', "tags": {"year": 2026}}])

    assert list(read_outputs(path)) == [
        OutputRow(
            1,
            "cat",
            "A cat",
            "m1",
            "<svg/>",
            "text",
            "7",
            2,
            {"exact": "Paris"},
            {"year": "2026"},
            1234.5,
            0,
        )
    ]


def test_a_reply_is_kept_exactly_while_other_text_is_made_storable(file):
    odd = " a\0\ud800\r\n"
    path = file([ROW | {"prompt": odd, "output": odd, "tags": {odd: odd}}])

    [output] = read_outputs(path)

    assert output.output == odd
    assert (output.prompt, output.tags) == ("a\ufffd\ufffd", {"a\ufffd\ufffd": "a\ufffd\ufffd"})


def test_an_empty_reply_is_a_row_but_a_missing_one_is_not(file, refusal):
    assert next(read_outputs(file([ROW | {"output": None}]))).output == ""
    assert refusal(read_outputs, file("prompt,model\nA cat,m1\n")).column == "output"


def test_a_case_without_a_name_is_named_after_its_prompt(file):
    path = file("prompt,model,output\nA cat!,m1,\nA cat?,m1,\nA cat!,m2,\n")

    first, second, third = (output.case for output in read_outputs(path))

    assert first.startswith("a-cat-")
    assert first == third != second


@pytest.mark.parametrize(
    ("change", "column"),
    [
        ({"prompt": "A dog"}, "prompt"),
        ({"expect": {"light": "top"}}, "expect"),
        ({"item": "i"}, "item"),
    ],
)
def test_a_conflict_is_refused_naming_both_rows(file, refusal, change, column):
    error = refusal(read_outputs, file([ROW | {"item": change.get("item")}, ROW | change]))

    assert (error.row, error.column) == (2, column)
    assert "row 1" in error.cause


def test_rows_with_items_of_their_own_may_give_one_case_name_two_prompts(file):
    rows = [ROW | {"item": "i"}, ROW | {"item": "j", "prompt": "A dog"}]

    assert [row.prompt for row in read_outputs(file(rows))] == [ROW["prompt"], "A dog"]


def test_identical_rows_are_further_samples(file):
    assert len(list(read_outputs(file([ROW, ROW])))) == 2


@pytest.mark.parametrize(
    ("change", "column"),
    [
        ({"model": " "}, "model"),
        ({"model": "m" * 201}, "model"),
        ({"kind": "png"}, "kind"),
        ({"cost_usd": -1}, "cost_usd"),
        ({"latency_ms": "2,500"}, "latency_ms"),
        ({"latency_ms": "2.500", "cost_usd": "0,01"}, "cost_usd"),
        ({"expect": {"ligth": "top"}}, "expect"),
    ],
)
def test_a_bad_cell_is_refused_with_its_row_and_column(file, refusal, change, column):
    error = refusal(read_outputs, file([ROW, ROW | change]))

    assert (error.row, error.column) == (2, column)


def test_a_table_may_do_without_prompts_if_they_are_typed_or_not_needed(file, refusal):
    path = file("case,model,output\ncat,m1,x\n")

    assert refusal(read_outputs, path).column == "prompt"
    assert next(read_outputs(path, need_prompts=False)).prompt == ""
    assert next(read_outputs(path, prompts={"cat": "A cat"})).prompt == "A cat"


@pytest.mark.parametrize("top", ["", "May/"])
def test_drawings_take_their_prompts_from_the_table_beside_them(drawings, top):
    clutter = {"m1/._cat.svg": "", "notes.csv": "a,b\n1,2\n", "m1/cat.png": ""}
    files = {top + k: v for k, v in (FILES | clutter | {"prompts.csv": PROMPTS}).items()}

    outputs = list(read_outputs(drawings(files | {"__MACOSX/m1/cat.svg": ""})))

    assert [(o.row, o.model, o.output) for o in outputs] == [
        (1, "m1", "<svg>é</svg>\r\n"),
        (2, "m2", "<svg>2</svg>"),
    ]
    assert all((o.case, o.prompt, o.expect) == ("cat", "A cat", {"light": "top"}) for o in outputs)


def test_drawings_without_prompts_are_refused_until_they_are_typed(drawings, refusal):
    path = drawings(FILES | {"prompts.csv": "case,prompt\ncat.svg,\n"})

    assert "prompts.csv" in refusal(read_outputs, path).cause
    assert next(read_outputs(path, need_prompts=False)).prompt == ""
    assert next(read_outputs(path, prompts={"cat": "A cat"})).prompt == "A cat"


def test_loose_drawings_can_be_scored_but_not_imported(drawings, file, refusal):
    for path in drawings({"cat.svg": "<svg/>"}), file("<svg/>", "cat.svg"):
        assert [(o.case, o.model) for o in read_outputs(path, need_prompts=False)] == [("cat", "")]
        assert "MODEL/CASE.svg" in refusal(read_outputs, path).cause


def test_a_drawing_that_is_not_text_is_still_an_output(drawings):
    path = drawings({"m1/cat.svg": bytes(range(256)), "m1/dog.svg": b""})

    assert [o.case for o in read_outputs(path, need_prompts=False)] == ["cat", "dog"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"notes.txt": ""}, "no .svg"),
        (FILES | {"m1/old/cat.svg": ""}, "laid out"),
        (FILES | {"a.csv": PROMPTS, "b.csv": "case,prompt\ncat,A dog\n"}, "differently"),
        (FILES | {"prompts.csv": "case,prompt\ncat,A,cat\n"}, "prompts.csv: row 2"),
    ],
)
def test_a_doubtful_folder_is_refused(drawings, refusal, files, cause):
    assert cause in refusal(read_outputs, drawings(files), need_prompts=False).cause


def test_a_drawing_over_the_limit_is_refused(drawings, refusal, monkeypatch):
    monkeypatch.setattr(limits, "ROW_SIZE", 5)

    assert "over the limit" in refusal(read_outputs, drawings(FILES), need_prompts=False).cause


@pytest.mark.parametrize("drawings", ["zip"], indirect=True)
def test_a_zip_with_a_damaged_member_is_refused(drawings, refusal):
    path = drawings(FILES)
    path.write_bytes(path.read_bytes().replace(b"<svg>2", b"<svg>3"))

    assert "damaged" in refusal(read_outputs, path, need_prompts=False).cause
