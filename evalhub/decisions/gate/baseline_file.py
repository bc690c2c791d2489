"""A run's scores as a file that can be committed. It holds no prompt, reply or tag."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from evalhub.decisions.compare.results import (
    AMOUNTS,
    CaseFacts,
    Kind,
    Metric,
    Provenance,
    Rated,
    Results,
    metrics_of,
)
from evalhub.decisions.gate.regressions import Standing
from scoring.errors import BadInput
from scoring.formats import limits
from scoring.formats.archives import is_zip
from scoring.formats.decoding import open_text
from scoring.formats.tables import open_file
from scoring.stats.means import Series

FILE_BYTES = 500 * limits.MB
BROKEN = "broken"
STATUSES = {True: "fixed", False: "failing", None: "unknown"}
_MARK = re.compile(r'[{,]\s*"baseline_format"\s*:')  # In a reply, its quotes would be escaped.
Score = Annotated[float, Field(ge=-limits.SCORE, le=limits.SCORE)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _Case(_Part):
    code: Annotated[str, Field(pattern="^[0-9a-f]{15}$")]
    name: str
    samples: Annotated[int, Field(gt=0, le=1_000_000)]
    scores: dict[str, list[Score | Literal["broken"] | None]]
    judge: dict[str, list[Score | None]] = {}
    amounts: dict[str, list[Annotated[float, Field(ge=0)] | None]] = {}
    picked: bool = False
    regression: list[dict[str, Any]] = []
    reviews: dict[str, Score] = {}


class _File(_Part):
    baseline_format: Literal[1]
    name: str
    provenance: Provenance
    rated: Rated
    scales: dict[str, tuple[Score, Score]]
    broken: NonNegativeInt
    cut_off: NonNegativeInt
    errors: NonNegativeInt
    missing: list[str]
    cases: Annotated[list[_Case], Field(min_length=1)]


def write_baseline(results: Results) -> Iterator[bytes]:
    """One case a line, in order of name, so that a diff shows what moved."""
    metrics = metrics_of([results])
    head = {
        "baseline_format": 1,
        "name": results.name,
        "provenance": asdict(replace(results.provenance, runs=())),
        "rated": asdict(results.rated),
        "scales": {metric.key: results.series[metric].scale for metric in metrics},
        **{key: getattr(results, key) for key in ("broken", "cut_off", "errors", "missing")},
    }
    lines = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in head.items())
    yield f'{{\n{lines}  "cases": ['.encode()
    for place, case in enumerate(_cases(results, metrics)):
        yield f"{',' if place else ''}\n    {json.dumps(case, allow_nan=False)}".encode()
    yield b"\n  ]\n}\n"


def _cases(results: Results, metrics: list[Metric]) -> Iterator[dict[str, Any]]:
    codes, counts = np.unique(results.case, return_counts=True)
    columns = []

    def spread(part: str, key: str, case: Any, values: Any, broken: Any = False) -> None:
        cells = np.where(broken, BROKEN, np.where(np.isnan(values), None, values.astype(object)))
        order = np.argsort(case, kind="stable")
        bounds = [*np.searchsorted(case[order], codes).tolist(), len(case)]
        columns.append((part, key, cells[order].tolist(), bounds))

    for metric in metrics:
        series = results.series[metric]
        spread("scores", metric.key, series.case, series.score, series.broken)
        if series.judge is not None:
            spread("judge", metric.key, series.case, series.judge)
    for key, values in results.amounts.items():
        if not np.isnan(values).all():
            spread("amounts", key, results.case, values)
    standing, picked = Standing(results), set(results.picked)
    cases = zip(codes.tolist(), counts.tolist(), range(len(codes)), strict=True)
    for code, samples, place in sorted(cases, key=lambda each: results.cases[each[0]].name):
        parts: dict[str, dict[str, Any]] = defaultdict(dict)
        for part, key, cells, bounds in columns:
            if own := cells[bounds[place] : bounds[place + 1]]:
                parts[part][key] = own
        targets = results.targets.get(code, ())
        rare = {
            "picked": code in picked,
            "regression": [t | {"status": STATUSES[standing.meets(code, t)]} for t in targets],
            "reviews": results.reviews.get(code),
        }
        named = {"name": results.cases[code].name, "code": f"{code:015x}", "samples": samples}
        yield named | {key: value for key, value in rare.items() if value} | parts


def is_baseline_file(path: Path) -> bool:
    if path.is_dir():
        return False
    with open_file(path) as stream:
        if is_zip(stream):
            return False
        stream.seek(0)
        try:
            with open_text(stream) as text:
                return bool(_MARK.search(text.read(1 << 16)))
        except UnicodeError:
            return False


def read_baseline(path: Path) -> Results:
    limits.check_size("A baseline file", path.stat().st_size, FILE_BYTES)
    try:
        with open_file(path) as stream, open_text(stream) as text:
            return _results(_File.model_validate(json.loads(text.read())))
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (ValueError, RecursionError) as error:
        cause = str(error)
    raise BadInput(f"{path} is not a sound baseline file ({cause}). Export it again.")


def _results(file: _File) -> Results:
    by_code = {int(case.code, 16): case for case in file.cases}
    if len(by_code) < len(file.cases):
        raise ValueError("a case is there twice")
    for case in file.cases:
        if unknown := case.scores.keys() - file.scales.keys():
            raise ValueError(f"{min(unknown)} has no scale")
        lists: list[list[Any]] = [
            *case.scores.values(),
            *case.judge.values(),
            *case.amounts.values(),
        ]
        if any(len(values) != case.samples for values in lists):
            raise ValueError(f"the case {case.name} has a list that is not one value a sample")

    def column(part: str, key: str, cases: list[_Case]) -> list[Any]:
        return [v for c in cases for v in getattr(c, part).get(key) or [None] * c.samples]

    def case_column(cases: list[_Case]) -> Any:
        return np.repeat([int(c.code, 16) for c in cases], [c.samples for c in cases])

    series = {}
    for key, scale in file.scales.items():
        kind, _, name = key.partition(":")
        if not (cases := [case for case in file.cases if key in case.scores]):
            continue
        cells = np.array(column("scores", key, cases), dtype=object)
        score = np.where(cells == BROKEN, np.nan, cells).astype(float)
        if ((score < scale[0]) | (score > scale[1])).any():
            raise ValueError(f"a score for {name} is off its scale")
        judged = any(key in case.judge for case in cases)
        judge = np.array(column("judge", key, cases), dtype=float) if judged else None
        found = Series(case_column(cases), score, cells == BROKEN, scale, judge)
        series[Metric(Kind(kind), name)] = found
    return Results(
        name=file.name,
        provenance=file.provenance,
        case=case_column(file.cases),
        cases={code: CaseFacts(case.name) for code, case in by_code.items()},
        series=series,
        amounts={key: np.array(column("amounts", key, file.cases), float) for key in AMOUNTS},
        rated=file.rated,
        broken=file.broken,
        cut_off=file.cut_off,
        errors=file.errors,
        missing=file.missing,
        picked=[code for code, case in by_code.items() if case.picked],
        targets={code: case.regression for code, case in by_code.items() if case.regression},
        reviews={code: case.reviews for code, case in by_code.items() if case.reviews},
    )
