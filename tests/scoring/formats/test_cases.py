import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.errors import BadInput
from scoring.formats.cases import CaseRow, read_cases
from scoring.formats.expect import clean_expect, clean_tags, kind_of
from scoring.formats.expect_schema import Expect

CASE = {"case": "cat", "prompt": "A cat"}
EXPECT = {
    "viewbox": [0, 0, 800, 600],
    "parts": [{"name": "wheel", "box": [100, 380, 160, 160], "weight": 2, "aspect": [0.9, 1.1]}],
    "anchor": {"part": "subject", "region": "center"},
    "in_front": [["fence", "subject"]],
    "light": "top-left",
    "reference": "<svg/>",
    "basis": "Both feet are on the pedals.",
}


def test_rows_that_repeat_a_case_are_one_case(file):
    row = CASE | {"private": "yes", "origin": "logs", "regression": [{"check": "parseable"}]}

    assert list(read_cases(file([row, row | {"model": "m2"}]))) == [
        CaseRow(1, "cat", "A cat", "svg", {}, {}, True, "logs", [{"check": "parseable"}])
    ]


def test_a_lone_column_of_prompts_keeps_its_commas(file):
    found = read_cases(file('Prompt\nA cat, asleep\n"A dog, awake"\n'))

    assert [case.prompt for case in found] == ["A cat, asleep", "A dog, awake"]


@pytest.mark.parametrize(
    "change", [{"prompt": "A dog"}, {"kind": "text"}, {"private": True}, {"regression": [1]}]
)
def test_a_bad_case_is_refused_with_its_row_and_column(file, refusal, change):
    error = refusal(read_cases, file([CASE, CASE | change]))

    assert (error.row, error.column) == (2, *change)


def test_every_expectation_is_kept():
    assert clean_expect(EXPECT) == clean_expect(json.dumps(EXPECT)) == EXPECT


def test_equal_expectations_are_spelt_alike():
    one = {"viewbox": [0.0, 0, 800.0, 600], "light": "Top left", "parts": [], "basis": None}
    other = {"light": "top-left", "viewbox": "0 0 800 600"}

    assert json.dumps(clean_expect(one)) == json.dumps(clean_expect(other))


def test_text_checks_make_a_text_case():
    assert kind_of(clean_expect({"exact": ""})) == "text"
    assert kind_of(EXPECT) == kind_of({}) == "svg"


@pytest.mark.parametrize(
    ("expect", "cause"),
    [
        ({"veiwbox": None}, 'Is it "viewbox"?'),
        ({"parts": [{"name": "a", "wieght": 1}]}, 'expect.parts[0]: "wieght"'),
        ({"parts": [{"name": "a", "aspect": [2, 1]}]}, "expect.parts[0].aspect"),
        ({"viewbox": [0, 0, 0, 5]}, "expect.viewbox"),
        ({"light": "center"}, "expect.light"),
        ({"in_front": [["a", "a"]]}, "expect.in_front[0]"),
        ({"reference": "cat.png"}, "expect.reference"),
        ({"pattern": "("}, "expect.pattern"),
        ('{"number": Infinity}', "not a number"),
        ("{'exact': 1}", "not JSON"),
        ("[1]", "JSON object"),
        ('{"fields":' * 40 + "1" + "}" * 40, "nested"),
    ],
)
def test_a_bad_expectation_is_refused_naming_its_key(refusal, expect, cause):
    assert cause in refusal(clean_expect, expect).cause


def test_tags_are_text(refusal):
    assert clean_tags('{"n": 3.0, "hard": true, "gone": null}') == {"hard": "true", "n": "3"}
    assert '"topic"' in refusal(clean_tags, {"topic": ["a"]}).cause


any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from(list(Expect.model_fields)), any_json, max_size=2))
def test_an_expectation_is_refused_or_settles_after_one_cleaning(expect):
    try:
        cleaned = clean_expect(expect)
    except BadInput as error:
        assert error.cause
    else:
        assert clean_expect(json.dumps(cleaned, allow_nan=False)) == cleaned
