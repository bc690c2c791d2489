"""What goes to a model and what comes back, whoever provides it."""

import hashlib
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from scoring.hashing import digest
from scoring.providers.tables import Model

Json = dict[str, Any]
Part = str | bytes  # Text, or a PNG.


@dataclass(frozen=True)
class Request:
    content: tuple[Part, ...]
    system: str = ""
    sample: int = 1
    # Asks the provider to cache the system text and this many leading parts of the content.
    cache_prefix: int | None = None

    def __post_init__(self) -> None:
        if isinstance(self.content, Part):
            raise TypeError("A request's content is a tuple of parts.")


def call_key(model: Model, request: Request) -> str:
    """The same for calls that may share a reply. It is also a call's id within a batch."""
    return digest(model.version, request.system, fingerprints(request.content), request.sample)


def fingerprints(parts: tuple[Part, ...]) -> list[str | Json]:
    return [p if isinstance(p, str) else {"png": hashlib.sha256(p).hexdigest()} for p in parts]


class Finish(StrEnum):
    COMPLETE = "complete"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    EMPTY = "empty"


@dataclass(frozen=True)
class Usage:
    input_tokens: int  # Includes those read from and written to the cache.
    output_tokens: int  # Includes reasoning.
    reasoning_tokens: int | None = None
    cached_tokens: int = 0
    cache_write_tokens: int = 0


@dataclass(frozen=True)
class Reply:
    text: str
    finish: Finish
    snapshot: str | None  # As the server names it, which may not be what was asked for.
    usage: Usage | None
    cost_usd: float | None = None
    latency_ms: float | None = None  # None in a batch.
    first_token_ms: float | None = None  # None unless streamed. Reasoning counts as a token.
    sent: Json = field(default_factory=dict)  # The request's body without its messages.
    refused: frozenset[str] = frozenset()  # What the model is known to refuse: see Client.
    raw_request: bytes = field(default=b"", repr=False)
    raw_reply: bytes = field(default=b"", repr=False)


@dataclass(frozen=True)
class BatchStatus:
    id: str
    ended: bool  # Done, expired, cancelled or failed: ready to collect.
    total: int
    finished: int
