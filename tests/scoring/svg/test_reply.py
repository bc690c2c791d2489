from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.svg.reply import SVG_NAMESPACE, Problem, read_reply, skim_reply

OPEN = f'<svg xmlns="{SVG_NAMESPACE}" viewBox="0 0 10 10">'
DRAFT = f'{OPEN}<rect id="draft"/></svg>'
FINAL = f'{OPEN}\n  <circle id="final" r="4"/>\n</svg>'

MENTIONS = [
    "I use an <svg> element.",
    "I use an `<svg>` element, closed by `</svg>`.",
    "It all goes between <svg> and </svg>.",
    "It ends with </svg>",
    "It is all in one <svg>",
    'The root is <svg viewBox="0 0 10 10">',
    'The <svg viewBox="0 0 10 10"> root holds a <circle>, and </svg> closes it.',
    '<svg viewBox="0 0 10 10"> sets the canvas.',
    '<svg viewBox="0 0 10 10"> opens it, <circle> draws, and </svg> closes it.',
    "The <svg> <g> and <path> elements matter.",
    "Paste the <svg>...</svg> or <svg></svg> or <svg/> into a page.",
    'Reuse it with `<svg><use href="#final"/></svg>`.',
    '```\n<svg viewBox="0 0 20 20">\n```',
    '```html\n<svg width="20">\n  ...\n</svg>\n```',
    '```html\n<svg width="20">\n  <!-- as above -->\n</svg>\n```',
    "I wrote no `<think>` or `</think>`, and no <thinking> block.",
    "Comments start with <!-- in XML.",
    "A NUL \0 and half an emoji \ud83d.",
]


@pytest.mark.parametrize("prose", MENTIONS)
@pytest.mark.parametrize("layout", ["{0}\n{1}", "{1}\n{0}", "{0}\n```svg\n{1}\n```\n{0}"])
def test_a_tag_that_prose_mentions_is_no_drawing(prose, layout):
    reading = read_reply(layout.format(prose, FINAL))

    assert (reading.source, reading.problem) == (FINAL, None)


@pytest.mark.parametrize(
    "reply",
    [
        f"Sure! {FINAL} Enjoy.",
        f"Here: `{FINAL}`",
        f"{DRAFT}\nBetter:\n{FINAL}",
        f"{DRAFT}{FINAL}",
        f"```svg\n{OPEN}<rect\n```\nOnce more:\n```svg\n{FINAL}\n```",
        f"<think>{DRAFT}</think>{FINAL}",
        f"<think>{OPEN}<g></think>{FINAL}",
        f"{FINAL}<Reasoning>{DRAFT}</Reasoning>",
        f"{FINAL}\n<thinking>Or perhaps {DRAFT}",
        f"Let me try {OPEN}<g></think>\n{FINAL}",
        f"{FINAL}\n<!-- {DRAFT} -->",
        f'<?xml version="1.0" encoding="UTF-16"?>\n{FINAL}',
        f'<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd">\n{FINAL}',
        f"<!DOCTYPE html><html><body>{FINAL}</body></html>",
    ],
)
def test_the_last_drawing_outside_thinking_is_taken(reply):
    reading = read_reply(reply)

    assert (reading.source, reading.problem, reading.why) == (FINAL, None, "")


@pytest.mark.parametrize(
    "drawing",
    [
        f"{OPEN}{DRAFT}<svg/></svg>",
        f"{OPEN}<!-- </svg> <svg> <think> --><g/></svg>",
        f"{OPEN}<style><![CDATA[ /* </svg> </think> */ ]]></style></svg>",
        f"{OPEN}\n// the sky\n<rect/>{DRAFT}</svg>",
        f'<svg aria-label="a > b" xmlns="{SVG_NAMESPACE}"><g/></svg >',
        f'<s:svg xmlns:s="{SVG_NAMESPACE}"><s:g/></s:svg>',
        f"{OPEN}</svg>",
        "<svg/>",
    ],
)
def test_a_drawing_is_taken_whole(drawing):
    reading = read_reply(f"Here it is:\n{drawing}\nDone.")

    assert reading.source == drawing
    assert reading.root.tag == f"{{{SVG_NAMESPACE}}}svg"


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("", Problem.EMPTY),
        (" \n", Problem.EMPTY),
        ("I can't draw.", Problem.NO_SVG),
        ("I can't write <svg> tags, or `<svg></svg>`.", Problem.NO_SVG),
        (f"<think>{DRAFT}</think>No.", Problem.NO_SVG),
        (f"{DRAFT}</think>No.", Problem.NO_SVG),
        (f"<think>{DRAFT}", Problem.CUT_OFF),
        (f"{OPEN}<g>", Problem.CUT_OFF),
        (f"{OPEN}{DRAFT}", Problem.CUT_OFF),
        (f"{OPEN}<!-- </svg> -->", Problem.CUT_OFF),
        (f"{DRAFT}\nBetter:\n```svg\n{OPEN}<rect x=", Problem.CUT_OFF),
        (f'{DRAFT}\nBetter: <svg viewBox="0 0', Problem.CUT_OFF),
        (f'{DRAFT}\nBetter: <svg><rect x="1', Problem.CUT_OFF),
        (f"{DRAFT}\n{OPEN}<g></svg>", Problem.MALFORMED),
        (f'{OPEN}<use xlink:href="#a"/></svg>', Problem.MALFORMED),
        (f'{OPEN}<g x="1" x="2"/></svg>', Problem.MALFORMED),
        (f"{OPEN}<text>&nbsp;</text></svg>", Problem.MALFORMED),
        (f"{OPEN}<text>\0</text></svg>", Problem.MALFORMED),
        (f"{OPEN}<text>\ud83d</text></svg>", Problem.MALFORMED),
        (f"{OPEN}<depth></svg>", Problem.MALFORMED),
        ('<svg width="1><g/></svg>', Problem.MALFORMED),
        ('<svg xmlns="https://www.w3.org/2000/svg"><g/></svg>', Problem.MALFORMED),
        ("<SVG><g/></SVG>", Problem.MALFORMED),
    ],
)
def test_a_broken_reply_is_explained_and_never_repaired(reply, problem):
    reading = read_reply(reply)

    assert (reading.problem, reading.root) == (problem, None)
    assert reading.why.endswith(".")


