import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from scoring.svg.embedded import decode_data_uri, without_metadata
from tests.planted import bitmap

KINDS = ["PNG", "JPEG", "GIF", "WEBP"]


def pixels(body):
    return Image.open(io.BytesIO(body)).convert("RGBA").tobytes()


@pytest.mark.parametrize("kind", KINDS)
def test_a_bitmap_loses_its_metadata_and_keeps_its_pixels(kind):
    original = bitmap(kind, "zorblax")

    body, content_type = without_metadata(original)

    assert b"zorblax" not in body
    assert b"Author" not in body
    assert content_type == f"image/{kind.lower()}"
    assert pixels(body) == pixels(original)


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_a_photo_keeps_its_orientation(kind):
    body, _ = without_metadata(bitmap(kind, "zorblax"))

    assert ImageOps.exif_transpose(Image.open(io.BytesIO(body))).size == (8, 16)


@given(st.sampled_from(KINDS), st.integers(14, 400), st.binary(max_size=30))
def test_a_damaged_bitmap_is_still_stripped(kind, length, junk):
    body, _ = without_metadata(bitmap(kind, "zorblax")[:length] + junk)

    assert b"zorblax" not in body


@pytest.mark.parametrize(
    ("uri", "decoded"),
    [
        ("data:image/png;base64,aG\n k", (b"hi", "image/png")),
        ("DATA:Image/SVG+xml;utf8,%3Csvg/>", (b"<svg/>", "image/svg+xml")),
        ("data:image/png;base64,aGk...", None),
        ("https://example.com/a.png", None),
    ],
)
def test_a_data_uri_is_decoded_as_a_browser_would(uri, decoded):
    assert decode_data_uri(uri) == decoded
