"""Guess a file's mapping, for a form that a person then corrects."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import takewhile
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from scoring.errors import BadInput
from scoring.formats.cells import as_text, folded
from scoring.traffic.cases import listed
from scoring.traffic.chats import is_chat, text_of
from scoring.traffic.options import Mapping
from scoring.traffic.records import Record, structure, top_numbered, top_records, value_at

# Likeliest first.
_INPUT = "messages conversations conversation prompt input question query instruction"
_INPUT += " usermessage userinput request message problem text"
_EXPECTED = "expected expectedoutput answer answerkey answerindex target ideal reference"
_EXPECTED += " output response completion reply"
_BASIS = "basis criteria rubric"
_SCENARIO = "scenario intent category subject topic tasktype task feature route endpoint"
_TAGS = ("tags", "language", "lang", "locale", "difficulty")
_DEPTH = 4
_MAX_COLUMNS = 300


@dataclass(frozen=True)
class Suggestion:
    columns: list[str]  # With the paths into nested JSON.
    mapping: Mapping
    whole: bool  # It looks like a benchmark, not a log.

    def corrected(self, given: dict[str, Any]) -> Mapping:
        """The guess, but for what a person said. Guesses that hung on a wrong one are dropped."""
        guess = asdict(self.mapping)
        if given.get("header", guess["header"]) != guess["header"]:
            guess = {"input": ""}
        if any(given.get(key, guess.get(key)) != guess.get(key) for key in ("expected", "kind")):
            guess.pop("check", None)
        if "choices" in given and guess.get("check") == "choice":
            guess.pop("check")
        return Mapping(**guess | given)


def suggest_mapping(path: Path) -> Suggestion:
    if headerless := _headerless(path):
        return headerless
    records = top_records(path)
    paths = (each for record in records for key in record for each in _paths(key, record[key], 1))
    columns = list(dict.fromkeys(filter(None, paths)))[:_MAX_COLUMNS]
    values = {c: [v for r in records if (v := value_at(r, c)) != ""] for c in columns}
    # A column that holds an object is offered, but the guess is one of its keys.
    leaves = [c for c in columns if values[c] and not any(o.startswith(f"{c}.") for o in columns)]
    if not leaves:
        raise BadInput("The file has no rows.")

    chats = [column for column in leaves if is_chat(values[column][0])]
    longest = max(leaves, key=lambda column: sum(len(as_text(v)) for v in values[column]))
    source = chats[0] if chats else _named(leaves, _INPUT) or longest
    others = [column for column in leaves if column != source]
    replies = [column for column in others if column.endswith("choices.0.message.content")]
    expected = _named(others, _EXPECTED) or next(iter(replies), "")
    answers = [text_of(value) for value in values.get(expected, [])]
    choices = _choices(columns, values)
    check = "choice" if choices and answers else _check(answers)
    indexes = {answer for answer in answers if answer.isdigit()}
    count = len(choices) if choices[1:] else len(listed(values[choices[0]][0])) if choices else 0
    mapping = Mapping(
        input=source,
        expected=expected,
        check=check,
        basis=_named(others, _BASIS),
        scenario=_named(others, _SCENARIO),
        choices=choices,
        tags=tuple(c for c in columns if values[c] and _last(c) in _TAGS),
        first_index=int(bool(choices) and "0" not in indexes and str(count) in indexes),
    )
    is_worked = bool(answers) and all("####" in answer for answer in answers)
    return Suggestion(
        columns, mapping, whole=check == "choice" or (check == "number" and is_worked)
    )


def _headerless(path: Path) -> Suggestion | None:
    """Know MMLU's own files: a question, its choices and a letter, from the first row on."""
    records: list[Record] = []
    with suppress(BadInput):
        records = top_numbered(path)
    columns = list(records[0]) if records else []
    if len(columns) < 4 or not all(re.fullmatch("[A-J]", str(r[columns[-1]])) for r in records):
        return None
    if list(records[0].values())[-2:] in (["C", "D"], ["D", "E"]) and "A" in records[0].values():
        return None  # A header that ends in the choices' letters.
    mapping = Mapping("1", columns[-1], "choice", choices=tuple(columns[1:-1]), header=False)
    return Suggestion(columns, mapping, whole=True)


def _paths(path: str, value: Any, depth: int) -> Iterator[str]:
    yield path
    value = structure(value) if depth == 1 else value
    if depth < _DEPTH and isinstance(value, dict):
        for key, item in value.items():
            yield from _paths(f"{path}.{key}", item, depth + 1)
    elif isinstance(value, list) and value and isinstance(value[0], dict) and "message" in value[0]:
        yield f"{path}.0.message.content"  # A chat completion's reply.


def _last(column: str) -> str:
    return folded(column.rpartition(".")[2])


def _named(columns: list[str], names: str) -> str:
    return next((c for name in names.split() for c in columns if _last(c) == name), "")


def _choices(columns: list[str], values: dict[str, list[Any]]) -> tuple[str, ...]:
    for column in columns:
        is_list = _last(column) in ("choices", "options") and values[column]
        if (
            is_list
            and len(listed(values[column][0])) > 1
            and f"{column}.0.message.content" not in values
        ):
            return (column,)
    lettered = (_named(columns, f"{x} option{x} choice{x}") for x in ascii_lowercase)
    found = tuple(takewhile(bool, lettered))
    return found if found[1:] else ()


def _check(answers: list[str]) -> str:
    if answers and all(re.search(r"(?:\A|####) ?-?[\d,.]++\Z", answer) for answer in answers):
        return "number"
    if answers and all(answer.startswith("<svg") for answer in answers):
        return "reference"
    return "basis"
