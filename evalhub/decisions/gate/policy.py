"""The tables [gate], [budgets] and [screen] of evalhub.toml. docs/gate.md is the reference."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from evalhub.decisions.compare.budgets import Amount, Budgets, Share, read_policy
from evalhub.decisions.compare.results import ALL_CHECKS, Metric
from evalhub.workspace import home
from scoring.providers.config import load_config
from scoring.providers.tables import Table
from scoring.stats.estimates import FEWEST_CASES

WHOLE_RUBRIC = "rubric"  # In `require`, it stands for every dimension.


class Gate(Table):
    baseline: str | None = None
    hard_checks: list[str] = ["parseable", "viewbox_present", "occlusion_correct"]
    max_failure_rate: Share = 0.05
    rate_tolerance: Share = 0.05
    rubric_tolerance: Amount = 0.1
    tolerances: dict[str, Amount] = {}
    minimums: dict[str, float] = {}
    min_cases: Annotated[int, Field(ge=FEWEST_CASES)] = 20
    judge: str | None = None
    require: list[str] = []
    ignore: list[str] = []

    def tolerance(self, metric: Metric) -> float:
        usual = self.rate_tolerance if metric.is_rate else self.rubric_tolerance
        return self.tolerances.get(metric.name, usual)

    def requires(self, metric: Metric) -> bool:
        as_rubric = not metric.is_rate and WHOLE_RUBRIC in self.require
        return as_rubric or metric.name in (*self.require, *self.minimums)


class Screen(Table):
    set: str | None = None
    metric: str = ALL_CHECKS
    bar: Share | None = None


@dataclass(frozen=True)
class Policy:
    gate: Gate = Gate()  # noqa: RUF009 (they are frozen)
    budgets: Budgets = Budgets()  # noqa: RUF009
    screen: Screen = Screen()  # noqa: RUF009
    folder: Path = Path()  # Where a baseline file that it names is looked for.


def load_policy() -> Policy:
    config = load_config(home())
    return Policy(
        read_policy(config, "gate", Gate),
        read_policy(config, "budgets", Budgets),
        read_policy(config, "screen", Screen),
        config.path.parent if config.path else Path(),
    )
