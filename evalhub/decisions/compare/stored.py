"""Models read from a workspace's runs and studies."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from annotation.audit.reading import StudyRatings, ratings_of
from annotation.audit.scores import codes
from annotation.studies.models import Study
from evalhub.decisions.compare import stored_ratings
from evalhub.decisions.compare.files import Progress, of_items
from evalhub.decisions.compare.results import (
    AMOUNTS,
    CaseFacts,
    Provenance,
    Rated,
    Results,
    case_code,
    check_series,
    line_series,
    tag_columns,
)
from evalhub.decisions.compare.rubric_scores import refuse_unknown_judge
from scoring.errors import BadInput
from scoring.evalsets.cases import private_cases
from scoring.evalsets.models import Case, Version
from scoring.evalsets.versions import headline_case_ids
from scoring.ratings.sheets import ItemName
from scoring.runs.models import Output, Run
from scoring.runs.results import lines_of
from scoring.runs.scoring import score, unscored
from scoring.stats.estimates import Ints
from scoring.svg.reply import Problem
from scoring.svg.scorecard.card import LINES, SCORER_VERSION


def of_run(run: Run, study: Study | None = None, judge: str | None = None) -> Results:
    """With the study's ratings: the judge's too, or else those of the judge that rated most."""
    judges = stored_ratings.judges_of(study) if study else []
    judge = next((name for name in judges if judge in (None, name)), None)
    [results] = of_runs([run], study, judge)
    if run.set_version and results.targets:
        kept = run.set_version.members.exclude(regression=[]).values("case")
        results.reviews = stored_ratings.lowest_reviews(run.outputs.filter(case__in=kept))
    return results


def of_runs(
    runs: Sequence[Run], study: Study | None = None, judge: str | None = None
) -> list[Results]:
    return with_ratings(unrated(runs, None), ratings_of(study) if study else None, judge)


def of_study(study: Study, judge: str | None = None) -> list[Results]:
    return with_ratings(unrated([], study), ratings_of(study), judge)


def unrated(runs: Sequence[Run], study: Study | None) -> list[Results]:
    """The runs, or with none the study's models, as far as their outputs tell.

    In a study, runs that differ in nothing but their cases or their day count as one model.
    """
    if runs or not study:
        return _load([[run] for run in runs], Output.objects.filter(run__in=runs)) if runs else []
    outputs, alike = outputs_of(study), defaultdict(list)
    held = Run.objects.filter(pk__in=outputs.values("run")).select_related("set_version__eval_set")
    for run in held.order_by("model", "pk"):
        alike[run.way].append(run)
    models = _load(list(alike.values()), outputs) if alike else []
    return [replace(model, missing=[]) for model in models]  # A study may hold part of a run.


def with_ratings(
    models: Sequence[Results], ratings: StudyRatings | None, judge: str | None
) -> list[Results]:
    """Copies of the models, with rubric scores. With no models, those that the ratings name."""
    refuse_unknown_judge(judge, stored_ratings.judges_in(ratings) if ratings else [])
    if ratings is None:
        return list(models)
    rated = stored_ratings.describe(ratings, judge)
    if not models:
        return _named_by(ratings, judge, rated)
    ids = np.concatenate([model.output for model in models])
    scores = stored_ratings.rubric_scores(ratings, judge, ids, of="output")
    places = np.split(np.arange(len(ids)), np.cumsum([len(model.output) for model in models]))
    return [
        replace(m, series=m.series | scores.series(own, m.case, m.is_broken), rated=rated)
        for m, own in zip(models, places, strict=False)
    ]


def _named_by(ratings: StudyRatings, judge: str | None, rated: Rated) -> list[Results]:
    items = stored_ratings.study_items(ratings.study).order_by("pk")
    rows = list(items.values_list("pk", "name", "case_name", "model"))
    if not rows or not all(row[3] for row in rows):
        raise BadInput(f"“{ratings.study}” has no outputs, and no ratings that name their models.")
    ids = np.array([row[0] for row in rows], dtype=np.int64)
    scores = stored_ratings.rubric_scores(ratings, judge, ids, of="item")
    return of_items([ItemName(*row[1:]) for row in rows], scores, rated)


def outputs_of(study: Study) -> QuerySet[Output]:
    return Output.objects.filter(pk__in=stored_ratings.study_items(study).values("output"))


def finish_scoring(outputs: QuerySet[Output], progress: Progress = lambda share: None) -> None:
    """Score at once what the background work has not reached, since no server may be running."""
    score(unscored().filter(pk__in=outputs), progress, niceness=0)


def _load(groups: list[list[Run]], outputs: QuerySet[Output]) -> list[Results]:
    as_text = [Cast(name, TextField()) for name in ("checks", "tags")]
    fields = ("pk", "run_id", "case_id", "problem", "cost_usd", "latency_ms", "size")
    rows = list(outputs.order_by("pk").values_list(*fields, *as_text))
    columns: list[Any] = list(zip(*rows, strict=True)) or [()] * 9
    ids, run, case_id = (np.array(column, dtype=np.int64) for column in columns[:3])
    problem, amounts = np.array(columns[3], dtype=object), np.array(columns[4:7], dtype=float)
    checks, tags = ((list(map(json.loads, dict.fromkeys(c))), codes(c)) for c in columns[7:])
    cases, case_ids, case_codes, drawn = _cases(outputs.values("case"))
    case, is_drawing = (each[np.searchsorted(case_ids, case_id)] for each in (case_codes, drawn))

    scored, table = lines_of(outputs)
    loaded, lines = np.isin(scored, ids), np.full((len(ids), len(LINES)), np.nan)
    lines[np.searchsorted(ids, scored[loaded])] = table[loaded]

    models, tag_values = [], tag_columns(*tags)
    for name, runs in zip(_names([runs[-1] for runs in groups]), groups, strict=True):
        own = np.flatnonzero(np.isin(run, [each.pk for each in runs]))
        broken, cut_off = problem[own] != "", int((problem[own] == Problem.CUT_OFF.value).sum())
        waiting = is_drawing[own] & np.isnan(lines[own, 0])
        # Before an output is scored, only some of its checks are known.
        series = check_series(case[own], checks[0], checks[1][own], whole=not waiting.any())
        results = Results(
            name=name,
            provenance=_provenance(runs),
            case=case[own],
            output=ids[own],
            is_broken=broken,
            cases=cases,
            series=series | line_series(case[own], lines[own]),
            amounts=dict(zip(AMOUNTS, amounts[:, own], strict=True)),
            tags={tag: values.take(own) for tag, values in tag_values.items()},
            broken=int(broken.sum()) - cut_off,
            cut_off=cut_off,
            errors=sum(each.errors for each in runs),
            unscored=int(waiting.sum()),
        )
        models.append(results)
    _add_sets(models, [runs[-1].set_version for runs in groups])
    return models


def _cases(wanted: QuerySet) -> tuple[dict[int, CaseFacts], Ints, Ints, Any]:
    """The cases by code; and in the order of their ids, each one's id, code and being a drawing."""
    cases = Case.objects.filter(pk__in=wanted).order_by("pk")
    rows = list(cases.values_list("pk", "hash", "name", "kind"))
    private = set(private_cases().values_list("case_id", flat=True))
    numbers = [case_code(row[1]) for row in rows]
    facts = {
        code: CaseFacts(f"private-{key[:8]}" if pk in private else name, pk)
        for code, (pk, key, name, _) in zip(numbers, rows, strict=True)
    }
    ids, drawn = [row[0] for row in rows], [row[3] == "svg" for row in rows]
    return facts, np.array(ids, np.int64), np.array(numbers, np.int64), np.array(drawn, bool)


