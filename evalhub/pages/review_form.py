"""The review form: its fields on the way out, and the answer on the way back."""

import math
from functools import lru_cache

from django.http import QueryDict
from django.template.loader import render_to_string

from annotation.review.cards import Card
from annotation.review.saving import Answer
from annotation.studies.models import Study
from evalhub.pages.responses import number
from scoring.errors import BadInput
from scoring.formats.cells import storable
from scoring.formats.rubrics import RubricSpec

MAX_COMMENT = 5000


def read_answer(data: QueryDict, study: Study) -> Answer:
    """Whatever the form holds. `lacks` says whether that is enough."""
    spec = study.rubric.spec
    levels = {str(score): score for score in spec.scale}
    try:
        seconds: float | None = float(data.get("seconds", ""))
    except ValueError:
        seconds = None
    return Answer(
        scores=tuple(
            levels.get(data.get(f"d{place}", "")) for place in range(len(spec.dimensions))
        ),
        winner=data.get("winner", ""),
        comment=storable(data.get("comment", "")).replace("\r\n", "\n").strip(),
        flagged="flagged" in data,
        revision=number(data.get("revision"), 1),
        seconds=seconds if seconds is not None and 0 <= seconds < math.inf else None,
    )


def refuse_incomplete(answer: Answer, data: QueryDict, study: Study) -> None:
    if len(answer.comment) > MAX_COMMENT:
        raise BadInput(f"A comment has at most {MAX_COMMENT:,} characters.")
    if study.is_side_by_side:
        if answer.winner not in ("a", "b", "tie"):
            raise BadInput("Choose left, right or tie.")
        return
    for place, dimension in enumerate(study.rubric.spec.dimensions):
        if answer.scores[place] is None and f"unsure{place}" not in data:
            raise BadInput(f"{dimension.name} needs a score, or “can't tell”.")


def rubric_fields(card: Card) -> str:
    is_saved = card.answer.revision > 1
    return _rubric_fields(card.rubric.pk, card.rubric.spec, card.answer.scores, is_saved)


@lru_cache(maxsize=32)
def _rubric_fields(
    rubric_id: int, spec: RubricSpec, scores: tuple[int | None, ...], is_saved: bool
) -> str:
    """The same for every fresh item, and the larger part of the page, so it is drawn once."""
    dimensions = [
        {
            "spec": dimension,
            "unsure": is_saved and score is None,
            "levels": [
                {"spec": level, "key": key, "chosen": level.score == score}
                for level, key in zip(dimension.levels, level_keys(spec.scale), strict=True)
            ],
        }
        for dimension, score in zip(
            spec.dimensions, scores or [None] * len(spec.dimensions), strict=True
        )
    ]
    return render_to_string(
        "review/rubric.html", {"dimensions": dimensions, "rubric_id": rubric_id}
    )


def level_keys(scale: tuple[int, ...]) -> list[int]:
    """The digit for each level: its score where digits suffice (0 for 10), else its position."""
    digits = [score % 10 for score in scale]
    if scale[0] >= 0 and scale[-1] <= 10 and len(set(digits)) == len(scale):
        return digits
    return [position % 10 for position in range(1, len(scale) + 1)]
