"""What a person would be shown of some outputs, made ready for a judge."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from scoring.judges.answers import Unusable
from scoring.judges.messages import Brief, Exhibit
from scoring.judges.pictures import Picture, Pulse, as_svg, draw_all
from scoring.runs.blinding import Blinded, blinded


@dataclass(frozen=True)
class Material:
    brief: Brief
    exhibit: Exhibit


def prepare(output_ids: Iterable[int], pulse: Pulse) -> dict[int, Material | Unusable]:
    outputs, drawings, references = {}, {}, {}
    for pk in dict.fromkeys(output_ids):
        outputs[pk] = output = blinded(pk)
        if output.text() is None:
            drawings[pk] = (output.drawing() or b"").decode()
        if reference := output.reference():
            references[pk] = as_svg(*reference)
        pulse()
    pictures = draw_all([*drawings.values(), *references.values()], pulse)
    ready: dict[int, Material | Unusable] = {}
    for pk, output in outputs.items():
        try:
            reference_png = _png(pictures, references.get(pk), "The case's reference")
            brief = Brief(output.prompt, output.basis, reference_png)
            picture = _png(pictures, drawings.get(pk), "The drawing")
            ready[pk] = Material(brief, _exhibit(output, picture, drawings.get(pk, "")))
        except Unusable as error:
            ready[pk] = error
    return ready


def stand_in(output_id: int, picture: bytes) -> Material:
    """The same, with one picture for all, and nothing drawn: enough to count tokens."""
    output = blinded(output_id)
    brief = Brief(output.prompt, output.basis, picture if output.has_reference else None)
    return Material(brief, _exhibit(output, picture, ""))


def _exhibit(output: Blinded, picture: bytes | None, source: str) -> Exhibit:
    text = output.text()
    return Exhibit(picture, output.outline(), source) if text is None else Exhibit(text=text)


def _png(pictures: Mapping[str, Picture], source: str | None, what: str) -> bytes | None:
    if source is None:
        return None
    if (picture := pictures[source]).png is None:
        why = picture.card.lines["parseability"].why
        raise Unusable(f"{what} has no picture. {why}", "undrawable")
    return picture.png
