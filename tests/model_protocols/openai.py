import json

USAGE = {
    "prompt_tokens": 100,
    "completion_tokens": 50,
    "total_tokens": 150,
    "prompt_tokens_details": {"cached_tokens": 40},
    "completion_tokens_details": {"reasoning_tokens": 10},
}
REASONS = {"complete": "stop", "truncated": "length", "refused": "stop"}
END_OF_STREAM = ["data: [DONE]\n\n"]


def reply(model, answer):
    message = {_field(answer): answer.text}
    choice = {"index": 0, "message": message, "finish_reason": REASONS[answer.finish]}
    return {"id": "reply-1", "model": model, "usage": USAGE, "choices": [choice]}


def events(model, answer, pieces):
    head = {"id": "reply-1", "object": "chat.completion.chunk", "created": 1, "model": model}
    deltas = ({_field(answer): piece} for piece in pieces)
    for delta in [{"role": "assistant", "content": ""}, *deltas, {}]:
        reason = None if delta else REASONS[answer.finish]
        yield head | {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}
    yield head | {"choices": [], "usage": USAGE}


def _field(answer):
    return "refusal" if answer.finish == "refused" else "content"


def event_text(event):
    return f"data: {json.dumps(event, ensure_ascii=False, separators=(',', ':'))}\n\n"


def batch_status(batch):
    done, total = len(batch.results), len(batch.bodies)
    errors = {"data": [{"code": "invalid_request", "message": "Bad file."}]}
    return {
        "id": batch.id,
        "created_at": int(batch.created),
        "status": batch.status,
        "metadata": batch.metadata,
        "request_counts": {"total": total, "completed": done, "failed": 0},
        "output_file_id": f"{batch.id}-output" if done else None,
        "error_file_id": f"{batch.id}-errors" if done else None,
        "errors": errors if batch.status == "failed" else None,
    }


def batch_entry(answer, body):
    """Without a body, the call was never made."""
    if body is None:
        return {"response": None, "error": {"code": f"batch_{answer.finish}", "message": "No."}}
    return {"response": {"status_code": answer.status, "body": body}, "error": None}
