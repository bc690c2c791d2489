"""Chat messages as text."""

from typing import Any

from scoring.formats.cells import as_text, prose
from scoring.traffic.records import structure

_ROLES = {"human": "user", "gpt": "assistant", "model": "assistant", "ai": "assistant"}


def request_and_reply(value: Any) -> tuple[str, str]:
    """Give a chat up to its last user message, and the reply that the log has after it."""
    turns = _turns(value)
    if turns is None:
        return text_of(value), ""
    end = max((place + 1 for place, (role, _) in enumerate(turns) if role == "user"), default=0)
    asked = [(role, text) for role, text in turns[:end] if text]
    reply = next((text for role, text in turns[end:] if role == "assistant"), "")
    if not end or not turns[end - 1][1]:
        return "", ""
    if len(asked) == 1:
        return asked[0][1], reply
    return "\n\n".join(f"{role.capitalize()}: {text}" for role, text in asked), reply


def is_chat(value: Any) -> bool:
    return _turns(value) is not None


def text_of(value: Any) -> str:
    """Give a cell's text, or that of the message or the content parts in it."""
    opened = structure(value)
    if _is_message(opened):
        return _content(opened)
    if isinstance(opened, list) and all(_is_part(part) for part in opened):
        return _parts(opened)
    return prose(as_text(value))


def _turns(value: Any) -> list[tuple[str, str]] | None:
    messages = structure(value)
    if isinstance(messages, dict) and "messages" in messages:  # A whole request's body.
        system = [{"role": "system", "content": messages.get("system")}]
        messages = system + messages["messages"] if isinstance(messages["messages"], list) else None
    if not isinstance(messages, list) or not any(map(_is_message, messages)):
        return None
    turns = [(str(m.get("role") or m.get("from")).lower(), m) for m in messages if _is_message(m)]
    return [(_ROLES.get(role, role), _content(message)) for role, message in turns]


def _is_message(value: Any) -> bool:
    return isinstance(value, dict) and (
        ("role" in value and not value.keys().isdisjoint(("content", "parts", "tool_calls")))
        or value.keys() == {"from", "value"}
    )


def _is_part(value: Any) -> bool:
    return isinstance(value, dict) and str(value.get("type")).endswith(("text", "image", "_url"))


def _content(message: dict[str, Any]) -> str:
    content = message.get("content") or message.get("parts") or message.get("value")
    text = _parts(content) if isinstance(content, list) else prose(as_text(content))
    return f"{text}\n{prose(as_text(message.get('tool_calls') or None))}".strip()


def _parts(parts: list[Any]) -> str:
    return prose("\n".join(filter(None, map(_part, parts))))


def _part(part: Any) -> str:
    if not isinstance(part, dict):
        return as_text(part)
    kind = str(part.get("type", "attachment"))
    if "text" in part or kind.endswith("thinking"):
        return as_text(part.get("text"))
    if kind.startswith("tool_"):
        return as_text(part)
    # Pictures and sound can't be masked, so only their place is kept.
    return f"[{kind.removeprefix('input_').removesuffix('_url')}]"