def _names(runs: list[Run]) -> list[str]:
    """The snapshot, with as much more as it takes to tell the runs apart."""
    plain = [run.model for run in runs]
    by_template = [f"{run.model} ({run.template})" if run.template else run.model for run in runs]
    counts = Counter(plain), Counter(by_template)
    return [
        one if counts[0][one] == 1 else two if counts[1][two] == 1 else f"{one} (run {run.pk})"
        for run, one, two in zip(runs, plain, by_template, strict=True)
    ]


def _provenance(runs: list[Run]) -> Provenance:
    versions = sorted({str(run.set_version) for run in runs if run.set_version})
    last = runs[-1]
    return Provenance(
        snapshot=last.model,
        runs=tuple(run.pk for run in runs),
        set_version=", ".join(versions),
        template=last.template,
        template_hash=last.template_hash,
        parameters=last.parameters,
        scorer_version=SCORER_VERSION,
    )


def _add_sets(models: list[Results], versions: list[Version | None]) -> None:
    """What each model's set version says of its cases."""
    for version in set(filter(None, versions)):
        members = version.members
        ids = set(members.values_list("case_id", flat=True))
        promoted = members.exclude(case__in=headline_case_ids(version))
        picked = list(map(case_code, promoted.values_list("case__hash", flat=True)))
        kept = members.exclude(regression=[]).values_list("case__hash", "regression")
        targets = {case_code(key): each for key, each in kept}
        known: dict[int | None, str] = {}
        for results in (m for m, own in zip(models, versions, strict=True) if own == version):
            results.picked, results.targets = picked, targets
            present = [results.cases[code].id or 0 for code in set(results.case.tolist())]
            if (absent := ids.difference(present)) and not known:
                known = {id: name for name, id in _cases(members.values("case"))[0].values()}
            results.missing = sorted(known[pk] for pk in absent)
