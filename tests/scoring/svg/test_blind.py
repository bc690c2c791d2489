import base64
import re
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from scoring.svg.blind import blind, blind_reference
from scoring.svg.embedded import encode_data_uri
from scoring.svg.names import mask_for
from scoring.svg.reply import SVG_NAMESPACE, read_reply
from tests.planted import bitmap, planted

MASK = mask_for(("zorblax-2",), "")
XHTML = 'xmlns="http://www.w3.org/1999/xhtml"'


def svg(body):
    return f'<svg xmlns="{SVG_NAMESPACE}" xmlns:xlink="http://www.w3.org/1999/xlink">{body}</svg>'


def blinded(body, mask=MASK):
    return blind(read_reply(svg(body)).root, mask).decode()


def readable(drawing):
    """All that can be read in a drawing: its source, its joined text and its embedded files."""
    files = [base64.b64decode(data) for data in re.findall(rb";base64,([\w+/=]+)", drawing)]
    text = "".join(etree.fromstring(drawing).itertext())
    return b"\n".join([drawing, text.encode(), *files]).decode("latin-1").lower()


@pytest.mark.parametrize(
    ("name", "telling"),
    [
        ("zorblax", "zorblax"),
        ("acme/Zorblax-2.5:70b", "acme|zorblax|70b"),
        ("claude-sonnet-4-5-20250929", "claude|sonnet|20250929"),
        ("gpt-4.1", "gpt"),
        ("Nova Pro", "nova"),
        ("model-a", "model.a"),
        ("m1", "m1"),
    ],
)
def test_a_name_planted_everywhere_is_left_nowhere(name, telling):
    reading = read_reply(planted(name))
    assert reading.has_viewbox

    text = readable(blind(reading.root, mask_for((name,), "A hill")))

    assert not re.findall(telling, re.sub(r";base64,[\w+/=]+", "", text))
    assert not re.findall(r"\\|&#|example\.com|script|console", text.partition("</svg>")[0])
    assert "a hill" in text


def test_a_name_in_the_prompt_stays_visible():
    assert "<text>Gemini</text>" in blinded("<text>Gemini</text>", mask_for((), "The Gemini twins"))


def test_a_label_next_to_a_name_is_kept():
    result = blinded("<text>Zorblax\n <tspan>2.5</tspan></text><text>2026</text>")

    assert result == svg("<text>[model]<tspan></tspan></text><text>2026</text>")


@pytest.mark.parametrize("model", ["m1", "a", "a1", "fast", "path", "red", "mini", "linear", "k2"])
def test_a_model_named_like_syntax_changes_no_syntax(model):
    body = (
        "<style>a path{fill:red;stroke:#a1B2c3;d:path(&quot;M1 1h2&quot;);animation:x 1s linear}"
        '</style><a><path d="M1 1a1 1 0 0 0 2 2m1 1" fill="red" stroke="#a1B2c3">'
        '<animate attributeName="d" values="M1 1;M1 2"/></path></a><feComposite k2="1"/>'
        "<text>a fast red mini</text>"
    )

    assert blinded(body, mask_for((model,), "")) == svg(body).replace("&quot;", '"')


@pytest.mark.parametrize(
    "body",
    [
        "<script>evil()</script>",
        f"<g><script {XHTML} src='evil.js'/></g>",
        "<rect onclick='evil()'/><style>[onclick]{fill:red}</style>",
        "<a href=' javascript:evil()'/><a xlink:href='//evil.test'/>",
        "<a><set attributeName='href' to='javascript:evil()'/></a>",
        "<a><animate attributeName='xlink:href' values='#a;javascript:evil()'/></a>",
        "<set attributeName='onload' to='evil()'/>",
        "<use href='evil.svg#a' xml:base='//evil.test'/><image href='file:///evil'/>",
        "<image href='data:text/html,evil'/>",
        f"<image href={quoteattr('data:image/svg+xml,' + svg('<script>evil()</script>'))}/>",
        "<rect fill='url(//evil.test#a)' style='mask:u\\72l( \"evil.png\" )'/>",
        "<style>@\\69mport 'evil.css'; g{background:image-set('evil.png' 1x)}</style>",
        f"<foreignObject><iframe {XHTML} src='//evil.test' srcdoc='evil'/></foreignObject>",
        f"<foreignObject><img {XHTML} srcset='evil.png' onerror='evil()'/></foreignObject>",
        f"<meta {XHTML} http-equiv='refresh' content='0;//evil.test'/>",
    ],
)
def test_scripts_handlers_and_outside_references_are_removed(body):
    assert not re.search("evil|<script", readable(blinded(body).encode()))


def test_drawings_embedded_too_deep_are_dropped():
    drawing = svg("<circle/>")
    for _ in range(5):
        drawing = svg(f'<image href="{encode_data_uri(drawing.encode(), "image/svg+xml")}"/>')

    result = blind(read_reply(drawing).root, MASK)
    for _ in range(3):
        result = base64.b64decode(re.search(rb'base64,([^"]+)', result)[1])

    assert b'<image href="data:,"/>' in result


@pytest.mark.parametrize("css", ["(" * 5000, "a(" * 5000, "{" * 5000, "9" * 5000, "'\\1 \\d800 "])
def test_css_too_odd_to_keep_is_dropped_without_an_error(css):
    assert "zorblax" not in blinded(f"<style>{css} .zorblax{{}}</style>")


def test_a_reference_may_be_an_svg_or_an_image():
    drawing = svg("<title>Zorblax</title>")
    emptied = svg("<title/>").encode(), "image/svg+xml"

    assert blind_reference(drawing, MASK) == emptied
    assert blind_reference(encode_data_uri(drawing.encode(), "image/svg+xml"), MASK) == emptied
    body, kind = blind_reference(encode_data_uri(bitmap("PNG", "zorblax"), "image/png"), MASK)
    assert (kind, b"zorblax" in body) == ("image/png", False)


@pytest.mark.parametrize(
    "reference", ["", "A cat", "https://example.com/a.png", "data:text/html,a"]
)
def test_any_other_reference_is_not_shown(reference):
    assert blind_reference(reference, MASK) is None


PIECES = st.sampled_from(
    [
        *(
            "Zorblax",
            "zorblax-2",
            "\\7a orblax ",
            "url(",
            "path(",
            "var(--",
            "@import",
            "@namespace",
        ),
        *("@media", "/*", "*/", "data:image/svg+xml,", "data:,", "M1 2", "2", ".end", "%7A"),
        *"#.,:;{}()[]\"'\\ \n<&@!-_",
    ]
)
VALUES = st.lists(PIECES, max_size=10).map("".join)
TAGS = st.sampled_from(["g", "text", "tspan", "style", "script", "set", "foreignObject", "zorblax"])
KEYS = st.sampled_from(
    ["id", "class", "style", "d", "href", "fill", "begin", "attributeName", "values", "onload"]
)


def element(tag, attributes, children):
    written = "".join(f" {key}={quoteattr(value)}" for key, value in attributes.items())
    return f"<{tag}{written}>{''.join(children)}</{tag}>"


MARKUP = st.recursive(
    VALUES.map(escape),
    lambda inner: st.builds(element, TAGS, st.dictionaries(KEYS, VALUES), st.lists(inner)),
    max_leaves=6,
)


@given(MARKUP)
def test_no_drawing_keeps_a_name_or_a_script(markup):
    text = readable(blinded(f"<g>{markup}</g>").encode())

    assert not re.search(r"(?<![a-z0-9\\])zorblax(?![a-z])|<script| onload=", text)
