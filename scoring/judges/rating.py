"""Having a judge rate outputs, or vote on pairs in both orders, and storing what it says."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import F

from scoring.db import batches, exclusive
from scoring.errors import BadInput
from scoring.formats.cells import storable
from scoring.jobs.running import Progress
from scoring.judges.answers import Chosen, Scored, Unusable
from scoring.judges.asking import TRIES, Asker, Outcome, Query
from scoring.judges.halves import example_copies, is_working
from scoring.judges.material import Material, prepare
from scoring.judges.models import Judging, Question, Setup
from scoring.judges.pictures import keep
from scoring.providers import Model
from scoring.ratings.models import Drawn, Item, Population, Rating, Vote
from scoring.signals import items_rated

# A few first, to see that the judge can answer at all. Then as many as memory holds with ease.
FIRST_LOT, LOT = 40, 400
Unit = tuple[int, ...]  # An item's id, or those of a pair.


class Side(NamedTuple):
    """The label of a query: a unit, in the order in which it is shown."""

    unit: Unit
    order: Unit


def unanswered(setup: Setup | None, population: Population, units: Iterable[Unit]) -> list[Unit]:
    """In the order given, but for those that ended in an error before, which come last."""
    if setup is None:
        return list(units)
    ratings = Rating.objects.filter(item__population=population, rater=setup.pk)
    votes = population.votes.filter(rater=setup.pk)
    done = {*ratings.values_list("item"), *votes.values_list("item_a", "item_b")}
    errors = setup.questions.filter(item__population=population).exclude(error="")
    failed = {frozenset(filter(None, ids)) for ids in errors.values_list("item", "other")}
    left = [unit for unit in units if unit not in done]
    return sorted(left, key=lambda unit: frozenset(unit) in failed) if failed else left


def judge_units(judging: Judging, model: Model, units: Sequence[Unit], progress: Progress) -> None:
    left = unanswered(judging.setup, judging.population, units)
    if not left:
        return
    clerk = Clerk(judging)
    asker = Asker(judging, model, lambda: progress(clerk.settled / len(left)))
    for lot in (left[:FIRST_LOT], *batches(left[FIRST_LOT:], LOT)):
        clerk.open(lot)
        material = prepare((item.output_id or 0 for item in clerk.items.values()), asker.pulse)
        queries, undrawable = [], []
        for side in (Side(unit, order) for unit in lot for order in sorted({unit, unit[::-1]})):
            shown = [material[clerk.items[pk].output_id or 0] for pk in side.order]
            sound = tuple(each for each in shown if isinstance(each, Material))
            if error := next((each for each in shown if isinstance(each, Unusable)), None):
                undrawable.append(Outcome(Query(side, ()), error))
            else:
                queries.append(Query(side, sound, clerk.question(side.order).sample))
        clerk.store(undrawable)
        asker.ask(queries, clerk.store)
        if clerk.unusable == clerk.settled < len(left):
            raise BadInput(
                f"None of the judge's first {clerk.settled} answers could be used, so it was "
                "stopped before it cost more. Its errors say why."
            )


class Clerk:
    """Writes outcomes down, a lot at a time. A pair counts once both its orders have ended."""

    def __init__(self, judging: Judging) -> None:
        self.judging, self.setup, self.population = judging, judging.setup, judging.population
        self.examples = example_copies(self.population.rubric.spec)
        self.settled = self.unusable = 0
        self.halves: dict[Unit, list[Outcome]] = defaultdict(list)

    def open(self, lot: Sequence[Unit]) -> None:
        self.items = Item.objects.in_bulk({pk for unit in lot for pk in unit})
        self.asked = self._stored(self.items)

    def question(self, order: Unit) -> Question:
        other = order[1] if order[1:] else None
        return self.asked.get(order) or Question(setup=self.setup, item_id=order[0], other_id=other)

    def _stored(self, item_ids: Iterable[int]) -> dict[Unit, Question]:
        return {each.order: each for each in self.setup.questions.filter(item__in=item_ids)}

    def store(self, outcomes: list[Outcome]) -> None:
        ended = {}
        for outcome in outcomes:
            unit = outcome.query.label.unit
            self.halves[unit].append(outcome)
            if len(self.halves[unit]) == len(unit):
                ended[unit] = self.halves.pop(unit)
        if not ended:
            return
        questions = [self._noted(outcome) for both in ended.values() for outcome in both]
        sound = {
            unit: both
            for unit, both in ended.items()
            if not any(isinstance(outcome.answer, Unusable) for outcome in both)
        }
        with exclusive():
            self._write(questions, [outcome for both in sound.values() for outcome in both])
            Judging.objects.filter(pk=self.judging.pk).update(
                answered=F("answered") + len(sound), errors=F("errors") + len(ended) - len(sound)
            )
        self.settled += len(ended)
        self.unusable += sum(any(each.is_spent for each in both) for both in ended.values())

    def _noted(self, outcome: Outcome) -> Question:
        question, answer = self.question(outcome.query.label.order), outcome.answer
        picture = outcome.query.shown and outcome.query.shown[0].exhibit.picture
        question.picture, question.call_id = keep(picture) if picture else "", outcome.call_id
        question.sample += TRIES * outcome.is_spent
        question.error = question.why = ""
        if isinstance(answer, Unusable):
            question.error, question.why = answer.error, str(answer)
        return question

    def _write(self, questions: list[Question], outcomes: list[Outcome]) -> None:
        """Another judging may have got there first, and then its answer stands."""
        ids, rater = [question.item_id for question in questions], self.setup.pk
        stored = self._stored(ids)
        done = {
            *Rating.objects.filter(item__in=ids, rater=rater).values_list("item"),
            *self.population.votes.filter(item_a__in=ids, rater=rater).values_list(
                "item_a", "item_b"
            ),
        }
        for question in questions:
            if question.order not in done:
                question.pk = stored.get(question.order, question).pk
                question.save()
        said = [
            (o.query.label.order, o.answer) for o in outcomes if o.query.label.order not in done
        ]
        Vote.objects.bulk_create(self._vote(order, a) for order, a in said if isinstance(a, Chosen))
        if ratings := [self._rating(order[0], a) for order, a in said if isinstance(a, Scored)]:
            Rating.objects.bulk_create(ratings)
            rated = [rating.item_id for rating in ratings]
            items_rated.send(Rating, population=self.population, item_ids=rated)

    def _rating(self, item_id: int, answer: Scored) -> Rating:
        item = self.items[item_id]
        blind = item.output_id not in self.examples
        tuned_on = self.setup.prompt.is_tuned and is_working(item.case_name)
        return Rating(
            item=item,
            rater_id=self.setup.pk,
            scores=list(answer.scores),
            reasons=[storable(reason) for reason in answer.reasons],
            drawn=Drawn.PICKED if tuned_on else Drawn.RANDOM,
            blind=blind,
            audited=blind,
        )

    def _vote(self, order: Unit, answer: Chosen) -> Vote:
        a, b = (self.items[pk] for pk in order)
        return Vote(
            population=self.population,
            rater_id=self.setup.pk,
            case_name=a.case_name,
            model_a=a.model,
            model_b=b.model,
            item_a=a,
            item_b=b,
            winner=answer.winner,
            comment=storable(answer.reason),
        )
