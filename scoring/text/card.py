"""A text reply's checks, in the shape of a drawing's scorecard."""

from typing import Any

from scoring.svg.scorecard.card import CHECKS, LINES, Line, Scorecard, Status
from scoring.text.checks import Result, check_text


def check_all(reply: str, expect: dict[str, Any]) -> dict[str, Result]:
    """The case's checks, after `parseable`, which for text asks only that there is a reply."""
    is_there = bool(reply.strip())
    why = "There is a reply." if is_there else "The reply is empty."
    return {"parseable": Result(is_there, why), **check_text(reply, expect)}


def text_card(reply: str, expect: dict[str, Any]) -> dict[str, Any]:
    results = check_all(reply, expect)
    card = Scorecard(
        checks=dict.fromkeys(CHECKS) | {name: result.passed for name, result in results.items()},
        lines=dict.fromkeys(LINES, Line.unknown("This is a text case, not a drawing.")),
        metrics={"bytes": len(reply.encode("utf-8", "surrogatepass"))},
    )
    reasons = {
        name: {"status": (Status.PASS if result.passed else Status.FAIL).value, "why": result.why}
        for name, result in results.items()
    }
    return card.as_json() | {"text_checks": reasons}
