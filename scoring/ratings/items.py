"""Finding the item that a row of a file means."""

from collections.abc import Iterable, Iterator
from typing import Any

from scoring.db import insert_numbered
from scoring.errors import BadInput
from scoring.ratings.models import Item, Population
from scoring.ratings.sheets import ItemName, fits
from scoring.spool import Key, Spool


def has_outputs(population: Population | None) -> bool:
    return Item.objects.filter(population=population, gold=False, output__isnull=False).exists()


class ItemIndex:
    """A population's items by name, kept on disk."""

    def __init__(self, population: Population | None) -> None:
        items = Item.objects.filter(population=population).order_by("pk")
        rows = items.values_list("id", "gold", "name", "case_name", "model")
        self._known = Spool(_entries(rows.iterator(chunk_size=5000)))
        self._new = Spool()

    def expect(self, names: Iterable[ItemName]) -> None:
        """For ratings that stand alone. Until they are stored, new items have the ids -1, -2, …"""
        unknown = Spool((name, tuple(name)) for name in names if not self.same(name))
        self._new.extend(((), name) for name, *_ in unknown.groups())
        self._known.extend(_entries((-n, False, *name) for n, name in enumerate(self._new, 1)))

    def store_expected(self, population: Population) -> list[int]:
        """Their real ids, in the same order."""
        fields = ("population_id", "name", "case_name", "model")
        rows = (dict(zip(fields, (population.pk, *name), strict=True)) for name in self._new)
        return insert_numbered(Item, rows)

    def matches(self, name: ItemName) -> list[int]:
        """By `item`, or by case and model where the study has no item of that name."""
        if named := self._named(name.item):
            # `export outputs` gives the snapshot, where the study may say "snapshot (template)".
            plain = [
                (pk, known._replace(model=known.model.partition(" (")[0])) for pk, known in named
            ]
            return list(dict.fromkeys(pk for pk, known in (*named, *plain) if fits(name, known)))
        return self._known[name.case, name.model]

    def same(self, name: ItemName) -> list[int]:
        """For ratings that stand alone, where another `item` always means another item."""
        if not name.item:
            return self.matches(name)
        named = self._named(name.item)
        return [pk for pk, known in named if fits(name, known) or fits(known, name)]

    def _named(self, item: str) -> list[tuple[int, ItemName]]:
        return [(pk, ItemName(item, *rest)) for pk, *rest in self._known[(item,)]] if item else []


def _entries(items: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Key, object]]:
    for pk, gold, item, case, model in items:
        yield (item,), (pk, case, model)
        if not gold:
            yield (case, model), pk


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
