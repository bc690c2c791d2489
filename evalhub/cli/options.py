"""Arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalhub.workspace import open_workspace
from scoring.errors import BadInput

if TYPE_CHECKING:
    from annotation.studies.models import Study


class Format(StrEnum):
    csv = "csv"
    jsonl = "jsonl"


AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
TableFormat = Annotated[Format, typer.Option("--format", help="The table's form.")]
Html = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write a self-contained report.")
]
Private = Annotated[bool, typer.Option("--include-private", help="Include private cases.")]
Port = Annotated[int, typer.Option(min=1, max=65535, metavar="P", help="The port to listen on.")]

AnyFile = Annotated[
    Path | None, typer.Argument(help="A table to analyse, instead of a study. Nothing is stored.")
]
InFile = Annotated[str | None, typer.Option(metavar="NAME", help="Which of a file's models.")]
Scale = Annotated[str | None, typer.Option(metavar="1,2,3", help="Every level of a file's scale.")]
StudyName = Annotated[str, typer.Option("--study", metavar="NAME", help="The study.")]
AnyStudy = Annotated[str | None, typer.Option("--study", metavar="NAME", help="The study.")]
Rubric = Annotated[
    str | None,
    typer.Option(metavar="NAME[@N]", help="A new study's rubric; by default, a built-in one."),
]

SetName = Annotated[
    str, typer.Option("--set", metavar="NAME", help="The set, which is created if need be.")
]
SetVersion = Annotated[
    str, typer.Option("--set", metavar="NAME[@N]", help="The set; without @N, its newest version.")
]
Reference = Annotated[
    str, typer.Argument(metavar="NAME[@N]", help="A set's version. NAME@draft is its draft.")
]
Draft = Annotated[str, typer.Argument(metavar="NAME", help="The set.")]
Seed = Annotated[
    int | None, typer.Option(min=0, max=2**53, metavar="S", help="By default, a random one.")
]
Scenes = Annotated[
    typer.FileBinaryRead | None, typer.Option(metavar="FILE", help="Scene templates of your own.")
]

RunName = Annotated[str, typer.Argument(metavar="RUN", help="An id, alias or snapshot.")]
RunNumber = Annotated[int, typer.Argument(metavar="RUN", help="Its id, from `evalhub runs`.")]
JudgeName = Annotated[str, typer.Option("--judge", metavar="NAME", help="A judge in evalhub.toml.")]
PromptVersion = Annotated[
    int | None, typer.Option("--prompt", min=1, metavar="N", help="By default, the version in use.")
]
MaxCost = Annotated[float | None, typer.Option(metavar="USD", help="Stop before spending more.")]
Estimate = Annotated[
    bool, typer.Option("--estimate", help="Print the cost estimate, and make no call.")
]


def file_or_study(file: Path | None, name: str | None) -> "Path | Study":
    if (file is None) == (name is None):
        raise BadInput("Give a FILE or --study NAME, one of the two.")
    if file:
        return file
    open_workspace()
    from annotation.studies.lifecycle import find_study

    return find_study(name or "")


def parse_scale(text: str | None) -> list[int] | None:
    try:
        return sorted({int(level) for level in text.replace(",", " ").split()}) if text else None
    except ValueError:
        raise BadInput(f"--scale takes whole numbers, such as 1,2,3; not “{text}”.") from None


def read_scenes(file: typer.FileBinaryRead | None) -> bytes | None:
    from scoring.formats.limits import RUBRIC_BYTES

    return file.read(RUBRIC_BYTES + 1) if file else None