def test_a_missing_namespace_is_noted_and_supplied():
    reading = read_reply("<svg><g/></svg>")

    assert not reading.has_xmlns
    assert reading.root[0].tag == f"{{{SVG_NAMESPACE}}}g"
    assert reading.source == "<svg><g/></svg>"


@pytest.mark.parametrize("box", ["0 0 10 10", " -1,-1.5, 1e2 .5 "])
def test_four_numbers_with_an_area_are_a_viewbox(box):
    assert read_reply(f'<svg viewBox="{box}"/>').has_viewbox


@pytest.mark.parametrize("box", ["", "0 0 10", "0 0 0 10", "0 0 -1 1", "0 0 9px 9", "0 0 1e999 1"])
def test_an_unusable_viewbox_counts_as_none(box):
    assert not read_reply(f'<svg viewBox="{box}"/>').has_viewbox


def test_internal_entities_are_expanded():
    doctype = '<!DOCTYPE svg [<!ENTITY ink "red"><!ENTITY dot "<circle/>">]>\n<!-- note -->\n'

    root = read_reply(f'{doctype}{OPEN}<g fill="&ink;"/>&dot;</svg>').root

    assert root[0].get("fill") == "red"
    assert root[1].tag == f"{{{SVG_NAMESPACE}}}circle"


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE svg [<!ENTITY secret SYSTEM "{uri}">]>',
        '<!DOCTYPE svg [<!ENTITY % all SYSTEM "{uri}"> %all;]>',
        '<!DOCTYPE svg SYSTEM "{uri}" [<!ENTITY other "">]>',
    ],
)
def test_no_outside_entity_is_read(doctype, tmp_path):
    file = tmp_path / "secret.dtd"
    file.write_text('<!ENTITY secret "hunter2">')

    reading = read_reply(doctype.format(uri=file.as_uri()) + f"{OPEN}<text>&secret;</text></svg>")

    assert reading.problem is Problem.MALFORMED
    assert "hunter2" not in reading.why


def entity_bomb():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    return f'<!DOCTYPE svg [<!ENTITY e0 "ha">{levels}]>{OPEN}<text>&e9;</text></svg>'


@pytest.mark.parametrize(
    "make",
    [
        entity_bomb,
        lambda: OPEN + "<g>" * 300 + "</g>" * 300 + "</svg>",
        lambda: OPEN + "<g/>" * 100_000 + "</svg>",
        lambda: f"{OPEN}<desc>{'x' * 10_000_000}</desc></svg>",
        lambda: "<svg>" * 60_000,
        lambda: "x" * 32_000_001,
    ],
)
def test_a_reply_over_a_limit_is_too_large(make):
    assert read_reply(make()).problem is Problem.TOO_LARGE


def test_a_drawing_with_a_large_embedded_image_is_read():
    reply = f'{OPEN}<image href="data:image/png;base64,{"A" * 9_000_000}"/></svg>'

    assert read_reply(reply).problem is None


PIECES = st.sampled_from(
    [
        *(OPEN, FINAL, "<svg", "<svg>", "</svg>", "<g>", "</g>", "<think>", "</think>", "<!--"),
        *(
            "-->",
            "<![CDATA[",
            "]]>",
            "<!DOCTYPE svg [",
            "]>",
            "`",
            "```",
            "\n",
            '"',
            "\0",
            "\ud800",
        ),
    ]
)


@given(st.lists(PIECES | st.text(max_size=4), max_size=20).map("".join))
def test_any_reply_gives_a_drawing_or_a_reason_that_can_be_stored(reply):
    reading = read_reply(reply)

    assert (reading.root is None) == (reading.problem is not None) == bool(reading.why)
    assert reading.source in reply
    assert b"\0" not in reading.why.encode()


FAULTS = st.sampled_from(
    [
        *("<g/>", "<g>", "<a:b/>", '<g a:b="1"/>', '<g a="1" a="2"/>', "&nbsp;", "&#0;", "]]>"),
        *('<g xml:id="a"/>', '<g xml:id="1 2"/>', '<g xmlns="a b"/>', "<!-- -- -->", "\ud800"),
        *("`>", '<think a=">"/>', "<think><think></think></think>", "<![CDATA[<svg><![CDATA[]]>"),
        *("<g>" * depth + "<g/>" + "</g>" * depth for depth in (254, 255, 256)),
    ]
)
OPENINGS = st.sampled_from([OPEN, "<svg>", '<svg a=">" viewBox="0 0 1 1">', '<svg xmlns="urn:x">'])


@given(OPENINGS, st.lists(FAULTS, max_size=3), st.lists(PIECES, max_size=1))
def test_skimming_finds_what_reading_does(opening, inside, before):
    reply = "".join([*before, opening, *inside, "</svg>"])

    assert skim_reply(reply) == replace(read_reply(reply), root=None, source="")
