"""Ordinary calls, as many at once as the provider's limits allow."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue

from scoring.db import exclusive
from scoring.jobs.leases import holding
from scoring.providers import CallError, Client, Failure, Reply
from scoring.providers.cost import input_tokens
from scoring.runs.calls.asks import Pending, Result, Stop
from scoring.runs.calls.ledger import Attempt, archived
from scoring.runs.calls.limits import OUTAGES, Turn, backoff
from scoring.runs.calls.models import Caller
from scoring.runs.calls.session import Session

MAX_ATTEMPTS = 5
MAX_RATE_LIMITED_ATTEMPTS = 10
MAX_FAILED_PROBES = 5
LONGEST_RETRY_AFTER_S = 600
READ_AHEAD = 200
READ_FOR_S = 0.02  # Making an ask may be slow, and replies must not wait for it.
LOOK_AGAIN_S = 0.1
FIRST_GUESS_TOKENS = 1000


class Live:
    """A call keeps its place under the cap until it is recorded, so a crash loses at most those."""

    def __init__(self, session: Session, asks: Iterator[Pending]) -> None:
        self.session, self.ledger, self.model = session, session.ledger, session.ledger.model
        self.unread: Iterator[Pending] | None = asks
        self.waiting: list[Pending] = []
        self.flying: dict[str, Pending] = {}
        self.landed: SimpleQueue[Attempt | Exception] = SimpleQueue()
        self.next_turn = 0.0
        self.failed_probes = 0
        self.reply_tokens = min(self.model.max_output_tokens or 10**9, FIRST_GUESS_TOKENS)

    def run(self) -> None:
        with holding(Caller.objects.all()) as holder:
            try:
                while self.flying or (not self.session.tally.stop and self._has_asks):
                    self._step(holder)
            except BaseException:
                self.session.line.hang_up()
                paid_for = [each for each in self._drain(0) if isinstance(each, Attempt)]
                with exclusive():
                    self.ledger.record(paid_for)
                raise
            finally:
                Caller.objects.filter(holder=holder).delete()
        self.session.hand_over([pending.failed for pending in self.waiting if pending.failed])

    @property
    def _has_asks(self) -> bool:
        return bool(self.waiting or self.unread)

    @property
    def _wants_to_read(self) -> bool:
        enough = len(self.waiting) >= max(READ_AHEAD, self.model.provider.max_concurrency)
        return bool(self.unread) and not enough and not self.session.tally.stop

    def _step(self, holder: str) -> None:
        self.session.report()
        self._read()
        due = self.next_turn - time.monotonic() if self.waiting else LOOK_AGAIN_S
        idle = not self._wants_to_read and bool(self.flying or self.waiting)
        landed = self._drain(min(max(due, 0), LOOK_AGAIN_S) if idle else 0)
        attempts = [each for each in landed if isinstance(each, Attempt)]
        if attempts or (self.waiting and time.monotonic() >= self.next_turn):
            self._take_turn(holder, attempts)
        for crash in landed:
            if isinstance(crash, Exception):
                raise crash

    def _read(self) -> None:
        if not (self.unread and self._wants_to_read):
            return
        read, until = [], time.monotonic() + READ_FOR_S
        for pending in self.unread:
            read.append(pending)
            if len(read) == READ_AHEAD or time.monotonic() > until:
                break
        else:
            self.unread = None
        hits = self.ledger.look_up(read)
        self.waiting += [pending for pending in read if pending not in hits]
        self.session.hand_over(list(hits.values()))

    def _drain(self, wait_s: float) -> list[Attempt | Exception]:
        landed = []
        with suppress(Empty):
            landed.append(self.landed.get(timeout=wait_s))
            while True:
                landed.append(self.landed.get_nowait())
        return landed

    def _take_turn(self, holder: str, attempts: list[Attempt]) -> None:
        client = self.session.line.client
        with exclusive():
            turn = Turn(self.model.provider, holder)
            self.ledger.remember(client.refused)
            recorded = zip(attempts, self.ledger.record(attempts), strict=True)
            results = [result for a, result in recorded if self._settle(turn, a.pending, result)]
            admitted, hits = self._admit(turn)
            turn.save(list(self.flying), wants_more=bool(self.waiting))
        for pending in admitted:
            self.session.line.start(self._attempt(client, pending))
        self.session.hand_over(results + hits)

    def _settle(self, turn: Turn, pending: Pending, result: Result) -> bool:
        """Whether the result is the ask's last. If not, the ask waits for another attempt."""
        del self.flying[pending.key]
        call, error = result.call, result.error
        if call.input_tokens is not None and call.output_tokens is not None:
            turn.take(tokens=call.input_tokens + call.output_tokens - pending.reserved_tokens)
            self.reply_tokens = (self.reply_tokens + call.output_tokens) // 2
        elif error and error.status:  # Turned away, so nothing was used.
            turn.take(tokens=-pending.reserved_tokens)
        asked_wait = (error.retry_after if error else None) or 0
        too_long = asked_wait > LONGEST_RETRY_AFTER_S
        wait = max(0 if too_long else asked_wait, backoff(pending.attempts))
        turn.note(error, pause_s=wait, was_probe=pending.is_probe)
        if error is None or error.failure not in OUTAGES:
            self.failed_probes = 0
        else:
            self.failed_probes += pending.is_probe
        if error is None:
            return True
        if error.stops_run:
            self.session.stop_for(Stop.REFUSED, call.failure, call.message)
        elif too_long:
            again = f"It asks for a wait of {asked_wait / 60:,.0f} minutes."
            self.session.stop_for(Stop.UNAVAILABLE, call.failure, f"{call.message} {again}")
        elif self.failed_probes >= MAX_FAILED_PROBES:
            self.session.stop_for(Stop.UNAVAILABLE, call.failure, call.message)
        limited = error.failure is Failure.RATE_LIMITED
        if limited and pending.attempts >= MAX_RATE_LIMITED_ATTEMPTS:
            self.session.stop_for(Stop.UNAVAILABLE, call.failure, call.message)
        if not error.retryable or (pending.attempts >= MAX_ATTEMPTS and not limited):
            return True
        pending.failed, pending.not_before = result, time.monotonic() + wait
        # A limit says nothing against the ask. After any other failure, untried asks go first.
        self.waiting.insert(0 if limited else len(self.waiting), pending)
        return False

    def _admit(self, turn: Turn) -> tuple[list[Pending], list[Result]]:
        """The asks that may set out, and the results of those that somebody else has just made."""
        now, room = time.monotonic(), turn.room(len(self.flying))
        self.next_turn = now + LOOK_AGAIN_S
        if self.session.tally.stop:
            return [], []
        busy = {*self.flying, *(() if self.ledger.fresh else turn.elsewhere)}
        due = [each for each in self.waiting if each.not_before <= now and each.key not in busy]
        if turn.breaker_is_open:
            # Probes go on with one ask. The second tries another, in case that one is at fault.
            due.sort(key=lambda pending: pending.attempts, reverse=self.failed_probes != 1)
        hits = self.ledger.look_up(due[:room])
        admitted = []
        for pending in due[:room]:
            if pending in hits or pending.key in self.flying:
                self.next_turn = now
                continue
            if wait := turn.wait_s():
                self.next_turn = now + min(wait, 1)
                break
            if not self.ledger.reserve(pending, sum(p.reserved_usd for p in self.flying.values())):
                if not self.flying:
                    self.session.stop(Stop.SPENDING_CAP, self.ledger.cap_reached)
                break
            pending.attempts += 1
            pending.is_probe = turn.breaker_is_open
            pending.reserved_tokens = input_tokens(pending.ask.request) + self.reply_tokens
            turn.take(requests=1, tokens=pending.reserved_tokens)
            self.flying[pending.key] = pending
            admitted.append(pending)
        gone = {*hits, *admitted}
        self.waiting = [pending for pending in self.waiting if pending not in gone]
        return admitted, list(hits.values())

    async def _attempt(self, client: Client, pending: Pending) -> None:
        outcome: Reply | CallError
        try:
            outcome = await client.call(pending.ask.numbered)
        except CallError as error:
            outcome = error
        except Exception as crash:
            self.landed.put(crash)
            return
        await asyncio.to_thread(self._land, pending, outcome)

    def _land(self, pending: Pending, outcome: Reply | CallError) -> None:
        try:
            self.landed.put(archived(pending, outcome))
        except Exception as crash:  # Such as a full disk. The reply is paid for, so it is kept.
            self.landed.put(Attempt(pending, outcome, "", ""))
            self.landed.put(crash)
