"""Three families stand for all fonts, so that a picture depends little on what is installed."""

import os
import re
import sys
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from PIL import ImageFont

EM = 256  # Fonts are measured at this size, and the figures scaled.

# For each generic family, the start of the file names of the fonts to try, best first.
_CANDIDATES = {
    "sans-serif": ("liberationsans", "arial", "dejavusans", "notosans"),
    "serif": ("liberationserif", "timesnewroman", "times", "dejavuserif", "notoserif"),
    "monospace": ("liberationmono", "couriernew", "cour", "dejavusansmono", "notosansmono"),
}
_STYLE = r"(?:regular|bold|bd|italic|oblique|bi|i)*"
_BEYOND_LATIN = re.compile("[^\0-\u017f\u2010-\u2026]")
_KINDS = {
    "monospace": re.compile(r"monospace|courier.*|.* mono"),
    "sans-serif": re.compile(r"sans-serif|arial|helvetica|system-ui|.* sans"),
    "serif": re.compile(r"serif|times.*|.* serif"),
}


@lru_cache(maxsize=256)
def generic_family(families: str) -> str:
    """The first family in a CSS list that we have a stand-in for. Browsers fall back on serif."""
    for family in families.lower().split(","):
        for generic, pattern in _KINDS.items():
            if pattern.fullmatch(family.strip(" \t\n'\"")):
                return generic
    return "serif"


def font(generic: str, *, bold: bool = False) -> Any:
    """A Pillow font of size `EM`, to measure text with."""
    faces = _faces(generic)
    return faces.get("Bold" if bold else "") or next(iter(faces.values()), None) or _built_in()


def resvg_options(text: str) -> dict[str, Any]:
    """The fonts for this text. Loading all of a machine's is slow, so only rare scripts do."""
    if not text.strip():
        return {"skip_system_fonts": True}
    faces = {generic: list(_faces(generic).values()) for generic in _CANDIDATES}
    names = {generic: found[0].getname()[0] for generic, found in faces.items() if found}
    return {
        "skip_system_fonts": bool(names) and not _BEYOND_LATIN.search(text),
        "font_files": sorted({face.path for found in faces.values() for face in found}),
        "font_family": names.get("serif"),
        "serif_family": names.get("serif"),
        "sans_serif_family": names.get("sans-serif"),
        "monospace_family": names.get("monospace"),
    }


@cache
def _faces(generic: str) -> dict[str, Any]:
    """The faces of the best installed family by style, with the regular one under ""."""
    others = (name for names in _CANDIDATES.values() for name in names)
    for family in (*_CANDIDATES[generic], *others):
        paths = [path for name, path in _installed() if re.fullmatch(family + _STYLE, name)]
        if faces := [
            ImageFont.truetype(str(path), EM, layout_engine=ImageFont.Layout.BASIC)
            for path in paths
        ]:
            return {re.sub("Regular|Book", "", face.getname()[1] or ""): face for face in faces}
    return {}


@cache
def _installed() -> list[tuple[str, Path]]:
    folders = {
        "darwin": ["/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"],
        "win32": [os.environ.get("WINDIR", "") + "/Fonts"],
    }.get(sys.platform, ["/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts"])
    paths = (path for each in folders for path in Path(os.path.expanduser(each)).rglob("*.ttf"))  # noqa: PTH111
    return sorted((re.sub("[ _-]", "", path.stem.lower()), path) for path in paths)


@cache
def _built_in() -> Any:
    return ImageFont.load_default(EM)
