"""What a run's calls add up to, as plain values that can be stored and printed."""

import json
from collections import Counter
from typing import Any

from django.db.models import Count, Q, Sum

from scoring.names import counted
from scoring.providers import Estimate, Finish
from scoring.runs.calls.ledger import MAYBE_BILLED
from scoring.runs.calls.models import Call, RefusedOption
from scoring.runs.models import Launch

MEASURES = {
    "latency_ms": "Latency, ms",
    "first_token_ms": "Time to first token, ms",
    "input_tokens": "Input tokens",
    "cached_tokens": "of which cached",
    "output_tokens": "Output tokens",
    "reasoning_tokens": "of which reasoning",
    "cost_usd": "Cost, US dollars",
}
BINS = 24
SETTINGS_SHOWN = 5
DIFFER_BY_CALL = ("seed", "prompt_cache_key")


def summary_of(launch: Launch) -> dict[str, Any]:
    """As it was stored when the run's work last ended, or else as it is now."""
    return launch.summary or summarise(launch)


def summarise(launch: Launch) -> dict[str, Any]:
    """Outputs count with the call that made them, whoever paid. Spending is this run's alone."""
    replies = Call.objects.filter(outputs__run=launch.pk)
    own = Call.objects.filter(purpose=launch.purpose)
    kinds = replies.values_list("finish", "snapshot").annotate(n=Count("pk")).order_by("-n")
    finishes, snapshots = Counter[str](), Counter[str]()
    for finish, snapshot, count in kinds:
        finishes[finish] += count
        snapshots[snapshot] += count
    paid = own.aggregate(
        attempts=Count("pk"),
        spent_usd=Sum("cost_usd"),
        cost_unknown=Count("pk", filter=Q(cost_usd=None, failure__in=("", *MAYBE_BILLED))),
    )
    if paid["spent_usd"] is None and not paid["cost_unknown"]:
        paid["spent_usd"] = 0.0
    failures = own.exclude(failure="").values_list("failure").annotate(n=Count("pk"))
    refused = RefusedOption.objects.filter(model_version=launch.model_version)
    columns = list(zip(*replies.values_list(*MEASURES), strict=True)) or [()] * len(MEASURES)
    broken = launch.run.outputs.exclude(problem="").exclude(call__finish=Finish.TRUNCATED.value)
    return paid | {
        "otherwise_broken": broken.count(),
        "from_cache": replies.exclude(purpose=launch.purpose).count(),
        "finishes": {finish.value: finishes[finish] for finish in Finish},
        "failures": dict(failures.order_by("-n")),
        "snapshots": dict(snapshots),
        "sent": _settings(replies.values_list("sent", flat=True).distinct()[:1000]),
        "refused_parameters": sorted(refused.values_list("name", flat=True)),
        "distributions": dict(zip(MEASURES, map(_distribution, columns), strict=True)),
    }


def _settings(sent: Any) -> list[dict[str, Any]]:
    """The distinct sets of parameters, with one example of what differs from call to call."""
    distinct: dict[str, dict[str, Any]] = {}
    for each in sent:
        alike = each | {name: None for name in DIFFER_BY_CALL if name in each}
        distinct.setdefault(json.dumps(alike, sort_keys=True), each)
    return list(distinct.values())[:SETTINGS_SHOWN]


def _distribution(column: tuple[float | None, ...]) -> dict[str, Any] | None:
    import numpy as np

    known = np.array([value for value in column if value is not None], dtype=float)
    if not known.size:
        return None
    ends = np.quantile(known, [0, 0.05, 0.5, 0.95, 1]).tolist()
    return dict(zip(("min", "p5", "median", "p95", "max"), ends, strict=True)) | {
        "n": known.size,
        "unknown": len(column) - known.size,
        "histogram": np.histogram(known, BINS, (0, ends[-1] or 1))[0].tolist(),
    }


def dollars(usd: float) -> str:
    """Cents, or two figures of a smaller sum, which is never shown as nothing."""
    if usd >= 0.0995 or not usd:
        return f"${usd:,.2f}"
    return f"${float(f'{usd:.2g}'):.12f}".rstrip("0")


def spending(summary: dict[str, Any]) -> str:
    if summary["spent_usd"] is None:
        return "cost unknown"
    unknown = summary["cost_unknown"]
    rest = f", and {counted(unknown, 'call')} of unknown cost" if unknown else ""
    return dollars(summary["spent_usd"]) + rest


def expected_cost(estimate: Estimate) -> str:
    if estimate.cost_usd is None:
        return "at an unknown cost"
    low, high = map(dollars, estimate.cost_usd)
    return f"for about {low}" if low == high else f"for about {low} to {high}"
