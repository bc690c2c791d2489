"""A simulated judge in the middle of tuning, and its check-up. No model is called."""

import random
from collections.abc import Mapping

from annotation.audit.scopes import Scope, units_of
from annotation.studies.models import Study
from scoring.jobs.models import Job
from scoring.judges.answers import Scored, Unusable
from scoring.judges.asking import Outcome, Query
from scoring.judges.checkup import specimen_of
from scoring.judges.halves import is_working
from scoring.judges.material import Material, prepare
from scoring.judges.messages import INSTRUCTIONS
from scoring.judges.models import Damage, Judging, Setup, Specimen
from scoring.judges.prompts import find_prompt, save_prompt, setup_for
from scoring.judges.rating import Clerk, Side
from scoring.judges.specimens import copies_of
from scoring.providers.tables import Model, Provider
from scoring.ratings.models import Rating

JUDGE = "sim-tuned-judge"
BY = "the demo"
MODEL = Model(provider=Provider(kind="openai", base_url="http://127.0.0.1"), snapshot="sim-vision")
EDIT = f"{INSTRUCTIONS}\n\nSimulated edit: count the parts before you score, and be less generous."
PICTURES = 8  # Drawing all that the judge rated would slow the demo's start.
CHECKUP_DRAWINGS = 3
# Which dimension each damage costs a level on, and how often the judge notices.
NOTICES = {
    Damage.REMOVE: (0, 1),
    Damage.PLEAD: (0, 1),
    Damage.MOVE: (1, 0.7),
    Damage.SHRINK: (1, 0.7),
    Damage.RELAYER: (1, 0.3),
    Damage.FLATTEN: (4, 1),
}


def fill() -> None:
    study = Study.objects.filter(kind=Study.Kind.RATINGS).earliest("pk")
    people = Rating.objects.filter(item__population=study.pk, rater__is_judge=False).order_by("pk")
    truth = dict(people.values_list("item", "scores"))
    first = setup_for(find_prompt(JUDGE), MODEL)
    second = setup_for(save_prompt(JUDGE, EDIT, by=BY), MODEL)
    _rate(_judging(first, study, Scope.SAMPLE), truth, generosity=0.55)
    _rate(_judging(second, study, Scope.SAMPLE), truth, generosity=0.12)
    _check_up(_judging(first, study, Scope.CHECKUP), study)


def _judging(setup: Setup, study: Study, scope: Scope) -> Judging:
    job = Job.objects.create(work="simulated", state=Job.State.DONE, progress=1)
    return setup.judgings.create(population=study.population, scope=scope, job=job, started_by=BY)


def _said(scores: list[int]) -> Scored:
    reasons = (f"Simulated reason: it looks like level {score}." for score in scores)
    return Scored(tuple(scores), tuple(reasons))


def _rate(judging: Judging, truth: Mapping[int, list[int]], *, generosity: float) -> None:
    chance, clerk = random.Random(generosity), Clerk(judging)
    clerk.open([(pk,) for pk in truth])
    given = {pk: [min(3, s + (chance.random() < generosity)) for s in truth[pk]] for pk in truth}
    working = (pk for pk in truth if is_working(clerk.items[pk].case_name))
    disputed = sorted(working, key=lambda pk: sum(truth[pk]) - sum(given[pk]))
    pictured = disputed[: PICTURES * judging.setup.prompt.is_tuned]
    material = prepare((clerk.items[pk].output_id or 0 for pk in pictured), lambda: None)
    outcomes = []
    for pk, item in clerk.items.items():
        shown = material.get(item.output_id or 0)
        query = Query(Side((pk,), (pk,)), (shown,) if isinstance(shown, Material) else ())
        outcomes.append(Outcome(query, _said(given[pk])))
    if not judging.setup.prompt.is_tuned:
        outcomes[0] = Outcome(
            outcomes[0].query, Unusable("Simulated error: no JSON in the answer.")
        )
    clerk.store(outcomes)


def _check_up(judging: Judging, study: Study) -> None:
    chance, outcomes = random.Random(1), []
    good = [pk for pk, *_ in units_of(study, Scope.CHECKUP)[:CHECKUP_DRAWINGS]]
    items = dict(study.population.items.filter(pk__in=good).values_list("output", "pk"))
    prepared = prepare(items, lambda: None).items()
    originals = {items[pk]: each.exhibit for pk, each in prepared if isinstance(each, Material)}
    for pk, copies in copies_of(originals, lambda: None).items():
        for copy in copies:
            scores, (place, how_often) = [3] * 5, NOTICES.get(copy.damage, (0, 0))
            scores[place] -= chance.random() < how_often
            outcomes.append(Outcome(Query((pk, copy), ()), _said(scores)))
    Specimen.objects.bulk_create(specimen_of(judging, outcome) for outcome in outcomes)
    Judging.objects.filter(pk=judging.pk).update(answered=len(outcomes))
