"""What to collect from a file, and how."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from scoring.errors import BadInput
from scoring.formats import cells
from scoring.formats.expect import TEXT_CHECKS
from scoring.text.patterns import compiled

CHECKS = ("basis", "reference", *sorted(TEXT_CHECKS))
MAX_SIZE = 100_000


@dataclass(frozen=True)
class Mapping:
    """Where a case's parts are. Each is a column's name, or a path such as request.messages."""

    input: str
    expected: str = ""
    check: str = "basis"  # The key of `expect` that the expected output becomes.
    basis: str = ""
    scenario: str = ""
    name: str = ""
    choices: tuple[str, ...] = ()  # One column that holds a list, or a column for each.
    tags: tuple[str, ...] = ()
    kind: str = "text"
    header: bool = True  # Without one, the columns are "1", "2" and so on.
    first_index: int = 0  # What an answer given as a number calls the first choice.

    def __post_init__(self) -> None:
        for key in ("choices", "tags"):  # JSON and forms give lists.
            object.__setattr__(self, key, tuple(getattr(self, key)))
        if self.choices and self.expected and self.check == "basis":
            object.__setattr__(self, "check", "choice")
        if not self.input:
            raise BadInput("Say which column holds the input.")
        if self.check not in CHECKS:
            raise BadInput(f"The check must be one of {', '.join(CHECKS)}.")
        if self.kind not in ("text", "svg") or (self.kind == "svg" and self.check in TEXT_CHECKS):
            raise BadInput("The kind must be text, or svg with no text check.")
        if self.first_index not in (0, 1):
            raise BadInput("Choices are numbered from 0 or from 1.")

    @property
    def paths(self) -> list[str]:
        single = (self.input, self.expected, self.basis, self.scenario, self.name)
        return list(dict.fromkeys(filter(None, (*single, *self.choices, *self.tags))))


@dataclass(frozen=True)
class Options:
    mapping: Mapping
    size: int = 200
    seed: int = 42
    patterns: dict[str, str] = field(default_factory=dict)  # A team's own, by name.
    even: bool = False  # Equal shares for scenarios, rather than proportional ones.
    whole: bool = False  # For a benchmark: every row, with no sampling, masking or near-merging.

    def __post_init__(self) -> None:
        if not 1 <= self.size <= MAX_SIZE:
            raise BadInput(f"The sample size must be between 1 and {MAX_SIZE:,}.")
        if self.whole and self.patterns:
            raise BadInput("A file that is taken whole is not masked, so it can't have patterns.")
        for name, pattern in self.patterns.items():
            with cells.within(f"The pattern {cells.quoted(name)}"):
                cells.name(name)
                try:
                    compiled(pattern)
                except ValueError as error:
                    raise BadInput(f"{error}.") from None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        from pydantic import TypeAdapter, ValidationError  # Slow to import.

        try:
            return TypeAdapter(cls).validate_python(data)
        except ValidationError as error:
            fault = error.errors()[0]
            raise BadInput(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None


def read_patterns(lines: Iterable[str]) -> dict[str, str]:
    """From `name=pattern`. A repeated name is refused, or one pattern would go unmasked."""
    patterns: dict[str, str] = {}
    for line in filter(str.strip, lines):
        name, _, pattern = (part.strip() for part in line.partition("="))
        if not (name and pattern) or name in patterns:
            raise BadInput(r"Give each pattern a name of its own, as in staff=E-\d{6}.")
        patterns[name] = pattern
    return patterns
