import json
from datetime import UTC, datetime

USAGE = {
    "input_tokens": 60,
    "cache_read_input_tokens": 40,
    "output_tokens": 50,
    "output_tokens_details": {"thinking_tokens": 10},
}
REASONS = {"complete": "end_turn", "truncated": "max_tokens", "refused": "refusal"}
END_OF_STREAM = []


def reply(model, answer):
    said = {
        "content": [{"type": "text", "text": answer.text}],
        "stop_reason": REASONS[answer.finish],
    }
    return {"id": "reply-1", "model": model, "usage": USAGE} | said


def events(model, answer, pieces):
    message = {"id": "reply-1", "model": model, "content": [], "stop_reason": None}
    yield {"type": "message_start", "message": message | {"usage": USAGE | {"output_tokens": 1}}}
    yield {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}
    for piece in pieces:
        delta = {"type": "text_delta", "text": piece}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    delta = {"stop_reason": REASONS[answer.finish]}
    yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": 50}}
    yield {"type": "message_stop"}


def event_text(event):
    data = json.dumps(event, ensure_ascii=False, separators=(",", ":"))
    return f"event: {event['type']}\ndata: {data}\n\n"


def batch_status(batch):
    done, total = len(batch.results), len(batch.bodies)
    counts = {"processing": total - done, "succeeded": done}
    return {
        "id": batch.id,
        "created_at": datetime.fromtimestamp(batch.created, UTC).isoformat(),
        "processing_status": "ended" if done else "in_progress",
        "request_counts": counts | {"errored": 0, "canceled": 0, "expired": 0},
    }


def batch_entry(answer, body):
    """Without a body, the call was never made."""
    if body is None:
        return {"result": {"type": answer.finish.replace("cancelled", "canceled")}}
    if answer.status == 200:
        return {"result": {"type": "succeeded", "message": body}}
    return {"result": {"type": "errored", "error": body}}
