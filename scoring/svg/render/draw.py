"""The two renderers. Give them sealed trees only."""

import io
from copy import deepcopy
from functools import cache

import resvg_py
from lxml import etree
from PIL import Image

from scoring.svg.render import fonts
from scoring.svg.render.canvas import Canvas
from scoring.svg.render.seal import seal
from scoring.svg.render.values import SVG, Element, Undrawable


def resvg_png(root: Element, background: str | None = None, css: str | None = None) -> bytes:
    """Draw the root at its own width and height."""
    text = "".join(str(words) for each in root.iter(f"{SVG}text") for words in each.itertext())
    try:
        return resvg_py.svg_to_bytes(
            etree.tostring(root, encoding="unicode"),
            background=background,
            style_sheet=css,
            dpi=96,
            languages=["en"],
            **fonts.resvg_options(text),
        )
    except ValueError as error:
        raise Undrawable(f"resvg refuses it ({error})") from error
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # Rust's; it has no class to import.
            raise Undrawable("resvg breaks down on it") from error
        raise


@cache
def has_cairo() -> bool:
    try:
        import cairosvg  # noqa: F401
    except (ImportError, OSError):
        return False
    return True


def cairo_png(original: Element, canvas: Canvas) -> bytes:
    """Draw it as written, with none of our corrections, as a print pipeline would get it."""
    import cairosvg

    root = deepcopy(original)
    seal(root)
    canvas.frame(root)
    try:
        # Unless told `unsafe`, CairoSVG fetches nothing but data: URIs.
        return cairosvg.svg2png(etree.tostring(root), background_color="white")
    except MemoryError:
        raise
    except Exception as error:  # It lets out whatever its own code happens to raise.
        raise Undrawable(f"CairoSVG breaks down on it ({type(error).__name__})") from error


def pixels(png: bytes) -> Image.Image:
    return Image.open(io.BytesIO(png), formats=["PNG"])
