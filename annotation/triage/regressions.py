"""The regression report: why each case was kept, and which models now get it right."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet

from annotation.triage.models import Promotion
from scoring.db import batches
from scoring.evalsets.cases import private_among
from scoring.evalsets.exporting import record_export
from scoring.evalsets.models import Member, Version
from scoring.evalsets.results import contender
from scoring.ratings.models import Population, Rating
from scoring.runs.models import Output, Run
from scoring.stats.cells import ENOUGH_IN_A_CELL

if TYPE_CHECKING:
    from scoring.stats.estimates import Estimate

ENOUGH_SAMPLES = 3
COLUMNS = (
    *("case", "in_headline", "kept_for", "model", "passed", "samples", "verdict"),
    *("judged", "original_run", "lineage"),
)

Target = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    """One model's samples against one thing that a case is kept for."""

    passed: int = 0
    samples: int = 0  # Those that were checked or rated.
    judged: bool = False  # Some rest on judges' ratings, for want of people's.
    original_run: bool = False  # They come from the run whose failure was promoted.

    @property
    def verdict(self) -> str:
        if not self.samples:
            return "not measured"
        if self.passed < self.samples:
            return "flaky" if self.passed else "fails"
        return "passes" if self.samples >= ENOUGH_SAMPLES else "too few"


@dataclass(frozen=True)
class Line:
    target: Target
    outcomes: dict[str, Outcome]  # By model.

    @property
    def kept_for(self) -> str:
        if "dimension" in self.target:
            return f"{self.target['dimension']} at {self.target.get('level')} or more"
        return str(self.target.get("check"))


@dataclass(frozen=True)
class Regression:
    member: Member
    lineage: list[Promotion]
    lines: list[Line]
    private: bool

    @property
    def in_headline(self) -> bool:
        return self.member.origin != Member.Origin.PROMOTED

    def verdict(self, model: str) -> str:
        """The worst of its lines."""
        found = {line.outcomes.get(model, Outcome()).verdict for line in self.lines}
        return min(found, key=("fails", "flaky", "not measured", "too few", "passes").index)


@dataclass(frozen=True)
class Standing:
    model: str
    verdicts: Counter[str]
    passes: "Estimate"  # Of the cases with a verdict: passes, flaky or fails.

    @property
    def decided(self) -> int:
        return sum(self.verdicts[verdict] for verdict in ("passes", "flaky", "fails"))

    @property
    def open(self) -> int:
        return self.verdicts.total() - self.decided

    @property
    def thin(self) -> bool:
        return self.decided < ENOUGH_IN_A_CELL


@dataclass(frozen=True)
class Report:
    cases: list[Regression]
    models: list[str]
    withheld: int  # Private cases that were left out.

    def standings(self) -> list[Standing]:
        from scoring.stats.proportions import rate

        standings = []
        for model in self.models:
            count = Counter(case.verdict(model) for case in self.cases)
            hits = [True] * count["passes"] + [False] * (count["flaky"] + count["fails"])
            standings.append(Standing(model, count, rate(hits).share))
        return standings

    def rows(self) -> list[dict[str, Any]]:
        """One for each case, target and model."""
        rows = []
        for case in self.cases:
            lineage = [_as_json(promotion) for promotion in case.lineage]
            for line in case.lines:
                for model, found in (line.outcomes or {"": Outcome()}).items():
                    about = (case.member.name, case.in_headline, line.kept_for, model or None)
                    counts = (found.passed, found.samples, found.verdict)
                    values = (*about, *counts, found.judged, found.original_run, lineage)
                    rows.append(dict(zip(COLUMNS, values, strict=True)))
        return rows


@dataclass
class _Sample:
    run: int
    broken: bool
    checks: dict[str, bool]
    # Under one rubric version: whether a judge gave it, the scores by dimension, and the flag.
    ratings: list[tuple[bool, dict[str, int | None], bool]] = field(default_factory=list)

    def meets(self, target: Target) -> tuple[bool | None, bool]:
        """Whether it does, if that is known; and whether that is only judges' word."""
        if self.broken:
            return False, False
        if target.get("check") == "not_flagged":
            flags = [flagged for is_judge, _, flagged in self.ratings if not is_judge]
            return (not any(flags) if flags else None), False
        if "dimension" not in target or not isinstance(target.get("level"), int):
            return self.checks.get(str(target.get("check"))), False
        for by_judges in (False, True):
            given = (s.get(str(target["dimension"])) for j, s, _ in self.ratings if j == by_judges)
            if scores := [score for score in given if score is not None]:
                # As in the queue, where it takes a majority to fail an output.
                return 2 * sum(s >= target["level"] for s in scores) >= len(scores), by_judges
        return None, False


