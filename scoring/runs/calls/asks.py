"""What a caller gives to `call_all`, and what it gets back."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from scoring.providers import CallError, Finish, Model, Request, call_key
from scoring.runs.calls.models import Call


@dataclass(frozen=True)
class Ask:
    label: Any  # The caller's own. It comes back with the result.
    request: Request
    sample: int | None = None  # Without one, the request's own.

    @property
    def numbered(self) -> Request:
        return self.request if self.sample is None else replace(self.request, sample=self.sample)

    def key(self, model: Model) -> str:
        return call_key(model, self.numbered)


@dataclass(frozen=True)
class Result:
    """A reply or an error. `call` has the snapshot, timing, tokens, cost and archive's hashes."""

    ask: Ask
    call: Call
    text: str | None = None  # None after an error.
    error: CallError | None = None
    cached: bool = False

    @property
    def label(self) -> Any:
        return self.ask.label

    @property
    def finish(self) -> Finish | None:
        return Finish(self.call.finish) if self.call.finish else None


class Stop(StrEnum):
    """Why some asks were left without a result. They can all be asked again."""

    SPENDING_CAP = "spending_cap"
    REFUSED = "refused"  # No credit, a wrong key or a wrong snapshot.
    UNAVAILABLE = "unavailable"


@dataclass
class Tally:
    replies: int = 0  # Includes those from the cache.
    cached: int = 0
    errors: int = 0
    stop: Stop | None = None
    stopped: str = ""  # The stop, as a sentence for the user.


@dataclass(eq=False)
class Pending:
    """An ask on its way through the engine."""

    ask: Ask
    key: str
    attempts: int = 0
    not_before: float = 0
    reserved_tokens: int = 0
    reserved_usd: float = 0
    is_probe: bool = False  # Sent alone, to see whether a failing provider is back.
    failed: Result | None = field(default=None, repr=False)
