"""The working half of the cases, which a prompt is tuned on, and the half held out to test it."""

from dataclasses import dataclass

from django.db.models import QuerySet

from scoring.formats.rubrics import RubricSpec
from scoring.hashing import lot
from scoring.judges.models import Prompt
from scoring.ratings.models import Rater
from scoring.ratings.rubrics import examples_in
from scoring.runs.models import Output


def is_working(case_name: str) -> bool:
    """By the name alone, so that a case is on the same side in every study, for good."""
    return lot("half", case_name) < 0.5


def tuned_raters() -> QuerySet[Rater]:
    return Rater.objects.filter(setup__prompt__number__gt=1)


@dataclass(frozen=True)
class Veil:
    """While a judge has a prompt on trial, none of its versions' held-out scores is shown."""

    raters: frozenset[str]

    def hides(self, rater: str | None, case_name: str) -> bool:
        return rater in self.raters and not is_working(case_name)


def veil() -> Veil:
    judges = Prompt.objects.filter(state=Prompt.State.ON_TRIAL).values("judge")
    raters = Rater.objects.filter(setup__prompt__judge__in=judges)
    return Veil(frozenset(raters.values_list("name", flat=True)))


def example_copies(rubric: RubricSpec) -> set[int]:
    """The outputs that the rubric shows with their level, and any imported again since."""
    keys = Output.objects.filter(pk__in=examples_in(rubric)).values("key")
    return set(Output.objects.filter(key__in=keys).values_list("pk", flat=True))
