"""Label Studio's JSON export: a list of tasks, each with its data and its annotations."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from msgspec import Struct

from scoring.errors import BadInput
from scoring.formats import cells
from scoring.formats.raters import label_studio_rater, level
from scoring.formats.tools.documents import Report, scanning
from scoring.formats.tools.entries import Entry, Mark, prompt_in, shaped, tags_in

# A project names its own fields. These are the usual names for each column, the likeliest first.
_NAMES = {
    "prompt": ("prompt", "instruction", "question", "query", "input"),
    "output": ("output", "response", "completion", "reply", "answer"),
    "model": ("model", "modelname"),
} | {
    column: (cells.folded(column),)
    for column in ("case", "item", "sample", "kind", "expect", "tags", "latency_ms", "cost_usd")
}
_SVG_URI = re.compile(r"data:image/svg\+xml(;[^,]{0,80})?,(.*)", re.DOTALL)
_OF_A_REGION = {"x", "start", "points", "rle"}


class Result(Struct):
    from_name: str = ""
    type: str = ""
    value: dict[str, Any] = {}


class User(Struct):
    id: int
    email: str = ""


class Annotation(Struct):
    id: int = 0
    result: list[Result] | None = None
    completed_by: int | str | User | None = None
    was_cancelled: bool = False
    parent_prediction: int | None = None


class Prediction(Struct):
    result: list[Result] | None = None
    model_version: str | None = None


class Task(Struct):
    data: dict[str, Any]
    id: int | None = None
    annotations: list[Annotation] = []
    predictions: list[int | Prediction] = []  # Only a snapshot holds more than their ids.


def entries(path: Path, report: Report) -> Iterator[Entry]:
    with scanning(path, report) as (scanner, tell):
        for row, record in scanner.rows():
            tell()
            task = shaped(record, Task, row)
            yield Entry(row, _fields(task, row), _marks(task))


def _fields(task: Task, row: int) -> dict[str, Any]:
    keys, rest = {cells.folded(key): key for key in task.data}, dict(task.data)
    fields = {}
    for column, names in _NAMES.items():
        if key := next((keys[name] for name in names if name in keys), None):
            fields[column] = rest.pop(key)
    if "output" not in fields:
        drawings = {svg: key for key, value in rest.items() if (svg := _drawing(value, row))}
        if len(drawings) == 1:
            [fields["output"]] = drawings
    rest = {key: value for key, value in rest.items() if not _drawing(value, row)}
    return (
        {"item": f"task-{task.id or row}", "model": "unknown", "tags": tags_in(rest)}
        | {column: value for column, value in fields.items() if value is not None}
        | {"prompt": prompt_in(fields.get("prompt"))}
        | ({"output": fields["output"]} if "output" in fields else {})
    )


def _drawing(value: object, row: int) -> str | None:
    if not isinstance(value, str):
        return None
    if not (uri := _SVG_URI.match(value)):
        return value if "<svg" in value else None
    if "base64" not in (uri[1] or ""):
        return unquote(uri[2])
    try:
        return base64.b64decode(uri[2]).decode(errors="replace")
    except ValueError:
        raise BadInput("The drawing's data URI is not valid base64.", row=row) from None


def _marks(task: Task) -> list[Mark]:
    """A person's newest annotation stands for them, and a skip is none."""
    given: dict[tuple[str, str], tuple[list[Result] | None, bool]] = {}
    for each in sorted(task.annotations, key=lambda annotation: annotation.id):
        if not each.was_cancelled:
            who = each.completed_by
            name = (who.email or who.id) if isinstance(who, User) else who
            # One that began as a model's prediction was made in sight of that model's scores.
            blind = each.parent_prediction is None
            given[label_studio_rater(cells.as_text(name)), "human"] = each.result, blind
    for model in task.predictions:
        if isinstance(model, Prediction):
            given[model.model_version or "Label Studio model", "judge"] = model.result, True
    marks = []
    for (rater, kind), (results, blind) in given.items():
        whole = [result for result in results or () if _OF_A_REGION.isdisjoint(result.value)]
        notes = [_listed(result.value.get("text")) for result in whole if result.type == "textarea"]
        comment = "\n".join(cells.as_text(line) for note in notes for line in note)
        for result in whole:
            if (score := _score(result)) is not None:
                marks.append(Mark(rater, kind, result.from_name, score, comment, blind=blind))
    return marks


def _score(result: Result) -> float | None:
    values = _listed(result.value.get(result.type))
    is_scale = result.type in ("choices", "rating", "number") and len(values) == 1
    return level(cells.as_text(values[0])) if is_scale else None


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
