"""A comparison, as the page, the command and the report all show it. Figures are made on demand."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from statistics import variance

import numpy as np

from annotation.audit.scores import MOST_GROUPS
from evalhub.decisions.compare.results import UNAUDITED, Metric, Results, metrics_of
from scoring.names import counted
from scoring.stats.comparing import Pair, compare_all, holm, wilcoxon
from scoring.stats.estimates import FEWEST_CASES, Estimate, Ints, sorted_once
from scoring.stats.means import Series, plain_mean, sample_variance, tidy, with_interval
from scoring.stats.powered import gain, mean_of

MOVED_CASES = 5


@dataclass(frozen=True)
class Judged:
    """A judge's own mean travels with its audit verdict, so that neither is shown alone."""

    name: str
    audit: str
    raw: Estimate
    people: Estimate
    gain: float | None
    worth: int | None  # Further outputs that people would have to rate to be as precise.


@dataclass(frozen=True)
class Mean:
    model: Results
    metric: Metric
    series: Series

    @cached_property
    def estimate(self) -> Estimate:
        return with_interval(mean_of(self.series), self.series.scale)

    @cached_property
    def drawable(self) -> Estimate:
        if not self.broken:
            return self.estimate
        return with_interval(mean_of(self.series.where(~self.series.broken)), self.series.scale)

    @property
    def broken(self) -> int:
        return int(self.series.broken.sum())

    @property
    def rated(self) -> int:
        return int(self.series.rated.sum())

    @cached_property
    def sample_variance(self) -> float | None:
        return sample_variance(self.series)

    @cached_property
    def judged(self) -> Judged | None:
        series, rated = self.series, self.model.rated
        if series.judge is None:
            return None
        times = gain([series])
        return Judged(
            name=rated.judge,
            audit=rated.audits.get(self.metric.name, UNAUDITED),
            raw=with_interval(plain_mean(series.judge_alone()), series.scale),
            people=with_interval(plain_mean(series), series.scale),
            gain=times,
            worth=None if times is None else max(round((times - 1) * self.rated), 0),
        )


@dataclass(frozen=True)
class PairRow:
    pair: Pair
    templates: str  # Same, different or unknown.
    wilcoxon: float | None
    wilcoxon_adjusted: float | None
    bootstrap_adjusted: float | None
    cases_needed: int | None
    advice: str


@dataclass(frozen=True, eq=False)
class Table:
    """Every model on one metric."""

    metric: Metric
    means: list[Mean]
    tolerance: float

    @cached_property
    def ranked(self) -> list[Mean]:
        return sorted(
            self.means, key=lambda m: (m.estimate.value is None, -(m.estimate.value or 0))
        )

    @cached_property
    def pairs(self) -> list[Pair]:
        return compare_all({mean.model.name: mean.series for mean in self.means})

    @cached_property
    def pair_rows(self) -> list[PairRow]:
        hashes = {mean.model.name: mean.model.provenance.template_hash for mean in self.means}
        signed = [wilcoxon(pair.difference.moves) for pair in self.pairs]
        resampled = holm([pair.difference.bootstrap_p for pair in self.pairs])
        rows = []
        for pair, p, by_rank, by_draws in zip(
            self.pairs, signed, holm(signed), resampled, strict=True
        ):
            templates = _alike(hashes[pair.a], hashes[pair.b])
            needed, advice = pair.settling(self.tolerance)
            rows.append(PairRow(pair, templates, p, by_rank, by_draws, needed, advice))
        return rows

    @property
    def settled(self) -> int:
        return sum(pair.winner is not None for pair in self.pairs)

    @property
    def wins(self) -> str:
        """The settled pairs in words."""
        beaten = defaultdict(list)
        for pair in filter(lambda pair: pair.winner, self.pairs):
            beaten[pair.winner].append(pair.b if pair.verdict == "a" else pair.a)
        return "; ".join(f"{name} beats {', '.join(others)}" for name, others in beaten.items())

    @property
    def broken(self) -> int:
        return sum(mean.broken for mean in self.means)

    @property
    def scale(self) -> tuple[float, float]:
        return self.means[0].series.scale

    @property
    def reach(self) -> tuple[float, float]:
        """The ends of an axis that holds every difference."""
        ends = [abs(end) for pair in self.pairs for end in pair.difference.estimate.interval or ()]
        return -max(ends, default=1), max(ends, default=1)

    @cached_property
    def headline(self) -> str:
        on, scored = self.metric.title, [m for m in self.ranked if m.estimate.value is not None]
        if not scored:
            return f"No person has rated {on} yet"
        best, others = scored[0].model.name, len(scored) - 1
        if not others:
            return f"Only {best} has scores on {on}, so there is nothing to compare"
        wins = Counter(pair.winner for pair in self.pairs if pair.winner)
        if wins[best] == others:
            rest = {1: scored[1].model.name, 2: "both others"}.get(others, f"all {others} others")
            return f"{best} beats {rest} on {on}"
        if not wins:
            return f"No model is clearly better than another on {on}"
        return f"{best} has the best mean on {on}, and beats {wins[best]} of {others} others"

    @cached_property
    def gain(self) -> float | None:
        judged = [mean.series for mean in self.means if mean.series.judge is not None]
        return gain(judged) if judged else None

    @property
    def worth(self) -> str:
        """A sentence on what the judge added, if there is one."""
        if self.gain is None or (judged := self.means[0].judged) is None:
            return ""
        rated = sum(mean.rated for mean in self.means)
        said = f"Judge {judged.name} (audit: {judged.audit})"
        if self.gain < 1.05:
            return (
                f"{said} added next to nothing to the {counted(rated, 'output')} that people rated."
            )
        more = counted(round((self.gain - 1) * rated), "more human-rated output")
        times = f"people's {rated:,} count {self.gain:.1f} times"
        return f"{said} was worth about {more}: with it, {times}."

    @cached_property
    def template_variances(self) -> dict[str, float]:
        """By snapshot, the variance between its templates' means, on the cases that all share."""
        runs: dict[str, dict[str, Series]] = defaultdict(dict)
        for mean in self.means:
            if (source := mean.model.provenance).template_hash:
                runs[source.snapshot][source.template_hash] = mean.series
        variances = {}
        for snapshot, by_template in runs.items():
            if len(by_template) > 1:
                shared = reduce(np.intersect1d, (each.cases for each in by_template.values()))
                found = [mean_of(each.on(shared)) for each in by_template.values()]
                if len(values := [each.value for each in found if each]) > 1:
                    variances[snapshot] = tidy(variance(values))
        return variances

    def by_tag(self, tag: str) -> dict[str, "Table"]:
        """A case has a tag's value if any of its outputs has, so that models stay paired."""
        tagged = [mean.model.cases_by(tag) for mean in self.means]
        tables = {}
        for value in sorted({value for each in tagged for value in each}):
            cases = reduce(_union, (each[value] for each in tagged if value in each))
            means = [Mean(m.model, self.metric, m.series.on(cases)) for m in self.means]
            if any(mean.series for mean in means):
                tables[value] = Table(self.metric, means, self.tolerance)
        return tables


