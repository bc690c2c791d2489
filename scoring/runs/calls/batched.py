"""Calls through a provider's batch interface. Each step is saved, to survive a restart."""

import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from scoring.db import batches, exclusive
from scoring.jobs.running import Cancelled
from scoring.providers import Batches, CallError, Failure, Reply, Request, call_key
from scoring.runs.calls.asks import Pending, Result, Stop
from scoring.runs.calls.ledger import archived
from scoring.runs.calls.limits import backoff
from scoring.runs.calls.live import MAX_ATTEMPTS, Live
from scoring.runs.calls.log import log
from scoring.runs.calls.models import Batch
from scoring.runs.calls.session import Session

T = TypeVar("T")
MAX_ROUNDS = 3
MAX_POLL_FAILURES = 12
RECORD_AT_ONCE = 200
NAP_S = 0.25


class Batched:
    def __init__(self, session: Session, asks: Iterator[Pending]) -> None:
        self.session, self.ledger, self.model = session, session.ledger, session.ledger.model
        self.open = self.ledger.open_batches()
        self.waiting: list[Pending] = []
        self.by_key: dict[str, Pending] = {}
        self.answered = 0  # At the provider, in the batch that is being waited for.
        for pending in asks:
            self.waiting.append(pending)
            self.by_key.setdefault(pending.key, pending)
            self._report()

    @property
    def api(self) -> Batches:
        return Batches(self.session.line.client)

    def run(self, *, send_more: bool) -> None:
        """Without `send_more`, what earlier batches leave unanswered goes as ordinary calls."""
        try:
            self._collect_open()
            self._hand_over()
            # A batch can't degrade, so an ordinary call first finds what the model refuses.
            if self.waiting and not self.session.tally.stop:
                count = 1 if send_more else len(self.waiting)
                ordinary, self.waiting = self.waiting[:count], self.waiting[count:]
                Live(self.session, iter(ordinary)).run()
                self._hand_over()
            while self.waiting and not self.session.tally.stop:
                self._submit()
                self._collect_open()
                self._hand_over()
        except CallError as error:
            stop = Stop.UNAVAILABLE if error.retryable else Stop.REFUSED
            self.session.stop_for(stop, error.failure, error.message)
            self._hand_over()
        except Cancelled:
            self.session.line.hang_up()
            for batch in self.open.exclude(remote_id=""):  # Resuming collects what was answered.
                with suppress(CallError):
                    self.session.line.start(self.api.cancel(batch.remote_id)).result()
            raise

    def _hand_over(self) -> None:
        left = []
        for some in batches(self.waiting, RECORD_AT_ONCE):
            results = self.ledger.look_up(some)
            for pending, result in results.items():
                if pending.attempts:  # It is in the cache because it has just been made.
                    results[pending] = Result(pending.ask, result.call, result.text)
            for pending in some:
                tried = self.by_key[pending.key]
                if pending not in results and tried.failed and self._is_final(tried):
                    failed = tried.failed
                    results[pending] = Result(pending.ask, failed.call, error=failed.error)
            left += [pending for pending in some if pending not in results]
            self.session.hand_over(list(results.values()))
            self._report()
        self.waiting = left

    def _is_final(self, tried: Pending) -> bool:
        error = tried.failed.error if tried.failed else None
        again = error and (error.retryable or error.failure is Failure.CANCELLED)
        return not again or tried.attempts >= MAX_ROUNDS or bool(self.session.tally.stop)

    def _submit(self) -> None:
        requests, promised = [], 0.0
        for key in dict.fromkeys(pending.key for pending in self.waiting):
            pending = self.by_key[key]
            if not self.ledger.reserve(pending, promised, batch=True):
                break
            promised += pending.reserved_usd
            requests.append(pending.ask.numbered)
        if not requests:
            self.session.stop(Stop.SPENDING_CAP, self.ledger.cap_reached)
        for group in self.api.split(requests):
            batch = Batch.objects.create(
                purpose=self.ledger.purpose,
                model_version=self.model.version,
                keys=[call_key(self.model, request) for request in group],
            )
            self._send(batch, group, may_be_sent=False)

    def _send(self, batch: Batch, group: list[Request], *, may_be_sent: bool) -> None:
        for attempt in range(1, MAX_ATTEMPTS + 1):
            found = None
            if may_be_sent:
                others = Batch.objects.filter(model_version=self.model.version)
                known = set(others.values_list("remote_id", flat=True))
                found = self._patiently(partial(self.api.find, group, batch.created_at, known))
            try:
                # Not interrupted by a cancellation, which needs the id.
                batch.remote_id = found or self.session.line.start(self.api.submit(group)).result()
            except CallError as error:
                if not error.retryable:
                    batch.delete()
                if not error.retryable or attempt == MAX_ATTEMPTS:
                    raise
                may_be_sent = True
                self._sleep(max(error.retry_after or 0, backoff(attempt)))
            else:
                batch.save(update_fields=["remote_id"])
                log("batch_sent", purpose=batch.purpose, batch=batch.remote_id, calls=len(group))
                return

    def _collect_open(self) -> None:
        for batch in list(self.open.all()):
            group = [self.by_key[key].ask.numbered for key in batch.keys if key in self.by_key]
            if not group:
                continue
            if not batch.remote_id:
                batch.keys = [key for key in batch.keys if key in self.by_key]
                batch.save(update_fields=["keys"])
                self._send(batch, group, may_be_sent=True)
            try:
                self._wait_for(batch)
                self._record(
                    batch, self._patiently(partial(self.api.collect, batch.remote_id, group))
                )
            except CallError as error:
                if error.failure in (Failure.BAD_REQUEST, Failure.NOT_FOUND):  # Nothing will come.
                    self.open.filter(pk=batch.pk).update(collected=True)
                raise

    def _wait_for(self, batch: Batch) -> None:
        polls = 0
        while not (status := self._patiently(partial(self.api.poll, batch.remote_id))).ended:
            polls, self.answered = polls + 1, status.finished
            self._sleep(backoff(polls))
        self.answered = 0

    def _record(self, batch: Batch, outcomes: dict[str, Reply | CallError]) -> None:
        recorded = set(batch.calls.values_list("key", flat=True))
        new = (key for key in outcomes if key in self.by_key and key not in recorded)
        for keys in batches(new, RECORD_AT_ONCE):
            attempts = [archived(self.by_key[key], outcomes[key]) for key in keys]
            with exclusive():
                results = self.ledger.record(attempts, batch)
            for (pending, *_), result in zip(attempts, results, strict=True):
                pending.attempts += 1
                pending.failed = result if result.error else None
                if result.error and result.error.stops_run:
                    self.session.stop_for(Stop.REFUSED, result.call.failure, result.call.message)
            self._report()
        self.open.filter(pk=batch.pk).update(collected=True)

    def _patiently(self, ask: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Ask about a batch until there is an answer. Asking is free."""
        tries = failures = 0
        while True:
            try:
                return self.session.line.finish(ask(), self._report)
            except CallError as error:
                tries += 1
                failures += error.failure is not Failure.PENDING
                if not error.retryable or failures == MAX_POLL_FAILURES:
                    raise
                self._sleep(max(error.retry_after or 0, backoff(tries)))

    def _sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            self._report()
            time.sleep(min(left, NAP_S))

    def _report(self) -> None:
        self.session.report(also_done=self.answered)
