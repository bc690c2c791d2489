"""Draw a case's reference, which is an SVG or an image's data URI, to compare a picture with."""

import io
from functools import lru_cache

from PIL import Image, ImageOps

from scoring.svg.embedded import decode_data_uri
from scoring.svg.measure.drawing import Drawing, Renderer
from scoring.svg.render.seal import raster_format
from scoring.svg.render.values import Undrawable
from scoring.svg.reply import read_reply


def reference_picture(
    reference: str, size: tuple[int, int], renderer: Renderer
) -> Image.Image | None:
    """Fitted to `size` on white; None if it can't be read."""
    picture = _draw(reference, renderer)
    if picture is None or picture.size == size:
        return picture
    scale = min(size[0] / picture.width, size[1] / picture.height)
    width, height = (max(1, round(side * scale)) for side in picture.size)
    fitted = Image.new("RGB", size, "white")
    corner = (size[0] - width) // 2, (size[1] - height) // 2
    fitted.paste(picture.resize((width, height), Image.Resampling.LANCZOS), corner)
    return fitted


@lru_cache(maxsize=2)  # A case's outputs tend to come one after another.
def _draw(reference: str, renderer: Renderer) -> Image.Image | None:
    data, _ = decode_data_uri(reference.strip()) or (b"", "")
    try:
        if kind := raster_format(data):
            image = ImageOps.exif_transpose(Image.open(io.BytesIO(data), formats=[kind]))
            white = Image.new("RGBA", image.size, "white")
            return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
        root = read_reply(data.decode(errors="replace") or reference).root
        return None if root is None else Drawing(root, renderer).picture
    except (Undrawable, OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
