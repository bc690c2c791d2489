"""Finding the item that a row of a file means."""

from collections import defaultdict
from collections.abc import Iterable

from scoring.db import insert_rows
from scoring.errors import BadInput
from scoring.ratings.models import Item, Population
from scoring.ratings.sheets import ItemName, fits


def has_outputs(population: Population) -> bool:
    return population.items.filter(gold=False, output__isnull=False).exists()


class ItemIndex:
    def __init__(self, population: Population) -> None:
        self._by_item: dict[str, list[tuple[int, ItemName]]] = defaultdict(list)
        self._by_pair: dict[tuple[str, str], list[tuple[int, ItemName]]] = defaultdict(list)
        rows = population.items.values_list("id", "gold", "name", "case_name", "model")
        for pk, gold, *parts in rows.iterator(chunk_size=5000):
            name = ItemName(*parts)
            self._by_item[name.item].append((pk, name))
            if not gold:
                self._by_pair[name.case, name.model].append((pk, name))

    def matches(self, name: ItemName) -> list[int]:
        """By `item`, or by case and model where the study has no item of that name."""
        named = self._by_item.get(name.item) if name.item else None
        if named is None:
            return [pk for pk, _ in self._by_pair.get((name.case, name.model), ())]
        return [pk for pk, known in named if fits(name, known)]

    def same(self, name: ItemName) -> list[int]:
        """For ratings that stand alone, where another `item` always means another item."""
        if not name.item:
            return self.matches(name)
        named = self._by_item.get(name.item, ())
        return [pk for pk, known in named if fits(name, known) or fits(known, name)]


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


def add_named_items(population: Population, names: Iterable[ItemName]) -> None:
    """Store the items that are new to a population whose ratings stand alone."""
    index = ItemIndex(population)
    new = [name for name in dict.fromkeys(names) if not index.same(name)]
    insert_rows(
        Item,
        (
            {"population_id": population.pk, "name": n.item, "case_name": n.case, "model": n.model}
            for n in new
        ),
    )
