from PIL.ImageColor import colormap

from scoring.svg.vocabulary import SYNTAX


def test_every_colour_name_is_known_as_syntax():
    assert {name for name in colormap if name.isalpha()} - SYNTAX == set()
