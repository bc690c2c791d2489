"""Reading a judge's answer. What is unclear is refused, never guessed or clamped."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from scoring.errors import BadInput
from scoring.formats.rubrics import RubricSpec
from scoring.names import letters_of
from scoring.text.json_values import DECODER, shown
from scoring.text.reply import without_thinking
from scoring.text.result import Undecided

T = TypeVar("T")
MAX_ANSWER_CHARACTERS = 200_000
MAX_REASON_CHARACTERS = 2000
WINNERS = {"a": "a", "outputa": "a", "b": "b", "outputb": "b", "tie": "tie"}


class Unusable(Exception):
    """An answer that gives no score. `error` is its class, and the message says why."""

    def __init__(self, why: str, error: str = "unreadable") -> None:
        super().__init__(why)
        self.error = error


@dataclass(frozen=True)
class Scored:
    scores: tuple[int, ...]
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class Chosen:
    winner: str
    reason: str


def read_scores(reply: str, rubric: RubricSpec, material: str = "") -> Scored:
    def read(value: dict[str, Any]) -> Scored:
        entries = dict(_entries(value))
        said = [_dimension(entries, d.name, rubric.scale) for d in rubric.dimensions]
        return Scored(*zip(*said, strict=True))

    return _only_answer(reply, material, read, lambda answer: answer.scores)


def read_vote(reply: str, material: str = "") -> Chosen:
    def read(value: dict[str, Any]) -> Chosen:
        fields = _fields(value)
        if "winner" not in fields:
            raise Unusable("The answer names no winner.")
        if (winner := WINNERS.get(letters_of(str(fields["winner"])))) is None:
            raise Unusable(f"The winner {shown(fields['winner'])} is not A, B or tie.", "off_scale")
        return Chosen(winner, _reason(fields, "its vote"))

    return _only_answer(reply, material, read, lambda answer: answer.winner)


def _only_answer(
    reply: str, material: str, read: Callable[[dict[str, Any]], T], gist: Callable[[T], object]
) -> T:
    """An answer that the material itself holds is a quotation, and two that differ are none."""
    try:
        text = without_thinking(reply)
    except Undecided as error:
        raise Unusable(str(error)) from None
    if len(text) > MAX_ANSWER_CHARACTERS:
        raise Unusable(f"The answer is over {MAX_ANSWER_CHARACTERS:,} characters long.")
    planted = letters_of(material.replace("&quot;", ""))
    answers, problem = [], Unusable("The answer holds no JSON object.")
    for value in _objects(text):
        try:
            answer = read(value)
            if letters_of(json.dumps(value, ensure_ascii=False)) in planted:
                raise Unusable("The answer only repeats one that the output itself holds.")
            answers.append(answer)
        except Unusable as error:
            if error.error == "off_scale":
                raise
            problem = error
    if not answers:
        raise problem
    if len(set(map(gist, answers))) > 1:
        raise Unusable("It gives several answers, which differ.")
    return answers[-1]


def _objects(text: str) -> Iterator[dict[str, Any]]:
    """Each outermost JSON object, wherever prose and fences leave it."""
    end = 0
    for start in re.finditer(r'\{\s*+"', text):
        if start.start() >= end:
            try:
                value, end = DECODER.raw_decode(text, start.start())
            except (ValueError, BadInput, RecursionError):
                continue
            yield value


def _entries(value: Any, depth: int = 0) -> Iterable[tuple[str, dict[str, Any]]]:
    """Each {reason, score} under its dimension, whether wrapped, keyed by name or listed."""
    found: dict[str, dict[str, Any]] = {}
    for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
        fields = _fields(entry) if isinstance(entry, dict) else {}
        inner: Iterable[tuple[str, dict[str, Any]]] = ()
        if "score" in fields and not isinstance(fields["score"], dict):
            name = key if isinstance(key, str) else fields.get("dimension", fields.get("name"))
            inner = [(str(name), fields)]
        elif isinstance(entry, dict | list) and not depth:
            inner = _entries(entry, depth + 1)
        for name, fields in inner:
            if found.setdefault(name, fields) != fields:
                raise Unusable(f"The answer scores {shown(name)} twice.")
    return found.items()


def _dimension(
    entries: dict[str, dict[str, Any]], name: str, scale: tuple[int, ...]
) -> tuple[int, str]:
    alike = [fields for key, fields in entries.items() if letters_of(key) == letters_of(name) != ""]
    if (fields := entries.get(name, alike[0] if len(alike) == 1 else None)) is None:
        raise Unusable(f"The answer has no reason and score for {name}.")
    given = fields["score"]
    for level in scale:
        if not isinstance(given, bool) and given in (level, str(level)):
            return level, _reason(fields, name)
    levels = ", ".join(map(str, scale))
    raise Unusable(f"{name} got {shown(given)}, and the scale is {levels}.", "off_scale")


def _reason(fields: dict[str, Any], subject: str) -> str:
    reason = fields.get("reason")
    if not isinstance(reason, str) or re.fullmatch(r"(<one [a-z ]+>)?", reason.strip()):
        raise Unusable(f"The answer gives no reason for {subject}.")
    return reason.strip()[:MAX_REASON_CHARACTERS]


def _fields(entry: dict[str, Any]) -> dict[str, Any]:
    return {key.casefold(): value for key, value in entry.items()}
