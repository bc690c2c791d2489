"""Comparisons that pages and the API show, kept until their data changes. The gate keeps none."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from django.db.models import Sum, TextField
from django.db.models.functions import Cast, Length

from annotation.audit.reading import StudyRatings, ratings_of
from annotation.studies import cover
from annotation.studies.models import Study
from evalhub.decisions.compare import stored, stored_ratings
from evalhub.decisions.compare.as_json import as_json
from evalhub.decisions.compare.budgets import Spend, spending_of
from evalhub.decisions.compare.comparison import MOVED_CASES, Comparison, Table
from evalhub.decisions.compare.decision import Decision, decide
from evalhub.decisions.compare.rubric_scores import refuse_unknown_judge
from evalhub.decisions.gate.policy import Policy
from scoring.db import batches
from scoring.errors import BadInput
from scoring.evalsets.cases import private_cases
from scoring.ratings.models import newest_item
from scoring.runs.models import Output, Run
from scoring.runs.results import scored_count

KEPT = 3  # In each process. A comparison holds several numbers for each output and metric.


@dataclass(frozen=True, eq=False)
class Kept:
    """Each figure is worked out when it is first asked for."""

    comparison: Comparison
    spends: dict[str, list[Spend]]  # By model.
    _decisions: dict[str, Decision] = field(default_factory=dict)
    _parts: dict[tuple[str, str], dict[str, Table]] = field(default_factory=dict)

    def decision(self, table: Table) -> Decision:
        if (key := table.metric.key) not in self._decisions:
            self._decisions[key] = decide(table, self.spends)
        return self._decisions[key]

    def by_tag(self, table: Table, tag: str) -> dict[str, Table]:
        if (key := (table.metric.key, tag)) not in self._parts:
            self._parts[key] = table.by_tag(tag)
        return self._parts[key]

    @cached_property
    def json(self) -> dict[str, Any]:
        if (table := self.comparison.table(None)) is None:
            raise BadInput("There are no scores to compare. For a judge's, name the judge.")
        return as_json(self.comparison, self.decision(table))

    def covered_cases(self, rater_id: int) -> set[str]:
        """Of the cases that moved most, those whose scores this person must not see yet."""
        names, covered = self._moved, set[str]()
        runs = [run for model in self.comparison.models for run in model.provenance.runs]
        for batch in batches(names):
            outputs = Output.objects.filter(run__in=runs, case__in=batch)
            case_of = dict(outputs.values_list("pk", "case"))
            covered |= {names[case_of[pk]] for pk in cover.show(rater_id, case_of)}
        return covered

    @cached_property
    def _moved(self) -> dict[int, str]:
        cases = {model.name: model.cases for model in self.comparison.models}
        moved = (
            cases[pair.a][code]
            for table in self.comparison.tables
            for pair in table.pairs
            for code, *_ in pair.difference.moved_most(MOVED_CASES)
        )
        return {case.id: case.name for case in moved if case.id}


def comparison_of(
    runs: Sequence[Run], study: Study | None, judge: str | None, policy: Policy
) -> Kept:
    """Of the runs, with the study's ratings; or with no runs, of the study's models."""
    stamp = (_outputs_stamp(runs), repr(policy))
    asked = _Asked(tuple(runs), None if runs else study, stamp, policy)
    if study is None:
        refuse_unknown_judge(judge, [])
        return _unrated(asked)
    ratings = ratings_of(study)
    # The judge's audit verdicts may come from another study.
    return _rated(asked, ratings, judge, repr(stored_ratings.describe(ratings, judge)))


@dataclass(frozen=True)
class _Asked:
    runs: tuple[Run, ...]
    study: Study | None
    stamp: tuple[Any, ...]
    policy: Policy = field(compare=False)  # It can't be hashed, so the stamp stands for it.


@lru_cache(maxsize=KEPT)
def _unrated(asked: _Asked) -> Kept:
    """The slow part, which no rating changes."""
    models = stored.unrated(asked.runs, asked.study)
    spends = spending_of(models, asked.policy.budgets)
    return Kept(Comparison(models, asked.policy.gate.tolerance), spends)


@lru_cache(maxsize=KEPT)
def _rated(asked: _Asked, ratings: StudyRatings, judge: str | None, audits: str) -> Kept:
    unrated = _unrated(asked)
    plain = unrated.comparison
    models = stored.with_ratings(plain.models, ratings, judge)
    spends = unrated.spends or spending_of(models, asked.policy.budgets)
    return Kept(Comparison(models, plain.tolerance, plain), spends)


def _outputs_stamp(runs: Sequence[Run]) -> tuple[Any, ...]:
    """An output never changes but by being scored, which may add a check or turn one."""
    chosen = Run.objects.filter(pk__in=[run.pk for run in runs]) if runs else Run.objects.all()
    fields = ("pk", "written_at", "size", "errors", "set_version__number", "set_version__revision")
    outputs = Output.objects.filter(run__in=runs) if runs else Output.objects.all()
    return (
        tuple(chosen.order_by("pk").values_list(*fields)),
        *outputs.aggregate(checks=Sum(Length(Cast("checks", TextField())))).values(),
        scored_count(),
        None if runs else newest_item(),
        hash(frozenset(private_cases().values_list("case_id", flat=True))),
    )
