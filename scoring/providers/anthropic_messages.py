"""Anthropic's Messages API."""

from base64 import b64encode

from scoring.providers.calls import Finish, Json, Part, Reply, Request, Usage
from scoring.providers.degrade import Ladder, Option, droppable
from scoring.providers.events import Fields, join_text
from scoring.providers.failures import CallError, Failure, classify
from scoring.providers.tables import Model

PATH = "/v1/messages"
STREAMING = [Option("stream", {"stream": True}, "stream|streaming")]
DEFAULT_CAP = 16_384  # The API demands one.
LEAST_BUDGET = 1024
BUDGETS = {"low": 2048, "medium": 8192, "high": 16_384, "xhigh": 24_576, "max": 32_768}
FINISHES = {
    "max_tokens": Finish.TRUNCATED,
    "model_context_window_exceeded": Finish.TRUNCATED,
    "pause_turn": Finish.TRUNCATED,
    "refusal": Finish.REFUSED,
}


def base(model: Model, request: Request) -> Json:
    system = [_part(request.system)] if request.system else []
    user = [_part(part) for part in request.content]
    if request.cache_prefix is not None and (prefix := system + user[: request.cache_prefix]):
        prefix[-1]["cache_control"] = {"type": "ephemeral"}
    return {
        "model": model.snapshot,
        "max_tokens": _cap(model),
        **({"system": system} if system else {}),
        "messages": [{"role": "user", "content": user}],
    }


def ladders(model: Model, request: Request) -> list[Ladder]:
    return [
        _reasoning(model),
        *droppable(temperature=model.temperature, top_p=model.top_p, stop_sequences=model.stop),
    ]


def _cap(model: Model) -> int:
    return model.max_output_tokens or DEFAULT_CAP


def _part(part: Part) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    source = {"type": "base64", "media_type": "image/png", "data": b64encode(part).decode()}
    return {"type": "image", "source": source}


def _reasoning(model: Model) -> Ladder:
    """Newer models take only adaptive thinking, and older ones only a budget."""

    def option(name: str, thinking: Json, **more: Json) -> Option:
        words = "thinking|effort|output_config"
        return Option(f"reasoning={name}", {"thinking": thinking, **more}, words)

    def adaptive(effort: str) -> Option:
        return option(effort, {"type": "adaptive"}, output_config={"effort": effort})

    if model.reasoning is None:
        return []
    if model.reasoning == "none":
        return [option("none", {"type": "disabled"}), adaptive("low")]
    effort = "low" if model.reasoning == "minimal" else model.reasoning
    ladder = [adaptive(effort), *([adaptive("high")] if effort in ("xhigh", "max") else [])]
    budget = min(BUDGETS[effort], _cap(model) // 2)  # The cap covers the answer too.
    if budget >= LEAST_BUDGET:
        ladder.append(option("budget", {"type": "enabled", "budget_tokens": budget}))
    return ladder


class Delta(Fields):
    text: str = ""
    stop_reason: str | None = None


class Event(Fields):
    type: str = ""
    delta: Delta | None = None
    content_block: Delta | None = None
    message: Json | None = None
    usage: Json | None = None
    error: Json | None = None


def has_token(event: Event) -> bool:
    return event.type == "content_block_delta"


def assemble(events: list[Event]) -> Json:
    """The body that the server would have sent without streaming."""
    message: Json = {}
    usage: Json = {}
    text = []
    for event in events:
        match event.type:
            case "content_block_delta" if event.delta:
                text.append(event.delta.text)
            case "content_block_start" if event.content_block:
                text.append(event.content_block.text)
            case "message_start" if event.message:
                message, usage = event.message, event.message.get("usage") or {}
            case "message_delta" if event.delta:  # Its counts are running totals.
                message["stop_reason"] = event.delta.stop_reason
                usage |= {k: v for k, v in (event.usage or {}).items() if v is not None}
            case "message_stop" if message.get("stop_reason"):
                content = [{"type": "text", "text": join_text(text)}]
                return message | {"content": content, "usage": usage}
            case "error":
                raise classify(event.error)
    raise CallError(Failure.BROKEN_REPLY, "The stream ended before the reply did.")


def read(body: Json) -> Reply:
    text = "".join(block["text"] for block in body["content"] if block["type"] == "text")
    finish = FINISHES.get(body["stop_reason"], Finish.COMPLETE)
    return Reply(text, finish, body.get("model"), _usage(body.get("usage") or {}))


def _usage(usage: Json) -> Usage | None:
    cached = usage.get("cache_read_input_tokens") or 0
    written = usage.get("cache_creation_input_tokens") or 0
    total = (usage.get("input_tokens") or 0) + cached + written
    if not total:
        return None
    thinking = (usage.get("output_tokens_details") or {}).get("thinking_tokens")
    return Usage(total, usage["output_tokens"], thinking, cached, written)
