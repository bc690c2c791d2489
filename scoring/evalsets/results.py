"""What models' outputs say about a set: which cases are worn out, and which may have leaked."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from math import hypot
from typing import TYPE_CHECKING, Any

from django.db.models import QuerySet

from scoring.evalsets import tallies
from scoring.evalsets.cases import private_cases
from scoring.evalsets.models import Version
from scoring.evalsets.versions import headline_case_ids
from scoring.formats.tables import Progress
from scoring.runs.models import Output, Run
from scoring.stats.cells import ENOUGH_IN_A_CELL

if TYPE_CHECKING:
    from scoring.stats.estimates import Estimate

# Passing these alone says that there is a reply, not that it is a good one.
FORM_CHECKS = frozenset(("parseable", "viewbox_present", "renderable"))
QUICK_CASES, QUICK_OUTPUTS = 2_000, 4_000

Trials = list[tuple[int, bool]]  # Each output's case, and whether it passed.


@dataclass(frozen=True)
class Side:
    cases: int
    passed: "Estimate"


@dataclass(frozen=True)
class Gap:
    """One model's pass rate on public cases, minus that on private ones."""

    model: str
    public: Side
    private: Side
    gap: "Estimate"
    suspect: bool  # The whole interval is above zero.
    thin: bool


@dataclass(frozen=True)
class Results:
    compared: int = 0  # Cases that two models or more have answered.
    all_pass: list[str] = field(default_factory=list)
    all_fail: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def contender(run: Run) -> str:
    """Runs are pooled only if the model was asked in the same way."""
    template = run.template and f"{run.template} {run.template_hash[:6]}".strip()
    how = [template, *(f"{key} {value}" for key, value in sorted(run.parameters.items()))]
    return f"{run.model} ({', '.join(filter(None, how))})" if any(how) else run.model


def is_quick(version: Version) -> bool:
    """Whether a page can work the results out while its reader waits."""
    few = _outputs(version) if tallies.size(version) <= QUICK_CASES else Output.objects.all()
    return few[: QUICK_OUTPUTS + 1].count() <= QUICK_OUTPUTS


def results(version: Version, progress: Progress = None) -> Results:
    """An output passes if it passes every check that applies. Only headline cases count."""
    trials: dict[str, Trials] = defaultdict(list)
    outcomes: dict[int, set[bool | None]] = defaultdict(set)
    models: dict[int, set[str]] = defaultdict(set)
    runs = {run.pk: (run.model, contender(run)) for run in Run.objects.visible()}
    for run, case, checks in _checked(version, list(runs), progress):
        passed = all(result is not False for name, result in checks.items() if name != "portable")
        trials[runs[run][1]].append((case, passed))
        models[case].add(runs[run][0])
        outcomes[case].add(passed if not passed or checks.keys() - FORM_CHECKS else None)
    if not trials:
        return Results()
    compared = {case for case, who in models.items() if len(who) > 1}
    names = dict(version.members.values_list("case_id", "name"))
    all_pass, all_fail = (
        sorted(names[case] for case in compared & names.keys() if outcomes[case] == {outcome})
        for outcome in (True, False)
    )
    private = set(private_cases().values_list("case_id", flat=True))
    gaps = [_gap(model, trials[model], private) for model in sorted(trials)]
    return Results(len(compared), all_pass, all_fail, gaps)


def _outputs(version: Version) -> QuerySet[Output]:
    return Output.objects.filter(case__in=headline_case_ids(version), run__ready=True)


def _checked(
    version: Version, runs: list[int], progress: Progress
) -> Iterator[tuple[int, int, dict[str, bool]]]:
    """A drawing counts once it is scored: before that, only the broken ones would be known."""
    if not Output.objects.exists():
        return
    outputs = _outputs(version).exclude(case__kind="svg", scorecard=None).filter(run__in=runs)
    rows = list(outputs.order_by("pk").values_list("run_id", "case_id", "checks"))
    for done, row in enumerate(rows):
        if progress:
            progress(done / len(rows))
        yield row


def _gap(model: str, trials: Trials, private_ids: set[int]) -> Gap:
    public, private = (
        _side([trial for trial in trials if (trial[0] in private_ids) == is_private])
        for is_private in (False, True)
    )
    fewest = min(public.cases, private.cases)
    gap = difference(public.passed, private.passed, fewest)
    return Gap(model, public, private, gap, gap.above(0), fewest < ENOUGH_IN_A_CELL)


def _side(trials: Trials) -> Side:
    from scoring.stats.proportions import rate

    by_case = defaultdict(list)
    for case, passed in trials:
        by_case[case].append(passed)
    # As many from each, or cases that were run again for failing would weigh more.
    samples = min(map(len, by_case.values()), default=0)
    hits = [passed for outcomes in by_case.values() for passed in outcomes[:samples]]
    return Side(len(by_case), rate(hits, [case for case in by_case for _ in range(samples)]).share)


def difference(a: "Estimate", b: "Estimate", cases: int) -> "Estimate":
    """Newcombe's interval for independent rates, which holds where one is near 0 or 100%."""
    from scoring.stats.estimates import Estimate

    if a.value is None or b.value is None or not (a.interval and b.interval):
        return Estimate(None, why="The model needs outputs on both public and private cases.")
    gap = a.value - b.value
    low = gap - hypot(a.value - a.interval[0], b.interval[1] - b.value)
    high = gap + hypot(a.interval[1] - a.value, b.value - b.interval[0])
    return Estimate(gap, (low, high), cases)
