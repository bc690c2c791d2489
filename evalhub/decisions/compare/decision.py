"""The decision table: capability beside what each model costs, and who is beaten on all counts."""

from collections.abc import Mapping
from dataclasses import dataclass

from evalhub.decisions.compare.budgets import Spend
from evalhub.decisions.compare.comparison import Table
from scoring.stats.amounts import beaten_by
from scoring.stats.estimates import Estimate

MOST_NAMED = 6  # In the plot. More models get their numbers alone.


@dataclass(frozen=True)
class Option:
    name: str
    capability: Estimate
    spends: list[Spend]
    beaten_by: str | None

    @property
    def within_budget(self) -> bool:
        return all(
            s.budget is None or (s.used.value is not None and not s.over) for s in self.spends
        )


@dataclass(frozen=True)
class Point:
    """Places are in percent of the plot, from its top left."""

    label: str
    option: Option
    x: float
    y: float
    ends: tuple[float, ...]


@dataclass(frozen=True)
class Plot:
    across: Spend
    points: list[Point]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    budget: float | None


@dataclass(frozen=True)
class Decision:
    table: Table
    options: list[Option]

    @property
    def headline(self) -> str:
        scored = [option for option in self.options if option.capability.value is not None]
        unbeaten = [option.name for option in scored if not option.beaten_by]
        if not scored:
            return "No model has a score to decide on"
        named = ", ".join(unbeaten) if len(unbeaten) <= 3 else f"{len(unbeaten)} of the models"
        said = f"Nothing beats {named} on all counts"
        if len(unbeaten) == len(scored) > 1:
            said = "No model beats another on all counts"
        if all(spend.budget is None for spend in scored[0].spends):
            return said
        if best := next((option for option in scored if option.within_budget), None):
            return f"{said}; {best.name} has the best mean within the budgets"
        return f"{said}, but no model is known to be within the budgets"

    @property
    def known(self) -> list[Spend]:
        """One model's spend for each count that some model has a figure for."""
        columns = zip(*(option.spends for option in self.options), strict=True)
        return [c[0] for c in columns if any(spend.used.value is not None for spend in c)]

    def plot(self, key: str | None = None) -> Plot | None:
        across = next((s for s in self.known if s.key == key), next(iter(self.known), None))
        placed = [
            (number, option, spend.used.value, option.capability.value)
            for number, option in enumerate(self.options, 1)
            for spend in option.spends
            if across and spend.key == across.key
            if spend.used.value is not None and option.capability.value is not None
        ]
        if across is None or len(placed) < 2:
            return None
        right = 1.1 * max(across.budget or 0, *(x for _, _, x, _ in placed)) or 1
        ends = [end for _, o, _, y in placed for end in o.capability.interval or (y,)]
        low, high = (min(ends), max(ends)) if max(ends) > min(ends) else self.table.scale

        def x_at(value: float) -> float:
            return round(100 * value / right, 1)

        def y_at(value: float) -> float:
            return round(95 - 90 * (value - low) / (high - low or 1), 1)

        points = [
            Point(
                label=f"{number} {option.name[:24]}" if len(placed) <= MOST_NAMED else str(number),
                option=option,
                x=x_at(x),
                y=y_at(y),
                ends=tuple(map(y_at, option.capability.interval or ())),
            )
            for number, option, x, y in placed
        ]
        x_ticks = [(x_at(x), across.written(x)) for x in (0, right / 2, right)]
        y_ticks = [(y_at(y), self.table.metric.level(y)) for y in (low, (low + high) / 2, high)]
        return Plot(across, points, x_ticks, y_ticks, across.budget and x_at(across.budget))


def decide(table: Table, by_model: Mapping[str, list[Spend]]) -> Decision:
    """Capability is the table's metric: metrics are never added up."""
    means = table.ranked
    spends = [by_model[mean.model.name] for mean in means]
    losses = [
        [mean.estimate.value and -mean.estimate.value, *(spend.used.value for spend in own)]
        for mean, own in zip(means, spends, strict=True)
    ]
    options = [
        Option(mean.model.name, mean.estimate, own, None if by is None else means[by].model.name)
        for mean, own, by in zip(means, spends, beaten_by(losses), strict=True)
    ]
    return Decision(table, options)
