"""Scorecards for the rows of an outputs file, with no workspace."""

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from scoring.formats.outputs import OutputRow
from scoring.svg.scorecard.batch import Task, score_all
from scoring.text.card import text_card


def score_rows(
    rows: Iterable[OutputRow], render_to: Path | None, **options: Any
) -> Iterator[dict[str, Any]]:
    """Each row's case, model and scorecard, in order. `options` are those of `score_all`."""
    waiting: deque[dict[str, Any]] = deque()  # Text is checked at once, and waits for its turn.

    def tasks() -> Iterator[Task]:
        for number, row in enumerate(rows, 1):
            names = {"case": row.case, "model": row.model}
            if row.kind == "text":
                waiting.append(names | text_card(row.output, row.expect))
            else:
                waiting.append(names)
                yield Task(row.output, row.expect, render_to and render_to / f"{number}.png")

    for card in score_all(tasks(), **options):
        while "checks" in waiting[0]:
            yield waiting.popleft()
        yield waiting.popleft() | card.as_json()
    yield from waiting
