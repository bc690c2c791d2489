"""Replace personal data and keys with placeholders, such as [EMAIL]."""

import re
from collections import Counter, defaultdict
from typing import Any

from scoring.errors import BadInput
from scoring.formats.cells import as_text
from scoring.text import patterns
from scoring.text.result import Undecided
from scoring.traffic.collection import Masked
from scoring.traffic.detectors import find_sensitive

_EXAMPLES = 3
_CONTEXT = 30


class Masker:
    """Masks text, and keeps a tally for the preview."""

    def __init__(self, own_patterns: dict[str, str]) -> None:
        self.patterns = own_patterns
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, list[str]] = defaultdict(list)

    def mask(self, text: str, label: str = "") -> str:
        """`label` is the text's key or column: a bare number under "phone" is a phone number."""
        finds = self._finds(text, label)
        if not finds:
            return text
        pieces, position = [], 0
        for start, end, kind in finds:
            pieces += [text[position:start], _placeholder(kind)]
            position = end
        masked = "".join([*pieces, text[position:]])
        self._counts.update(kind for _, _, kind in finds)
        for kind in {kind for _, _, kind in finds}:
            if len(self._examples[kind]) < _EXAMPLES:
                place = masked.index(_placeholder(kind))
                start, end = max(0, place - _CONTEXT), place + len(kind) + 2 + _CONTEXT
                example = "…" * (start > 0) + masked[start:end] + "…" * (end < len(masked))
                self._examples[kind].append(" ".join(example.split()))
        return masked

    def mask_data(self, value: Any, label: str = "") -> Any:
        """Mask JSON data a value at a time, so that it stays JSON."""
        if isinstance(value, dict):
            return {self.mask(key): self.mask_data(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self.mask_data(item, label) for item in value]
        masked = self.mask(as_text(value), label)
        return value if masked == as_text(value) else masked

    def tally(self) -> list[Masked]:
        return [Masked(kind, n, self._examples[kind]) for kind, n in sorted(self._counts.items())]

    def _finds(self, text: str, label: str) -> list[tuple[int, int, str]]:
        """Everything is sought in the original, so that one find can't hide half of another."""
        lead = f'{label}: "' if label else ""
        found = find_sensitive(f'{lead}{text}"' if label else text)
        finds = [
            (max(0, a - len(lead)), b - len(lead), kind) for a, b, kind in found if b > len(lead)
        ]
        try:
            for name, pattern in self.patterns.items():
                finds += [(start, end, name) for start, end in patterns.spans(pattern, text)]
        except Undecided as reason:
            raise BadInput(str(reason)) from None
        joined: list[tuple[int, int, str]] = []
        for start, end, kind in sorted(finds, key=lambda find: (find[0], -find[1])):
            if joined and start < joined[-1][1]:
                joined[-1] = (joined[-1][0], max(end, joined[-1][1]), joined[-1][2])
            else:
                joined.append((start, end, kind))
        return joined


def _placeholder(kind: str) -> str:
    name = re.sub(r"\W+", "_", kind).upper()
    return f"[{name}]"
