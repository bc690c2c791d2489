import base64
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.svg.render.draw import has_cairo
from scoring.svg.scorecard import score as scoring
from scoring.svg.scorecard.card import LINES, ExpectedPart, Line, Status

WHEEL = '<circle id="wheel" cx="30" cy="70" r="20" fill="navy"/>'
FENCE = '<rect id="fence" x="40" y="50" width="40" height="40" fill="brown"/>'
ASK_WHEEL = {"parts": [{"name": "wheel", "box": [10, 50, 40, 40], "weight": 2}]}
IN_FRONT = {"in_front": [["fence", "wheel"]]}
UNSEEN = {
    "display": '<g display="none">{}</g>',
    "visibility": '<g style="visibility:hidden">{}</g>',
    "transparent": '<g opacity="0.005">{}</g>',
    "no paint": '<g fill-opacity="0">{}</g>',
    "unused": "<defs>{}</defs>",
    "off the canvas": '<g transform="translate(500)">{}</g>',
    "no size": '<g transform="scale(0)">{}</g>',
    "clipped": '<clipPath id="c"/><g clip-path="url(#c)">{}</g>',
    "masked": '<mask id="m"><rect width="99" height="99"/></mask><g mask="url(#m)">{}</g>',
    "covered": '{}<rect width="100" height="100" fill="white"/>',
}


