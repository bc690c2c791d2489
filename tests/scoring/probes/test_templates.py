import pytest

from scoring.errors import BadInput
from scoring.probes.generate import generate

OWN = """
subjects:
  bicycle: {phrase: a café's bicycle, aspect: 1.6, parts: [frame, wheel], round: [wheel]}
poses: {parked: on its stand}
tags: {language: no}
"""


def test_own_keys_replace_the_built_in_ones_and_the_rest_stay():
    cases = list(generate(8, 1, OWN.encode()))

    assert all(case["prompt"].startswith("Draw a café's bicycle on its stand") for case in cases)
    assert cases[0]["expect"]["parts"][-1] == {"name": "wheel", "weight": 1, "aspect": [0.8, 1.25]}
    assert cases[0]["tags"]["language"] == "no"
    assert len({case["tags"]["light"] for case in cases}) == 8


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_cases(encoding):
    saved = OWN.replace("\n", "\r\n").encode(encoding)

    assert list(generate(3, 1, saved)) == list(generate(3, 1, OWN.encode()))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("subject: {}", "subject: no such key"),
        ("subjects: {cat: {phrase: a cat, parts: [tail]}}", "subjects.cat.aspect: Field required"),
        ("subjects: {cat: {phrase: a, aspect: nan, parts: [b]}}", "subjects.cat.aspect"),
        ("subjects: {cat: {phrase: a, aspect: 1, parts: [a b]}}", "subjects.cat.parts.0: an id"),
        ("subjects: {cat: {phrase: a, aspect: 1, parts: [b], round: [c]}}", 'subjects.cat: "c"'),
        ("subjects: {cat: {phrase: a, aspect: 1, parts: [rock]}}", 'subjects.cat: "rock"'),
        ("poses: {}", "poses: "),
        ("poses: {a: sitting, b: sitting}", "poses: 'sitting' is there twice"),
        ("poses:\n  a: sitting\n  a: lying", 'Line 3: the key "a" is given twice'),
        ("lights: {center: the middle}", "lights.center: "),
        ("canvases: [[800, 0]]", "canvases.0.1: "),
        ("prompt: Draw {subject}.", "prompt: must use {layering}"),
        ("basis: It is {posed}.", "basis: can't fill {posed}"),
        ("basis: It is {pose", "basis: expected '}'"),
        ("poses: [a\nlights: b", "Line 2 is not valid YAML"),
        ("", "expected YAML with keys"),
        ("\0", "not YAML text"),
        pytest.param("#" * 1_000_001, "over the limit of 1 MB", id="too large"),
    ],
)
def test_a_mistake_is_refused_with_its_place(text, message):
    with pytest.raises(BadInput) as refusal:
        generate(1, 1, text.encode())

    assert message in str(refusal.value)
