"""An official SDK, set up to send one provider's key to that provider alone."""

import json
import logging
import os
from collections.abc import Awaitable
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

from scoring.errors import BadInput
from scoring.providers.failures import CallError, Failure, classify
from scoring.providers.tables import Provider

if TYPE_CHECKING:
    import httpx2

T = TypeVar("T")

SDK_CLASSES = {"openai": "AsyncOpenAI", "anthropic": "AsyncAnthropic"}
MASK = b"[key]"
SHORTEST_SECRET = 8  # Masking a placeholder such as "EMPTY" or "x" would damage replies.
LOOPBACK = ("localhost", "127.0.0.1", "::1")
# The SDKs add headers from the environment (OPENAI_ORG_ID, *_CUSTOM_HEADERS) for any address.
OWN_HEADERS = (
    "accept",
    "anthropic-version",
    "connection",
    "content-",
    "host",
    "transfer-encoding",
    "user-agent",
    "x-stainless-",
)


class Connection:
    def __init__(self, provider: Provider) -> None:
        import httpx2

        self.provider = provider
        self._key = read_key(provider)
        self._vendor = import_module(provider.kind)  # Late, since it is slow.
        http = self._vendor.DefaultAioHttpClient(  # Its HTTP parser is in C, for speed.
            follow_redirects=False,
            trust_env=provider.host not in LOOPBACK,  # No proxy stands before this machine.
            limits=httpx2.Limits(max_connections=10_000),
            event_hooks={"request": [self._sign]},
        )
        self.sdk = getattr(self._vendor, SDK_CLASSES[provider.kind])(
            api_key="unused",  # Keeps the SDK from looking for a key of its own.
            base_url=provider.url,
            max_retries=0,
            timeout=httpx2.Timeout(provider.timeout_seconds, connect=10),
            http_client=http,
        )
        # Below this level they log an answer's headers, where a server may echo the key.
        for logger in ("anthropic._base_client", "openai._base_client", "httpcore2", "httpx2"):
            logging.getLogger(logger).setLevel(logging.WARNING)

    async def _sign(self, request: "httpx2.Request") -> None:
        for name in list(request.headers):
            if not name.startswith(OWN_HEADERS):
                del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def mask(self, data: bytes) -> bytes:
        """Take the key out, as it is and as JSON may spell it."""
        if len(self._key) >= SHORTEST_SECRET:
            escaped = json.dumps(self._key)[1:-1]
            for form in {self._key, escaped, escaped.replace("/", "\\/")}:
                data = data.replace(form.encode(), MASK)
        return data

    async def guard(self, work: Awaitable[T]) -> T:
        """Await work with the SDK, and turn whatever goes wrong on the way into a CallError."""
        import httpx2
        from aiohttp import ClientError
        from aiohttp.http import HttpProcessingError

        transport = (TimeoutError, httpx2.RequestError, ClientError, HttpProcessingError)
        try:
            return await work
        except self._vendor.APIStatusError as refusal:
            answer = refusal.response
            raw = self.mask(answer.content)
            error = classify(raw.decode(errors="replace"), answer.status_code, answer.headers)
            error.raw_reply = raw
        except (self._vendor.APIConnectionError, *transport) as lost:
            error = self._lost(lost)
        raise error  # Out here, so that the SDK's exception, which holds the key, is not chained.

    def _lost(self, error: BaseException) -> CallError:
        from aiohttp import ClientPayloadError

        # By the cause, since the transport reports a dropped connection as a time-out.
        cause = error
        while cause.__cause__ and not isinstance(cause, TimeoutError | ClientPayloadError):
            cause = cause.__cause__
        if isinstance(cause, TimeoutError):
            return CallError(Failure.TIMEOUT, f"{self.provider.url} did not answer in time.")
        if isinstance(cause, ClientPayloadError):
            return CallError(Failure.BROKEN_REPLY, "The connection broke during the reply.")
        why = self.mask(str(cause).encode(errors="replace")).decode()
        return CallError(Failure.CONNECTION, f"No answer from {self.provider.url}: {why}")


def read_key(provider: Provider) -> str:
    variable = provider.key_variable
    if variable is None:
        return ""
    key = os.environ.get(variable, "").strip()
    place = f"providers.{provider.name}.api_key_env"
    if not key:
        raise BadInput(f"{place}: the environment variable {variable} is not set.")
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"{place}: {variable} holds a line break or a character that no key has.")
    return key
