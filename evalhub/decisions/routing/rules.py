"""The [routing] table: ordered rules, of which the first that fits a request decides."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from evalhub.decisions.config_tables import read_table
from scoring.errors import BadInput
from scoring.providers import Config
from scoring.providers.config import parse_toml, read_text
from scoring.providers.tables import Share, Table

PERSON = "person"  # In place of an alias: hand the request to a person.
MOST_CHARACTERS = 100_000
EXAMPLE = """\
[routing]
default = "strong"
fallback = "fast"

[[routing.rules]]
tokens_over = 200_000
use = "long"

[[routing.rules]]
complexity_under = 0.3
reasoning = false
use = "fast"
"""
Use = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Tokens = Annotated[int, Field(ge=0)]


@dataclass(frozen=True)
class Needs:
    """What is known of a request. A condition on something unknown is not met."""

    complexity: float | None = None
    reasoning: bool | None = None
    context_tokens: int | None = None


class Rule(Table):
    use: Use
    complexity_under: Share | None = None
    complexity_at_least: Share | None = None
    reasoning: bool | None = None
    tokens_over: Tokens | None = None
    tokens_up_to: Tokens | None = None

    @model_validator(mode="after")
    def _can_fit(self) -> Self:
        if not self.when:
            raise ValueError("needs a condition; routing.default takes all the rest")
        under, up_to = self.complexity_under, self.tokens_up_to
        if (under is not None and under <= (self.complexity_at_least or 0)) or (
            up_to is not None and self.tokens_over is not None and up_to <= self.tokens_over
        ):
            raise ValueError("has conditions that no request can meet")
        return self

    def fits(self, needs: Needs) -> bool:
        level, tokens = needs.complexity, needs.context_tokens
        under, least = self.complexity_under, self.complexity_at_least
        over, up_to = self.tokens_over, self.tokens_up_to
        return (
            (under is None or (level is not None and level < under))
            and (least is None or (level is not None and level >= least))
            and (over is None or (tokens is not None and tokens > over))
            and (up_to is None or (tokens is not None and tokens <= up_to))
            and self.reasoning in (None, needs.reasoning)
        )

    @property
    def when(self) -> str:
        conditions = (
            ("complexity at least {:g}", self.complexity_at_least),
            ("complexity under {:g}", self.complexity_under),
            ("needs reasoning" if self.reasoning else "no reasoning", self.reasoning),
            ("over {:,} tokens", self.tokens_over),
            ("up to {:,} tokens", self.tokens_up_to),
        )
        return " and ".join(words.format(value) for words, value in conditions if value is not None)


@dataclass(frozen=True)
class Route:
    use: str  # An alias, or PERSON.
    fallback: str  # For when that call fails.
    rule: int | None  # From 1; None where the default decided.


class Routing(Table):
    default: Use
    fallback: Use = PERSON
    rules: list[Rule] = Field(max_length=100)

    def route(self, needs: Needs) -> Route:
        fitting = ((n, rule.use) for n, rule in enumerate(self.rules, 1) if rule.fits(needs))
        number, use = next(fitting, (None, self.default))
        return Route(use, PERSON if use in (PERSON, self.fallback) else self.fallback, number)

    @property
    def aliases(self) -> list[str]:
        """The default first."""
        named = [self.default, *(rule.use for rule in self.rules), self.fallback]
        return [alias for alias in dict.fromkeys(named) if alias != PERSON]

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True) | {"fallback": self.fallback}

    def as_toml(self) -> str:
        head = self.as_json()
        tables = [("[routing]", head), *(("[[routing.rules]]", rule) for rule in head.pop("rules"))]
        return "\n".join(
            f"{title}\n"
            + "".join(f"{key} = {json.dumps(v, ensure_ascii=False)}\n" for key, v in table.items())
            for title, table in tables
        )


def configured(config: Config) -> Routing:
    """The rules in force, every alias of which can be resolved."""
    if not config.routing:
        raise BadInput("evalhub.toml has no [routing] table.")
    routing = read_routing(config.routing)
    uses = {f"rules[{n}].use": rule.use for n, rule in enumerate(routing.rules, 1)}
    for key, alias in {"default": routing.default, "fallback": routing.fallback, **uses}.items():
        if alias != PERSON and alias not in config.models:
            raise BadInput(
                f"routing.{key} is “{alias}”, which is neither in [models] nor “person”."
            )
    return routing


def read_routing(table: dict[str, Any]) -> Routing:
    return read_table("routing", Routing, table, rules=Rule)


def read_draft_file(path: Path) -> Routing:
    return read_draft(read_text(path, MOST_CHARACTERS + 1))


def read_draft(text: str) -> Routing:
    """Rules that are not in force yet, written as in evalhub.toml."""
    if len(text) > MOST_CHARACTERS:
        raise BadInput(f"A rule set is at most {MOST_CHARACTERS:,} characters.")
    table = parse_toml(text).get("routing")
    if not isinstance(table, dict):
        raise BadInput("The rules have no [routing] table.")
    return read_routing(table)
