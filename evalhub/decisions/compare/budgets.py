"""What a model costs to use, held against the team's budgets."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from evalhub.decisions.compare.results import Results
from scoring.providers.tables import Share, Table
from scoring.stats.amounts import UNKNOWN, mean_amount, percentile
from scoring.stats.estimates import Estimate
from scoring.stats.proportions import rate

Amount = Annotated[float, Field(ge=0)]
TITLES = {
    "cost_usd": "Cost of an output",
    "p95_latency_ms": "P95 latency",
    "size_bytes": "Size of an output",
    "error_rate": "Error rate",
}
SOURCES = {"cost_usd": "cost_usd", "p95_latency_ms": "latency_ms"}


class Budgets(Table):
    cost_usd: Amount | None = None
    p95_latency_ms: Amount | None = None
    size_bytes: Amount | None = None
    error_rate: Share | None = None


@dataclass(frozen=True)
class Spend:
    key: str
    used: Estimate
    budget: float | None
    lacking: int = 0  # Outputs without the figure.

    @property
    def title(self) -> str:
        return TITLES[self.key]

    @property
    def over(self) -> bool:
        used = self.used.value
        return self.budget is not None and used is not None and used > self.budget

    @property
    def shown(self) -> str:
        return "unknown" if self.used.value is None else self.written(self.used.value)

    @property
    def ends(self) -> str:
        return "–".join(map(self.written, self.used.interval or ()))

    @property
    def limit(self) -> str:
        return "" if self.budget is None else self.written(self.budget)

    def written(self, value: float) -> str:
        match self.key:
            case "cost_usd":
                return "$" + np.format_float_positional(value, 3, fractional=False, trim="-")
            case "p95_latency_ms":
                return f"{value:,.0f} ms"
            case "size_bytes":
                return f"{value:,.0f} B"
        return f"{value:.1%}"


def spending(results: Results, budgets: Budgets) -> list[Spend]:
    used = dict.fromkeys(TITLES, UNKNOWN)
    if amounts := results.amounts:
        used["cost_usd"] = mean_amount(amounts["cost_usd"], results.case)
        used["p95_latency_ms"] = percentile(amounts["latency_ms"], 0.95)
        used["size_bytes"] = mean_amount(amounts["bytes"], results.case)
    if results.errors or results.provenance.template_hash:  # An import tells nothing of errors.
        used["error_rate"] = rate(
            np.arange(len(results.case) + results.errors) < results.errors
        ).share
    lacking = {key: int(np.isnan(amounts[name]).sum()) for key, name in SOURCES.items() if amounts}
    return [Spend(key, used[key], getattr(budgets, key), lacking.get(key, 0)) for key in used]


def spending_of(models: Iterable[Results], budgets: Budgets) -> dict[str, list[Spend]]:
    return {model.name: spending(model, budgets) for model in models}
