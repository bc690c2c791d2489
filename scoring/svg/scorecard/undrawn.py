"""The scorecard of a reply that gives no picture."""

from scoring.svg.measure.counts import counts
from scoring.svg.reply import Reading, viewbox
from scoring.svg.scorecard.asked import Asked
from scoring.svg.scorecard.card import CHECKS, LINES, ExpectedPart, Line, Metric, Scorecard

_FROM_THE_PICTURE = (
    "edge_density",
    "components",
    "regions",
    "ink",
    "blank",
    "single_blob",
    "cut_off",
    "visible_shapes",
    "shapes_off_canvas",
    "structure_per_byte",
    "use_cycles",
    "light",
    "ssim",
    "pixel_difference",
    "portability_difference",
)


def source_metrics(reply: str, reading: Reading) -> dict[str, Metric]:
    """Every metric, with None for those that take more than the source."""
    return {
        "bytes": len((reading.source or reply).encode(errors="replace")),
        "has_xmlns": None if reading.root is None else reading.has_xmlns,
        **counts(reading.root),
        "part_score": 0.0,
        **dict.fromkeys(_FROM_THE_PICTURE),
    }


def undrawn(reply: str, reading: Reading, asked: Asked, cause: str = "") -> Scorecard:
    """All lines fail, or breaking the renderer would beat drawing badly.

    `cause` says why a well-formed drawing could not be drawn.
    """
    root = reading.root
    why = reading.why if root is None else f"The SVG is well-formed, but can't be drawn: {cause}."
    lines = dict.fromkeys(LINES, Line.judged(False, 0, "There is no picture to measure."))
    lines["parseability"] = Line.judged(False, 0, why)
    wanted = {
        "occlusion_correct": asked.in_front,
        "viewbox_correct": asked.viewbox,
        "parts_present": asked.names,
        "region_correct": asked.anchor,
        "light_correct": asked.light,
    }
    checks: dict[str, bool | None] = {name: False if wanted.get(name) else None for name in CHECKS}
    checks.update(parseable=root is not None, viewbox_present=reading.has_viewbox, renderable=False)
    return Scorecard(
        checks,
        lines,
        metrics=source_metrics(reply, reading),
        canvas=None if root is None else viewbox(root),
        expected=tuple(
            ExpectedPart(part.name, part.box, None, 0.0 if part.box else None)
            for part in asked.parts
        ),
    )
