"""Rows as a file would give them, with everything that the demo doesn't need left empty."""

from typing import Any

from scoring.formats.cases import CaseRow
from scoring.formats.outputs import OutputRow

BY = "the demo"


def case_row(
    name: str,
    prompt: str,
    expect: dict[str, Any],
    tags: dict[str, str] | None = None,
    kind: str = "text",
) -> CaseRow:
    return CaseRow(0, name, prompt, kind, expect, tags or {}, False, None, [])


def output_row(case: CaseRow, model: str, reply: str, **known: Any) -> OutputRow:
    content = {
        key: getattr(case, key) for key in ("row", "case", "prompt", "kind", "expect", "tags")
    }
    unknown: dict[str, Any] = dict.fromkeys(("item", "sample", "latency_ms", "cost_usd"))
    return OutputRow(model=model, output=reply, **content, **unknown | known)
