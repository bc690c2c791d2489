"""What resvg would draw differently from a browser, left to itself."""

import base64
import io

import pytest
from PIL import Image

from scoring.svg.measure.drawing import Drawing
from scoring.svg.measure.pixels import misdrawn_share
from scoring.svg.render import fonts
from scoring.svg.reply import read_reply

SQUARE = '<rect id="a" x="20" y="20" width="40" height="40"'
LIKE_A_BROWSER = {
    "variables": f"<style>:root{{--c:red}}rect{{fill:var(--c)}}</style>{SQUARE}/>",
    "variables through use": f'<defs>{SQUARE} fill="var(--c,red)"/></defs>'
    '<use href="#a" style="--c:blue"/><use href="#a" x="30" y="30"/>',
    "selectors": f"<style>rect:nth-of-type(1):not(.b){{fill:red!important}}</style>{SQUARE} "
    'style="fill:blue"/>',
    "dark theme": "<style>@media (prefers-color-scheme: dark){rect{fill:red}}</style>"
    f"{SQUARE}/>",
    "css geometry": '<circle style="r:30px;cx:50px;cy:50px"/>',
    "css transform": f'{SQUARE} style="transform:rotate(45deg) scale(1.5);'
    'transform-origin:center;transform-box:fill-box"/>',
    "angle with no unit": f'{SQUARE} style="transform:rotate(45)"/>',
    "new colours": f'{SQUARE} fill="oklch(0.7 0.15 150)" stroke="rgb(255 0 0 / 50%)" '
    'stroke-width="10"/>',
    "invalid colour": f'<g fill="red">{SQUARE} fill="brownish"/></g>',
    "blending": f'<rect width="50" height="99" fill="cyan"/>{SQUARE} fill="yellow" '
    'style="mix-blend-mode:multiply"/>',
    "repeated id": '<linearGradient id="g"><stop stop-color="red"/></linearGradient>'
    f'<linearGradient id="g"><stop stop-color="blue"/></linearGradient>{SQUARE} fill="url(#g)"/>',
    "use in a mask, a clip and a pattern": f'<defs>{SQUARE} fill="white"/></defs>'
    '<mask id="m"><use href="#a"/></mask><clipPath id="c"><use href="#a" x="10"/></clipPath>'
    '<pattern id="p" width="1" height="1"><use href="#a" y="30" stroke="red" stroke-width="9"/>'
    '</pattern><rect width="99" height="99" fill="url(#p)"/>'
    '<rect width="99" height="99" mask="url(#m)" clip-path="url(#c)"/>',
    "symbol": '<symbol id="s" viewBox="0 0 10 10"><circle r="10"/></symbol>'
    '<use href="#s" x="10" y="30" width="60" height="40" fill="green"/>',
    "use cycle": f'<g id="g">{SQUARE}/><use href="#g" x="30"/></g>',
    "displacement": '<filter id="f" x="-1" y="-1" width="3" height="3">'
    '<feFlood flood-color="red"/><feDisplacementMap in="SourceGraphic" scale="16" '
    f'xChannelSelector="R" yChannelSelector="G"/></filter>{SQUARE} filter="url(#f)"/>',
}


def drawing(body, root='viewBox="0 0 100 100"'):
    return Drawing(read_reply(f'<svg xmlns="http://www.w3.org/2000/svg" {root}>{body}</svg>').root)


@pytest.fixture(scope="module")
def page(browser):
    return browser.new_page(viewport={"width": 512, "height": 512})


@pytest.mark.parametrize("body", LIKE_A_BROWSER.values(), ids=LIKE_A_BROWSER)
def test_the_picture_is_what_chromium_shows(page, body):
    source = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{body}</svg>'
    uri = f"data:image/svg+xml;base64,{base64.b64encode(source.encode()).decode()}"
    page.set_content(f'<body style="margin:0"><img style="display:block" width="512" src="{uri}">')
    theirs = Image.open(io.BytesIO(page.screenshot())).convert("RGB")

    assert theirs.getextrema() != ((255, 255),) * 3
    assert misdrawn_share(drawing(body).picture, theirs) < 0.01


@pytest.mark.parametrize(
    ("root", "viewbox", "size"),
    [
        ('viewBox="-5 0 800 400"', (-5, 0, 800, 400), (512, 256)),
        ('viewBox="0 0 10 10" width="100" height="200"', (0, 0, 10, 10), (256, 512)),
        ('viewBox="0 0 10 20" width="100%" height="100%"', (0, 0, 10, 20), (256, 512)),
        ('width="2in" height="96"', (0, 0, 192, 96), (512, 256)),
        ('viewBox="0 0 0 0" width="40" height="10"', (0, 0, 40, 10), (512, 128)),
        ('width="1e9" height="1"', (0, 0, 1e9, 1), (512, 1)),
        ("", (0, 0, 60, 60), (512, 512)),
    ],
)
def test_the_canvas_is_the_viewbox_or_the_size_or_the_content(root, viewbox, size):
    found = drawing(f"{SQUARE}/>", root)

    assert (found.canvas.viewbox, found.picture.size) == (viewbox, size)


def test_a_background_reaches_every_edge_whatever_the_rounding():
    picture = drawing('<rect width="900" height="601"/>', 'viewBox="0 0 900 601"').picture

    assert picture.getextrema() == ((0, 0),) * 3


def test_a_css_background_on_the_root_is_laid_over_white():
    picture = drawing("", 'viewBox="0 0 9 9" style="background: rgba(0, 0, 255, 0.2)"').picture

    assert picture.getpixel((0, 0)) == (204, 204, 255)


def test_text_in_a_font_that_is_not_installed_is_still_drawn():
    if not fonts.resvg_options("a")["font_files"]:
        pytest.skip("Needs a font: `apt install fonts-liberation`.")

    assert drawing('<text y="50" font-family="Nowhere">Hello</text>').small.min() < 100
