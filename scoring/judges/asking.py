"""Putting questions to a judge, and again where its answer can't be used."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from scoring.errors import BadInput
from scoring.formats.cells import storable
from scoring.formats.rubrics import RubricSpec
from scoring.judges.answers import Chosen, Scored, Unusable, read_scores, read_vote
from scoring.judges.material import Material, prepare
from scoring.judges.messages import CORRECTIONS, Exhibit, rating_request, vote_request
from scoring.judges.models import Judging
from scoring.judges.pictures import Pulse
from scoring.providers import Finish, Model, Request
from scoring.ratings.rubrics import examples_in
from scoring.runs.calls.engine import Ask, Result, call_all

TRIES = 1 + len(CORRECTIONS)
SHOWN_OF_AN_ANSWER = 300
UNFINISHED = {
    Finish.TRUNCATED: "The answer was cut off. If that is common, raise max_output_tokens.",
    Finish.REFUSED: "The model refused to answer.",
    Finish.EMPTY: "The answer is empty.",
}


@dataclass(frozen=True)
class Query:
    label: Any
    shown: tuple[Material, ...]  # One output to rate, or two to choose between.
    sample: int = 1


@dataclass(frozen=True)
class Outcome:
    query: Query
    answer: Scored | Chosen | Unusable
    call_id: int | None = None
    is_spent: bool = False  # Its tries are in the cache, so asking again needs other numbers.


class Asker:
    def __init__(self, judging: Judging, model: Model, pulse: Pulse) -> None:
        self.judging, self.model, self.pulse = judging, model, pulse
        self.instructions = judging.setup.prompt.text
        self.rubric = judging.population.rubric.spec
        self.examples = {
            pk: found.exhibit
            for pk, found in prepare(sorted(examples_in(self.rubric)), pulse).items()
            if isinstance(found, Material)
        }

    def ask(self, queries: Sequence[Query], receive: Callable[[list[Outcome]], None]) -> None:
        """Each query gets one outcome, unless the provider or the spending cap stops the work."""
        for attempt in range(TRIES):
            if queries:
                queries = self._try(queries, attempt, receive)

    def _try(
        self, queries: Sequence[Query], attempt: int, receive: Callable[[list[Outcome]], None]
    ) -> list[Query]:
        again: list[Query] = []

        def read(results: list[Result]) -> None:
            outcomes = [self._outcome(result) for result in results]
            last = attempt == TRIES - 1
            again.extend(each.query for each in outcomes if each.is_spent and not last)
            receive([each for each in outcomes if last or not each.is_spent])

        tally = call_all(
            self.model,
            (
                Ask(query, self._request(query, attempt), query.sample + attempt)
                for query in queries
            ),
            purpose=self.judging.purpose,
            receive=read,
            progress=lambda share: self.pulse(),
            spending_cap=self.judging.max_cost_usd,
        )
        if tally.stop:
            raise BadInput(tally.stopped)
        return again

    def _request(self, query: Query, attempt: int) -> Request:
        request = request_for(self.instructions, self.rubric, self.examples, query.shown)
        correction = (CORRECTIONS[attempt - 1],) if attempt else ()
        return replace(request, content=request.content + correction)

    def _outcome(self, result: Result) -> Outcome:
        query, call = result.label, result.call
        if result.text is None:
            return Outcome(query, Unusable(call.message, call.failure), call.pk)
        try:
            if result.finish in UNFINISHED:
                raise Unusable(UNFINISHED[result.finish], call.finish)
            material = "\n".join(each.exhibit.text for each in query.shown)
            if query.shown[1:]:
                return Outcome(query, read_vote(result.text, material), call.pk)
            return Outcome(query, read_scores(result.text, self.rubric, material), call.pk)
        except Unusable as error:
            began = result.text.strip()[:SHOWN_OF_AN_ANSWER]
            why = storable(f"{error} It began: {began}" if began else str(error))
            return Outcome(query, Unusable(why, error.error), call.pk, is_spent=True)


def request_for(
    instructions: str, rubric: RubricSpec, examples: dict[int, Exhibit], shown: Sequence[Material]
) -> Request:
    brief, exhibits = shown[0].brief, [each.exhibit for each in shown]
    if exhibits[1:]:
        return vote_request(instructions, brief, *exhibits)
    return rating_request(instructions, rubric, examples, brief, *exhibits)
