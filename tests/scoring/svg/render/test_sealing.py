import base64
import io
import sys
from urllib.parse import quote

import pytest
import resvg_py
from PIL import Image

from scoring.svg.measure.drawing import Drawing
from scoring.svg.render.draw import has_cairo, pixels
from scoring.svg.render.values import Undrawable
from scoring.svg.reply import read_reply

RED = (255, 0, 0)
RENDERERS = ["resvg", "cairosvg"] if has_cairo() else ["resvg"]


def svg(body):
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:l="http://www.w3.org/1999/xlink" '
        f'viewBox="0 0 10 10" width="10" height="10">{body}</svg>'
    )


def image(href, attribute="href"):
    return f'<image {attribute}="{href}" width="10" height="10"/>'


def filtered(href):
    return (
        f'<filter id="f"><feImage href="{href}"/></filter>'
        '<rect width="10" height="10" filter="url(#f)"/>'
    )


def embedded(body, kind="image/svg+xml"):
    return f"data:{kind};base64,{base64.b64encode(svg(body).encode()).decode()}"


def middle(body, renderer="resvg"):
    return Drawing(read_reply(svg(body)).root, renderer).picture.getpixel((256, 256))


@pytest.fixture
def secret(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("red.png", "#red", "data:red"):
        Image.new("RGB", (4, 4), RED).save(tmp_path / name, "PNG")
    return tmp_path / "red.png"


def test_resvg_by_itself_would_draw_a_file(secret):
    assert pixels(resvg_py.svg_to_bytes(svg(image(secret)))).getpixel((5, 5))[:3] == RED


@pytest.mark.parametrize("renderer", RENDERERS)
def test_no_file_is_drawn_however_it_is_named(secret, renderer):
    bodies = [
        *(image(href) for href in (secret, secret.as_uri(), "red.png", "#red", "data:red")),
        *(filtered(href) for href in (secret, "#red")),
        f'<unknown><rect id="red"/></unknown>{filtered("#red")}',
        image(secret, "l:href"),
        f'<image href="data:," l:href="{secret}" width="10" height="10"/>',
        f'<image style="href:{secret}" width="10" height="10"/>',
        image(embedded(image(secret))),
        image(embedded(image(embedded(image(secret))), "text/plain")),
        image("data:image/svg+xml," + quote(svg(image(secret)))),
    ]

    assert [body for body in bodies if middle(body, renderer) == RED] == []


@pytest.mark.skipif(not has_cairo(), reason="Needs libcairo.")
def test_cairosvg_opens_no_file_that_css_or_a_reference_names(tmp_path):
    sheet = tmp_path / "outside.css"
    sheet.write_text("rect { fill: red }")
    opened = []
    sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))

    colour = middle(
        f'<style>@import "{sheet.as_uri()}";</style><use href="{sheet.as_uri()}#a"/>'
        f'<rect width="10" height="10" clip-path="url({sheet.as_uri()}#c)"/>',
        "cairosvg",
    )

    assert colour == (0, 0, 0)
    assert not [path for path in opened if "outside.css" in path]


def test_embedded_bitmaps_and_drawings_are_drawn():
    file = io.BytesIO()
    Image.new("RGB", (4, 4), RED).save(file, "PNG")

    assert (
        middle(image(f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}")) == RED
    )
    assert middle(image(embedded('<rect width="10" height="10" fill="red"/>'))) == RED


@pytest.mark.parametrize(("levels", "copies"), [(12, 10), (300, 1)])
def test_use_that_fans_out_or_nests_without_end_is_refused(levels, copies):
    groups = (
        f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * copies + "</g>" for n in range(levels)
    )

    with pytest.raises(Undrawable, match="<use> elements expand past"):
        middle(f'<defs><rect id="g0"/>{"".join(groups)}</defs><use href="#g{levels}"/>')


def test_css_variables_that_double_without_end_are_refused():
    doubling = "".join(f"--v{n + 1}:var(--v{n}) var(--v{n});" for n in range(40))

    with pytest.raises(Undrawable, match="CSS variable"):
        middle(f'<rect style="--v0:red;{doubling}fill:var(--v40)"/>')


def test_a_giant_morphology_is_refused_before_it_is_tried():
    with pytest.raises(Undrawable, match="feMorphology"):
        middle('<filter id="f"><feMorphology radius="500"/></filter>')
