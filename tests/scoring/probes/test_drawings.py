import re
from copy import deepcopy
from io import BytesIO

import numpy as np
import pytest
import resvg_py
from lxml import etree
from PIL import Image

from scoring.probes.drawings import BROKEN, Flaw, draw
from scoring.probes.generate import generate
from scoring.probes.layout import direction

CASES = list(generate(60, seed=1))
SCALE = 0.25


def svg(case, *flaws):
    reply = draw(case, seed=1, flaws=flaws).reply
    return etree.fromstring(re.search("<svg.*</svg>", reply, re.DOTALL)[0])


def pixels(root, only=None):
    root = deepcopy(root)
    for layer in root.findall("{*}g"):
        if only and layer.get("id") not in only:
            root.remove(layer)
    text = etree.tostring(root, encoding="unicode")
    png = resvg_py.svg_to_bytes(svg_string=text, zoom=SCALE, skip_system_fonts=True)
    return np.asarray(Image.open(BytesIO(bytes(png))), dtype=float)


def painted(root, name):
    return pixels(root, [name])[..., 3] == 255


def on_top(root, pair):
    both = painted(root, pair[0]) & painted(root, pair[1])
    assert both.any()
    return [name for name in pair if (pixels(root, [name]) == pixels(root, pair))[both].all()]


def toward_light(case, weights):
    """How far the weights' center lies toward the light that the case asks for."""
    ys, xs = np.indices(weights.shape)
    across, down = direction(case["expect"]["light"])
    return np.average(xs * across + ys * down, weights=weights)


@pytest.mark.parametrize("case", CASES[:30], ids=lambda case: case["case"])
def test_a_flawless_drawing_fills_its_boxes_with_the_right_one_on_top(case):
    root, expect = svg(case), case["expect"]

    assert root.get("viewBox").split() == [str(number) for number in expect["viewbox"]]
    for part in expect["parts"][:2]:
        ys, xs = np.nonzero(painted(root, part["name"]))
        x, y, width, height = part["box"]
        found = np.array([xs.min(), ys.min(), xs.max() + 1, ys.max() + 1]) / SCALE
        assert found == pytest.approx([x, y, x + width, y + height], abs=0.06 * max(width, height))
    assert on_top(root, expect["in_front"][0]) == expect["in_front"][0][:1]


def test_a_flawless_drawing_names_each_part_once():
    for case in CASES:
        ids = svg(case).xpath("//@id")

        assert len(ids) == len(set(ids))
        assert {part["name"] for part in case["expect"]["parts"]} <= set(ids)


@pytest.mark.parametrize(("flaws", "sign"), [((), 1), ((Flaw.WRONG_LIGHT,), -1)])
def test_shading_and_shadow_follow_the_light(flaws, sign):
    for case in CASES[:8]:
        root, name = svg(case, *flaws), case["tags"]["subject"]
        body = painted(root, name)
        lit, unlit = (
            pixels(each, [name])[..., :3].sum(2) for each in (root, svg(case, Flaw.NO_LIGHT))
        )
        shadow = pixels(root, ["shadows"])[..., 3]
        opposite = pixels(svg(case, *({Flaw.WRONG_LIGHT} - set(flaws))), ["shadows"])[..., 3]

        assert sign * (toward_light(case, body & (lit > unlit)) - toward_light(case, body)) > 0
        assert sign * (toward_light(case, shadow) - toward_light(case, opposite)) < 0


def test_wrong_layering_puts_the_other_one_on_top():
    for case in CASES[:4]:
        pair = case["expect"]["in_front"][0]

        assert on_top(svg(case, Flaw.WRONG_LAYERING), pair) == pair[1:]


UNSEEN = {Flaw.NO_NAMES, Flaw.VAGUE_NAMES, Flaw.NO_VIEWBOX}


@pytest.mark.parametrize("flaw", sorted(set(Flaw) - set(BROKEN)))
def test_a_flaw_changes_the_picture_unless_it_is_in_the_markup(flaw):
    case = CASES[0]

    assert np.array_equal(pixels(svg(case, flaw)), pixels(svg(case))) == (flaw in UNSEEN)


@pytest.mark.parametrize(
    ("flaw", "named"),
    [(Flaw.NO_NAMES, slice(0)), (Flaw.VAGUE_NAMES, slice(2))],
)
def test_poor_naming_loses_the_ids_that_were_asked_for(flaw, named):
    wanted = [part["name"] for part in CASES[0]["expect"]["parts"]]

    assert set(svg(CASES[0], flaw).xpath("//@id")) & set(wanted) == set(wanted[named])


def test_every_flaw_at_once_still_gives_a_well_formed_drawing():
    for case in CASES:
        assert svg(case, *set(Flaw) - set(BROKEN)).get("viewBox") is None


@pytest.mark.parametrize("flaw", BROKEN)
def test_a_broken_reply_holds_no_drawing_and_is_lowest_on_every_dimension(flaw):
    for case in CASES[:10]:
        drawing = draw(case, seed=1, flaws=[flaw])
        found = re.search("<svg.*</svg>", drawing.reply, re.DOTALL)

        assert set(drawing.quality.values()) == {1}
        with pytest.raises(etree.XMLSyntaxError):
            etree.fromstring(found[0] if found else drawing.reply)


def test_a_flaw_lowers_only_its_own_dimension():
    drawing = draw(CASES[0], seed=1, flaws=[Flaw.SQUASHED, Flaw.VAGUE_NAMES])

    assert drawing.quality == {
        "Structural correctness": 3,
        "Geometric precision": 1,
        "Detail richness": 3,
        "Visual plausibility": 3,
        "Editability": 2,
    }


def test_skill_decides_how_often_drawings_are_flawed_or_broken():
    good, poor = (
        [draw(case, skill=skill, seed=seed).flaws for case in CASES for seed in range(3)]
        for skill in (0.9, 0.3)
    )

    assert np.mean([not flaws for flaws in good]) > 0.55
    assert np.mean([not flaws for flaws in poor]) < 0.1
    assert np.mean([not flaws.isdisjoint(BROKEN) for flaws in poor]) == pytest.approx(
        0.125, abs=0.06
    )


def test_a_seed_gives_the_same_drawing_again():
    first, again, other = (draw(CASES[0], skill=0.5, seed=seed) for seed in (1, 1, 2))

    assert first == again != other
