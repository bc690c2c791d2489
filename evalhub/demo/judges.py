"""A simulated judge in the middle of tuning, and its check-up. No model is called."""

import random
from collections.abc import Mapping

from annotation.audit.scopes import Scope, units_of
from annotation.studies.models import Study
from evalhub.demo.content import AUDITED
from evalhub.demo.rows import BY
from scoring.jobs.models import Job
from scoring.jobs.running import Progress, enqueue
from scoring.judges.answers import Scored, Unusable
from scoring.judges.asking import Outcome, Query
from scoring.judges.checkup import specimen_of
from scoring.judges.material import Material, prepare
from scoring.judges.messages import INSTRUCTIONS
from scoring.judges.models import Damage, Judging, Question, Setup, Specimen
from scoring.judges.pictures import keep
from scoring.judges.prompts import find_prompt, save_prompt, setup_for
from scoring.judges.rating import Clerk, Side
from scoring.judges.specimens import copies_of
from scoring.providers.tables import Model, Provider
from scoring.ratings.models import Rating

JUDGE = "sim-tuned-judge"
MODEL = Model(provider=Provider(kind="openai", base_url="http://127.0.0.1"), snapshot="sim-vision")
EDIT = f"{INSTRUCTIONS}\n\nSimulated edit: count the parts before you score, and be less generous."
CHECKUP_DRAWINGS = 5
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
    study = Study.objects.get(name=AUDITED)
    people = Rating.objects.filter(item__population=study.pk, rater__is_judge=False)
    truth = dict(people.filter(item__gold=False).order_by("pk").values_list("item", "scores"))
    first = setup_for(find_prompt(JUDGE), MODEL)
    second = setup_for(save_prompt(JUDGE, EDIT, by=BY), MODEL)
    _rate(_judging(first, study, Scope.SAMPLE), truth, generosity=0.55)
    _rate(_judging(second, study, Scope.SAMPLE), truth, generosity=0.12)
    # Drawing takes seconds, so it waits until the demo is up.
    enqueue(add_pictures, background=True)
    checkup = _judging(first, study, Scope.CHECKUP)
    checkup.job = enqueue(check_up, judging_id=checkup.pk)
    checkup.save()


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
    outcomes = [Outcome(Query(Side((pk,), (pk,)), ()), _said(given[pk])) for pk in given]
    if not judging.setup.prompt.is_tuned:
        outcomes[0] = Outcome(
            outcomes[0].query, Unusable("Simulated error: no JSON in the answer.")
        )
    clerk.store(outcomes)


def add_pictures(progress: Progress) -> None:
    questions = Question.objects.filter(setup__prompt__judge=JUDGE)
    outputs = questions.values_list("item__output", flat=True)
    for pk, each in prepare(outputs, lambda: progress(0)).items():
        if isinstance(each, Material) and each.exhibit.picture:
            questions.filter(item__output=pk).update(picture=keep(each.exhibit.picture))


def check_up(progress: Progress, *, judging_id: int) -> None:
    judging, chance, outcomes = Judging.objects.get(pk=judging_id), random.Random(1), []
    study = judging.population.study
    good = [pk for pk, *_ in units_of(study, Scope.CHECKUP)[:CHECKUP_DRAWINGS]]
    items = dict(study.population.items.filter(pk__in=good).values_list("output", "pk"))
    prepared = prepare(items, lambda: progress(0)).items()
    originals = {items[pk]: each.exhibit for pk, each in prepared if isinstance(each, Material)}
    for pk, copies in copies_of(originals, lambda: progress(0)).items():
        for copy in copies:
            scores, (place, how_often) = [3] * 5, NOTICES.get(copy.damage, (0, 0))
            scores[place] -= chance.random() < how_often
            outcomes.append(Outcome(Query((pk, copy), ()), _said(scores)))
    judging.specimens.all().delete()
    Specimen.objects.bulk_create(specimen_of(judging, outcome) for outcome in outcomes)
    Judging.objects.filter(pk=judging.pk).update(answered=len(outcomes))
