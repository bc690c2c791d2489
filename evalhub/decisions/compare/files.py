"""Models read from a ratings file or an outputs file. No database here."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotation.audit.scores import codes, of_sheets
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
from evalhub.decisions.compare.rubric_scores import (
    RubricScores,
    audit_verdicts,
    by_output,
    refuse_unknown_judge,
)
from scoring.errors import BadInput
from scoring.formats.columns import MissingColumns
from scoring.formats.folders import holds_drawings
from scoring.formats.outputs import OutputRow, read_outputs
from scoring.formats.ratings import RatingRow, read_ratings
from scoring.hashing import digest
from scoring.ratings.sheets import ItemName, Sheets
from scoring.runs.checks import check_reply
from scoring.stats.estimates import Ints
from scoring.svg.reply import Problem
from scoring.svg.scorecard.batch import Task, score_all
from scoring.svg.scorecard.card import LINES, SCORER_VERSION

Progress = Callable[[float], None]


def of_file(
    path: Path, *, judge: str | None, scale: Sequence[int] | None, progress: Progress
) -> list[Results]:
    """Its columns tell whether a file holds ratings or outputs."""
    if not holds_drawings(path) and _lack(read_ratings(path)) is None:
        return of_ratings(read_ratings(path, progress=progress), judge=judge, scale=scale)
    if as_outputs := _lack(read_outputs(path, need_prompts=False)):
        raise BadInput(
            "The file holds neither ratings nor outputs. "
            f"As ratings: {_lack(read_ratings(path))} As outputs: {as_outputs}"
        )
    if judge or scale:
        raise BadInput("--judge and --scale are for ratings, and this file holds outputs.")
    return of_outputs(path, progress=progress)


def _lack(rows: Iterator[object]) -> MissingColumns | None:
    try:
        next(rows, None)
    except MissingColumns as lack:
        return lack
    return None


def of_ratings(
    rows: Iterable[RatingRow], *, judge: str | None = None, scale: Sequence[int] | None = None
) -> list[Results]:
    sheets = Sheets(rows, by_study=True)
    scale, dimensions = scale or sheets.scale(), list(sheets.dimensions)
    sheets.refuse_off_scale(scale)
    refuse_unknown_judge(
        judge, [n for n, row in sheets.raters.items() if row.rater_kind == "judge"]
    )
    names, scores, by_people = [], [], []
    for sheet in (sheet for sheet in sheets if _counts(sheet.first, judge)):
        if not sheet.name.model:
            cause = "To compare models, every rating must name its model."
            raise BadInput(cause, row=sheet.first.row, column="model")
        names.append(sheet.name)
        scores.append(sheet.scores(dimensions, np.nan))
        by_people.append(sheet.first.rater_kind == "human")
    if not names:
        raise BadInput(
            "No person's rating in the file is of a random sample, blind and in use. "
            "To see a judge's scores, add --judge NAME."
        )
    items, place = list(dict.fromkeys(names)), codes(names)
    table, human = np.array(scores, float), np.array(by_people)
    people, judged = (by_output(place[by], table[by], len(items)) for by in (human, ~human))
    audits = audit_verdicts(of_sheets(sheets, scale), judge) if judge and human.any() else {}
    rated = Rated(sheets.first.rubric or "", "", judge or "", audits)
    return of_items(
        items, RubricScores(dimensions, scale, people, judged if judge else None), rated
    )


def _counts(row: RatingRow, judge: str | None) -> bool:
    """People count in the random sample alone. A judge may rate everything."""
    if row.set_aside or not row.blind:
        return False
    if row.rater_kind == "human":
        return row.drawn == "random"
    return row.rater == judge and row.drawn != "gold"


def of_items(items: Sequence[ItemName], scores: RubricScores, rated: Rated) -> list[Results]:
    """Models of which nothing but ratings is known. An item without a case is its own."""
    names = [item.case or item.item for item in items]
    numbers = {name: case_code(digest(name)) for name in set(names)}
    cases = {code: CaseFacts(name) for name, code in numbers.items()}
    case = np.array([numbers[name] for name in names], dtype=np.int64)
    models = []
    for model, rows in _rows_by_model(item.model for item in items).items():
        series = scores.series(rows, case[rows], np.zeros(len(rows), bool))
        models.append(Results(model, Provenance(model), case[rows], cases, series, rated=rated))
    return models


def _rows_by_model(models: Iterable[str]) -> dict[str, Ints]:
    rows = defaultdict(list)
    for row, model in enumerate(models):
        rows[model].append(row)
    return {model: np.array(rows[model]) for model in sorted(rows)}


class _Read(NamedTuple):
    """A row without its reply, which may be large."""

    case: int
    model: str
    problem: str
    tags: dict[str, str]
    amounts: tuple[float | None, ...]


def models_in(path: Path) -> list[str]:
    return sorted({row.model for row in read_outputs(path, need_prompts=False)})


def of_outputs(path: Path, *, progress: Progress, only: str | None = None) -> list[Results]:
    """Score every output, or those of one model."""

    def rows() -> Iterator[OutputRow]:
        return (row for row in read_outputs(path, need_prompts=False) if only in (None, row.model))

    total = sum(1 for _ in rows())  # This also refuses a bad file before any slow work.
    read, checks, drawings, cases = [], [], [], {}

    def tasks() -> Iterator[Task]:
        for place, row in enumerate(rows()):
            code = case_code(digest(row.case, row.prompt, row.kind, row.expect))
            cases[code] = CaseFacts(row.case)
            checked = check_reply(row.output, row.kind, row.expect)
            size = len(row.output.encode("utf-8", "surrogatepass"))
            amounts = (row.cost_usd, row.latency_ms, size)
            read.append(_Read(code, row.model, checked.problem, row.tags, amounts))
            checks.append(dict[str, bool | None](checked.checks))
            if row.kind == "svg":
                drawings.append(place)
                yield Task(row.output, row.expect)

    lines = np.full((total, len(LINES)), np.nan)
    for done, card in enumerate(score_all(tasks())):
        place = drawings[done]
        checks[place] = card.checks
        lines[place] = np.array([card.lines[key].passed for key in LINES], dtype=float)
        progress((place + 1) / total)

    models = []
    for model, places in _rows_by_model(each.model for each in read).items():
        own, each = [read[place] for place in places], np.arange(len(places))
        case = np.array([output.case for output in own], dtype=np.int64)
        series = check_series(case, [checks[place] for place in places], each)
        cut_off = sum(output.problem == Problem.CUT_OFF for output in own)
        results = Results(
            name=model,
            provenance=Provenance(model, scorer_version=SCORER_VERSION),
            case=case,
            cases=cases,
            series=series | line_series(case, lines[places]),
            amounts=dict(zip(AMOUNTS, np.array([o.amounts for o in own], float).T, strict=True)),
            tags=tag_columns([output.tags for output in own], each),
            broken=sum(bool(output.problem) for output in own) - cut_off,
            cut_off=cut_off,
        )
        models.append(results)
    return models
