"""A stored output as a rater may see it."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from scoring.formats.cells import storable
from scoring.prepared import prepared
from scoring.runs.models import Output, Run, decode_reply
from scoring.svg.blind import blind, blind_reference
from scoring.svg.names import Mask, mask_for
from scoring.svg.outline import Outline, outline
from scoring.svg.reply import read_reply
from scoring.text.expected import expected_in_words

SIGNS_OF_MOTION = ("animat", "<set", ":set", "data:image")  # An embedded image may move too.


@dataclass(frozen=True)
class Blinded:
    prompt: str
    mask: Mask
    _kind: str
    _expect: dict[str, Any]
    _reply: str

    @property
    def basis(self) -> str:
        lines = (self._expect.get("basis", ""), *expected_in_words(self._expect))
        return self.mask("\n".join(filter(None, lines)))

    @property
    def has_reference(self) -> bool:
        return bool(self._expect.get("reference"))

    @property
    def is_still(self) -> bool:
        return not any(sign in self._reply for sign in SIGNS_OF_MOTION)

    def reference(self) -> tuple[bytes, str] | None:
        return blind_reference(self._expect.get("reference", ""), self.mask)

    def drawing(self) -> bytes | None:
        root = self._root()
        return None if root is None else blind(root, self.mask)

    def outline(self) -> Outline | None:
        root = self._root()
        return None if root is None else outline(root, self.mask)

    def text(self) -> str | None:
        return self.mask(storable(self._reply)) if self._kind == "text" else None

    def _root(self) -> Any:
        return None if self._kind == "text" else read_reply(self._reply).root


@prepared
def _content(output_id: int) -> QuerySet:
    fields = ("case__prompt", "case__kind", "case__expect", "reply__body")
    return Output.objects.filter(pk=output_id).values_list(*fields)


@prepared
def _models() -> QuerySet:
    return Run.objects.values_list("model", flat=True).distinct().order_by("model")


def blinded(output_id: int) -> Blinded:
    [(prompt, kind, expect, body)] = _content(output_id)
    return Blinded(prompt, mask_for(model_names(), prompt), kind, expect, decode_reply(body))


def model_names() -> tuple[str, ...]:
    """Every model in the workspace, so that what gets masked says nothing of which one drew it."""
    return tuple(_models())
