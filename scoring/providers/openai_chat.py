"""OpenAI's chat completions, which many other servers speak too."""

from base64 import b64encode
from typing import Any

from scoring.hashing import digest
from scoring.providers.calls import Finish, Json, Part, Reply, Request, Usage, fingerprints
from scoring.providers.degrade import Ladder, Option, droppable
from scoring.providers.events import Fields, join_text
from scoring.providers.failures import CallError, Failure, classify
from scoring.providers.tables import Model

PATH = "/chat/completions"
STREAMING = [
    Option(
        "stream_options",
        {"stream": True, "stream_options": {"include_usage": True}},
        "stream_options|include_usage|stream",
    ),
    Option("stream", {"stream": True}, "stream|streaming"),
]
NEAREST_EFFORT = {"none": "low", "minimal": "low", "xhigh": "high", "max": "high"}
FINISHES = {
    "length": Finish.TRUNCATED,
    "model_length": Finish.TRUNCATED,
    "content_filter": Finish.REFUSED,
}


def base(model: Model, request: Request) -> Json:
    return {"model": model.snapshot, "messages": _messages(request)}


def ladders(model: Model, request: Request) -> list[Ladder]:
    # With one seed for all, k samples would be k copies.
    seed = None if model.seed is None else model.seed + request.sample - 1
    return [
        _token_cap(model),
        _reasoning(model),
        *_caching(model, request),
        *droppable(temperature=model.temperature, top_p=model.top_p, seed=seed, stop=model.stop),
    ]


def _messages(request: Request, mark: Json | None = None) -> list[Json]:
    """`mark` goes on the last part of the stable prefix."""
    system = [_part(request.system)] if request.system else []
    user = [_part(part) for part in request.content]
    if mark and (prefix := system + user[: request.cache_prefix]):
        prefix[-1].update(mark)
    return [
        {"role": role, "content": _plainest(parts)}
        for role, parts in (("system", system), ("user", user))
        if parts
    ]


def _part(part: Part) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    url = f"data:image/png;base64,{b64encode(part).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def _plainest(parts: list[Json]) -> str | list[Json]:
    """Some text-only servers take a string and no list of parts."""
    return parts[0]["text"] if len(parts) == 1 and parts[0].keys() == {"type", "text"} else parts


def _is_openai(model: Model) -> bool:
    return f".{model.provider.host}".endswith((".api.openai.com", ".openai.azure.com"))


def _token_cap(model: Model) -> Ladder:
    if model.max_output_tokens is None:
        return []
    # Ollama and some llama.cpp builds ignore the new name in silence, and then run uncapped.
    first, second = "max_tokens", "max_completion_tokens"
    if _is_openai(model):
        first, second = second, first
    cap = model.max_output_tokens
    return [Option(first, {first: cap}, first), Option(second, {second: cap}, None)]


def _reasoning(model: Model) -> Ladder:
    nested = model.provider.host == "openrouter.ai"
    return [
        Option(
            f"reasoning={effort}",
            {"reasoning": {"effort": effort}} if nested else {"reasoning_effort": effort},
            "reasoning_effort|reasoning|thinking|think",
        )
        for effort in (model.reasoning, NEAREST_EFFORT.get(model.reasoning or ""))
        if effort
    ]


def _caching(model: Model, request: Request) -> list[Ladder]:
    """Servers not named here cache a repeated prefix unasked, or not at all."""

    def marked(name: str, value: Json) -> Ladder:
        return [Option(name, {"messages": _messages(request, {name: value})}, name)]

    if request.cache_prefix is None:
        return []
    if _is_openai(model):
        key = digest(request.system, fingerprints(request.content[: request.cache_prefix]))
        mark = marked("prompt_cache_breakpoint", {"mode": "explicit"})
        return [mark, *droppable(prompt_cache_key=key)]
    if model.provider.host == "openrouter.ai":
        return [marked("cache_control", {"type": "ephemeral"})]
    return []


class Delta(Fields):
    content: str | list[Json] | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None


class Choice(Fields):
    delta: Delta | None = None
    finish_reason: str | None = None


class Event(Fields):
    model: str | None = None
    choices: tuple[Choice, ...] | None = None
    usage: Json | None = None
    error: Any = None


def has_token(event: Event) -> bool:
    deltas = (choice.delta for choice in event.choices or () if choice.delta)
    return any(d.content or d.refusal or d.reasoning or d.reasoning_content for d in deltas)


def assemble(events: list[Event]) -> Json:
    """The body that the server would have sent without streaming."""
    content, refusal = [], []
    reason = usage = None
    for event in events:
        if event.error:
            raise classify(event.error)
        usage = event.usage or usage
        for choice in event.choices or ():
            reason = choice.finish_reason or reason
            if choice.delta and (piece := choice.delta.content):
                content.append(piece if isinstance(piece, str) else _text(piece))
            elif choice.delta and choice.delta.refusal:
                refusal.append(choice.delta.refusal)
    if reason is None:
        raise CallError(Failure.BROKEN_REPLY, "The stream ended before the reply did.")
    message = {"content": join_text(content), "refusal": join_text(refusal)}
    return {
        "model": next((event.model for event in reversed(events) if event.model), None),
        "choices": [{"message": message, "finish_reason": reason}],
        "usage": usage,
    }


def read(body: Json) -> Reply:
    choice = body["choices"][0]
    reason, message = choice.get("finish_reason"), choice.get("message") or {}
    if choice.get("error") or reason in ("error", "abort"):
        raise classify(choice.get("error") or "The server gave up on the reply.")
    refusal = message.get("refusal")
    finish = Finish.REFUSED if refusal else FINISHES.get(reason, Finish.COMPLETE)
    text = _text(message.get("content") or refusal or "")
    return Reply(text, finish, body.get("model"), _usage(body.get("usage") or {}))


def _text(content: str | list[Json]) -> str:
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part["type"] == "text")


def _usage(usage: Json) -> Usage | None:
    prompt, completion = usage.get("prompt_tokens"), usage.get("completion_tokens")
    if not prompt or completion is None:  # Servers that don't count send nothing, or zeros.
        return None
    # Gemini bills thinking as output, yet counts it in the total alone.
    unlisted = max((usage.get("total_tokens") or 0) - prompt - completion, 0)
    reasoning = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    cache = usage.get("prompt_tokens_details") or {}
    return Usage(
        input_tokens=prompt,
        output_tokens=completion + unlisted,
        reasoning_tokens=unlisted or reasoning,
        cached_tokens=cache.get("cached_tokens") or 0,
        cache_write_tokens=cache.get("cache_write_tokens") or 0,
    )
