"""Why a call gave no reply, and what the caller should do about it."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import StrEnum
from typing import Any


class Failure(StrEnum):
    RATE_LIMITED = "rate_limited"
    OVERLOADED = "overloaded"
    SERVER = "server"
    TIMEOUT = "timeout"
    CONNECTION = "connection"
    BROKEN_REPLY = "broken_reply"
    EXPIRED = "expired"
    PENDING = "pending"
    OUT_OF_CREDIT = "out_of_credit"
    AUTH = "auth"
    NOT_FOUND = "not_found"
    BAD_REQUEST = "bad_request"
    BLOCKED = "blocked"
    CANCELLED = "cancelled"


STOPPING = {Failure.OUT_OF_CREDIT, Failure.AUTH, Failure.NOT_FOUND}
FINAL = STOPPING | {Failure.BAD_REQUEST, Failure.BLOCKED, Failure.CANCELLED}


class CallError(Exception):
    """A call without a reply. Nothing in it holds a key."""

    def __init__(
        self,
        failure: Failure,
        message: str,
        status: int | None = None,
        retry_after: float | None = None,
        parameter: str | None = None,
    ) -> None:
        super().__init__(failure, message)
        self.failure, self.message, self.status = failure, message, status
        self.retry_after = retry_after  # Seconds, where the server said.
        self.parameter = parameter  # The one that the server blames.
        self.raw_request = self.raw_reply = b""

    def __str__(self) -> str:
        return f"{self.failure}: {self.message}"

    @property
    def retryable(self) -> bool:
        return self.failure not in FINAL

    @property
    def stops_run(self) -> bool:
        """Every other call to this model would fail in the same way."""
        return self.failure in STOPPING


# Words come before the status, which misleads: no credit is a 400, a 402 or a 429, and Gemini's
# bad key a 400. "Exceeded your current quota" is left out, since Gemini's rate limit says it too.
BY_WORDS = {
    Failure.OUT_OF_CREDIT: "insufficient_quota|billing_error|billing_hard_limit|credit.balance"
    "|(spend|usage)_limit_(exceeded|reached)|reached your [a-z ]*api usage limits"
    "|openrouter_key_limit",
    Failure.AUTH: "api key not valid|pass a valid api key",
    Failure.BLOCKED: "content_filter|content_policy|content filtering|was flagged",
    Failure.EXPIRED: "batch_expired",
    Failure.CANCELLED: "batch_cancelled",
}
BY_STATUS = {
    401: Failure.AUTH,
    402: Failure.OUT_OF_CREDIT,
    403: Failure.AUTH,
    404: Failure.NOT_FOUND,
    405: Failure.NOT_FOUND,
    408: Failure.TIMEOUT,
    409: Failure.SERVER,
    429: Failure.RATE_LIMITED,
    503: Failure.OVERLOADED,
    504: Failure.TIMEOUT,
    529: Failure.OVERLOADED,
}
# An error within a stream or a batch has no status of its own.
STATUS_OF_NAME = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "model_not_found": 404,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "token_limit_exceeded": 429,
    "timeout_error": 504,
    "overloaded_error": 529,
}


def classify(
    body: Any, status: int | None = None, headers: Mapping[str, str] | None = None
) -> CallError:
    """The error that a server's answer stands for. `body` is its text, or parsed JSON."""
    error = _innermost(body)
    text = json.dumps(error)
    status = status or _implied_status(error)
    wait = retry_after(headers or {}, text)
    message = str(error.get("message") or error.get("detail") or text)[:1000]
    failure = next((f for f, words in BY_WORDS.items() if re.search(words, text, re.I)), None)
    if 300 <= status < 400:
        failure, message = Failure.NOT_FOUND, "The server redirects. Correct base_url."
    elif status == 402 and wait is not None:  # OpenRouter: credit is held by calls in flight.
        failure = Failure.RATE_LIMITED
    general = Failure.BAD_REQUEST if 400 <= status < 500 else Failure.SERVER
    failure = failure or BY_STATUS.get(status, general)
    return CallError(failure, message, status, wait, error.get("param"))


def _innermost(body: Any) -> dict[str, Any]:
    if isinstance(body, str):
        with suppress(ValueError):
            body = json.loads(body)
    if isinstance(body, list) and body:  # Gemini wraps its error in a list.
        return _innermost(body[0])
    if not isinstance(body, dict):
        return {"message": str(body) or "The server gave no reason."}
    return _innermost(body["error"]) if body.get("error") else body


def _implied_status(error: dict[str, Any]) -> int:
    code, kind = str(error.get("code")), str(error.get("type"))
    if re.fullmatch("[45][0-9][0-9]", code):
        return int(code)
    return STATUS_OF_NAME.get(code) or STATUS_OF_NAME.get(kind, 500)


def retry_after(headers: Mapping[str, str], body: str = "") -> float | None:
    """Seconds to wait: from milliseconds, seconds, a date, or Gemini's delay in the body."""
    header = headers.get("retry-after", "")
    delay = re.search(r'"retryDelay": "([\d.]+)s"', body)
    forms = (headers.get("retry-after-ms", ""), 1000), (header, 1), (delay[1] if delay else "", 1)
    for number, per_second in forms:
        with suppress(ValueError):
            if math.isfinite(seconds := float(number) / per_second):
                return max(seconds, 0)
    with suppress(ValueError):
        date = parsedate_to_datetime(header)
        return max((date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), 0)
    return None
