"""Inspect's logs: a JSON document, or a `.eval`, which is a zip of one JSON file a sample."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from msgspec import Struct, field

from scoring.errors import BadInput
from scoring.formats import cells, limits
from scoring.formats.archives import check_expansion, open_zip
from scoring.formats.raters import level
from scoring.formats.tables import open_file
from scoring.formats.tools.documents import Report, scanning
from scoring.formats.tools.entries import Entry, Mark, prompt_in, shaped, tags_in, text_in

if sys.version_info >= (3, 14):
    from zipfile import BadZipFile, ZipFile

    from compression.zstd import ZstdError
else:  # Inspect compresses with Zstandard.
    from backports.zstd import ZstdError
    from backports.zstd.zipfile import BadZipFile, ZipFile

_GRADES = {"I": 0, "N": 0, "P": 1, "C": 2}  # Incorrect, no answer, partly correct, correct.
_UNCHANGED = "UNCHANGED"


class Spec(Struct):
    model: str


class Header(Struct):
    eval: Spec


class Provenance(Struct):
    author: str


class Score(Struct):
    value: Any = None
    explanation: str | None = None
    metadata: Any = None
    provenance: Provenance | None = None
    history: "list[Score]" = []  # Once edited: the scorer's own score, then each edit.


class Message(Struct):
    content: Any = ""


class Choice(Struct):
    message: Message


class Usage(Struct):
    total_cost: float | None = None


class Output(Struct):
    choices: list[Choice] = []
    completion: str = ""
    usage: Usage | None = None
    time: float | None = None


class Event(Struct):
    event: str
    id: Any = None
    span_id: str | None = None
    parent_id: str | None = None
    type: Any = None
    name: Any = None
    model: Any = None


class Sample(Struct):
    id: int | str
    input: Any
    epoch: int = 1
    uuid: str | None = None
    choices: list[str] | None = None
    target: str | list[str] = ""
    output: Output = field(default_factory=Output)
    scores: dict[str, Score] | None = None
    metadata: dict[str, Any] | None = None
    events: list[Event] = []


def entries(path: Path, report: Report) -> Iterator[Entry]:
    with scanning(path, report) as (scanner, _):
        header = {}
        for key in scanner.keys():  # noqa: SIM118
            if key == "eval":
                header[key] = scanner.value()
                break
            scanner.skip()
    model = shaped(header, Header).eval.model
    with scanning(path, report) as (scanner, tell):
        for row, record in scanner.rows_at("samples"):
            tell()
            yield from _entry(row, record, model)


def archived_entries(path: Path, report: Report) -> Iterator[Entry]:
    with open_file(path) as stream, open_zip(stream, ZipFile, ZstdError, BadZipFile) as archive:
        check_expansion(archive, limits.FILE_BYTES)
        names = set(archive.namelist())  # A sample that was rewritten is there twice.
        first = "header.json" if "header.json" in names else "_journal/start.json"
        model = shaped(_member(archive, first), Header).eval.model
        samples = sorted(n for n in names if n.startswith("samples/") and n.endswith(".json"))
        for row, name in enumerate(samples, 1):
            report(row / len(samples))
            yield from _entry(row, _member(archive, name), model)


def _member(archive: Any, name: str) -> Any:
    limits.check_size(cells.quoted(name), archive.getinfo(name).file_size, limits.ROW_SIZE)
    with archive.open(name) as member:
        body = member.read(limits.ROW_SIZE)
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise BadInput(f"In the log, {cells.quoted(name)} is not valid JSON.") from None


def _entry(row: int, record: object, model: str) -> Iterator[Entry]:
    sample = shaped(record, Sample, row)
    output = sample.output
    if not (output.choices or output.completion):
        return  # A provider's error is no output.
    options = zip(ascii_uppercase, sample.choices or (), strict=False)
    lettered = "\n".join(f"{letter}. {option}" for letter, option in options)
    target = text_in(sample.target)
    fields = {
        "item": sample.uuid or f"{sample.id}-{sample.epoch}",
        "case": sample.id,
        "sample": sample.epoch,
        "prompt": f"{prompt_in(sample.input)}\n\n{lettered}",
        "model": model,
        "output": output.completion or text_in(output.choices[0].message.content),
        "expect": {"basis": f"Expected: {target}"} if target.strip() else {},
        "tags": tags_in(sample.metadata),
        "latency_ms": output.time and round(output.time * 1000, 6),
        "cost_usd": output.usage and output.usage.total_cost,
    }
    yield Entry(row, fields, list(_marks(sample)))


def _marks(sample: Sample) -> Iterator[Mark]:
    graders = _graders(sample.events)
    for scorer, score in (sample.scores or {}).items():
        own, *edits = score.history or [score]
        grader = graders.get(scorer) or _named_grader(own.metadata)
        # Some versions score a grader's unreadable answer as incorrect.
        if grader and not (own.explanation or "").startswith("Grade not found"):
            for name, value in _levels(scorer, own.value):
                yield Mark(grader, "judge", name, value, own.explanation or "")
        by_author = {
            e.provenance.author: e for e in edits if e.provenance and e.value != _UNCHANGED
        }
        for author, edit in by_author.items():
            comment = "" if edit.explanation == _UNCHANGED else edit.explanation or ""
            for name, value in _levels(scorer, edit.value):
                yield Mark(author, "human", name, value, comment, overrides=True)


def _graders(events: list[Event]) -> dict[str, str]:
    """The models that each scorer called. One that called none is a program, not a rater."""
    scorer_of: dict[str | None, str] = {}
    called: dict[str, set[str]] = {}
    for event in events:
        if event.event == "span_begin":
            if scorer := event.name if event.type == "scorer" else scorer_of.get(event.parent_id):
                scorer_of[str(event.id)] = str(scorer)
        elif event.event == "model" and event.span_id in scorer_of:
            called.setdefault(scorer_of[event.span_id], set()).add(str(event.model))
    return {scorer: " + ".join(sorted(models)) for scorer, models in called.items()}


def _named_grader(metadata: object) -> str | None:
    """For a log without events: the built-in graders keep their exchange."""
    match metadata:
        case {"grading": [*_, {"model": str(model)}]}:
            return model
        case {"grading": list()}:
            return "Inspect grader"
    return None


def _levels(scorer: str, value: object) -> Iterator[tuple[str, float]]:
    for name, each in value.items() if isinstance(value, dict) else [(scorer, value)]:
        text = cells.as_text(each)
        if (score := _GRADES.get(text, level(text))) is not None:
            yield name, score