def svg(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{body}</svg>'


def score(body, expect=None, **options):
    return scoring.score(svg(body), expect or {}, **options)[0]


def test_a_reply_that_does_not_parse_fails_every_line():
    card, picture = scoring.score("<svg viewBox='0 0 9 9'><g>", ASK_WHEEL | IN_FRONT)

    assert {key: line.status for key, line in card.lines.items()} == dict.fromkeys(LINES, "fail")
    assert card.checks["parseable"] is card.checks["occlusion_correct"] is False
    assert (card.metrics["part_score"], picture) == (0, None)
    assert list(card.metrics) == list(score(WHEEL).metrics)
    assert list(card.checks) == list(score(WHEEL).checks)


def test_what_the_case_does_not_ask_for_is_not_measured():
    card = score(WHEEL + FENCE)

    unknown = [key for key, line in card.lines.items() if line.status is Status.NOT_MEASURED]
    assert unknown == ["completeness", "proportion", "occlusion", "lighting"]
    assert card.checks["occlusion_correct"] is None


def test_part_score_is_the_weighted_sum_of_each_parts_best_iou():
    wheels = '<rect class="x wheel" width="9" height="9"/>'
    wheels += '<rect class="wheel" x="10" y="50" width="40" height="20"/>'
    fence = {"name": "fence", "box": [40, 50, 40, 40]}

    card = score(wheels + FENCE, {"parts": [*ASK_WHEEL["parts"], fence]})

    assert card.metrics["part_score"] == 2 * 0.5 + 1
    assert card.expected[0] == ExpectedPart("wheel", (10, 50, 40, 40), (10, 50, 40, 20), 0.5)


def test_a_part_drawn_through_use_is_present():
    card = score(f'<defs>{WHEEL}</defs><use href="#wheel"/>', ASK_WHEEL)

    assert card.metrics["part_score"] == 2


def test_a_missing_part_fails_each_line_that_needs_it():
    anchor = {"anchor": {"part": "wheel", "region": "center"}, "light": "top"}

    card = score(FENCE, ASK_WHEEL | IN_FRONT | anchor)

    assert card.lines["completeness"] == Line(Status.FAIL, 0.5, "Missing: wheel.")
    for key in ("proportion", "occlusion", "lighting"):
        assert card.lines[key] == Line(Status.FAIL, 0, "wheel is missing or can't be seen.")


@pytest.mark.parametrize("wrapper", UNSEEN.values(), ids=UNSEEN)
def test_a_part_that_cannot_be_seen_is_not_present(wrapper):
    card = score(wrapper.format(WHEEL) + FENCE, ASK_WHEEL)

    assert card.lines["completeness"].why == "Hidden, empty or off the canvas: wheel."
    assert card.metrics["part_score"] == 0


@pytest.mark.parametrize("wrapper", UNSEEN.values(), ids=UNSEEN)
def test_padding_changes_no_line(wrapper):
    drawing = '<circle cx="30" cy="30" r="9"/><circle cx="60" cy="30" r="9"/>' + FENCE
    padding = "".join(f'<circle id="star{n}" cx="{5 * n}" cy="9" r="2"/>' for n in range(20))

    assert score(wrapper.format(padding) + drawing).lines == score(drawing).lines


@pytest.mark.parametrize("paint", ['fill="none"', 'opacity="0"', 'fill="white"'])
def test_an_unseen_frame_does_not_stretch_a_part_to_its_box(paint):
    frame = f'<rect x="10" y="50" width="40" height="40" {paint}/>'

    card = score(f'<g id="wheel">{frame}<circle cx="30" cy="70" r="10"/></g>', ASK_WHEEL)

    assert card.expected[0].iou == 0.25


def test_a_part_mostly_past_the_edge_is_cut_off():
    card = score(f'<g transform="translate(-35)">{WHEEL}</g>', ASK_WHEEL)

    assert card.lines["completeness"].why == "Mostly cut off by the viewBox: wheel."
    assert card.metrics["cut_off"] == 0.625


def test_a_squashed_wheel_fails_on_proportion():
    expect = {"parts": [{"name": "wheel", "aspect": [0.9, 1.1]}]}

    line = score('<rect id="wheel" width="80" height="40"/>', expect).lines["proportion"]

    assert line.why == "wheel is 2.00 times as wide as it is tall; 0.9 to 1.1 was asked for."
    assert (line.status, score(WHEEL, expect).lines["proportion"].status) == ("fail", "pass")


@pytest.mark.parametrize(
    ("expect", "passed"),
    [
        ({"anchor": {"part": "wheel", "region": "bottom-left"}}, True),
        ({"anchor": {"part": "wheel", "region": "center"}}, False),
        ({"viewbox": [0, 0, 100, 100]}, True),
        ({"viewbox": [0, 0, 800, 600]}, False),
    ],
)
def test_the_region_and_the_viewbox_are_checked(expect, passed):
    assert score(WHEEL, expect).lines["proportion"].passed is passed


@pytest.mark.parametrize(
    ("body", "why"),
    [
        (WHEEL + FENCE, "fence is painted over wheel."),
        (WHEEL + FENCE.replace("brown", "navy"), "fence is painted over wheel."),
        (f'{WHEEL}<g opacity=".4">{FENCE}</g>', "fence is painted over wheel."),
        (
            f'<g id="wheel"><circle cx="30" cy="70" r="20"/>{FENCE}</g>',
            "fence is painted over wheel.",
        ),
        (f'<defs>{FENCE}</defs>{WHEEL}<use href="#fence"/>', "fence is painted over wheel."),
        (FENCE + WHEEL, "fence is behind wheel, not in front."),
        (
            f'{FENCE}{WHEEL}<rect class="fence" width="9" height="9"/>',
            "fence is behind wheel, not in front.",
        ),
        (WHEEL + '<rect id="fence" x="46" y="86" width="9" height="9"/>', "do not overlap."),
        (
            WHEEL + '<path id="fence" d="M5 45h50v50H5z" fill="none" stroke="red"/>',
            "do not overlap.",
        ),
        ('<rect id="wheel" x="10" y="50" width="30" height="40"/>' + FENCE, "do not overlap."),
    ],
)
def test_occlusion_goes_by_what_is_painted(body, why):
    card = score(body, IN_FRONT)

    assert card.lines["occlusion"].why.endswith(why)
    assert card.checks["occlusion_correct"] is ("painted over" in why)


def ball(fill="url(#lit)", shadow_at=None, more=""):
    shadow = f'<ellipse cx="{shadow_at}" cy="75" rx="25" ry="5" opacity=".3"/>' if shadow_at else ""
    return (
        '<radialGradient id="lit" cx=".3" cy=".3" r=".8"><stop stop-color="#fcc"/>'
        '<stop offset="1" stop-color="#600"/></radialGradient>'
        '<filter id="drop"><feDropShadow dx="-2" dy="2"/></filter>'
        f'{shadow}<circle id="subject" cx="50" cy="50" r="25" fill="{fill}" {more}/>'
    )


@pytest.mark.parametrize(
    ("body", "light", "passed"),
    [
        (ball(), "top-left", True),
        (ball(), "top-right", False),
        (ball(), "top", None),
        (ball(more='transform="rotate(180 50 50)"'), "bottom-right", True),
        (ball("red"), "top-left", None),
        (ball("red", shadow_at=50), "top-left", None),
        (ball("red", shadow_at=65), "top-left", True),
        (ball("red", shadow_at=65), "right", False),
        (ball("red", more='filter="url(#drop)"'), "top-right", True),
        (ball("red") + '<circle cx="60" cy="40" r="8" fill="#fff8"/>', "top-right", True),
        (ball("#a60") + '<circle cx="50" cy="60" r="13" fill="#d80"/>', "bottom", None),
        (ball("#333") + '<circle cx="50" cy="22" r="15" fill="#fff"/>', "top", None),
        (ball(shadow_at=35), "top-left", False),
        (ball(shadow_at=35), None, False),
        (ball(shadow_at=65), None, True),
        (ball(), None, None),
    ],
)
def test_the_light_is_read_from_shading_and_shadows(body, light, passed):
    assert score(body, {"light": light} if light else {}).lines["lighting"].passed is passed


def test_a_bright_sky_is_not_light_on_the_subject():
    sky = '<rect width="100" height="100" fill="url(#lit)"/>'

    assert score(sky + ball("blue")).metrics["light"] is None


def test_detail_counts_the_regions_of_the_picture():
    dots = [f'<circle cx="{4 + 8 * n}" cy="50" r="3"/>' for n in range(12)]

    assert score("".join(dots)).lines["detail"] == Line(
        Status.PASS, 13, "The picture has 13 distinct regions."
    )
    assert score("".join(dots[:3])).lines["detail"].passed is False


@pytest.mark.parametrize(
    ("names", "share"),
    [(("sun", "moon"), 1), (("sun", "path2"), 0.5), (("cls-1", "Layer_2"), 0), (("a", "g12"), 0)],
)
def test_readability_is_the_share_of_shapes_whose_name_means_something(names, share):
    dots = (
        f'<circle id="{name}" cx="{30 + 40 * n}" cy="50" r="9"/>' for n, name in enumerate(names)
    )

    assert score(f'<g id="scene">{"".join(dots)}</g>').lines["readability"].value == share


def test_a_blank_picture_fails_on_what_it_lacks():
    lines = score("<title>A cat</title>").lines

    blank = [key for key, line in lines.items() if line.why == "The picture is blank."]
    assert blank == ["completeness", "detail", "readability"]


def test_a_reference_may_be_a_drawing_or_a_bitmap():
    _, png = scoring.score(svg(WHEEL), {})
    bitmap = f"data:image/png;base64,{base64.b64encode(png).decode()}"

    for reference in (svg(WHEEL), bitmap):
        same, other = (score(body, {"reference": reference}).metrics for body in (WHEEL, FENCE))
        assert (same["ssim"], same["pixel_difference"]) == (1, 0)
        assert other["ssim"] < 0.9 and other["pixel_difference"] > 0.1


@pytest.mark.parametrize("reference", ["<svg><g></svg>", "data:image/png;base64,iVBORw0KGgo="])
def test_a_broken_reference_is_not_held_against_the_drawing(reference):
    card = score(WHEEL, {"reference": reference})

    assert (card.metrics["ssim"], card.checks["renderable"]) == (None, True)


@pytest.mark.skipif(not has_cairo(), reason="Needs libcairo.")
def test_a_drawing_that_cairosvg_draws_differently_is_not_portable():
    blurred = (
        f'<filter id="f"><feGaussianBlur stdDeviation="9"/></filter><g filter="url(#f)">{WHEEL}</g>'
    )

    assert score(WHEEL, portability=True).checks["portable"] is True
    assert score(blurred, portability=True).checks["portable"] is False


def test_portability_is_not_measured_without_libcairo(monkeypatch):
    monkeypatch.setattr(scoring, "has_cairo", lambda: False)

    assert score(WHEEL, portability=True).checks["portable"] is None


TAGS = "g svg use symbol switch rect circle ellipse line path polygon text tspan textPath image "
TAGS += "linearGradient stop filter feOffset feDropShadow clipPath style"
NAMES = "id class href x y width height r rx x2 d points transform transform-origin transform-box "
NAMES += "viewBox fill stroke stroke-width opacity filter style font-size dx stop-color"
VALUES = [
    *("", "0", "-1", "40", "50%", "1e38", "1e308", "1e-320", "nan", "2em", "none", "inherit"),
    *("a", "#a", "url(#a)", "red", "rgb(1e999 0 0)", "var(--a)", "--a:var(--a)", "fill-box"),
    *("0 0 9 9", "0 0 1e-300 1e300", "M0 0A9 1e30 1 1 1 9 9z", "scale(1e200)", "rotate(9)"),
    *("drop-shadow(1px)", "font:1e9px a", "scale:0", "d:path('M0 0h9v9')", "a{b:c"),
]
attributes = st.dictionaries(st.sampled_from(NAMES.split()), st.sampled_from(VALUES), max_size=6)
elements = st.recursive(
    st.sampled_from(["", "word", WHEEL, '<rect id="a" width="50" height="60"/>']),
    lambda inner: st.builds(
        lambda tag, pairs, children: "<{0} {1}>{2}</{0}>".format(
            tag, " ".join(f'{name}="{value}"' for name, value in pairs.items()), "".join(children)
        ),
        st.sampled_from(TAGS.split()),
        attributes,
        st.lists(inner, max_size=4),
    ),
    max_leaves=12,
)


@settings(max_examples=60)
@given(st.lists(elements, min_size=1, max_size=4), st.sampled_from(["", 'viewBox="0 0 99 99"']))
def test_any_markup_gets_seven_lines_of_strict_json(body, root):
    expect = ASK_WHEEL | {"in_front": [["a", "wheel"]], "anchor": {"part": "a", "region": "top"}}

    card, _ = scoring.score(f"<svg {root}>{''.join(body)}</svg>", expect | {"light": "top"})

    assert json.loads(json.dumps(card.as_json(), allow_nan=False)) == card.as_json()
    assert list(card.lines) == list(LINES)
