import subprocess
import sys
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.errors import BadInput
from scoring.formats.rubrics import (
    Dimension,
    Level,
    RubricSpec,
    parse_rubric,
    rubric_from_yaml,
    rubric_to_yaml,
)

YAML = """\
name: 1.10
dimensions:
- name: Shape
  levels:
  - {score: 1, label: Yes}
  - {score: 0, label: No, description: null}
- name: Detail
  Counts as failure: no
  levels:
  - {score: 0, label: Bare}
  - {score: 1.0, label: Rich}
"""
LEVELS = (Level(0, "No"), Level(1, "Yes"))


def test_typed_yaml_keeps_its_words_and_gets_its_levels_sorted():
    spec = rubric_from_yaml(YAML.encode("utf-16"))

    assert (spec.name, spec.scale, spec.weights, spec.threshold) == ("1.10", (0, 1), "none", 0.6)
    assert spec.dimensions[0] == Dimension("Shape", levels=LEVELS)
    assert not spec.dimensions[1].counts_as_failure


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("name: Detail", "name: shape", 'Dimension "shape": name'),
        ("score: 1.0", "score: 2", "share one scale"),
        ("score: 1.0", "score: 0", "Another level has the score 0"),
        ("score: 1.0", "score: 0.5", 'Dimension "Detail": level 2 in the list: score'),
        ("score: 1.0, ", "", "score: A whole number"),
        ("label: Rich", "lable: Rich", '"lable" is not a known key'),
        ("label: Rich", "label: [Rich]", "label: This must be one value"),
        ("  - {score: 1.0, label: Rich}\n", "", "2 to 10 levels"),
        ("dimensions:", "threshold: 0\ndimensions:", "threshold"),
        ("dimensions:", "weights: cubic\ndimensions:", "none, linear or quadratic"),
        ("dimensions:", "name: Again\ndimensions:", "Line 2"),
        ("  Counts", "\tCounts", "Line 8"),
        (YAML, "", "empty"),
    ],
)
def test_a_bad_rubric_is_refused_naming_the_place(refusal, old, new, cause):
    assert cause in refusal(rubric_from_yaml, YAML.replace(old, new).encode()).cause


def test_examples_survive_as_data_but_stay_out_of_yaml():
    spec = RubricSpec("R", (Dimension("D", levels=(Level(0, "No", example=7), LEVELS[1])),))

    assert parse_rubric(asdict(spec)) == spec
    assert rubric_from_yaml(rubric_to_yaml(spec).encode()).dimensions[0].levels == LEVELS


words = st.sampled_from(["null", "~", "no", "1e3", "a\n- name: b", "a: #b", "é\x85a"]) | st.text()


@given(words, words, st.floats(0.001, 0.999))
def test_a_rubric_round_trips_through_yaml(summary, description, threshold):
    levels = (Level(-1, "null", description), Level(4, "on"))
    dimensions = (Dimension("D", summary, levels, counts_as_failure=False),)
    spec = parse_rubric(asdict(RubricSpec("R", dimensions, "linear", threshold)))

    assert rubric_from_yaml(rubric_to_yaml(spec).encode()) == spec


@given(st.integers(0, len(YAML)), st.text("[]{}&*!:?-|>'\"\\\n\0 a0", max_size=5))
def test_damaged_yaml_gives_a_rubric_or_a_refusal(at, noise):
    try:
        assert rubric_from_yaml((YAML[:at] + noise + YAML[at:]).encode()).scale
    except BadInput as error:
        assert error.cause


def test_importing_the_readers_loads_no_heavy_library():
    script = "import sys, scoring.formats.rubrics, scoring.formats.outputs; print(*sys.modules)"

    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert not {"pydantic", "yaml", "python_calamine", "chardet", "django"} & set(loaded)
