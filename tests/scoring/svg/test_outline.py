from lxml import etree

from scoring.svg.names import mask_for
from scoring.svg.outline import MAX_ROWS, Row, outline
from scoring.svg.reply import read_reply

MASK = mask_for(("zorblax",), "")


def outline_of(body):
    return outline(read_reply(f"<svg>{body}</svg>").root, MASK)


def test_groups_and_named_shapes_are_listed_in_order_with_their_shapes():
    result = outline_of("""
        <rect/><circle class="sun  bright"/>
        <g id="figure"><g id="head"><circle/></g><a><g><path/><use/></g></a><line/></g>""")

    assert result.rows == (
        Row(0, "sun bright", 1),
        Row(0, "figure", 4),
        Row(1, "head", 1),
        Row(1, None, 2),
    )
    assert (result.groups, result.named, result.shapes, result.more) == (3, 2, 6, 0)


def test_definitions_and_empty_groups_are_left_out():
    result = outline_of('<defs><g id="a"><rect/></g></defs><mask><rect/></mask><g id="b"/><!---->')

    assert (result.rows, result.groups, result.shapes) == ((), 0, 0)


def test_names_are_masked_without_changing_the_drawing():
    root = read_reply('<svg><g id="zorblax-wheel"><rect/></g></svg>').root
    before = etree.tostring(root)

    assert outline(root, MASK).rows == (Row(0, "[model]-wheel", 1),)
    assert etree.tostring(root) == before


def test_a_long_name_is_masked_before_it_is_shortened():
    (row,) = outline_of(f'<rect id="{"x" * 54}-zorblax-wheel"/>').rows

    assert row.name == "x" * 54 + "-[mod…"


def test_a_long_outline_loses_its_deepest_rows_first():
    blades = '<path class="blade"/>' * 100

    result = outline_of(f'<g id="grass">{blades}</g><rect id="sky"/>')

    assert (len(result.rows), result.more) == (MAX_ROWS, 102 - MAX_ROWS)
    assert result.rows[-1].name == "sky"
