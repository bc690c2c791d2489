"""Finding the item that a row of a file means."""

from collections.abc import Iterable, Iterator
from typing import Any

from scoring.db import insert_numbered
from scoring.errors import BadInput
from scoring.ratings.models import Item, Population
from scoring.ratings.sheets import ItemName, fits
from scoring.spool import Key, Spool

IN_STUDY, BY_SNAPSHOT = range(2)  # The ways to name an item's model.


def has_outputs(population: Population | None) -> bool:
    return Item.objects.filter(population=population, gold=False, output__isnull=False).exists()


class ItemIndex:
    """A population's items by name, kept on disk."""

    def __init__(self, population: Population | None) -> None:
        items = Item.objects.filter(population=population).order_by("pk")
        rows = items.values_list("id", "gold", "output__run__model", "name", "case_name", "model")
        self._known = Spool(_entries(rows.iterator(chunk_size=5000)))
        self._new = Spool()

    def expect(self, names: Iterable[ItemName]) -> None:
        """For ratings that stand alone. Until they are stored, new items have the ids -1, -2, …"""
        unknown = Spool((name, tuple(name)) for name in names if not self.same(name))
        self._new.extend(((), name) for name, *_ in unknown.groups())
        numbered = enumerate(self._new, 1)
        self._known.extend(_entries((-n, False, None, *name) for n, name in numbered))

    def store_expected(self, population: Population) -> list[int]:
        """Their real ids, in the same order."""
        fields = ("population_id", "name", "case_name", "model")
        rows = (dict(zip(fields, (population.pk, *name), strict=True)) for name in self._new)
        return insert_numbered(Item, rows)

    def matches(self, name: ItemName) -> list[int]:
        """By `item`, or by case and model where the study has no item of that name.

        A model goes by the study's name for it, such as "snapshot (template)". Only where that
        finds nothing does it go by its snapshot, which is what `export outputs` gives.
        """
        for naming in (IN_STUDY, BY_SNAPSHOT):
            named = self._named(name.item, naming)
            if found := [pk for pk, known in named if fits(name, known)]:
                return found
        if self._named(name.item):
            return []
        return self.of_case(name) or self._known[BY_SNAPSHOT, name.case, name.model]

    def of_case(self, name: ItemName) -> list[int]:
        """By case and model alone, under the study's name for the model."""
        return self._known[IN_STUDY, name.case, name.model]

    def same(self, name: ItemName) -> list[int]:
        """For ratings that stand alone, where another `item` always means another item."""
        if not name.item:
            return self.of_case(name)
        named = self._named(name.item)
        return [pk for pk, known in named if fits(name, known) or fits(known, name)]

    def _named(self, item: str, naming: int = IN_STUDY) -> list[tuple[int, ItemName]]:
        found = self._known[naming, item] if item else []
        return [(pk, ItemName(item, *rest)) for pk, *rest in found]


def _entries(items: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Key, object]]:
    for pk, gold, snapshot, item, case, model in items:
        for naming, known_as in ((IN_STUDY, model), (BY_SNAPSHOT, snapshot)):
            if naming == IN_STUDY or known_as not in (None, model):
                yield (naming, item), (pk, case, known_as)
                if not gold:
                    yield (naming, case, known_as), pk


def only(ids: list[int], name: ItemName, *, row: int) -> int:
    column = "item" if name.item else "case"
    if not ids:
        raise BadInput(f"The study has no output with {name}.", row=row, column=column)
    if len(ids) > 1:
        raise BadInput(
            f"The study has {len(ids)} outputs with {name}. Name one by the `item`, `case` and "
            "`model` that `evalhub export outputs` prints.",
            row=row,
            column=column,
        )
    return ids[0]
