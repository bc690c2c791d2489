"""What a reviewer is shown. Everything here is blinded, and nothing else reaches their browser."""

import uuid
from dataclasses import dataclass

from django.db.models import QuerySet

from annotation.review.saving import Answer, find_assignment, history, is_blind, seats, sides
from annotation.studies.models import Assignment, Study
from annotation.studies.progress import duration, pace
from scoring.prepared import prepared
from scoring.ratings.models import Rubric
from scoring.runs.blinding import Blinded, blinded
from scoring.svg.names import Mask
from scoring.svg.outline import Outline


@dataclass(frozen=True)
class Progress:
    study: str
    done: int
    total: int
    time_left: str


@dataclass(frozen=True)
class Side:
    outline: Outline | None
    text: str | None  # The reply to a text case.
    is_still: bool


@dataclass(frozen=True)
class Card:
    token: uuid.UUID
    prompt: str
    basis: str
    has_reference: bool
    sides: list[Side]
    rubric: Rubric
    training: bool
    blind: bool
    answer: Answer  # Empty, or what they said before.
    progress: Progress

    @property
    def is_pair(self) -> bool:
        return len(self.sides) == 2


def card_for(rater_id: int, token: uuid.UUID) -> Card | None:
    if (assignment := find_assignment(rater_id, token)) is None:
        return None
    outputs = [blinded(item.output_id or 0) for item in sides(assignment)]
    return Card(
        token=token,
        prompt=outputs[0].prompt,
        basis=outputs[0].basis,
        has_reference=outputs[0].has_reference,
        sides=[Side(output.outline(), output.text(), output.is_still) for output in outputs],
        rubric=assignment.slot.study.rubric,
        training=assignment.training,
        blind=is_blind(assignment),
        answer=_earlier_answer(assignment),
        progress=progress_of(assignment, outputs[0].mask),
    )


@prepared
def _outputs(rater_id: int, token: uuid.UUID) -> QuerySet:
    mine = Assignment.objects.filter(rater=rater_id, token=token)
    return mine.values_list("swapped", "slot__item__output", "slot__other__output")


def output_of(rater_id: int, token: uuid.UUID, side: int) -> Blinded | None:
    for swapped, *outputs in _outputs(rater_id, token):
        if output_id := outputs[side != swapped]:
            return blinded(output_id)
    return None


def example_of(rater_id: int, rubric_id: int, dimension: int, level: int) -> Blinded | None:
    study = Study.objects.open_to(rater_id).filter(population__rubric=rubric_id).first()
    dimensions = study.rubric.spec.dimensions if study else ()
    try:
        example = dimensions[dimension].levels[level].example
    except IndexError:
        return None
    return blinded(example) if example else None


def _earlier_answer(assignment: Assignment) -> Answer:
    if assignment.state != Assignment.State.SAVED:
        return Answer()
    said = history(assignment)[-1]
    shared = {"comment": said.comment, "revision": said.revision + 1}
    if assignment.slot.other_id:
        return Answer(winner=said.winner, **shared)
    return Answer(scores=tuple(said.scores), flagged=said.flagged, **shared)


def progress_of(assignment: Assignment, mask: Mask) -> Progress:
    study = assignment.slot.study
    [seat] = seats(study.pk, assignment.rater_id)
    # At most this many: other people may take some of them.
    left = max(0, min(study.size - seat.done - seat.skipped, study.outstanding))
    left = left or int(assignment.state == Assignment.State.HELD)
    seconds = left * pace(study, seat.done, seat.seconds)
    return Progress(mask(study.name), seat.done, seat.done + left, duration(seconds))