def report(
    version: Version, *, include_private: bool, covered: QuerySet[Output] | None = None
) -> Report:
    """Outputs that are `covered` for the reader are left out, and so is their lineage."""
    kept = version.members.exclude(regression=[]).order_by("pk")
    members = sorted(kept, key=lambda member: member.name)
    private = private_among(member.case_id for member in members)
    members = [member for member in members if include_private or member.case_id not in private]
    lineages = _lineages(version, covered)
    samples = _samples([member.case_id for member in members], covered)
    cases = []
    for member in members:
        lineage, by_model = lineages[member.name], samples[member.case_id]
        original = {promotion.failure.output.run_id for promotion in lineage}
        lines = [
            Line(target, {m: _outcome(by_model[m], target, original) for m in sorted(by_model)})
            for target in member.regression
        ]
        cases.append(Regression(member, lineage, lines, member.case_id in private))
    models = sorted({model for by_model in samples.values() for model in by_model})
    return Report(cases, models, 0 if include_private else len(private))


def export_rows(
    version: Version, *, include_private: bool, by: str, covered: QuerySet[Output] | None = None
) -> tuple[list[dict[str, Any]], int]:
    """The report as a table that leaves the workspace, and how many private cases it lacks."""
    found = report(version, include_private=include_private, covered=covered)
    private = sum(case.private for case in found.cases)
    record_export(f"the regression report of {version}", by=by, private=private)
    return found.rows(), found.withheld


def _outcome(samples: list[_Sample], target: Target, original: set[int]) -> Outcome:
    """The case was picked for failing in its original run, so later runs stand alone."""
    met = [(sample.run in original, *sample.meets(target)) for sample in samples]
    measured = [each for each in met if each[1] is not None]
    counted = [each for each in measured if not each[0]] or measured
    is_original, passed, judged = (sum(bool(each[n]) for each in counted) for n in range(3))
    return Outcome(passed, len(counted), bool(judged), bool(is_original))


def promotions_up_to(version: Version) -> QuerySet[Promotion]:
    found = Promotion.objects.filter(version__eval_set=version.eval_set_id, version__lte=version.pk)
    return found.select_related("failure__output__run", "version__eval_set").order_by("pk")


def _lineages(version: Version, covered: QuerySet[Output] | None) -> dict[str, list[Promotion]]:
    promotions = promotions_up_to(version)
    if covered is not None:
        promotions = promotions.exclude(failure__output__in=covered)
    lineages = defaultdict(list)
    for promotion in promotions:
        lineages[promotion.name].append(promotion)
    return lineages


def _samples(
    case_ids: Iterable[int], covered: QuerySet[Output] | None
) -> dict[int, dict[str, list[_Sample]]]:
    found: dict[int, dict[str, list[_Sample]]] = defaultdict(lambda: defaultdict(list))
    models = {run.pk: contender(run) for run in Run.objects.visible()}
    populations = Population.objects.select_related("rubric")
    rubrics = {population.pk: population.rubric for population in populations}
    for batch in batches(case_ids):
        outputs = Output.objects.filter(case__in=batch, run__ready=True)
        if covered is not None:
            outputs = outputs.exclude(pk__in=covered)
        by_id = {}
        for pk, case, run, problem, checks in outputs.values_list(
            "pk", "case_id", "run_id", "problem", "checks"
        ):
            if run in models:
                by_id[pk] = _Sample(run, bool(problem), checks)
                found[case][models[run]].append(by_id[pk])
        ratings = Rating.objects.filter(item__output__in=outputs, current=True, set_aside=False)
        rubric_of: dict[int, int] = {}  # People's newest rating says which version counts.
        for pk, population, is_judge, scores, flagged in ratings.order_by(
            "rater__is_judge", "-pk"
        ).values_list("item__output", "item__population", "rater__is_judge", "scores", "flagged"):
            rubric = rubrics.get(population)
            if pk in by_id and rubric and rubric_of.setdefault(pk, rubric.pk) == rubric.pk:
                names = (dimension.name for dimension in rubric.spec.dimensions)
                by_id[pk].ratings.append(
                    (is_judge, dict(zip(names, scores, strict=False)), flagged)
                )
    return found


def _as_json(promotion: Promotion) -> dict[str, Any]:
    failure = promotion.failure
    return {
        "failure": failure.pk,
        "model": failure.output.run.model,
        "promoted_to": str(promotion.version),
        "by": failure.decided_by,
        "on": promotion.created_at.date().isoformat(),
        "note": failure.note,
        "reasons": [reason["reason"] for reason in promotion.lineage["reasons"]],
    }
