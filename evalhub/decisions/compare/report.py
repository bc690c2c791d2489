"""The self-contained report. Like every report, it holds figures but no prompt or drawing."""

from collections.abc import Container
from typing import Any

from evalhub.decisions.compare.comparison import MOVED_CASES, Comparison, Table
from evalhub.decisions.compare.decision import Decision
from evalhub.reports import render_report
from scoring.stats.bootstrap import DRAWS, SEED
from scoring.stats.comparing import Pair


def overview(comparison: Comparison) -> list[tuple[Table, list[Any]]]:
    """For each metric, every model's mean or None."""
    rows = []
    for table in comparison.tables:
        by_name = {mean.model.name: mean for mean in table.means}
        rows.append((table, [by_name.get(model.name) for model in comparison.models]))
    return rows


def comparison_report(
    comparison: Comparison, decision: Decision, subject: str = "", covered: Container[str] = ()
) -> str:
    def shown(pair: Pair) -> list[tuple[Any, ...]]:
        moved = pair.difference.moved_most(MOVED_CASES)
        named = [(comparison.case_name(code), *means) for code, *means in moved]
        return [case for case in named if case[0] not in covered]

    sections = [
        {
            "table": table,
            "tags": {tag: table.by_tag(tag) for tag in comparison.tags},
            "moved": [(pair, moved) for pair in table.pairs if (moved := shown(pair))],
        }
        for table in comparison.tables
    ]
    context = {
        "comparison": comparison,
        "subject": subject,
        "overview": overview(comparison),
        "decision": decision,
        "plot": decision.plot(),
        "seed": SEED,
        "draws": DRAWS,
        "sections": sections,
    }
    return render_report("decisions/report.html", context)
