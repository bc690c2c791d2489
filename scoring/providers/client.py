"""Calls one model."""

import asyncio
import json
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Self

from scoring.providers import anthropic_messages, openai_chat
from scoring.providers.calls import Finish, Json, Reply, Request
from scoring.providers.connection import Connection
from scoring.providers.cost import cost_of
from scoring.providers.degrade import Option, blamed, choose
from scoring.providers.events import join_text, parse_events
from scoring.providers.failures import CallError, Failure, classify
from scoring.providers.tables import Model


@dataclass
class _Download:
    """An answer as it arrives, so that a broken one can be archived too."""

    pieces: list[bytes] = field(default_factory=list)
    started: float = field(default_factory=time.perf_counter)
    first_token_ms: float | None = None

    def elapsed_ms(self) -> float:
        return (time.perf_counter() - self.started) * 1000


class Client:
    """Serves any number of concurrent calls within one event loop. Cancel a call's task to end it.

    `refused` grows as the model refuses parameters. Keep it under `model.version` and pass it to
    the next client, which then doesn't try them again.
    """

    def __init__(self, model: Model, refused: Iterable[str] = ()) -> None:
        self.model = model
        self.refused = frozenset(refused)
        self.connection = Connection(model.provider)
        self._wire = openai_chat if model.provider.kind == "openai" else anthropic_messages
        self._turn = asyncio.Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.connection.sdk.close()

    async def call(self, request: Request) -> Reply:
        """One attempt, which raises CallError. Only a refused parameter is resent: that is free."""
        while True:
            options = self._options(request, stream=self.model.provider.stream)
            try:
                return await self._attempt(self._body(request, options))
            except CallError as error:
                option = blamed(error, options, self.model.snapshot)
                if option is None:
                    raise
                self.refused |= {option.name}

    def body(self, request: Request) -> Json:
        """What a call sends when it doesn't stream, as in a batch."""
        return self._body(request, self._options(request, stream=False))

    def _options(self, request: Request, *, stream: bool) -> list[Option]:
        ladders = self._wire.ladders(self.model, request)
        return choose([*ladders, self._wire.STREAMING if stream else []], self.refused)

    def _body(self, request: Request, options: list[Option]) -> Json:
        body = self._wire.base(self.model, request)
        for option in options:
            body |= option.fields
        return body | (self.model.extra or {})

    async def _attempt(self, body: Json) -> Reply:
        download = _Download()
        try:
            with readable():
                await self.connection.guard(self._download(body, download))
                latency_ms = download.elapsed_ms()
                # One parse for each turn of the loop. Otherwise calls that end together hold up
                # each other's successors, which then end together too.
                async with self._turn:
                    await asyncio.sleep(0)
                raw = self.connection.mask(b"".join(download.pieces))
                # Told by its look, since some servers ignore `stream` or mislabel their answer.
                whole = raw[:100].lstrip().startswith((b"{", b"["))
                answer = json.loads(raw) if whole else self._assemble(raw)
                reply = self.read(answer, raw, body)
        except CallError as error:
            error.raw_request = self.connection.mask(encode(body))
            error.raw_reply = error.raw_reply or self.connection.mask(b"".join(download.pieces))
            raise
        return replace(reply, latency_ms=latency_ms, first_token_ms=download.first_token_ms)

    async def _download(self, body: Json, download: _Download) -> None:
        import httpx2

        async with asyncio.timeout(self.model.provider.timeout_seconds):
            # Raw bytes: the SDKs' typed events cost many times as much, and can't be archived.
            response = await self.connection.sdk.post(
                self._wire.PATH, content=encode(body), cast_to=httpx2.Response, stream=True
            )
            try:
                unread = b""
                async for piece in response.aiter_bytes():
                    download.pieces.append(piece)
                    if download.first_token_ms is None:
                        *events, unread = (unread + piece).replace(b"\r", b"").split(b"\n\n")
                        if any(map(self._has_token, events)):
                            download.first_token_ms = download.elapsed_ms()
            finally:
                await response.aclose()

    def _has_token(self, event: bytes) -> bool:
        return any(map(self._wire.has_token, parse_events(event + b"\n\n", self._wire.Event)))

    def _assemble(self, stream: bytes) -> Json:
        return self._wire.assemble(parse_events(stream, self._wire.Event))

    def read(self, answer: Json, raw: bytes, body: Json, *, batch: bool = False) -> Reply:
        """The reply in a server's whole answer to `body`."""
        if isinstance(answer, list) or answer.get("error"):  # It came with status 200.
            raise classify(answer)
        reply: Reply = self._wire.read(answer)
        mask = self.connection.mask
        exact = join_text([reply.text])
        text = mask(exact.encode()).decode()
        if text != exact:  # The key came in pieces, which the raw stream would give away.
            raw = mask(encode(answer))
        empty = reply.finish is Finish.COMPLETE and not text.strip()
        return replace(
            reply,
            text=text,
            finish=Finish.EMPTY if empty else reply.finish,
            cost_usd=cost_of(self.model, reply.usage, snapshot=reply.snapshot, batch=batch),
            sent={key: value for key, value in body.items() if key not in ("messages", "system")},
            refused=self.refused,
            raw_request=mask(encode(body)) if body else b"",
            raw_reply=raw,
        )


def encode(body: Json) -> bytes:
    return json.dumps(body, separators=(",", ":")).encode()


@contextmanager
def readable() -> Iterator[None]:
    """An answer of the wrong shape is the server's failure, and no crash of ours."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError):
        raise CallError(Failure.BROKEN_REPLY, "The answer is not a model's reply.") from None
