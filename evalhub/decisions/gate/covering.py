"""A sentence that names a failing case tells how its outputs did, so some readers get another."""

from collections.abc import Iterable

from annotation.studies import cover
from evalhub.decisions.gate.models import GateResult
from evalhub.decisions.gate.running import outcome_of
from scoring.db import batches


def shown_to(rater_id: int, results: Iterable[GateResult]) -> list[GateResult]:
    """The results, changed in memory so that they name no case that is covered for the person."""
    results = list(results)
    told = {pk for result in results for each in result.findings for pk in each.get("outputs", ())}
    covered = {pk for batch in batches(told) for pk in cover.show(rater_id, batch)}
    for result in results:
        for each in result.findings:
            outputs, unnamed = each.pop("outputs", ()), each.pop("unnamed", "")
            if covered.intersection(outputs):
                each["sentence"] = unnamed
                if each["rule"] == "regression":  # Its subject may be the case's name.
                    each["subject"] = "covered case"
        if covered:
            result.reasons = outcome_of(result).reasons
    return results
