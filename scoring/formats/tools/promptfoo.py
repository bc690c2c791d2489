"""What `promptfoo eval --output` writes, as JSON or as JSON Lines."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from scoring.formats import cells, limits
from scoring.formats.tools.documents import Report, scanning
from scoring.formats.tools.entries import Entry, Mark, prompt_in, shaped, tags_in
from scoring.hashing import digest

_MODEL_GRADED = {
    *("llm-rubric", "agent-rubric", "search-rubric", "g-eval", "trajectory:goal-success"),
    *("factuality", "model-graded-factuality", "model-graded-closedqa", "answer-relevance"),
    *("context-faithfulness", "context-recall", "context-relevance", "conversation-relevance"),
}


class Assertion(Struct):
    type: str = ""
    value: Any = None
    metric: str | None = None
    provider: Any = None


class Grading(Struct, rename="camel"):
    passed: bool = field(default=False, name="pass")
    score: float | None = None
    reason: str | None = None
    comment: str | None = None
    assertion: Assertion | None = None
    metadata: dict[str, Any] | None = None
    component_results: "list[Grading] | None" = None  # A set's members are listed here too.


class Named(Struct):
    id: str = ""
    label: str | None = None
    raw: Any = ""


class Response(Struct):
    output: Any = None
    error: Any = None
    cached: bool | None = False


class Test(Struct):
    description: str | None = None
    metadata: dict[str, Any] | None = None
    options: dict[str, Any] | None = None


class Result(Struct, rename="camel"):
    provider: Named
    prompt: Named
    prompt_idx: int = 0  # Its column in promptfoo's table: one provider with one template.
    id: str | None = None
    vars: dict[str, Any] = {}
    test_case: Test = field(default_factory=Test)
    response: Response | None = None
    grading_result: Grading | None = None
    latency_ms: float | None = None
    cost: float | None = None

    @property
    def test(self) -> tuple[str, str]:
        return self.test_case.description or "", digest(self.vars)


def entries(path: Path, report: Report, *, lines: bool = False) -> Iterator[Entry]:
    """Templates word a test differently. It is one case all the same, in the first's words."""
    columns: dict[int, tuple[str, str]] = {}
    prompts: dict[tuple[str, str], tuple[int, str]] = {}
    for _, result in _results(path, lambda share: report(share / 2), lines):
        provider = result.provider.label or result.provider.id
        columns[result.prompt_idx] = provider, " ".join((result.prompt.label or "").split())[:60]
        wording = result.prompt_idx, _prompt(result.prompt.raw)
        prompts[result.test] = min(wording, prompts.get(result.test, wording))
    models, described = _model_names(columns), Counter(name for name, _ in prompts)
    for row, result in _results(path, lambda share: report((1 + share) / 2), lines):
        if (response := result.response) is None or response.error or response.output is None:
            continue  # A provider's error is no output.
        name = result.test[0]
        fields = {
            "item": result.id or f"result-{row}",
            "case": name if described[name] == 1 and len(name) <= limits.NAME_LENGTH else None,
            "prompt": prompts[result.test][1],
            "model": models[result.prompt_idx],
            "output": cells.as_text(response.output),
            "tags": tags_in(result.test_case.metadata),
            "latency_ms": None if response.cached else result.latency_ms,
            "cost_usd": None if response.cached else result.cost,
        }
        yield Entry(row, fields, list(_marks(result)))


def _results(path: Path, report: Report, lines: bool) -> Iterator[tuple[int, Result]]:
    with scanning(path, report) as (scanner, tell):
        for row, record in scanner.rows() if lines else scanner.rows_at("results", "results"):
            tell()
            yield row, shaped(record, Result, row)


def _prompt(raw: object) -> str:
    """A chat comes as JSON text."""
    with suppress(ValueError, RecursionError, TypeError):
        chat = json.loads(raw)  # type: ignore[arg-type]
        if isinstance(chat, list) and all("role" in turn for turn in chat):
            return prompt_in(chat) or cells.as_text(raw)
    return cells.as_text(raw)


def _model_names(columns: dict[int, tuple[str, str]]) -> dict[int, str]:
    """The provider, with as much more as tells its columns apart."""
    names = {}
    for place, (provider, template) in columns.items():
        others = [label for other, label in columns.values() if other == provider]
        name = f"{provider} ({template})" if len(set(others)) > 1 else provider
        names[place] = f"{name} #{place + 1}" if others.count(template) > 1 else name
    return names


def _marks(result: Result) -> Iterator[Mark]:
    whole = result.grading_result or Grading()
    graded = [(part, part.assertion) for part in whole.component_results or () if part.assertion]
    seen: Counter[tuple[str, str]] = Counter()
    for part, assertion in graded:
        if assertion.type == "human":
            said = (float(part.passed), part.comment or whole.comment or "")
            yield Mark("promptfoo user", "human", "Overall", *said, overrides=True)
        elif assertion.type.removeprefix("not-") in _MODEL_GRADED:
            grader = _grader(assertion.provider or (result.test_case.options or {}).get("provider"))
            name = assertion.metric or assertion.type
            seen[grader, name] += 1
            name += f" {seen[grader, name]}" if seen[grader, name] > 1 else ""
            if part.score is not None and not (part.metadata or {}).get("graderError"):
                yield Mark(grader, "judge", name, part.score, part.reason or "", part.passed)


def _grader(provider: object) -> str:
    if isinstance(provider, dict):
        named = (provider.get(key) for key in ("label", "id", "modelName", "text"))
        return _grader(next(filter(None, named), None))
    return provider if isinstance(provider, str) and provider else "promptfoo grader"
