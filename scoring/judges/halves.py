"""The working half of the cases, which a prompt is tuned on, and the half held out to test it."""

from scoring.hashing import lot
from scoring.judges.models import Prompt
from scoring.ratings.models import Rater


def is_working(case_name: str) -> bool:
    """By the name alone, so that a case is on the same side in every study, for good."""
    return lot("half", case_name) < 0.5


def tuned_raters() -> list[int]:
    return list(Rater.objects.filter(setup__prompt__number__gt=1).values_list("pk", flat=True))


def raters_being_tuned() -> set[str]:
    """Every version of each judge that has one on trial. Their held-out scores stay hidden."""
    judges = Prompt.objects.filter(state=Prompt.State.ON_TRIAL).values("judge")
    raters = Rater.objects.filter(setup__prompt__judge__in=judges)
    return set(raters.values_list("name", flat=True))
