"""The checks that feed the failure queue. An import makes at once those that need no rendering."""

from typing import Any, NamedTuple

from scoring.svg.reply import Problem, skim_reply
from scoring.svg.scorecard.card import Scorecard

CHECK_TITLES = {
    "parseable": "not parseable",
    "viewbox_present": "no viewBox",
    "renderable": "not renderable",
    "occlusion_correct": "wrong occlusion",
}
NO_VIEWBOX = "Without a viewBox, the drawing doesn't scale."


class Checked(NamedTuple):
    problem: str  # Why there is nothing to review, if so.
    checks: dict[str, bool]
    failed: dict[str, str]  # The checks that it is queued for, each with why.


def check_title(check: str) -> str:
    """How failing the check reads."""
    return CHECK_TITLES.get(check, f"failed {check}")


def check_reply(reply: str, kind: str, expect: dict[str, Any]) -> Checked:
    """A reply that can't be read fails every check, but is queued for that alone."""
    if kind == "text":
        return _check_text(reply, expect)
    reading = skim_reply(reply)
    checks = {"parseable": not reading.problem, "viewbox_present": reading.has_viewbox}
    if reading.problem:
        return Checked(reading.problem.value, checks, {"parseable": reading.why})
    return Checked("", checks, {} if reading.has_viewbox else {"viewbox_present": NO_VIEWBOX})


def _check_text(reply: str, expect: dict[str, Any]) -> Checked:
    from scoring.text.checks import check_text

    results = check_text(reply, expect)
    checks = {"parseable": bool(reply.strip())} | {name: r.passed for name, r in results.items()}
    if not checks["parseable"]:
        return Checked(Problem.EMPTY.value, checks, {"parseable": "The reply is empty."})
    return Checked("", checks, {name: r.why for name, r in results.items() if not r.passed})


def failed_checks(card: Scorecard) -> dict[str, str]:
    """What a scored drawing is queued for."""
    if not card.checks["parseable"]:
        return {"parseable": card.lines["parseability"].why}
    failed = {} if card.checks["viewbox_present"] else {"viewbox_present": NO_VIEWBOX}
    if not card.checks["renderable"]:
        failed["renderable"] = card.lines["parseability"].why
    elif card.checks["occlusion_correct"] is False:
        failed["occlusion_correct"] = card.lines["occlusion"].why
    return failed
