"""A tool's entries as the rows of a table of outputs, or of ratings."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from scoring.errors import BadInput
from scoring.formats import cells
from scoring.formats.cases import name_from_prompt
from scoring.formats.tables import Progress
from scoring.formats.tools import Reader

if TYPE_CHECKING:
    from scoring.formats.tools.entries import Mark

Records = Iterator[tuple[int, dict[str, Any]]]


def output_records(read: Reader, progress: Progress) -> Records:
    """Tools don't say whether a drawing was asked for, so a first pass looks at the replies."""
    report = progress or (lambda share: None)
    drawn, drawings, count = set(), 0, 0
    for entry in read(lambda share: report(share / 2)):
        if "output" not in entry.fields:
            raise BadInput(
                "The task's data holds no reply, and files that it links to are not fetched. "
                "Put the reply under `output`, or import the outputs from their own files.",
                row=entry.row,
            )
        count += 1
        if "<svg" in cells.as_text(entry.fields["output"]):
            drawings += 1
            drawn.add(_case(entry.row, entry.fields))
    if not count:
        raise BadInput("The file holds no replies: it has no samples, or every call failed.")
    for entry in read(lambda share: report((1 + share) / 2)):
        is_drawing = 2 * drawings >= count or _case(entry.row, entry.fields) in drawn
        # Left empty, the kind follows from `expect`, and is otherwise `svg`.
        yield entry.row, {"kind": "" if is_drawing else "text"} | entry.fields


def rating_records(read: Reader, progress: Progress) -> Records:
    marked = []
    by_dimension: dict[str, list[Mark]] = defaultdict(list)
    for entry in read(progress or (lambda share: None)):
        fields = entry.fields
        name = {"item": fields["item"], "case": _case(entry.row, fields), "model": fields["model"]}
        for mark in entry.marks:
            marked.append((entry.row, name, mark))
            by_dimension[mark.dimension].append(mark)
    if not marked:
        raise BadInput(
            "The file holds no scores by people or model graders. Checks by a program, and "
            "choices that are not numbered, are not ratings."
        )
    scorers = {dimension: _scorer(marks) for dimension, marks in by_dimension.items()}
    for row, name, mark in marked:
        said = {
            "rater": mark.rater,
            "rater_kind": mark.rater_kind,
            "dimension": mark.dimension,
            "score": scorers[mark.dimension](mark),
            "comment": mark.comment,
            "blind": mark.blind and not mark.overrides,
            "drawn": "picked" if mark.overrides else "random",
        }
        yield row, name | said


def _case(row: int, fields: dict[str, Any]) -> str | None:
    """The name that reading the file as outputs gives the case."""
    with cells.within(f"row {row}"):
        prompt = cells.prompt(fields["prompt"])
        case = cells.optional_identifier(cells.as_text(fields.get("case")))
    return case or (name_from_prompt(prompt) if prompt else None)


def _scorer(marks: list["Mark"]) -> Callable[["Mark"], float]:
    """Scores are whole. Fractions of 1 become the tool's pass or fail or, failing that, percent."""
    is_whole = all(float(mark.score).is_integer() for mark in marks)
    if is_whole or not all(0 <= mark.score <= 1 for mark in marks):
        return lambda mark: mark.score
    if all(mark.passed is not None for mark in marks):
        return lambda mark: int(bool(mark.passed))
    return lambda mark: round(100 * mark.score)
