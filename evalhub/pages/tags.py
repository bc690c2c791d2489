"""Template helpers. They import no model, so that a report on a file needs no workspace."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from django import template
from django.utils.html import format_html, format_html_join

from evalhub import figures
from scoring import names

if TYPE_CHECKING:
    from evalhub.pages.tiles import RatedTile
    from scoring.stats.estimates import Estimate
    from scoring.svg.outline import Outline

register = template.Library()
HEAT_STEPS = 5


@register.filter
def counted(count: int, noun: str) -> str:
    """`{{ n|counted:"case" }}`, or with its plural: `"person,people"`."""
    return names.counted(count, *noun.split(","))


@register.filter
def figure(value: float | str | None, style: str = "plain") -> str:
    """With a typeset minus sign. A template gives "" for what is missing."""
    return figures.figure(None if isinstance(value, str) else value, style).replace("-", "−")


@register.filter
def estimate(found: "Estimate | None", style: str = "plain") -> str:
    """A figure with its interval, or in words why there is none."""
    if not found:
        return "–"
    if found.value is None:
        word = "undefined" if "undefined" in (found.why or "") else "no data"
        return format_html('<span class="quiet" title="{}">{}</span>', found.why or "", word)
    if not found.interval:
        return format_html('<b title="{}">{}</b>', found.why or "", figure(found.value, style))
    low, high = (figure(end, style) for end in found.interval)
    between = " to " if found.interval[0] < 0 or style == "signed" else "–"
    return format_html(
        '<span class="estimate"><b>{}</b> <span class="quiet">{}{}{}</span></span>',
        *(figure(found.value, style), low, between, high),
    )


@register.filter
def side(found: "Estimate | None", words: str) -> str:
    """Of "above|below|neither", the words for where an interval lies against zero."""
    if not (found and found.interval):
        return ""
    return words.split("|")[0 if found.above(0) else 1 if found.below(0) else 2]


@register.filter
def outline_rows(outline: "Outline") -> str:
    """Built here, since a template loop is slow for the review page."""
    rows = []
    for (depth, is_group, name), run in groupby(
        outline.rows, lambda r: (r.depth, r.is_group, r.name)
    ):
        shapes = [row.shapes for row in run]
        label = (name or "(no name)") + (f" ×{len(shapes)}" if shapes[1:] else "")
        rows.append(("  " * depth + ("▸ " if is_group else "· "), label, sum(shapes)))
    return format_html_join("", '<li><span class="clip">{}{}</span><span>{}</span></li>', rows)


@register.inclusion_tag("parts/intervals.html")
def intervals(
    *estimates: "Estimate | None",
    low: float = 0,
    high: float = 1,
    bar: float | None = None,
    good: bool = True,
) -> dict[str, Any]:
    """Estimates as dots on lines. `bar` draws a threshold, above which it is `good` to be."""

    def place(value: float) -> str:
        return f"{2 + 96 * (min(max(value, low), high) - low) / (high - low or 1):.1f}%"

    marks = [
        {
            "series": series,
            "y": f"{100 * (series + 1) / (len(estimates) + 1):.0f}%",
            "x": place(found.value),
            "ends": [place(end) for end in found.interval or ()],
        }
        for series, found in enumerate(estimates)
        if found and found.value is not None
    ]
    return {"marks": marks, "bar": None if bar is None else place(bar), "good": good}


@register.filter
def shade(count: int, most: int) -> int:
    """From 0 to HEAT_STEPS. Only a count of 0 is unshaded."""
    return -(-HEAT_STEPS * count // (most or 1))


@register.filter
def largest(table: Sequence[Sequence[int]]) -> int:
    return max(map(max, table), default=0)


@register.filter
def pluck(things: Iterable[Any], name: str) -> list[Any]:
    """That attribute of each thing, where it is not None."""
    return [value for thing in things if (value := getattr(thing, name)) is not None]


@register.simple_tag
def disputed(tile: "RatedTile", judge: str | None, dimension: int | None) -> list[tuple[Any, ...]]:
    """That dimension, or else those that raters differ on: each line with the judge's score."""
    differing = sorted((x for x in tile.lines if x.gap(judge)), key=lambda x: -x.gap(judge))
    lines = differing if dimension is None else [tile.lines[dimension]]
    return [(line, line.by(judge)) for line in lines]


@register.filter
def at(values: Any, key: Any) -> Any:
    try:
        return values[key]
    except (KeyError, IndexError, TypeError):
        return None
