import json

import pytest

from scoring.errors import BadInput
from scoring.formats.expect import clean_expect
from scoring.text import patterns, schemas
from scoring.text.checks import check_text

SLOW, BAIT = "^(a|aa)+$", "a" * 80 + "!"
CALL = {"name": "weather", "arguments": {"city": "Oslo", "days": 1}}


def result(reply, **expect):
    (found,) = check_text(reply, clean_expect(expect)).values()
    return found


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        ('{"n": 1}', True),
        ('Here [1]:\n```json\n{"n": 1}\n```', True),
        ('Sure: {"n": 1}.', True),
        ('{"n": "1"}', False),
        ('{"x": {"n": 1}', False),
        ("{'n': 1}", False),
        ("No.", False),
        ('{"n": "x"} or {"n": 1}', False),
        ('{"n": NaN}', False),
        ('{"n": "x", "n": 1}', False),
        pytest.param("[" * 5000, False, id="deep"),
    ],
)
def test_all_of_a_replys_json_must_be_sound_and_fit(reply, passed):
    schema = {"type": "object", "required": ["n"], "properties": {"n": {"$ref": "#/$defs/n"}}}
    assert result(reply, json_schema=schema | {"$defs": {"n": {"type": "number"}}}).passed == passed


@pytest.mark.parametrize(
    ("reply", "expect"),
    [
        (BAIT, {"pattern": SLOW}),
        (f'"{BAIT}"', {"json_schema": {"not": {"pattern": SLOW}}}),
        (
            f'{{"{BAIT}": 1}}',
            {"json_schema": {"additionalProperties": False, "patternProperties": {SLOW: {}}}},
        ),
        (
            f'["{BAIT}"]',
            {
                "json_schema": {
                    "$schema": "http://json-schema.org/draft-07/schema#",
                    "items": {"$ref": "#"},
                    "pattern": SLOW,
                }
            },
        ),
        (
            "1",
            {
                "json_schema": {
                    "$ref": "#/$defs/0",
                    "$defs": {"40": {}}
                    | {str(n): {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(40)},
                }
            },
        ),
    ],
)
def test_a_check_that_would_never_end_fails_and_says_so(reply, expect, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.02)
    monkeypatch.setattr(schemas, "SECONDS", 0.05)

    found = result(reply, **expect)

    assert not found.passed
    assert "takes too long" in found.why


def test_a_reference_to_a_file_is_not_followed(tmp_path):
    (tmp_path / "any.json").write_text("{}")
    expect = {"json_schema": {"$ref": (tmp_path / "any.json").as_uri()}}

    assert not check_text("1", expect)["json_schema"].passed
    with pytest.raises(BadInput, match="nothing is fetched"):
        clean_expect(expect)


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        ('{"who": {"name": "Ada"}, "total": 1200.0, "more": 1}', True),
        ("- **Who name:** Ada\n- **Total:** $1,200", True),
        ('{"who": {"name": "Ada"}, "total": "1200"}', False),
        ('{"total": 1200}', False),
        ("Who name: Ada\nTotal: 5\nTotal: 1200", False),
    ],
)
def test_fields_are_read_from_json_or_from_lines(reply, passed):
    assert result(reply, fields={"who.name": "Ada", "total": 1200}).passed == passed


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        (f"<tool_call>\n{json.dumps(CALL)}\n</tool_call>", True),
        (
            json.dumps(
                {"tool_calls": [{"function": CALL | {"arguments": json.dumps(CALL["arguments"])}}]}
            ),
            True,
        ),
        (json.dumps([{"type": "tool_use", "name": "weather", "input": CALL["arguments"]}]), True),
        ('[weather(city="Oslo", days=1)]', True),
        ('<function=weather>{"city": "Oslo", "days": 1}</function>', True),
        ('weather(city="Oslo", days=True)', False),
        ('weather(city="Oslo")', False),
        ('weather(city="Oslo", days=1, wipe=True)', False),
        ("I would call weather for Oslo.", False),
        (json.dumps([CALL, {"name": "delete", "arguments": {}}]), False),
    ],
)
def test_a_tool_call_must_be_the_only_one_and_have_just_its_arguments(reply, passed):
    assert result(reply, tool_call=CALL).passed == passed


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("choice", "Paris"),
        ("choice", {"answer": "C", "options": ["x", "y"]}),
        ("number", True),
        ("number", {"value": 1, "tolerance": -1}),
        ("contains", ["x", " "]),
        ("fields", {}),
        ("pattern", "((a{999}){999}){999}"),
        ("json_schema", {"type": "text"}),
        ("json_schema", {"pattern": "("}),
        ("json_schema", {"$ref": "#/nowhere"}),
        ("tool_call", {"name": "f", "args": {}}),
        ("tool_call", {"arguments": {}}),
    ],
)
def test_an_unusable_check_is_refused_by_its_key(key, value):
    with pytest.raises(BadInput, match=f"expect.{key}"):
        clean_expect({key: value})


def test_long_and_short_forms_of_a_check_come_back_equal():
    long = {"choice": {"answer": "(b)"}, "number": {"value": 2.0, "tolerance": 0}}
    assert clean_expect(long) == {"choice": "B", "number": 2}
