"""Regression cases: one that the baseline had fixed must not break again."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evalhub.decisions.compare.results import NOT_FLAGGED, CaseFacts, Kind, Metric, Results
from evalhub.decisions.gate.outcomes import Finding, Status, some_cases
from scoring.names import counted

Target = dict[str, Any]


class Standing:
    """Whether a model meets a case's target in every sample. None where nothing shows it."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self._lowest: dict[Metric, dict[int, float]] = {}

    def meets(self, case: int, target: Target) -> bool | None:
        is_check = "check" in target
        name = str(target["check"] if is_check else target.get("dimension"))
        level = 1 if is_check else target.get("level")
        metric = Metric(Kind.CHECK if is_check else Kind.DIMENSION, name)
        known = [self._lowest_on(metric).get(case)]
        if not is_check or name == NOT_FLAGGED:
            known.append(self.results.reviews.get(case, {}).get(name))
        if not is_check and self._lowest_on(Metric(Kind.CHECK, "parseable")).get(case) == 0:
            return False  # A broken output is never rated.
        scores = [score for score in known if score is not None]
        return min(scores) >= level if scores and isinstance(level, int | float) else None

    def _lowest_on(self, metric: Metric) -> dict[int, float]:
        if metric not in self._lowest:
            self._lowest[metric] = {}
            if series := self.results.trusted(metric):
                lowest = np.full(len(series.cases), np.nan)
                np.fmin.at(lowest, series.place, series.score)
                known = ~np.isnan(lowest)
                pairs = zip(series.cases[known].tolist(), lowest[known].tolist(), strict=True)
                self._lowest[metric] = dict(pairs)
        return self._lowest[metric]


def regression_findings(
    candidate: Results, baseline: Results | None, *, required: bool
) -> Iterator[Finding]:
    unmeasured = Status.INCONCLUSIVE if required else Status.UNMEASURED
    if baseline is None:
        if candidate.targets or required:
            sentence = "Regression cases went unmeasured: only a baseline shows which were fixed."
            yield Finding("regression", "no baseline", unmeasured, sentence)
        return
    before, now, present = Standing(baseline), Standing(candidate), set(candidate.case.tolist())
    held, unknown = set[CaseFacts](), set[CaseFacts]()
    for case in sorted((baseline.targets.keys() | candidate.targets.keys()) & present):
        targets = [*baseline.targets.get(case, ()), *candidate.targets.get(case, ())]
        fixed = {_words(t): now.meets(case, t) for t in targets if before.meets(case, t)}
        if broken := [words for words, met in fixed.items() if met is False]:
            name, ids = some_cases([candidate.cases[case]])
            said = f"was fixed in the baseline, and breaks again: {'; '.join(broken)}."
            named, unnamed = f"The regression case {name} {said}", f"A regression case {said}"
            yield Finding("regression", name, Status.FAIL, named, ids, unnamed)
        elif fixed:
            (unknown if None in fixed.values() else held).add(candidate.cases[case])
    if unknown:
        names, ids = some_cases(unknown)
        said = f"{counted(len(unknown), 'fixed regression case')} went unmeasured"
        advice = ". Have the candidate's outputs rated."
        named = f"{said}: {names}{advice}"
        yield Finding("regression", "unrated", unmeasured, named, ids, said + advice)
    if held:
        count = counted(len(held), "regression case stays", "regression cases stay")
        yield Finding("regression", "fixed cases", Status.PASS, f"{count} fixed.")


def _words(target: Target) -> str:
    if "check" in target:
        return "it is flagged" if target["check"] == NOT_FLAGGED else f"it fails {target['check']}"
    return f"{target.get('dimension')} is under {target.get('level')}"