def _union(one: Ints, other: Ints) -> Ints:
    return one if np.array_equal(one, other) else np.union1d(one, other)


def _alike(one: str, other: str) -> str:
    if not (one and other):
        return "unknown"
    return "same" if one == other else "different"


@dataclass(frozen=True)
class Comparison:
    models: Sequence[Results]
    tolerance: Callable[[Metric], float]  # The least difference that matters.
    unrated: "Comparison | None" = None  # The same models without ratings, whose tables it shares.

    @cached_property
    def tables(self) -> list[Table]:
        shared = self.unrated.tables if self.unrated else []
        tables = []
        for metric in metrics_of(self.models):
            if table := next((each for each in shared if each.metric == metric), None):
                tables.append(table)
                continue
            means = [Mean(m, metric, s) for m in self.models if (s := m.headline(metric))]
            if means:
                tables.append(Table(metric, means, self.tolerance(metric)))
        return tables

    def table(self, name: str | None) -> Table | None:
        """The one of that key or name, or else the first."""
        named = (t for t in self.tables if name in (t.metric.key, t.metric.name))
        return next(named, next(iter(self.tables), None))

    @cached_property
    def tags(self) -> list[str]:
        values: dict[str, set[str]] = defaultdict(set)
        for model in self.models:
            for tag, facet in model.tags.items():
                values[tag].update(facet.present)
        return sorted(tag for tag in values if 1 < len(values[tag]) <= MOST_GROUPS)

    def case_name(self, code: int) -> str:
        return next(model.cases[code].name for model in self.models if code in model.cases)

    @cached_property
    def notes(self) -> list[str]:
        """What a reader must know before trusting the figures."""
        notes, hashes = [], {model.provenance.template_hash for model in self.models}
        if len(hashes - {""}) > 1:
            notes.append(
                "The runs used different prompt templates, which may explain a difference."
            )
        if "" in hashes and self.models[1:]:
            notes.append("Imported outputs have unknown prompt templates, which may have differed.")
        if any(model.size < FEWEST_CASES for model in self.models):
            notes.append(f"With under {FEWEST_CASES} cases, a model's pairs are all inconclusive.")
        elif any(m.size < self.size for m in self.models):
            notes.append("Models differ in their cases. Pairs use shared cases; means use all.")
        if picked := len({code for model in self.models for code in model.left_out}):
            notes.append(f"Left out, as chosen for failing: {counted(picked, 'promoted case')}.")
        for model in self.models:
            counts = {
                "provider error,provider errors": model.errors,
                "missing case,missing cases": len(model.missing),
                "reply cut off,replies cut off": model.cut_off,
                "output still to be scored,outputs still to be scored": model.unscored,
            }
            if parts := [counted(n, *nouns.split(",")) for nouns, n in counts.items() if n]:
                notes.append(f"{model.name}: {', '.join(parts)}.")
        return notes

    @cached_property
    def size(self) -> int:
        return len(sorted_once(np.concatenate([model.case for model in self.models])))
