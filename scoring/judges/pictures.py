"""The PNGs that judges see: drawn by resvg under caps, and kept under the hash of their bytes."""

import base64
import hashlib
import io
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from scoring import artifacts
from scoring.svg.scorecard.card import Scorecard

Pulse = Callable[[], None]  # Called often, so that a job keeps its lease and can be cancelled.


@dataclass(frozen=True)
class Picture:
    png: bytes | None
    card: Scorecard  # Without a PNG, its first line says why.


def draw_all(sources: Iterable[str], pulse: Pulse) -> dict[str, Picture]:
    from scoring.svg.scorecard.batch import Task, score_all

    distinct, drawn = list(dict.fromkeys(sources)), {}
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.png") for number in range(len(distinct))]
        tasks = (Task(source, {}, path) for source, path in zip(distinct, paths, strict=True))
        with closing(score_all(tasks)) as cards:
            for source, path, card in zip(distinct, paths, cards, strict=True):
                drawn[source] = Picture(path.read_bytes() if path.exists() else None, card)
                pulse()
    return drawn


def as_svg(body: bytes, content_type: str) -> str:
    """A reference as a drawing, so that a bitmap too is decoded under the renderer's caps."""
    from PIL import Image

    if "svg" in content_type:
        return body.decode(errors="replace")
    try:
        width, height = Image.open(io.BytesIO(body), formats=["PNG", "JPEG", "GIF", "WEBP"]).size
    except (OSError, ValueError, Image.DecompressionBombError):
        return ""
    address = f"data:{content_type};base64,{base64.b64encode(body).decode()}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">'
        f'<image width="{width}" height="{height}" href="{address}"/></svg>'
    )


def keep(png: bytes) -> str:
    name = hashlib.sha256(png).hexdigest()
    artifacts.store(_path(name), png)
    return name


def kept(name: str) -> bytes | None:
    try:
        return artifacts.load(_path(name)) if name else None
    except FileNotFoundError:
        return None


def _path(name: str) -> str:
    return f"pictures/{name[:2]}/{name}.png"
