"""A provider's limits, which all workers share through the database."""

import math
import random
import time

from scoring.hashing import digest
from scoring.jobs.leases import is_alive, lease_end
from scoring.providers import CallError, Failure, Provider
from scoring.runs.calls.log import log
from scoring.runs.calls.models import Caller, Quota

BURST_S = 1  # Providers enforce a minute's quota over spans as short as this.
FIRST_WAIT_S = 0.5
LONGEST_WAIT_S = 30
BREAKER_FAILURES = 5
BREAKER_LONGEST_STEP = 5  # Of the backoff, which makes it 8 s.
BREAKER_FORGETS_S = 120
OUTAGES = (Failure.SERVER, Failure.OVERLOADED, Failure.TIMEOUT, Failure.CONNECTION)


def backoff(attempts: int) -> float:
    """Seconds to wait: doubling, with the upper half left to chance."""
    return min(FIRST_WAIT_S * 2 ** min(attempts - 1, 16), LONGEST_WAIT_S) * random.uniform(0.5, 1)


class Turn:
    """One caller's look at the limits. Make it, use it and save it within one `exclusive()`."""

    def __init__(self, provider: Provider, holder: str) -> None:
        self._provider, self._holder, self._now = provider, holder, time.time()
        name = digest(provider.name, provider.url)
        self._quota = quota = Quota.objects.get_or_create(provider=name)[0]
        self._others = []
        for caller in Caller.objects.filter(provider=name).exclude(holder=holder):
            if is_alive(caller.holder, caller.lease_until):
                self._others.append(caller)
            else:
                caller.delete()
        self.elsewhere = [key for caller in self._others for key in caller.keys]
        self._requests_a_second = (provider.request_allowance or 0) / 60
        self._tokens_a_second = (provider.token_allowance or 0) / 60
        elapsed, quota.filled_at = max(self._now - quota.filled_at, 0), self._now
        quota.requests = _refilled(quota.requests, self._requests_a_second, elapsed)
        quota.tokens = _refilled(quota.tokens, self._tokens_a_second, elapsed)
        if self._now - quota.failed_at > BREAKER_FORGETS_S:
            quota.failures = 0

    @property
    def breaker_is_open(self) -> bool:
        return self._quota.failures >= BREAKER_FAILURES

    def room(self, mine: int) -> int:
        """How many more calls this caller may have in flight. Those who want more share alike."""
        cap = 1 if self.breaker_is_open else self._provider.max_concurrency
        share = math.ceil(cap / (1 + sum(caller.wants_more for caller in self._others)))
        return max(min(cap - len(self.elsewhere), share) - mine, 0)

    def wait_s(self) -> float:
        """Until the next call may start. One call may overdraw the tokens, or a large one would
        never go."""
        quota = self._quota
        waits = [0, quota.paused_until - self._now]
        if self._requests_a_second:
            waits.append((1 - quota.requests) / self._requests_a_second)
        if self._tokens_a_second:
            waits.append(-quota.tokens / self._tokens_a_second)
        return max(waits)

    def take(self, *, requests: int = 0, tokens: int = 0) -> None:
        self._quota.requests -= requests if self._requests_a_second else 0
        self._quota.tokens -= tokens if self._tokens_a_second else 0

    def note(self, error: CallError | None, *, pause_s: float, was_probe: bool) -> None:
        quota = self._quota
        if error and (error.retry_after or error.failure is Failure.RATE_LIMITED):
            self._pause(pause_s)
        if error is None or error.failure not in OUTAGES:
            quota.failures = 0
            return
        quota.failed_at = self._now
        if self.breaker_is_open and not was_probe:  # It set out before the breaker opened.
            return
        quota.failures += 1
        if self.breaker_is_open:
            wait = backoff(min(quota.failures - BREAKER_FAILURES + 2, BREAKER_LONGEST_STEP))
            self._pause(wait)
            log("breaker_open", warning=True, provider=self._provider.name, seconds=round(wait, 1))

    def _pause(self, seconds: float) -> None:
        self._quota.paused_until = max(self._quota.paused_until, self._now + seconds)

    def save(self, keys: list[str], *, wants_more: bool) -> None:
        self._quota.save()
        Caller(self._holder, self._quota.provider, keys, wants_more, lease_end()).save()


def _refilled(level: float, a_second: float, elapsed: float) -> float:
    return min(level + a_second * elapsed, max(a_second * BURST_S, 1))
