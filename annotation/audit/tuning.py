"""A judge's prompt versions side by side, on the working half and on the held-out half."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from annotation.audit.disputes import disputed_items
from annotation.audit.loading import halves_of, votes_of
from annotation.audit.reading import StudyRatings, kept, ratings_of
from annotation.audit.scores import Scores
from annotation.studies.models import Study
from scoring.judges.halves import is_working
from scoring.ratings.models import Vote
from scoring.stats.bootstrap import estimate
from scoring.stats.estimates import Estimate
from scoring.stats.measures import Kappa
from scoring.stats.pairs import with_people
from scoring.stats.ranking import MIRRORED, rank
from scoring.stats.verdicts import Verdict

VOTES = "Votes"


@dataclass(frozen=True)
class Half:
    cases: int  # Those that people have rated.
    kappas: dict[str, dict[str, Estimate]]  # By rater, then dimension.
    threshold: float

    def verdicts(self, rater: str) -> dict[str, Verdict]:
        bar = self.threshold
        return {
            name: Verdict.AGREES
            if k.above(bar)
            else Verdict.REVISE
            if k.below(bar)
            else Verdict.UNSURE
            for name, k in self.kappas.get(rater, {}).items()
        }


@dataclass(frozen=True)
class Trial:
    dimensions: Sequence[str]
    working: Half
    held_out: Half
    # Where the rater in question differs from people, in the working half alone.
    disputed_items: list[int] = field(default_factory=list)
    disputed_votes: list[tuple[Vote, list[str]]] = field(default_factory=list)


def trial_of(study: Study, raters: Sequence[str], shown: str | None) -> Trial:
    if study.is_side_by_side:
        first, second = (_voted(study, raters, working) for working in (True, False))
        return Trial([VOTES], first, second, disputed_votes=_disputed_votes(study, shown))
    return _rated_trial(ratings_of(study), tuple(raters), shown)


@kept
def _rated_trial(ratings: StudyRatings, raters: tuple[str, ...], shown: str | None) -> Trial:
    working, held_out = halves_of(ratings)
    disputed = disputed_items(working, shown) if shown in working.judges else []
    return Trial(working.dimensions, _rated(working, raters), _rated(held_out, raters), disputed)


def _rated(scores: Scores, raters: Sequence[str]) -> Half:
    kappas: dict[str, dict[str, Estimate]] = defaultdict(dict)
    judges = set(raters).intersection(scores.judges)
    for number, dimension in enumerate(scores.dimensions if judges else ()):
        ratings = scores.ratings(number)
        for rater in judges:
            if len(pairs := with_people(ratings, scores.rater_number(rater))):
                kappas[rater][dimension] = estimate(Kappa(pairs, scores.weights))
    return Half(len(set(scores.case[scores.by_people].tolist())), dict(kappas), scores.threshold)


def _voted(study: Study, raters: Sequence[str], working: bool) -> Half:
    votes = [v for v in votes_of(study, tuned_on=True) if is_working(str(v.case)) == working]
    kappas = {j.name: {VOTES: j.kappa} for j in rank(votes).judges if j.name in raters and j.n}
    cases = {vote.case for vote in votes if not vote.is_judge}
    return Half(len(cases), kappas, study.rubric.spec.threshold)


def _disputed_votes(study: Study, rater: str | None) -> list[tuple[Vote, list[str]]]:
    """Each of the judge's votes that a person's differs from, with people's in the same order."""
    votes = study.population.votes.filter(audited=True, set_aside=False)
    theirs: dict[tuple[int | None, ...], list[str]] = defaultdict(list)
    for a, b, winner in votes.filter(rater__is_judge=False).values_list(
        "item_a", "item_b", "winner"
    ):
        theirs[a, b].append(winner)
        theirs[b, a].append(MIRRORED[winner])
    its = (vote for vote in votes.filter(rater__name=rater or "") if is_working(vote.case_name))
    both = ((vote, theirs[vote.item_a_id, vote.item_b_id]) for vote in its)
    return [(vote, winners) for vote, winners in both if set(winners) - {vote.winner}]
