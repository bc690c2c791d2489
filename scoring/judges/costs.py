"""What a judging will cost, before anything is drawn or sent, and what one has cost."""

import io
import random
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Q, Sum

from scoring.formats.rubrics import RubricSpec
from scoring.judges.asking import request_for
from scoring.judges.material import stand_in
from scoring.judges.models import Judging, Prompt
from scoring.names import counted
from scoring.providers import Model, estimate
from scoring.ratings.models import Item
from scoring.ratings.rubrics import examples_in
from scoring.runs.calls.ledger import MAYBE_BILLED
from scoring.runs.calls.models import Call
from scoring.runs.summary import dollars

MEASURED = 25  # Requests that stand for the rest.
PICTURE_SIZE = (512, 512)


@dataclass(frozen=True)
class Forecast:
    calls: int
    input_tokens: int
    cost_usd: tuple[float, float] | None

    @property
    def sentence(self) -> str:
        if not self.calls:
            return "Nothing is left to ask"
        cost = "at a cost that is unknown"
        if self.cost_usd:
            cost = f"for {dollars(self.cost_usd[0])} to {dollars(self.cost_usd[1])}"
        return f"About {counted(self.calls, 'call')}, {cost}"


def forecast(
    prompt: Prompt, model: Model, rubric: RubricSpec, units: Sequence[tuple[int, ...]], each: int
) -> Forecast:
    """With `each` calls for a unit. Retries are not counted, nor is what the cache may save."""
    from PIL import Image

    blank = io.BytesIO()
    Image.new("1", PICTURE_SIZE).save(blank, "PNG")
    picture = blank.getvalue()
    some = random.Random(0).sample(units, min(len(units), MEASURED))
    items = Item.objects.in_bulk({pk for unit in some for pk in unit})
    examples = {pk: stand_in(pk, picture).exhibit for pk in examples_in(rubric)}
    shown = ([stand_in(items[pk].output_id or 0, picture) for pk in unit] for unit in some)
    found = estimate(model, (request_for(prompt.text, rubric, examples, s) for s in shown))
    calls = len(units) * each
    scale = calls / (len(some) or 1)
    cost = found.cost_usd and (found.cost_usd[0] * scale, found.cost_usd[1] * scale)
    return Forecast(calls, round(found.input_tokens * scale), cost)


@dataclass(frozen=True)
class Spent:
    calls: int
    usd: float
    unpriced: int  # Calls that may have been billed, at an unknown cost.

    def __str__(self) -> str:
        if self.unpriced:
            cost = f"over {dollars(self.usd)}" if self.usd else "cost unknown"
            return f"{counted(self.calls, 'call')}, {cost}"
        return f"{counted(self.calls, 'call')}, {dollars(self.usd)}"


def spent_on(judging: Judging) -> Spent:
    totals = Call.objects.filter(purpose=judging.purpose).aggregate(
        calls=Count("pk"),
        usd=Sum("cost_usd", default=0.0),
        unpriced=Count("pk", filter=Q(cost_usd=None, failure__in=("", *MAYBE_BILLED))),
    )
    return Spent(**totals)
