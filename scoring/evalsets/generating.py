"""Generated cases for a set's draft."""

import secrets
from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import Any

from django.utils.crypto import salted_hmac

from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.evalsets import tallies
from scoring.evalsets.coverage import describe
from scoring.evalsets.drafts import CasesAdded, add_cases, open_draft
from scoring.evalsets.models import EvalSet
from scoring.evalsets.versions import find_set
from scoring.formats.cases import CaseRow
from scoring.formats.decoding import open_text
from scoring.formats.expect import clean_expect
from scoring.probes.generate import generate, scenes_in
from scoring.probes.templates import read_templates
from scoring.stats.cells import ENOUGH_IN_A_CELL

Cell = Mapping[str, str | None]


def new_seed() -> int:
    return secrets.randbelow(10**9)


def keyed(seed: int | None) -> int:
    """Mixed with the workspace's secret key, so that guessing the seed gives away no case."""
    seed = new_seed() if seed is None else seed
    return int(salted_hmac("probes", str(seed), algorithm="sha256").hexdigest(), 16)


def as_row(probe: dict[str, Any], *, private: bool) -> CaseRow:
    probe = probe | {"expect": clean_expect(probe["expect"])}
    return CaseRow(row=0, private=private, regression=[], **probe)


def add_probes(
    count: int,
    *,
    set_name: str,
    seed: int | None = None,
    templates: bytes | None = None,
    private_share: float = 0,
) -> CasesAdded:
    """With a seed and none private, the same as `evalhub probes` would give through a file."""
    probes = generate(count, keyed(seed) if seed is None or private_share else seed, templates)
    rows = _rows(probes, private=round(count * private_share))
    with exclusive():
        added = add_cases(rows, set_name=set_name)
        if templates:
            remember_templates(added.draft.eval_set, templates)
    return added


def remember_templates(eval_set: EvalSet, templates: bytes) -> None:
    """So that thin cells and rotations can be generated from them later."""
    read_templates(templates)
    text = open_text(BytesIO(templates)).read().replace("\r\n", "\n")
    eval_set.refresh_from_db()
    eval_set.scene_templates = list(dict.fromkeys([text, *eval_set.scene_templates]))
    eval_set.save(update_fields=["scene_templates"])


def known_templates(eval_set: EvalSet) -> list[bytes]:
    """The set's own, then the built-in ones: a file with no keys replaces none of them."""
    return [*(text.encode() for text in eval_set.scene_templates), b"{}"]


def templates_for(eval_set: EvalSet, cell: Cell) -> bytes | None:
    """The first that can make a case in this cell."""
    return next((each for each in known_templates(eval_set) if scenes_in(cell, each)), None)


@exclusive()
def fill_cell(set_name: str, cell: Cell, *, seed: int | None = None) -> CasesAdded:
    """Bring a thin cell up to size, with the same share of private cases as the set has."""
    draft = open_draft(find_set(set_name).name)
    lacking = ENOUGH_IN_A_CELL - tallies.by_tags(draft, list(cell))[tuple(cell.values())]
    if lacking <= 0:
        raise BadInput(f"The draft has enough cases with {describe(cell)} already.")
    if (templates := templates_for(draft.eval_set, cell)) is None:
        raise BadInput(f"No scene template makes cases with {describe(cell)}.")
    makeup = tallies.makeup(draft)
    private = sum(count for (_, is_private, _), count in makeup.items() if is_private)
    count = min(lacking, scenes_in(cell, templates))
    probes = generate(count, keyed(seed), templates, cell)
    rows = _rows(probes, private=round(count * private / (makeup.total() or 1)))
    return add_cases(rows, set_name=set_name)


def _rows(probes: Iterable[dict[str, Any]], *, private: int) -> list[CaseRow]:
    """Probes come in a shuffled order, so the first few are a fair pick to keep private."""
    return [as_row(probe, private=place < private) for place, probe in enumerate(probes)]
