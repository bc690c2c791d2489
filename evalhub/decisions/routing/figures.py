"""A replay's figures in words, for the page and the command alike."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

AMOUNTS = {"cost_usd": "Cost of a request", "latency_ms": "Mean latency"}


def written(found: Mapping[str, Any] | None, style: str, *, signed: bool = False) -> list[str]:
    """A figure, and its interval or nothing."""
    if not found or found["value"] is None:
        return ["–", ""]

    def show(value: float) -> str:
        size = {
            "cost_usd": f"${Decimal(format(abs(value), '.3g')):f}",
            "latency_ms": f"{abs(value):,.0f} ms",
            "rate": f"{100 * abs(value):.1f}" if signed else f"{abs(value):.1%}",
            "level": f"{abs(value):.2f}",
        }[style]
        return ("−" if value < 0 else "+" * signed) + size

    points = " points" * (signed and style == "rate")
    return [show(found["value"]) + points, " to ".join(map(show, found["interval"] or ()))]


def sentence(figures: list[dict[str, Any]], first: str) -> str:
    cost = next((each for each in figures if each["style"] == "cost_usd"), None)
    spend = "the cost is unknown"
    if cost and cost["change"]["value"] is not None and cost["alone"][first]["value"]:
        share = cost["change"]["value"] / cost["alone"][first]["value"]
        spend = f"these rules cost {abs(share):.0%} {'more' if share > 0 else 'less'}"
    known = [each for each in figures if each["change"]["value"] is not None and not each["minor"]]
    levels, rates = ([each for each in known if each["style"] == s] for s in ("level", "rate"))
    quality = min(levels or rates, key=lambda each: each["change"]["value"], default=None)
    if quality is None:
        return f"Against “{first}” alone, {spend}; quality is not measured"
    change, interval = written(quality["change"], quality["style"], signed=True)
    moved = f"“{quality['name']}” changes by {change} ({interval or 'no interval'})"
    return f"Against “{first}” alone, {spend}, and {moved}{', the worst dimension' * bool(levels)}"


def table(result: Mapping[str, Any], *, minor: bool) -> list[tuple[str, list[list[str]]]]:
    """For each figure: routed, its change from the first alias, and each alias alone.

    `minor` adds each check and scorecard line.
    """
    return [
        (
            each["name"],
            [
                written(each["routed"], each["style"]),
                written(each["change"], each["style"], signed=True),
                *(
                    written(each["alone"].get(run["alias"]), each["style"])
                    for run in result["runs"]
                ),
            ],
        )
        for each in result["figures"]
        if minor or not each["minor"]
    ]
