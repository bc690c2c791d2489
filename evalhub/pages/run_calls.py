"""What a run's page shows of its calls."""

import json
import math
from typing import Any

from scoring.runs.models import Launch

ERRORS_SHOWN = 20


def calls_context(launch: Launch) -> dict[str, Any]:
    from scoring.runs.summary import MEASURES, dollars, spending, summary_of

    summary, measures = summary_of(launch), []
    for key, title in MEASURES.items():
        measure = {"title": title, "is_part": title[0].islower(), "unknown": launch.run.size}
        if found := summary["distributions"][key]:
            show = dollars if key == "cost_usd" else "{:,.0f}".format
            tallest = max(found["histogram"])
            measure |= {
                "figures": [show(found[name]) for name in ("p5", "median", "p95", "max")],
                "bars": [math.ceil(100 * count / tallest) for count in found["histogram"]],
                "unknown": found["unknown"],
            }
        measures.append(measure)
    failed = launch.run.failed_calls.select_related("case", "call").order_by("pk")
    return {
        "launch": launch,
        "calls": summary,
        "measures": measures,
        "spending": spending(summary),
        "sent": [json.dumps(each, ensure_ascii=False) for each in summary["sent"]],
        "failed_calls": list(failed[:ERRORS_SHOWN]),
    }
