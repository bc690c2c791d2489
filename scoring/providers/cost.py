"""What a call cost, and what a run will. An unknown cost is None, never zero."""

import math
import struct
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from scoring.providers.calls import Part, Request, Usage
from scoring.providers.tables import Model, Prices

BYTES_PER_TOKEN = 3.5
PIXELS_PER_TOKEN = 750
TOKENS_PER_MESSAGE = 8
SHORT_REPLY = 200
LONG_REPLY = 16_384  # Stands in where a model has no cap.


def cost_of(
    model: Model, usage: Usage | None, *, snapshot: str | None = None, batch: bool = False
) -> float | None:
    """US dollars, at the model's own prices or else the listed ones. `snapshot` answered."""
    if usage is None:
        return None
    if model.prices:
        return _configured(model.prices, usage) * (model.prices.batch_factor if batch else 1)
    import genai_prices  # Its bundled list: nothing is fetched.

    tokens = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=usage.cache_write_tokens,
    )
    for name in filter(None, (snapshot, model.snapshot)):
        with suppress(LookupError, ValueError):
            # By address, so that a local copy of a hosted model doesn't take the host's price.
            listed = genai_prices.calc_price(
                tokens,
                name,
                provider_api_url=model.provider.url,
                price_context={"processing": "batch"} if batch else None,
            )
            return float(listed.total_price) or None
    return None


def _configured(prices: Prices, usage: Usage) -> float:
    fresh = max(usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens, 0)
    items = (
        (fresh, prices.input),
        (usage.cached_tokens, prices.cached_input),
        (usage.cache_write_tokens, prices.cache_write),
        (usage.output_tokens, prices.output),
    )
    return sum(count * (prices.input if price is None else price) for count, price in items) / 1e6


@dataclass(frozen=True)
class Estimate:
    """Ranges run from short replies to replies that all reach the cap."""

    calls: int
    input_tokens: int
    output_tokens: tuple[int, int]
    cost_usd: tuple[float, float] | None


def estimate(model: Model, requests: Iterable[Request], *, batch: bool = False) -> Estimate:
    sizes = Counter(input_tokens(request) for request in requests)
    longest = model.max_output_tokens or LONG_REPLY
    shortest = min(SHORT_REPLY, longest)

    def total(output: int) -> float | None:
        usd = 0.0
        for size, calls in sizes.items():  # Call by call, since long prompts may cost more a token.
            each = cost_of(model, Usage(size, output), batch=batch)
            if each is None:
                return None
            usd += each * calls
        return usd

    low, high = total(shortest), total(longest)
    return Estimate(
        calls=sizes.total(),
        input_tokens=sum(size * calls for size, calls in sizes.items()),
        output_tokens=(shortest * sizes.total(), longest * sizes.total()),
        cost_usd=None if low is None or high is None else (low, high),
    )


def input_tokens(request: Request) -> int:
    """A rough count that needs no tokenizer."""
    return TOKENS_PER_MESSAGE + math.ceil(sum(map(_tokens, (request.system, *request.content))))


def _tokens(part: Part) -> float:
    if isinstance(part, str):
        return len(part.encode(errors="replace")) / BYTES_PER_TOKEN
    width, height = struct.unpack_from(">II", part, 16)  # From the PNG's header.
    return width * height / PIXELS_PER_TOKEN
