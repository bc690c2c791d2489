import json
from collections import Counter
from hashlib import sha256

import pytest

from scoring.errors import BadInput
from scoring.probes.generate import generate
from scoring.probes.layout import Box

CASES = list(generate(600, seed=1))
EXTREMES = b"""
canvases: [[100, 100], [100, 4000], [4000, 100]]
subjects:
  pole: {phrase: a pole, aspect: 0.25, parts: [top]}
  train: {phrase: a train, aspect: 4, parts: [engine]}
objects:
  post: {phrase: a post, aspect: 0.25}
  wall: {phrase: a wall, aspect: 4}
"""


def test_a_seed_gives_the_same_cases_everywhere():
    cases = json.dumps(list(generate(50, seed=7)))

    assert sha256(cases.encode()).hexdigest()[:16] == "429914ffdadaad1f"


@pytest.mark.parametrize("seed", [2, -1])
def test_another_seed_gives_other_names_and_prompts(seed):
    others = list(generate(600, seed))

    for column in ("case", "prompt"):
        assert len({case[column] for case in CASES + others}) == 1200


@pytest.mark.parametrize(
    "tag", ["subject", "canvas", "pose", "region", "object", "layering", "light"]
)
def test_each_parameter_is_balanced(tag):
    uses = Counter(case["tags"][tag] for case in generate(101, seed=3)).values()

    assert len(uses) > 1
    assert max(uses) - min(uses) <= 1


def test_a_case_is_a_row_of_the_cases_table():
    case = CASES[0]

    assert json.loads(json.dumps(case)) == case
    assert (case["kind"], case["origin"]) == ("svg", "generated")
    assert case["tags"].keys() >= {"task", "difficulty", "input", "language"}
    assert all(isinstance(value, str) for value in case["tags"].values())


def test_the_prompt_states_all_that_is_expected():
    for case in CASES:
        prompt, expect, tags = case["prompt"], case["expect"], case["tags"]

        assert 'viewBox="{} {} {} {}"'.format(*expect["viewbox"]) in prompt
        for part in expect["parts"]:
            assert f'"{part["name"]}"' in prompt
            if "box" in part:
                assert "x={}, y={}, width={}, height={}".format(*part["box"]) in prompt
            elif "aspect" in part:
                assert f'"{part["name"]}" (a circle)' in prompt
        front = tags["object"] if " in front of it" in prompt else tags["subject"]
        assert expect["in_front"][0][0] == front
        assert expect["basis"].partition(" is ")[2].rstrip(".") in prompt


@pytest.mark.parametrize("templates", [None, EXTREMES])
def test_the_boxes_overlap_inside_the_frame_with_the_subject_in_its_region(templates):
    for case in generate(600, 1, templates):
        expect = case["expect"]
        frame = Box(*expect["viewbox"])
        a, b = (Box(*part["box"]) for part in expect["parts"][:2])

        for box in (a, b):
            assert 0 <= box.x <= frame.width - box.width
            assert 0 <= box.y <= frame.height - box.height
        assert max(a.x, b.x) < min(a.x + a.width, b.x + b.width)
        assert max(a.y, b.y) < min(a.y + a.height, b.y + b.height)
        x, y = a.at(0.5, 0.5)
        row = ["top", "", "bottom"][int(3 * y / frame.height)]
        column = ["left", "", "right"][int(3 * x / frame.width)]
        assert expect["anchor"]["region"] == (f"{row}-{column}".strip("-") or "center")


@pytest.mark.parametrize("count", [0, -5, 311_041])
def test_an_impossible_count_is_refused_before_any_row_is_read(count):
    with pytest.raises(BadInput, match="from 1 to 311,040"):
        generate(count, seed=1)
