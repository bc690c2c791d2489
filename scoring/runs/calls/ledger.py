"""The record of calls: the cache, what has been spent, and what a model refuses."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from django.db.models import QuerySet, Sum

from scoring.db import batches
from scoring.errors import BadInput
from scoring.formats.cells import storable
from scoring.providers import CallError, Failure, Model, Reply, Request, estimate
from scoring.runs.calls import archive
from scoring.runs.calls.asks import Pending, Result
from scoring.runs.calls.log import log
from scoring.runs.calls.models import Batch, Call, CallText, RefusedOption
from scoring.runs.models import decode_reply, encode_reply

MAYBE_BILLED = (Failure.TIMEOUT, Failure.BROKEN_REPLY)
LOGGED = (
    *("key", "purpose", "snapshot", "finish", "failure", "latency_ms", "first_token_ms"),
    *("input_tokens", "output_tokens", "cost_usd"),
)
MOST_TOKENS = 2**31 - 1


class Attempt(NamedTuple):
    pending: Pending
    outcome: Reply | CallError
    request_hash: str
    reply_hash: str


def archived(pending: Pending, outcome: Reply | CallError) -> Attempt:
    return Attempt(pending, outcome, *map(archive.keep, (outcome.raw_request, outcome.raw_reply)))


def cached_keys(keys: Iterable[str]) -> set[str]:
    replies = Call.objects.filter(failure="").values_list("key", flat=True)
    return {key for some in batches(keys) for key in replies.filter(key__in=some)}


def refused_by(model: Model) -> set[str]:
    refused = RefusedOption.objects.filter(model_version=model.version)
    return set(refused.values_list("name", flat=True))


def check_cap(model: Model, spending_cap: float | None) -> None:
    if spending_cap is None:
        return
    if not 0 < spending_cap < float("inf"):
        raise BadInput("A spending cap is a number of US dollars above 0.")
    if most_cost(model, Request(("",))) is None:
        raise BadInput(
            f"A spending cap needs prices, and none are known for {model.snapshot}. "
            f"Set models.{model.name}.prices."
        )


def most_cost(model: Model, request: Request, *, batch: bool = False) -> float | None:
    cost = estimate(model, [request], batch=batch).cost_usd
    return cost[1] if cost else None


class Ledger:
    """One purpose's calls to one model."""

    def __init__(self, model: Model, purpose: str, fresh: bool, spending_cap: float | None) -> None:
        check_cap(model, spending_cap)
        self.model, self.purpose, self.fresh, self.cap = model, purpose, fresh, spending_cap
        self.refused = refused_by(model)
        self.spent: float = self._own().aggregate(usd=Sum("charged_usd"))["usd"] or 0
        self._is_priced = most_cost(model, Request(("",))) is not None

    def _own(self) -> QuerySet[Call]:
        return Call.objects.filter(purpose=self.purpose)

    def open_batches(self) -> QuerySet[Batch]:
        own = Batch.objects.filter(purpose=self.purpose, model_version=self.model.version)
        return own.filter(collected=False).order_by("pk")

    def look_up(self, asked: Collection[Pending]) -> dict[Pending, Result]:
        """The first reply that a key ever got, so that the cache's answer never changes."""
        first: dict[str, Call] = {}
        for keys in batches({pending.key for pending in asked}):
            for call in Call.objects.filter(key__in=keys, failure="").select_related("text"):
                usable = not self.fresh or call.purpose == self.purpose
                if usable and call.pk <= first.get(call.key, call).pk:
                    first[call.key] = call
        return {
            pending: Result(pending.ask, hit, decode_reply(hit.text.body), cached=True)
            for pending in asked
            if (hit := first.get(pending.key))
        }

    def reserve(self, pending: Pending, promised: float, *, batch: bool = False) -> bool:
        """Whether the cap holds even if this call, and those `promised`, cost the most they can."""
        if self.cap is None:
            return True
        pending.reserved_usd = most_cost(self.model, pending.ask.numbered, batch=batch) or 0
        return self.spent + promised + pending.reserved_usd <= self.cap + 1e-12

    @property
    def cap_reached(self) -> str:
        return (
            f"The next call could pass the spending cap of ${self.cap:g}, "
            f"of which ${self.spent:.4g} is spent."
        )

    def record(self, attempts: Sequence[Attempt], batch: Batch | None = None) -> list[Result]:
        """Call it within a transaction."""
        results = [self._result(attempt, batch) for attempt in attempts]
        Call.objects.bulk_create(result.call for result in results)
        CallText.objects.bulk_create(
            CallText(call=result.call, body=encode_reply(result.text))
            for result in results
            if result.text is not None
        )
        for result in results:
            self.spent += result.call.charged_usd
            facts = {name: getattr(result.call, name) for name in LOGGED}
            log("call", warning=bool(result.error), id=result.call.pk, **facts)
        return results

    def remember(self, refused: frozenset[str]) -> None:
        for name in sorted(refused - self.refused):
            RefusedOption.objects.get_or_create(model_version=self.model.version, name=name)
            log("parameter_refused", warning=True, model=self.model.name, parameter=name)
        self.refused |= refused

    def _result(self, attempt: Attempt, batch: Batch | None) -> Result:
        pending, outcome, request_hash, reply_hash = attempt
        call = Call(key=pending.key, purpose=self.purpose, batch=batch)
        call.request_hash, call.reply_hash = request_hash, reply_hash
        if isinstance(outcome, CallError):
            call.failure, call.message = outcome.failure.value, storable(outcome.message)
            result = Result(pending.ask, call, error=outcome)
        else:
            _describe(call, outcome)
            result = Result(pending.ask, call, outcome.text)
        if call.cost_usd is not None:
            call.charged_usd = call.cost_usd
        elif self._is_priced and call.failure in ("", *MAYBE_BILLED):
            call.charged_usd = most_cost(self.model, pending.ask.numbered, batch=bool(batch)) or 0
        return result


def _describe(call: Call, reply: Reply) -> None:
    call.finish, call.sent = reply.finish.value, reply.sent
    call.snapshot = storable(str(reply.snapshot or ""))
    call.latency_ms, call.first_token_ms = reply.latency_ms, reply.first_token_ms
    for name in ("input_tokens", "output_tokens", "reasoning_tokens", "cached_tokens"):
        count = getattr(reply.usage, name, None)
        setattr(call, name, count if isinstance(count, int) and 0 <= count <= MOST_TOKENS else None)
    if call.input_tokens is not None and call.output_tokens is not None:
        call.cost_usd = reply.cost_usd
