"""Template helpers. They import no model, so that a report on a file needs no workspace."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from django import template
from django.utils.html import format_html, format_html_join

from scoring import names

if TYPE_CHECKING:
    from scoring.stats.estimates import Estimate
    from scoring.svg.outline import Outline

register = template.Library()
FORMATS = {"plain": "{:.2f}", "signed": "{:+.2f}", "percent": "{:.0%}"}
HEAT_STEPS = 5


@register.filter
def counted(count: int, noun: str) -> str:
    """`{{ n|counted:"case" }}`, or with its plural: `"person,people"`."""
    return names.counted(count, *noun.split(","))


@register.filter
def figure(value: float | str | None, style: str = "plain") -> str:
    if value is None or isinstance(value, str):  # A template gives "" for what is missing.
        return "–"
    if isinstance(value, int) and style == "plain":
        return f"{value:,}"
    return FORMATS[style].format(value).replace("-0.00", "0.00").replace("-", "−")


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


@register.simple_tag
def heat(table: Sequence[Sequence[int]], labels: Sequence[Any]) -> list[dict[str, Any]]:
    """A table of counts as rows of cells, each with a shade."""
    most = max(map(max, table), default=0) or 1
    return [
        {
            "label": labels[row],
            "cells": [
                {
                    "count": count,
                    "row": row,
                    "column": column,
                    "shade": -(-HEAT_STEPS * count // most),
                }
                for column, count in enumerate(counts)
            ],
        }
        for row, counts in enumerate(table)
    ]


@register.filter
def at(values: Any, key: Any) -> Any:
    try:
        return values[key]
    except (KeyError, IndexError, TypeError):
        return None
