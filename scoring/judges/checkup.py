"""A check-up that needs no people: the judge rates good drawings, whole and damaged."""

from collections.abc import Sequence
from dataclasses import replace

from scoring.db import exclusive
from scoring.formats.cells import storable
from scoring.jobs.running import Progress
from scoring.judges.answers import Scored, Unusable
from scoring.judges.asking import TRIES, Asker, Outcome, Query
from scoring.judges.material import Material, prepare
from scoring.judges.models import Damage, Judging, Specimen
from scoring.judges.pictures import keep
from scoring.judges.specimens import copies_of
from scoring.providers import Model
from scoring.ratings.models import Item


def check_up(judging: Judging, model: Model, item_ids: Sequence[int], progress: Progress) -> None:
    """Resuming starts over, and the cache makes that free."""
    queries: list[Query] = []
    stored: list[Specimen] = []
    asker = Asker(judging, model, lambda: progress(len(stored) / (len(queries) or 1)))
    outputs = dict(Item.objects.filter(pk__in=item_ids).values_list("pk", "output"))
    prepared = prepare(outputs.values(), asker.pulse)
    whole = {pk: m for pk in outputs if isinstance(m := prepared[outputs[pk]], Material)}
    for pk, copies in copies_of({pk: m.exhibit for pk, m in whole.items()}, asker.pulse).items():
        for copy in copies:
            sample = 1 + TRIES * (copy.damage == Damage.REPEAT)
            queries.append(Query((pk, copy), (replace(whole[pk], exhibit=copy.exhibit),), sample))

    def store(outcomes: list[Outcome]) -> None:
        specimens = [specimen_of(judging, outcome) for outcome in outcomes]
        stored.extend(specimens)
        errors = sum(bool(specimen.error) for specimen in stored)
        with exclusive():
            Specimen.objects.bulk_create(specimens)
            counts = {"answered": len(stored) - errors, "errors": errors}
            Judging.objects.filter(pk=judging.pk).update(**counts)

    judging.specimens.all().delete()
    asker.ask(queries, store)


def specimen_of(judging: Judging, outcome: Outcome) -> Specimen:
    (item_id, copy), answer = outcome.query.label, outcome.answer
    specimen = Specimen(judging=judging, item_id=item_id, damage=copy.damage, part=copy.part)
    specimen.picture = keep(copy.exhibit.picture)
    if isinstance(answer, Scored):
        specimen.scores, specimen.reasons = answer.scores, list(map(storable, answer.reasons))
    elif isinstance(answer, Unusable):
        specimen.error, specimen.reasons = answer.error, [str(answer)]
    return specimen
