import numpy as np
import pytest
from PIL import Image, ImageDraw

from scoring.svg.measure.pixels import content, pixel_difference, ssim


def dots(count, background="white"):
    picture = Image.new("RGB", (100, 100), background)
    for number in range(count):
        ImageDraw.Draw(picture).circle((10 + 20 * number, 50), 6, fill="red")
    return picture


@pytest.mark.parametrize("background", ["white", "navy"])
def test_separate_dots_are_counted_on_any_background(background):
    found = content(np.asarray(dots(4, background)))

    assert (found.components, found.regions, found.is_blank) == (4, 5, False)


def test_a_gradient_behind_the_dots_is_background():
    picture = np.array(Image.linear_gradient("L").resize((100, 100)).convert("RGB"))
    picture[40:50, 20:30] = picture[40:50, 60:70] = (255, 0, 0)

    assert content(picture).components == 2


def test_one_colour_is_blank_and_one_dot_is_a_blob():
    empty, dot = content(np.asarray(dots(0, "teal"))), content(np.asarray(dots(1)))

    assert (empty.is_blank, empty.is_single_blob, empty.edge_density) == (True, False, 0)
    assert (dot.is_blank, dot.is_single_blob) == (False, True)


def test_pixel_difference_runs_from_nought_to_one():
    assert pixel_difference(dots(2), dots(2)) == 0
    assert pixel_difference(dots(0), dots(0, "black")) == 1


def test_ssim_follows_its_definition_on_a_single_window():
    x, y = np.random.default_rng(1).integers(0, 256, (2, 7, 7), dtype=np.uint8)
    (xx, xy), (_, yy) = np.cov(x.ravel(), y.ravel())
    brightness = (2 * x.mean() * y.mean() + 6.5025) / (x.mean() ** 2 + y.mean() ** 2 + 6.5025)

    found = ssim(Image.fromarray(x), Image.fromarray(y))

    assert found == pytest.approx(brightness * (2 * xy + 58.5225) / (xx + yy + 58.5225))
