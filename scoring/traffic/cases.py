"""Make a case from a row."""

import ast
import re
from contextlib import suppress
from string import ascii_uppercase
from typing import Any

from scoring.errors import BadInput
from scoring.formats import cells, limits
from scoring.formats.cases import CaseRow, name_from_prompt
from scoring.formats.expect import clean_expect, clean_tags
from scoring.text.numbers import only_number
from scoring.text.result import Undecided
from scoring.text.tool_calls import calls_in
from scoring.traffic.chats import request_and_reply, text_of
from scoring.traffic.masking import Masker
from scoring.traffic.options import Mapping
from scoring.traffic.records import Record, structure, value_at

_QUOTED = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\"""")


class CaseMaker:
    """Without a masker, text is kept as it is, and an unusable answer is refused."""

    def __init__(self, mapping: Mapping, masker: Masker | None) -> None:
        self.mapping, self.masker = mapping, masker
        self.unchecked = 0

    def prompt(self, record: Record) -> str:
        request = self._mask(request_and_reply(value_at(record, self.mapping.input))[0])
        if not request or not self.mapping.choices:
            return request
        lettered = zip(ascii_uppercase, self._choices(record), strict=False)
        lines = "\n".join(f"{letter}. {self._mask(choice)}" for letter, choice in lettered)
        return f"{request}\n\n{lines}\n\nAnswer with the letter of the correct option."

    def scenario(self, record: Record) -> str:
        text = self._text(record, self.mapping.scenario)
        return " ".join(text.split())[: limits.NAME_LENGTH]

    def case(self, row: int, record: Record) -> CaseRow:
        mapping, prompt = self.mapping, self.prompt(record)
        name = self._text(record, mapping.name)[: limits.NAME_LENGTH - 11]
        tags = {self._mask(key): text for key, text in self._tags(record).items() if text}
        if scenario := self.scenario(record):
            tags["scenario"] = scenario
        return CaseRow(
            row=row,
            case=cells.optional_identifier(name) or name_from_prompt(prompt),
            prompt=prompt,
            kind="svg" if mapping.check == "reference" else mapping.kind,
            expect=self._expect(record),
            tags=clean_tags({key[: limits.NAME_LENGTH]: text for key, text in tags.items()}),
            private=False,
            origin=None,
            regression=[],
        )

    def _mask(self, value: Any, label: str = "") -> Any:
        if not self.masker:
            return value
        return (
            self.masker.mask(value, label) if type(value) is str else self.masker.mask_data(value)
        )

    def _text(self, record: Record, path: str) -> str:
        return self._mask(text_of(value_at(record, path)), path) if path else ""

    def _tags(self, record: Record) -> dict[str, str]:
        tags: dict[str, str] = {}
        for path in self.mapping.tags:
            value = structure(value_at(record, path))
            named = value if isinstance(value, dict) else {path.rpartition(".")[2]: value}
            tags |= {
                key: self._mask(cells.as_text(v), key) for key, v in named.items() if key.strip()
            }
        return tags

    def _choices(self, record: Record) -> list[str]:
        values = [value_at(record, path) for path in self.mapping.choices]
        choices = [
            cells.prose(cells.as_text(v)) for v in (values if values[1:] else listed(values[0]))
        ]
        while choices and not choices[-1]:  # Some questions have fewer options than columns.
            choices.pop()
        if not 2 <= len(choices) <= len(ascii_uppercase):
            raise BadInput("A question needs from 2 to 26 choices.", column=self.mapping.choices[0])
        return choices

    def _expect(self, record: Record) -> dict[str, Any]:
        mapping, basis = self.mapping, self._text(record, self.mapping.basis)
        if mapping.expected:
            expected = text_of(value_at(record, mapping.expected))
        else:
            expected = request_and_reply(value_at(record, mapping.input))[1]
        if mapping.check != "basis":
            try:
                return clean_expect({mapping.check: self._check(expected, record), "basis": basis})
            except BadInput as error:
                if not self.masker:
                    raise BadInput(error.cause, column=mapping.expected) from None
                self.unchecked += 1  # One odd row in a log is no reason to refuse the rest.
        note = f"Expected output: {self._mask(expected)}" if expected else ""
        return clean_expect({"basis": f"{basis}\n\n{note}".strip()})

    def _check(self, expected: str, record: Record) -> Any:
        if not expected:
            raise BadInput("The expected output is empty.")
        match self.mapping.check:
            case "choice" if self.mapping.choices:
                choices = self._choices(record)
                letter = _letter(expected, choices, self.mapping.first_index)
                # The prompt's copy of the choices is the one that the preview counts.
                quiet = Masker(self.masker.patterns).mask if self.masker else str
                return {"answer": letter, "options": list(map(quiet, choices))}
            case "number":
                number = only_number(self._mask(expected))
                if number is None:
                    raise BadInput("The expected output doesn't end in one number.")
                return int(number) if number.denominator == 1 else float(number)
            case "tool_call":
                return self._mask(_tool_call(expected))
            case "fields" | "json_schema" | "contains":
                return self._mask(structure(expected))
        return self._mask(expected)


def listed(value: Any) -> list[Any]:
    """Read a list, {"A": …}, {"text": […]}, or a list as NumPy prints it, with no commas."""
    if isinstance(value, str) and not _QUOTED.sub("", value).strip("[] \r\n"):
        with suppress(ValueError, SyntaxError):
            return [ast.literal_eval(item) for item in _QUOTED.findall(value)]
    value = structure(value)
    if isinstance(value, dict):
        value = value["text"] if "text" in value else [value[key] for key in sorted(value)]
    if not isinstance(value, list):
        return []
    return [item.get("text", item) if isinstance(item, dict) else item for item in value]


def _letter(answer: str, choices: list[str], first_index: int) -> str:
    """A letter, else an index, else a choice's own text."""
    letters = list(ascii_uppercase[: len(choices)])
    if (letter := answer.strip("(). ").upper()) in letters:
        return letter
    if index := re.fullmatch(r"(\d{1,2})(?:\.0)?", answer):
        if 0 <= int(index[1]) - first_index < len(choices):
            return letters[int(index[1]) - first_index]
    elif choices.count(answer) == 1:
        return letters[choices.index(answer)]
    raise BadInput(
        f"{cells.quoted(answer)} is not a letter from A to {letters[-1]}, a number from "
        f"{first_index} to {len(choices) - 1 + first_index} or the text of one choice."
    )


def _tool_call(expected: str) -> dict[str, Any]:
    with suppress(Undecided, RecursionError):
        if len(calls := calls_in(expected)) == 1:
            return {"name": calls[0][0], "arguments": calls[0][1]}
    raise BadInput("The expected output is not one tool call.")
