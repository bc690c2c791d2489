"""Files and folders of model outputs."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scoring.errors import BadInput
from scoring.formats import cells
from scoring.formats.cases import CaseNames, case_columns, name_from_prompt
from scoring.formats.columns import Column
from scoring.formats.expect import kind_of
from scoring.formats.folders import holds_drawings, open_folder
from scoring.formats.tables import Progress, read_records, read_table
from scoring.formats.tools import Reader, reader_for
from scoring.formats.tools.rows import output_records


@dataclass(frozen=True, slots=True)
class OutputRow:
    row: int  # In a folder or zip, the drawing's place in order of model and case, from 1.
    case: str
    prompt: str
    model: str
    output: str
    kind: str
    item: str | None
    sample: int | None
    expect: dict[str, Any]
    tags: dict[str, str]
    latency_ms: float | None
    cost_usd: float | None


def read_outputs(
    path: Path,
    *,
    prompts: Mapping[str, str] | None = None,
    need_prompts: bool = True,
    progress: Progress = None,
) -> Iterator[OutputRow]:
    """Read a table, another tool's file, or a folder or zip of MODEL/CASE.svg files.

    `prompts` supplies, by case, those that the file lacks. Without `need_prompts`, a case may
    have none, and drawings may have no model folder.
    """
    typed = {
        cells.identifier(case): cells.prompt(prompt) for case, prompt in (prompts or {}).items()
    }
    tool = None if os.path.isdir(path) else reader_for(path)  # noqa: PTH112
    if not tool and holds_drawings(path):
        return _from_drawings(path, typed, need_prompts, progress)
    return _from_table(path, tool, typed, need_prompts, progress)


def _from_table(
    path: Path,
    tool: Reader | None,
    typed: Mapping[str, str],
    need_prompts: bool,
    progress: Progress,
) -> Iterator[OutputRow]:
    amounts = cells.Amounts()
    columns = [
        *(case_columns("prompt") if need_prompts and not typed else case_columns()),
        Column("model", cells.name, required=True),
        Column("output", required=True, long=True),
        Column("item", cells.optional_identifier),
        Column("sample", cells.whole_number),
        Column("latency_ms", amounts.read),
        Column("cost_usd", amounts.read),
        Column("annotation_id", nested=True),
    ]
    if tool:
        table = read_records(output_records(tool, progress), columns)
    else:
        table = read_table(path, columns, progress=progress)
    annotated: set[int] = set()
    names = CaseNames()
    items: dict[tuple[str, str, str], int] = {}
    for *values, annotation in table:
        row, case, prompt, kind, expect, tags, model, output, item, sample, latency, cost = values
        if annotation:  # Label Studio's CSV repeats an output for each of its annotations.
            if (key := hash((case, prompt, model, output, item, sample))) in annotated:
                continue
            annotated.add(key)
        prompt = prompt or typed.get(case, "")
        if not prompt and not case:
            raise BadInput("The row has neither a prompt nor a case.", row=row, column="prompt")
        if not prompt and need_prompts:
            cause = f"The case {cells.quoted(case)} has no prompt. Write it in each of its rows."
            raise BadInput(cause, row=row, column="prompt")
        case, kind = case or name_from_prompt(prompt), kind or kind_of(expect)
        if not item:  # With one, the row is told apart; an export can hold a name twice.
            names.add(row, case, prompt, kind, expect)
        elif (first := items.setdefault((item, case, model), row)) != row:
            cause = f"{cells.quoted(item)} is in row {first} too, with the same case and model."
            raise BadInput(f"{cause} Give each sample its own item.", row=row, column="item")
        yield OutputRow(
            row, case, prompt, model, output, kind, item, sample, expect, tags, latency, cost
        )


def _from_drawings(
    path: Path, typed: Mapping[str, str], need_prompts: bool, progress: Progress
) -> Iterator[OutputRow]:
    with open_folder(path) as folder:
        drawings, cases = folder.drawings(), folder.cases()
        prompts = {**typed, **{name: case.prompt for name, case in cases.items() if case.prompt}}
        if need_prompts:
            if not drawings[0].model:
                raise BadInput("Put each model's drawings in a folder of its own: MODEL/CASE.svg.")
            _check_prompts({drawing.case for drawing in drawings if not prompts.get(drawing.case)})
        for row, drawing in enumerate(drawings, 1):
            if progress and (row % 100 == 0 or row == len(drawings)):
                progress(row / len(drawings))
            case = cases.get(drawing.case)
            yield OutputRow(
                row=row,
                case=drawing.case,
                prompt=prompts.get(drawing.case, ""),
                model=drawing.model,
                output=drawing.text(),
                kind=case.kind if case else "svg",
                item=None,
                sample=None,
                expect=case.expect if case else {},
                tags=case.tags if case else {},
                latency_ms=None,
                cost_usd=None,
            )


def _check_prompts(lacking: set[str]) -> None:
    if lacking:
        more = f" and {len(lacking) - 1:,} more" if len(lacking) > 1 else ""
        raise BadInput(
            f"There is no prompt for the case {cells.quoted(min(lacking))}{more}. Put a table such "
            "as prompts.csv, with the columns case and prompt, beside the models' folders, "
            "or type the prompts on the upload page."
        )
