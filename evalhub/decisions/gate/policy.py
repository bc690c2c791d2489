"""The tables [gate], [budgets] and [screen] of evalhub.toml: see docs/reference/config.md."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from evalhub.decisions.compare.budgets import Amount, Budgets
from evalhub.decisions.compare.results import ALL_CHECKS, Metric
from evalhub.decisions.config_tables import read_table
from evalhub.workspace import home
from scoring.errors import BadInput
from scoring.providers.config import load_config
from scoring.providers.tables import Share, Table
from scoring.stats.estimates import FEWEST_CASES

# In `require`, these stand for every dimension, and for every fixed regression case.
WHOLE_RUBRIC, REGRESSIONS = "rubric", "regressions"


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
    template: str | None = None


@dataclass(frozen=True)
class Policy:
    gate: Gate = Gate()  # noqa: RUF009 (they are frozen)
    budgets: Budgets = Budgets()  # noqa: RUF009
    screen: Screen = Screen()  # noqa: RUF009
    folder: Path = Path()  # Where a baseline file that it names is looked for.


def load_policy() -> Policy:
    config = load_config(home())
    try:
        gate = read_table("gate", Gate, config.gate)
        budgets = read_table("budgets", Budgets, config.budgets)
        screen = read_table("screen", Screen, config.screen)
    except BadInput as mistake:
        raise BadInput(f"{config.path}: {mistake}") from None
    return Policy(
        gate,
        budgets,
        screen,
        config.path.parent if config.path else Path(),
    )
