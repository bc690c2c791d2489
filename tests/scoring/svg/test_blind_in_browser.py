"""Blinding leaves the picture as it was, pixel for pixel."""

import pytest

from scoring.svg.blind import blind
from scoring.svg.embedded import encode_data_uri
from scoring.svg.names import mask_for
from scoring.svg.reply import SVG_NAMESPACE, read_reply
from tests.planted import bitmap, planted

SQUARE = 'width="50" height="50"'
OUTSIDE = """
    <linearGradient id="a"><stop stop-color="red"/></linearGradient>
    <rect width="50" height="50" fill="url({away}.svg#a) green"/>
    <rect x="50" width="50" height="50" filter="url({away}.svg#a)" fill="blue"/>
    <rect y="50" width="20" height="20" mask="url({away}.svg#a)"/>
    <rect y="70" width="20" height="20" clip-path="url({away}.svg#a)"/>
    <image x="50" y="50" width="50" height="50" href="{away}.png"/>"""
DRAWINGS = {
    "selectors that count emptied elements": f"""
        <title>A</title><script>0</script><rect {SQUARE}/>
        <style>rect:nth-child(3) {{ fill: red }}</style>""",
    "selectors on part of a name": f"""
        <style>[id^="zorblax"] {{ fill: red }} g/**/>/**/.gpt.pro {{ stroke: blue }}</style>
        <g><rect id="zorblax-wheel" class="gpt pro" {SQUARE}/></g>""",
    "two spellings of one name": f"""
        <rect id="Zorblax" {SQUARE} fill="red"/><rect id="zorblax" width="9" height="9"/>
        <use href="#zorblax" x="60"/><use href="#%5Aorblax" y="50"/>""",
    "outside references": OUTSIDE.format(away="http://127.0.0.1/absent"),
    "relative references": OUTSIDE.format(away="absent"),
    "references with no scheme": OUTSIDE.format(away="//127.0.0.1/absent"),
    "damaged images": f"""
        <image {SQUARE} href="data:image/png;base64,iVBORw0KGgo..."/>
        <image x="50" {SQUARE} href="{encode_data_uri(bitmap("PNG", "a")[:-40], "image/png")}"/>""",
    "other bitmaps": f"""
        <image {SQUARE} href="{encode_data_uri(bitmap("GIF", "a"), "image/gif")}"/>
        <image x="50" {SQUARE} href="{encode_data_uri(bitmap("WEBP", "a"), "image/png")}"/>""",
    "text and its spaces": """
        <text y="20" xml:space="preserve">a  <tspan fill="red">b</tspan> <title>x</title>c</text>
        <text y="50">d<!-- x --> e</text>""",
    "a page in a foreignObject": """
        <foreignObject width="100" height="100"><div xmlns="http://www.w3.org/1999/xhtml">
        <style>.zorblax::after { content: attr(data-note); color: red }</style>
        <table border="1"><tr><td class="zorblax" data-note="!" bgcolor="gold">a <b>b</b></td></tr>
        </table></div></foreignObject>""",
    "an animation that Chromium never starts": f"""
        <rect {SQUARE}><set id="zorblax-2" attributeName="x" to="9"/>
        <set attributeName="fill" to="red" begin="zorblax-2.begin"/></rect>""",
}


@pytest.fixture(scope="module")
def picture(browser):
    page = browser.new_page(viewport={"width": 300, "height": 300})

    def picture(drawing):
        uri = encode_data_uri(drawing, "image/svg+xml")
        page.set_content(f'<body style="margin: 0"><img width="300" height="300" src="{uri}">')
        page.evaluate("document.images[0].decode()")
        return page.screenshot()

    return picture


def assert_same_picture(picture, reply):
    reading = read_reply(reply)
    original = picture(reading.source.encode())

    assert original != picture(f'<svg xmlns="{SVG_NAMESPACE}"/>'.encode())
    assert original == picture(blind(reading.root, mask_for(("zorblax-2",), "")))


def test_a_drawing_full_of_hidden_names_looks_the_same(picture):
    assert_same_picture(picture, planted("zorblax-2", visible=False))


@pytest.mark.parametrize("body", DRAWINGS.values(), ids=DRAWINGS)
def test_a_blinded_drawing_looks_the_same(picture, body):
    assert_same_picture(picture, f'<svg xmlns="{SVG_NAMESPACE}" viewBox="0 0 100 100">{body}</svg>')
