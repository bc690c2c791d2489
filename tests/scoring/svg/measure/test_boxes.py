import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.svg.measure.drawing import Drawing
from scoring.svg.measure.paths import path_outline
from scoring.svg.render.matrix import IDENTITY, Matrix, parse_transform
from scoring.svg.reply import read_reply

RECT = '<rect id="a" x="10" y="20" width="40" height="20"'
ROOT2 = math.sqrt(2)
BOXES = {
    "stroke, clip and filter don't count": (
        f'<clipPath id="c"><circle r="9"/></clipPath>{RECT} stroke="red" stroke-width="9" '
        'clip-path="url(#c)" filter="blur(3px)"/>',
        (10, 20, 40, 20),
    ),
    "nested transforms": (
        f'<g transform="translate(5,5)"><g transform="scale(2)">{RECT}/></g></g>',
        (25, 45, 80, 40),
    ),
    "a turned circle": ('<circle id="a" r="10" transform="rotate(45)"/>', (-10, -10, 20, 20)),
    "turned round corners": (
        '<rect id="a" x="-9" y="-9" width="18" height="18" rx="99" transform="rotate(30)"/>',
        (-9, -9, 18, 18),
    ),
    "a turned square": (
        '<rect id="a" width="10" height="10" transform="rotate(45)"/>',
        (-5 * ROOT2, 0, 10 * ROOT2, 10 * ROOT2),
    ),
    "an invalid transform": (f'{RECT} transform="translate(9) spin(1)"/>', (10, 20, 40, 20)),
    "a curve, not its handles": ('<path id="a" d="M0 0C0 40 40 40 40 0"/>', (0, 0, 40, 30)),
    "an arc with packed flags": ('<path id="a" d="m10 50a20 20 0 0140 0"/>', (10, 30, 40, 20)),
    "radii that are too small": ('<path id="a" d="M0 0A1 1 0 0 0 40 0"/>', (0, 0, 40, 20)),
    "a path up to its error": ('<path id="a" d="M0 0 10 10L20 x 90 90"/>', (0, 0, 10, 10)),
    "an odd point": ('<polygon id="a" points="0,0 10,0 5,8 90"/>', (0, 0, 10, 8)),
    "percentages and units": (
        '<rect id="a" x="10%" y="10%" width="1in" height="2em" font-size="10"/>',
        (20, 10, 96, 20),
    ),
    "one radius": ('<ellipse id="a" rx="5"/>', (-5, -5, 10, 10)),
    "use": (
        '<defs><circle id="c" r="5"/></defs><use id="a" href="#c" x="10" transform="scale(2)"/>',
        (10, -10, 20, 20),
    ),
    "symbol": (
        '<symbol id="s" viewBox="0 0 10 10"><rect width="10" height="10"/></symbol>'
        '<use id="a" href="#s" x="5" width="40" height="20"/>',
        (15, 0, 20, 20),
    ),
    "nested svg": (
        '<svg x="10" width="40" height="20" viewBox="0 0 4 4" preserveAspectRatio="xMaxYMin meet">'
        '<rect id="a" width="50%" height="100%"/></svg>',
        (30, 0, 10, 20),
    ),
    "css over the attribute": (
        f'<style>#a{{transform:translate(10%,1px)}}</style>{RECT} transform="scale(9)"/>',
        (30, 21, 40, 20),
    ),
    "origin in the viewBox": (
        f'{RECT} style="transform:rotate(.5turn);transform-origin:center"/>',
        (150, 60, 40, 20),
    ),
    "origin in the shape": (
        f'{RECT} style="scale:2;transform-origin:bottom left;transform-box:fill-box"/>',
        (10, 0, 80, 40),
    ),
    "a child that css takes away": (
        '<style>.x{display:none}</style><g id="a"><circle r="5"/><circle class="x" r="50"/></g>',
        (-5, -5, 10, 10),
    ),
    "switch": (
        '<switch id="a"><circle systemLanguage="xx" r="9"/><circle r="5"/><circle r="7"/></switch>',
        (-5, -5, 10, 10),
    ),
}


def boxes(body):
    return Drawing(read_reply(f'<svg viewBox="0 0 200 100">{body}</svg>').root).scene.boxes()


@pytest.mark.parametrize(("body", "box"), BOXES.values(), ids=BOXES)
def test_a_box_is_the_geometry_after_transforms(body, box):
    assert boxes(body)["a"] == pytest.approx(box, abs=1e-6)


def test_only_drawn_elements_have_boxes():
    found = boxes(
        '<defs><circle id="defined" r="5"/></defs><use id="used" href="#defined"/><g id="empty"/>'
        '<circle id="flat" r="0"/><circle id="gone" r="5" display="none"/>'
        '<g opacity="0"><circle id="clear" r="5"/></g><circle id="hid" r="5" visibility="hidden"/>'
    )

    assert list(found) == ["used"]


def test_text_is_placed_by_its_anchor_and_its_spans():
    found = boxes(
        '<text id="a" x="100" y="50" font-size="20" text-anchor="middle">Hello'
        '<tspan id="b" x="100" dy="20">you</tspan></text>'
    )

    assert found["a"].centre[0] == found["b"].centre[0] == pytest.approx(100)
    assert 35 < found["a"].width < 60
    assert (found["a"].y, found["b"].y) == pytest.approx((32, 52))


numbers = st.integers(-90, 90)
flags = st.integers(0, 1)
ARGUMENTS = {"l": 2, "h": 1, "v": 1, "c": 6, "s": 4, "q": 4, "t": 2, "z": 0}
segments = st.one_of(
    *(st.tuples(st.sampled_from([c, c.upper()]), *[numbers] * n) for c, n in ARGUMENTS.items()),
    st.tuples(st.sampled_from("aA"), numbers, numbers, numbers, flags, flags, numbers, numbers),
)


@pytest.fixture(scope="module")
def page(browser):
    page = browser.new_page()
    page.set_content("<svg><path/></svg>")
    return page


@given(st.lists(segments, max_size=6), st.integers(0, 359))
def test_any_turned_path_has_the_box_that_chromium_traces(page, path, degrees):
    data = "M1 2L3 5" + " ".join(str(word) for segment in path for word in segment)
    matrix = parse_transform(f"rotate({degrees})")
    points = page.eval_on_selector(
        "path",
        """(path, d) => {
          path.setAttribute("d", d);
          const step = path.getTotalLength() / 500;
          const points = Array.from({length: 501}, (_, i) => path.getPointAtLength(i * step));
          return JSON.stringify(points.map(point => [point.x, point.y]));
        }""",
        data,
    )
    xs, ys = zip(*(matrix.turn(*point) for point in json.loads(points)), strict=True)

    box = path_outline(data).box(matrix)

    traced = min(xs), min(ys), max(xs), max(ys)
    slack = 0.5 + 0.01 * max(box[2:])
    assert (box.x, box.y, box.right, box.bottom) == pytest.approx(traced, abs=slack)


@given(st.text("MmLlHhVvCcSsQqTtAaZz0123456789.,-+e ", max_size=60))
def test_any_path_data_gives_a_finite_box_or_none(data):
    box = path_outline("M0 0" + data).box(IDENTITY)

    assert box is None or all(map(math.isfinite, box))


@given(st.tuples(*[st.floats(-1e9, 1e9)] * 6))
def test_a_written_matrix_reads_back_the_same(values):
    assert parse_transform(str(Matrix(*values))) == values
