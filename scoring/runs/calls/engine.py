"""The one way in which runs and judges call a model."""

from collections.abc import Callable, Iterable, Sized
from contextlib import closing
from dataclasses import dataclass

from scoring.db import batches
from scoring.providers import Estimate, Model, estimate
from scoring.runs.calls.asks import Ask, Pending, Result, Stop, Tally
from scoring.runs.calls.batched import Batched
from scoring.runs.calls.ledger import Ledger, cached_keys
from scoring.runs.calls.line import Line
from scoring.runs.calls.live import Live
from scoring.runs.calls.session import Session

__all__ = ["Ask", "Forecast", "Result", "Stop", "Tally", "call_all", "forecast"]


def call_all(
    model: Model,
    asks: Iterable[Ask],
    *,
    purpose: str,
    receive: Callable[[list[Result]], None],
    progress: Callable[[float], None] = lambda share: None,
    total: int | None = None,
    spending_cap: float | None = None,
    fresh: bool = False,
    batch: bool = False,
) -> Tally:
    """Get a result for each ask, from the cache or else from the model, and wait for them all.

        asks = (Ask(output.pk, Request((text, png), system=rubric), sample=1) for output in outputs)
        tally = call_all(model, asks, purpose="judge:7", receive=store, progress=progress, total=n)
        if tally.stop:
            raise BadInput(tally.stopped)

    `asks`, `receive` and `progress` all run on the caller's thread, and may use the ORM. Don't
    call it within a transaction. Asks are read a few hundred ahead; in a batch, all at once.

    receive: gets the results in small lists, in any order, one for each ask. A result has the
        ask's `label`, the archived `call`, and either `text` with its `finish` (which may be
        truncated, refused or empty), or an `error` that retrying did not cure. A reply is in the
        cache before it is handed over, so after a crash just ask again. Errors are never cached.
        To get another reply to the same request, ask with another sample number.
    purpose: names the work, in up to 200 characters, and stays the same when it is resumed. The
        spending cap, `fresh` and unfinished batches go by it.
    progress: gets the share done, of `total` (default: the length of `asks`, if it has one),
        several times a second. Whatever it raises ends the calls in flight and is raised from
        here, so a job's `progress` gives cancelling. That also cancels batches at the provider.
    spending_cap: US dollars for all of this purpose's calls. A call sets out only if the cap would
        hold at its highest cost. BadInput if the model's prices are unknown.
    fresh: use no reply that another purpose got.
    batch: use the provider's batch interface, after one ordinary call.

    The tally's `stop` is set if the spending cap, the provider's refusal (credit, key, snapshot) or
    its outage ended the work early. Asks that were never tried then get no result. A missing key
    is BadInput, raised when the first call needs it.
    """
    ledger = Ledger(model, purpose, fresh, spending_cap)
    total = len(asks) if total is None and isinstance(asks, Sized) else total
    with closing(Line(model, ledger.refused)) as line:
        session = Session(ledger, line, receive, progress, total)
        pending = (Pending(ask, ask.key(model)) for ask in asks)
        if batch or ledger.open_batches().exists():
            Batched(session, pending).run(send_more=batch)
        else:
            Live(session, pending).run()
    return session.tally


@dataclass(frozen=True)
class Forecast:
    cached: int  # Asks that need no call.
    estimate: Estimate  # Of the others.


def forecast(
    model: Model, asks: Iterable[Ask], *, fresh: bool = False, batch: bool = False
) -> Forecast:
    """What `call_all` would spend on these asks. It makes no call."""
    seen: set[str] = set()
    count = 0

    def needed() -> Iterable[Ask]:
        nonlocal count
        for some in batches(asks, 200):
            count += len(some)
            by_key = {ask.key(model): ask for ask in some}
            seen.update(() if fresh else cached_keys(by_key))
            yield from (ask for key, ask in by_key.items() if key not in seen)
            seen.update(by_key)

    cost = estimate(model, (ask.request for ask in needed()), batch=batch)
    return Forecast(count - cost.calls, cost)
