"""Reads server-sent events in bulk: parsing them one by one costs more than the rest of a call."""

import json
import re
from typing import Any, TypeVar

import msgspec

E = TypeVar("E")

DATA = re.compile(rb"\ndata: ?(\{.*)")


class Fields(msgspec.Struct, gc=False):
    """The fields that we read from an event. Skipping the rest is what makes parsing quick."""


def parse_events(stream: bytes, kind: type[E]) -> list[E]:
    """The events in a stream's finished lines."""
    stream = b"\n" + stream
    data = DATA.findall(stream, 0, stream.rfind(b"\n"))
    many: Any = list[kind]  # type: ignore[valid-type]
    try:
        return msgspec.json.decode(b"[%b]" % b",".join(data), type=many)
    except ValueError:  # An event of several lines, or half of a surrogate pair.
        events = stream.replace(b"\r\n", b"\n").split(b"\n\n")[:-1]
        texts = (b"\n".join(re.findall(rb"(?m)^data: ?(.*)", event)) for event in events)
        return msgspec.convert([json.loads(text) for text in texts if text[:1] == b"{"], many)


def join_text(pieces: list[str]) -> str:
    """Join deltas, which may split a character's surrogate pair between them."""
    return "".join(pieces).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
